"""The databases of the simulated plant's own systems."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import polars as pl

_TYPES: dict[type, str] = {pl.String: "TEXT", pl.Float32: "REAL", pl.Float64: "REAL"}


def database_bytes(tables: Mapping[str, pl.DataFrame], application_id: int) -> bytes:
    """A SQLite file that holds these tables, whose names and columns are plain words."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"PRAGMA application_id = {application_id}")
        for table, rows in tables.items():
            columns = ", ".join(
                f"{name} {_TYPES.get(type(kind), 'INTEGER')}" for name, kind in rows.schema.items()
            )
            database.execute(f"CREATE TABLE {table} ({columns})")
        return _filled(database, tables)


def with_rows(content: bytes, tables: Mapping[str, pl.DataFrame]) -> bytes:
    """Such a file, with these rows added to its tables."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content)
        return _filled(database, tables)


def last_row(content: bytes, table: str, columns: Sequence[str]) -> tuple[Any, ...]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content)
        query = f"SELECT {', '.join(columns)} FROM {table} ORDER BY rowid DESC LIMIT 1"
        return tuple(database.execute(query).fetchone())


def _filled(database: sqlite3.Connection, tables: Mapping[str, pl.DataFrame]) -> bytes:
    for table, rows in tables.items():
        marks = ", ".join("?" * rows.width)
        database.executemany(f"INSERT INTO {table} VALUES ({marks})", rows.iter_rows())
    database.commit()
    return database.serialize()
