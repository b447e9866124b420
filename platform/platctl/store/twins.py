"""A second connection that sees the very snapshot of the first, so that two cores can read."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection

_JOIN = "join the snapshot"
_VERSION = "PRAGMA data_version"


@contextmanager
def allowing_twin(connection: Connection) -> Iterator[None]:
    """Around a read-only transaction that has read nothing yet.

    SQLite cannot hand a snapshot on, but it tells a connection whether anyone has committed since
    that connection last asked. So there the twin is opened now, and asks once.
    """
    with ExitStack() as stack:
        if connection.dialect.name != "sqlite":
            connection.info[_JOIN] = _join_server
        else:
            with suppress(connection.dialect.loaded_dbapi.Error):
                twin = _open(connection, stack)
                connection.info[_JOIN] = partial(
                    _join_file, twin, twin.execute(_VERSION).fetchall()
                )
        yield


@contextmanager
def twin_of(connection: Connection) -> Iterator[Any]:
    """The driver's connection, or None where none with the same snapshot is to be had."""
    with ExitStack() as stack:
        twin = None
        if join := connection.info.get(_JOIN):
            with suppress(connection.dialect.loaded_dbapi.Error):
                twin = join(connection, stack)
        yield twin


def _open(connection: Connection, stack: ExitStack) -> Any:
    return stack.enter_context(closing(connection.engine.raw_connection())).driver_connection


def _join_file(twin: Any, version: object, connection: Connection, stack: ExitStack) -> Any:
    # The first read fixes a snapshot, so both lie between the twin's two questions.
    connection.exec_driver_sql(_VERSION).all()
    twin.execute("BEGIN")
    stack.callback(twin.rollback)
    return twin if twin.execute(_VERSION).fetchall() == version else None


def _join_server(connection: Connection, stack: ExitStack) -> Any:
    driver: Any = connection.connection.driver_connection
    # A pooler names a process of its own. It might make the twin wait for the first to end.
    if connection.exec_driver_sql("SELECT pg_backend_pid()").scalar() != driver.info.backend_pid:
        return None
    snapshot = connection.exec_driver_sql("SELECT pg_export_snapshot()").scalar()
    twin = _open(connection, stack)
    twin.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    twin.execute(f"SET TRANSACTION SNAPSHOT '{snapshot}'")
    # Nor may it queue behind an upgrade or a VACUUM FULL that is waiting for the first.
    twin.execute("LOCK TABLE measurement IN ACCESS SHARE MODE NOWAIT")
    return twin
