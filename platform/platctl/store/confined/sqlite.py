"""Confining a query on SQLite, by its authorizer and by the program that it compiles."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from platctl.errors import PlatctlError
from platctl.store.confined import allowed

_MOST_BYTES = 2**20  # in a value, also on the way to the answer
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
_OPENING = ("OpenRead", "ReopenIdx", "OpenWrite")
_ROOTS = "SELECT rootpage, tbl_name FROM sqlite_master WHERE rootpage > 0"
_JSON_TABLES = "EXPLAIN SELECT 1 FROM json_each('[]'), json_tree('[]')"


@contextmanager
def confined_cursor(connection: sqlite3.Connection, text: str) -> Iterator[sqlite3.Cursor]:
    """The connection is in a transaction, so the pages that tables start on stay as they are."""
    roots = {1: "sqlite_master", **dict(connection.execute(_ROOTS))}
    json_tables = {step[5] for step in connection.execute(_JSON_TABLES) if step[1] == "VOpen"}
    refusals: list[PlatctlError] = []

    def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_FUNCTION:
            if str(second).lower() in allowed.FUNCTIONS:
                return sqlite3.SQLITE_OK
            refusals.append(allowed.cannot_use(f"the function {second}"))
        elif action in _READING:
            return sqlite3.SQLITE_OK
        else:  # a virtual table, such as dbstat, sets itself up through the schema's table
            is_setup = (action, first) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
            refusals.append(_about_the_file() if is_setup else allowed.not_a_select())
        return sqlite3.SQLITE_DENY

    limits = {
        sqlite3.SQLITE_LIMIT_LENGTH: _MOST_BYTES,
        sqlite3.SQLITE_LIMIT_COLUMN: allowed.MOST_COLUMNS,
        sqlite3.SQLITE_LIMIT_ATTACHED: 0,
    }
    before = {kind: connection.setlimit(kind, most) for kind, most in limits.items()}
    connection.set_authorizer(authorize)
    cursor = connection.cursor()
    try:
        _check_program(cursor.execute(f"EXPLAIN {text}"), roots, json_tables)
        yield cursor.execute(text)
    except sqlite3.DataError as error:
        cause = "The query meets a value of more than 1 MB, such as a model's graph."
        raise allowed.refusal(cause, "Name the columns that you need.") from error
    except sqlite3.Error as error:
        if refusals:
            raise refusals[0] from error
        raise
    finally:
        cursor.close()
        connection.set_authorizer(None)
        for kind, most in before.items():
            connection.setlimit(kind, most)


def _check_program(program: sqlite3.Cursor, roots: dict[int, str], json_tables: set[str]) -> None:
    """It opens every table that is read. The authorizer is not told of a column in USING."""
    if [column[0] for column in program.description or ()][:2] != ["addr", "opcode"]:
        raise allowed.not_a_select()
    tables, has_answer = allowed.table_names(), False
    for _, operation, _, page, database, detail, *_ in program:
        if operation in _OPENING and (database or roots.get(page) not in tables):
            raise allowed.cannot_read("temporary tables" if database else roots.get(page, "that"))
        if operation == "VOpen" and detail not in json_tables:
            raise _about_the_file()
        has_answer |= operation == "ResultRow"
    if not has_answer:
        raise allowed.not_a_select()


def _about_the_file() -> PlatctlError:
    return allowed.cannot_read("what SQLite knows of its own file")
