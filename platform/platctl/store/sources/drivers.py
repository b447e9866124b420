"""What each database's driver needs, to read a plant's server as it is found."""

import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import sqlalchemy as sa

from platctl.store.connection import POSTGRESQL_OPTIONS

_EXTRAS = {"pymysql": "mysql", "pyodbc": "mssql", "oracledb": "oracle"}
_CONNECT_SECONDS = 20
_SILENT_SECONDS = 3600
_OPTIONS: dict[str, dict[str, object]] = {
    "psycopg": POSTGRESQL_OPTIONS | {"connect_timeout": _CONNECT_SECONDS, "keepalives_idle": 60},
    "pymysql": {"connect_timeout": _CONNECT_SECONDS, "read_timeout": _SILENT_SECONDS},
}
_ACCESS_DENIED = 1045


def server_engine(url: sa.URL) -> sa.Engine:
    driver = url.get_driver_name()
    options = {k: v for k, v in _OPTIONS.get(driver, {}).items() if k not in url.query}
    engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=options)
    if driver == "psycopg":
        sa.event.listen(engine, "do_connect", _connect_postgresql)
    elif driver == "pymysql":
        sa.event.listen(engine, "do_connect", _connect_mysql)
        sa.event.listen(engine, "invalidate", _drop_unread_rows)
    return engine


def install_step(driver: str) -> str:
    if driver in _EXTRAS:
        return f'Run pip install ".[{_EXTRAS[driver]}]" in your clone of platctl'
    return f"Install the driver {driver}, as its makers describe"


def stopper(connection: sa.Connection) -> Callable[[], None] | None:
    """What ends a running statement from another thread, if the driver has such a thing."""
    driver: Any = connection.connection.driver_connection
    if connection.dialect.driver == "pymysql":
        return partial(_hang_up, driver)
    method = {"pysqlite": "interrupt", "psycopg": "cancel_safe"}.get(connection.dialect.driver)
    return getattr(driver, method) if method else None


def abandon_rows(connection: sa.Connection) -> None:
    """Merely to close a result, PyMySQL would fetch all its other rows."""
    if connection.dialect.driver == "pymysql":
        connection.invalidate()


def _hang_up(driver: Any) -> None:
    with suppress(AttributeError, OSError):  # it is closed already
        driver._sock.shutdown(socket.SHUT_RDWR)


def _connect_postgresql(dialect: sa.Dialect, _: object, arguments: Any, options: Any) -> Any:
    """A SQL_ASCII database states no encoding. Asked for UTF-8, it refuses what is not that."""
    connection: Any = dialect.connect(*arguments, **options)
    if connection.info.encoding == "ascii":
        connection.execute("SET client_encoding TO 'UTF8'")
        connection.commit()
    return connection


def _connect_mysql(dialect: sa.Dialect, _: object, arguments: Any, options: Any) -> Any:
    """The server compares a password's bytes, in the encoding of the client that set it."""
    password = options.get("password", "")
    try:
        return dialect.connect(*arguments, **options | {"password": password.encode()})
    except dialect.loaded_dbapi.OperationalError as error:
        if error.args[0] != _ACCESS_DENIED or password.isascii() or max(password) > "\xff":
            raise
    return dialect.connect(*arguments, **options | {"password": password.encode("latin-1")})


def _drop_unread_rows(connection: Any, *_: object) -> None:
    """PyMySQL would go on reading them from the lost connection, and print tracebacks."""
    if connection._result:
        connection._result.unbuffered_active = False
