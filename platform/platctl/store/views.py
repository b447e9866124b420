"""Our views through a migration, with the grants on them and the users' own views."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from platctl import bundled


def view_names() -> list[str]:
    return sorted(path.stem for path in (bundled.folder("sql") / "views").glob("*.sql"))


def write_views(connection: Connection) -> None:
    """PostgreSQL replaces a view in place, which keeps its grants and what is built on it."""
    create = "CREATE" if connection.dialect.name == "sqlite" else "CREATE OR REPLACE"
    for view in view_names():
        _run(connection, f"{create} VIEW {view} AS\n{bundled.sql_text('views', view)}")


@contextmanager
def views_set_aside(connection: Connection) -> Iterator[None]:
    """SQLite alters a table by copying it, which trips over views and loses triggers. So these
    are dropped meanwhile, and the users' own are put back afterwards."""
    if connection.dialect.name != "sqlite":
        yield
        return
    query = "SELECT type, name, sql FROM sqlite_master WHERE type IN ('view', 'trigger')"
    found = connection.exec_driver_sql(f"{query} ORDER BY type, rowid").all()
    for kind, name, _ in found:
        _run(connection, f"DROP {kind} {_quoted(connection, name)}")
    yield
    ours = view_names()
    for kind, name, statement in sorted(found, key=lambda row: row.type != "view"):
        if kind != "view" or name not in ours:
            _run(connection, statement)


def _quoted(connection: Connection, name: str) -> str:
    return connection.dialect.identifier_preparer.quote_identifier(name)


def _run(connection: Connection, statement: str) -> None:
    connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
