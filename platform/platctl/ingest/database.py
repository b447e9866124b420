"""Reading a table or a query from a plant's database: streamed, and never writing."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa
from sqlalchemy.exc import NoSuchModuleError, SQLAlchemyError

from platctl.errors import PlatctlError, suggestion
from platctl.ingest import cursors, limits
from platctl.ingest.sheet import Sheet, cell_text, new_sheet
from platctl.ingest.spool import Spool
from platctl.ingest.urls import Address
from platctl.progress import Progress

_EXTRAS = {"pymysql": "mysql", "pyodbc": "mssql", "oracledb": "oracle"}
_READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}
_CONNECT_SECONDS = 20
_SILENT_SECONDS = 3600


@dataclass(frozen=True)
class Selection:
    """What to read. With a `start`, that is every row of each heat (`family`) that has a row
    from there on, since a mean or a retest needs the earlier rows too."""

    table: str | None
    query: str | None
    columns: Sequence[str] = ()
    family: Sequence[str] = ()
    cursor: str | None = None
    start: date | int | None = None
    most: int | None = None


@contextmanager
def connected(address: Address) -> Iterator[sa.Connection]:
    engine = _engine(address)
    remedy = "Check the server, the URL and the password"
    try:
        with engine.connect() as connection:
            remedy = "Check the table or query, and the connection, then run again"
            if statement := _READ_ONLY.get(engine.dialect.name):
                connection.exec_driver_sql(statement)
            yield connection
    except (SQLAlchemyError, engine.dialect.loaded_dbapi.Error, UnicodeError) as error:
        cause = address.without_secrets(str(getattr(error, "orig", None) or error))
        cause = " ".join(cause.strip().splitlines()[:1]).rstrip(".")
        # The original would carry the password into a traceback.
        raise PlatctlError(f"Cannot read {address.label}: {cause}. {remedy}.") from None


def read_selection(
    connection: sa.Connection, place: str, selection: Selection, spool: Spool, progress: Progress
) -> tuple[Sheet, str | None]:
    """The rows, and the highest cursor value among them."""
    names = _column_names(connection, selection)
    limits.check_columns(place, len(names))
    whole = new_sheet(place, names)
    real = dict(zip(whole.headers, names, strict=True))
    wanted = [*selection.columns, *filter(None, [selection.cursor])]
    headers = list(dict.fromkeys(map(whole.header, wanted))) or whole.headers
    sheet, mark = new_sheet(place, headers), None
    query = _query(selection, [real[h] for h in headers], lambda c: real[whole.header(c)])
    size = limits.rows_per_chunk(len(headers))
    with connection.execute(query, execution_options={"yield_per": size}) as result:
        for rows in result.partitions(size):
            columns = list(zip(*rows, strict=True))
            if selection.cursor:
                stamps = columns[int(sheet.position(selection.cursor))]
                mark = cursors.later(mark, cursors.mark_of(selection.cursor, stamps))
            chunk = pl.DataFrame(_series(str(i), cells) for i, cells in enumerate(columns))
            numbers = pl.int_range(pl.len(), dtype=pl.Int64) + sheet.rows + 1
            sheet.chunks.append(
                spool(chunk.with_columns(row=numbers, problem=pl.lit(None, pl.String)))
            )
            sheet.rows += len(rows)
            progress(f"Reading {place}", sheet.rows, None)
    return sheet, mark


def table_names(connection: sa.Connection, schema: str | None = None) -> list[str]:
    inspector = sa.inspect(connection)
    return sorted([*inspector.get_table_names(schema), *inspector.get_view_names(schema)])


def _engine(address: Address) -> sa.Engine:
    url = address.url
    if url.get_backend_name() == "sqlite":
        path = Path(str(url.database))
        if not path.is_file():
            raise PlatctlError(f"The database {path} does not exist. Check the URL.")
        uri = f"{path.absolute().as_uri()}?mode=ro"
        return sa.create_engine(
            url, poolclass=sa.NullPool, creator=lambda: sqlite3.connect(uri, uri=True, timeout=60)
        )
    try:
        waits = {
            "psycopg": {"connect_timeout": _CONNECT_SECONDS, "keepalives_idle": 60},
            "pymysql": {"connect_timeout": _CONNECT_SECONDS, "read_timeout": _SILENT_SECONDS},
        }.get(url.get_driver_name(), {})
        waits = {key: value for key, value in waits.items() if key not in url.query}
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args=waits)
    except NoSuchModuleError:
        raise PlatctlError(
            f"No database is known as {url.drivername}. Use sqlite, postgresql, mysql, mariadb,"
            " mssql or oracle, or install that SQLAlchemy dialect."
        ) from None
    except ImportError as error:
        driver = url.get_driver_name()
        package = f'"platctl[{_EXTRAS[driver]}]"' if driver in _EXTRAS else driver
        raise PlatctlError(
            f"The driver {driver} cannot be loaded ({error}). Run: pip install {package}"
        ) from None


def _rows(selection: Selection, alias: str) -> sa.FromClause:
    if selection.query:
        # As a subquery it can only read. A colon in it is no parameter.
        text = selection.query.strip().rstrip(";").replace(":", r"\:")
        return sa.text(f"{text}\n").columns().subquery(alias)
    schema, _, name = str(selection.table).rpartition(".")
    return sa.table(name, schema=schema or None).alias(alias)


def _column_names(connection: sa.Connection, selection: Selection) -> list[str]:
    if selection.table:
        schema, _, name = selection.table.rpartition(".")
        if not sa.inspect(connection).has_table(name, schema or None):
            known = table_names(connection, schema or None)
            raise PlatctlError(f"There is no table {selection.table}. {suggestion(name, known)}")
    empty = sa.select(sa.text("*")).select_from(_rows(selection, "q")).where(sa.false())
    with connection.execute(empty) as result:
        return list(result.keys())


def _query(
    selection: Selection, names: list[str], real: Callable[[str], str]
) -> sa.Select[*tuple[Any, ...]]:
    columns: list[sa.ColumnClause[Any]] = [sa.column(name) for name in names]
    query = sa.select(*columns).select_from(_rows(selection, "q"))
    if selection.start is None or selection.cursor is None:
        return query.limit(selection.most)
    cursor: sa.ColumnClause[Any] = sa.column(real(selection.cursor))
    start = sa.literal(selection.start)
    recent = (cursor >= start) | cursor.is_(None)
    keys: list[sa.ColumnClause[Any]] = [sa.column(real(column)) for column in selection.family]
    touched = (
        key.in_(sa.select(key).select_from(_rows(selection, "r")).where(recent)) for key in keys
    )
    return query.where(sa.and_(*touched) | recent)


def _series(name: str, cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {float}:
        return pl.Series(name, cells, pl.Float64)
    if kinds == {int}:
        return pl.Series(name, cells, pl.Int128)
    return pl.Series(name, cells if kinds == {str} else [*map(cell_text, cells)], pl.String)
