"""Users' own SQL, which can read the store and nothing more."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from platctl import bundled
from platctl.errors import PlatctlError
from platctl.plant.text import unused_name
from platctl.store.connection import Store

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]


def named_queries() -> dict[str, str]:
    """Each query in sql/queries, with the question that it answers."""
    paths = sorted((bundled.folder("sql") / "queries").glob("*.sql"))
    return {p.stem: p.read_text("utf-8").splitlines()[0].removeprefix("-- ") for p in paths}


@contextmanager
def read_only(store: Store, text: str) -> Iterator[Answer]:
    """Run one statement, and stream its rows."""
    with store.reading() as connection:
        driver: Any = connection.connection.driver_connection
        if store.path:
            # query_only still lets ATTACH and VACUUM INTO make files.
            driver.set_authorizer(
                lambda action, *_: 0 if action in _READING else sqlite3.SQLITE_DENY
            )
        # A server-side cursor takes one query and nothing else: no COMMIT; DROP, and no COPY.
        cursor = driver.cursor() if store.path else driver.cursor("answer")
        try:
            cursor.execute(text)
            names = [column[0] for column in cursor.description or ()]
            yield Answer(_distinct(names), (tuple(map(_plain, row)) for row in cursor))
        except connection.dialect.loaded_dbapi.Error as error:
            raise PlatctlError(
                f"The query failed: {str(error).splitlines()[0].rstrip('.')}. Give one SELECT"
                " statement, since `sql` only reads; `platctl sql` lists the named queries."
            ) from error
        finally:
            cursor.close()
            if store.path:
                driver.set_authorizer(None)


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return f"({len(value)} bytes)"
    return float(value) if isinstance(value, Decimal) else value


def _distinct(names: list[str]) -> list[str]:
    """A JSON record would keep only one of two columns with the same name."""
    distinct: list[str] = []
    for name in names:
        distinct.append(unused_name(name, distinct))
    return distinct
