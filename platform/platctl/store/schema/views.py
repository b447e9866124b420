"""Our views through a migration, with the grants on them and the users' own views."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from platctl import bundled
from platctl.errors import Code, PlatctlError


def write_views(connection: Connection) -> None:
    """PostgreSQL replaces a view in place, which keeps its grants and what is built on it."""
    create = "CREATE" if connection.dialect.name == "sqlite" else "CREATE OR REPLACE"
    for view, query in bundled.sql_texts("views").items():
        _run(connection, f"{create} VIEW {view} AS\n{query}")


@contextmanager
def views_set_aside(connection: Connection) -> Iterator[None]:
    """SQLite alters a table by copying it, which trips over views and loses triggers. So these
    are dropped meanwhile, and the users' own are put back afterwards."""
    if connection.dialect.name != "sqlite":
        yield
        return
    query = "SELECT type, name, sql FROM sqlite_master WHERE type IN ('view', 'trigger')"
    found = connection.exec_driver_sql(f"{query} ORDER BY type = 'trigger', rowid").all()
    ours = bundled.sql_texts("views")
    theirs = [row for row in found if row.type != "view" or row.name not in ours]
    working = [r.name for r in theirs if r.type == "view" and not _fault(connection, r.name)]
    for kind, name, _ in reversed(found):
        _run(connection, f"DROP {kind} {_quoted(connection, name)}")
    yield
    for row in theirs:
        _run(connection, row.sql)
    for view in working:
        if fault := _fault(connection, view):
            raise PlatctlError(
                f"Your view {view} would fail after the upgrade ({fault}), so nothing was changed.",
                "In that view, name each column with its table, as in heat.grade, and write no *."
                " Then upgrade again.",
                code=Code.STORE_OUTDATED,
            )


def _fault(connection: Connection, view: str) -> str | None:
    """SQLite reads a view's text at each use, so a new column can make a name in it ambiguous."""
    try:
        _run(connection, f"SELECT * FROM {_quoted(connection, view)} LIMIT 0")
    except OperationalError as error:
        return str(error.orig)
    return None


def _quoted(connection: Connection, name: str) -> str:
    return connection.dialect.identifier_preparer.quote_identifier(name)


def _run(connection: Connection, statement: str) -> None:
    connection.exec_driver_sql(statement, execution_options={"no_parameters": True}).close()
