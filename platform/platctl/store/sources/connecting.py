"""Opening a plant's database for reading, and saying why that failed."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import NoSuchModuleError

from platctl.errors import Code, PlatctlError
from platctl.store.connection import POSTGRESQL_SNAPSHOT
from platctl.store.sources.addresses import Address
from platctl.store.sources.drivers import install_step, server_engine
from platctl.store.sqlite_files import check_undisturbed, connect_file

_READ_ONLY = {
    # So that a census and the reading after it see the same rows.
    "postgresql": POSTGRESQL_SNAPSHOT,
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}
_NOT_UTF8 = "22021"
_log = logging.getLogger(__name__)


@contextmanager
def connected(address: Address) -> Iterator[sa.Connection]:
    """Drivers raise exceptions of every kind. Each becomes an error of this source alone."""
    remedy = "Check the server, the URL and the password"
    try:
        with _engine(address).connect() as connection:
            _log.info("Connected to the source %s", address.label)
            remedy = "Check the table or query, and the connection, then run again"
            if statement := _READ_ONLY.get(connection.dialect.name):
                connection.exec_driver_sql(statement)
            yield connection
            check_undisturbed(connection)
    except PlatctlError:
        raise
    except Exception as error:
        # The original would carry the password into a traceback.
        raise _failure(address, getattr(error, "orig", None) or error, remedy) from None


def _failure(address: Address, error: BaseException, remedy: str) -> PlatctlError:
    cause = address.without_secrets(str(error).strip() or type(error).__name__)
    if isinstance(error, ImportError) or "package is required" in cause:
        remedy = install_step(address.url.get_driver_name())
    elif getattr(error, "sqlstate", None) == _NOT_UTF8:
        remedy = "Add the encoding of its texts to the URL, as in ?client_encoding=win1252"
    cause = cause.splitlines()[0].rstrip(".")
    return _unreachable(f"Cannot read {address.label}: {cause}.", f"{remedy}.")


def _unreachable(cause: str, remedy: str) -> PlatctlError:
    return PlatctlError(cause, remedy, code=Code.SOURCE_UNREACHABLE)


def _engine(address: Address) -> sa.Engine:
    url = address.url
    if url.get_backend_name() == "sqlite":
        path = Path(str(url.database))
        if not path.is_file():
            raise _unreachable(f"The database {path} does not exist.", "Check the URL.")
        creator = partial(connect_file, path, "ro", timeout=60, check_same_thread=False)
        return sa.create_engine(url, poolclass=sa.NullPool, creator=creator)
    try:
        return server_engine(url)
    except NoSuchModuleError:
        raise _unreachable(
            f"No database is known as {url.drivername}.",
            "Use sqlite, postgresql, mysql, mariadb, mssql or oracle, or install that SQLAlchemy"
            " dialect.",
        ) from None
