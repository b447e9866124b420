"""Opening a plant's database for reading, and saying why that failed."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import NoSuchModuleError, SQLAlchemyError

from platctl.errors import PlatctlError
from platctl.ingest.urls import Address

_EXTRAS = {"pymysql": "mysql", "pyodbc": "mssql", "oracledb": "oracle"}
_READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}
_CONNECT_SECONDS = 20
_SILENT_SECONDS = 3600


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
