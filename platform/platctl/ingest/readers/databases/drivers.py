"""What each database's driver needs, to read a plant's server as it is found."""

import logging
from typing import Any

import sqlalchemy as sa

_EXTRAS = {"pymysql": "mysql", "pyodbc": "mssql", "oracledb": "oracle"}
_CONNECT_SECONDS = 20
_SILENT_SECONDS = 3600
_OPTIONS: dict[str, dict[str, object]] = {
    # Behind a pooler, a prepared statement would stay on a connection that another client gets.
    "psycopg": {
        "connect_timeout": _CONNECT_SECONDS,
        "keepalives_idle": 60,
        "prepare_threshold": None,
    },
    "pymysql": {"connect_timeout": _CONNECT_SECONDS, "read_timeout": _SILENT_SECONDS},
}
_ACCESS_DENIED = 1045

# They log a traceback as they clean up after a lost connection, which the error reports already.
for _library in ("sqlalchemy", "psycopg"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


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
