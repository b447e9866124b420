"""Transactions on the store: snapshots for readers, and one writer at a time."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError, IntegrityError, OperationalError

from platctl.errors import PlatctlError
from platctl.progress import Progress, silent
from platctl.store.location import label

WRITE_WAIT_SECONDS = 3600
_WRITE_LOCK = int.from_bytes(b"platctl")


class Store:
    """A plant's store. It holds no connection between transactions, so it needs no closing."""

    def __init__(self, url: URL) -> None:
        self.url = url
        self.label = label(url)
        self.path = Path(str(url.database)) if url.get_backend_name() == "sqlite" else None
        if self.path:
            self.engine = create_engine(url, poolclass=NullPool, creator=self._connect_file)
        else:
            self.engine = create_engine(
                url, poolclass=NullPool, connect_args={"connect_timeout": 10}
            )

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read-only snapshot: it sees whole loads, and never waits for a writer."""
        with self._connection() as connection:
            if self.path:
                connection.exec_driver_sql("PRAGMA query_only = on")
                connection.exec_driver_sql("BEGIN")
            else:
                connection.exec_driver_sql(
                    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
                )
            yield connection

    @contextmanager
    def writing(
        self, progress: Progress = silent, *, foreign_keys: bool = True
    ) -> Iterator[Connection]:
        """One transaction, committed if the block ends well. Other writers wait their turn."""
        with self._connection() as connection:
            if self.path and foreign_keys:
                connection.exec_driver_sql("PRAGMA foreign_keys = on")
            deadline = time.monotonic() + WRITE_WAIT_SECONDS
            while not self._take_write_lock(connection):
                if time.monotonic() > deadline:
                    raise PlatctlError(
                        f"Another program has been writing to {self.label} for an hour."
                        " Let it finish, or stop it, and try again."
                    )
                progress("Waiting for another writer", 0, None)
                time.sleep(0.1)
            yield connection
            connection.commit()

    def use_write_ahead_log(self) -> None:
        """Set a new file to the mode, which it keeps, that lets readers work beside a writer."""
        with self._connection() as connection:
            while not _unless_busy(connection, "PRAGMA journal_mode = wal"):
                time.sleep(0.1)

    def _take_write_lock(self, connection: Connection) -> bool:
        if self.path:
            return _unless_busy(connection, "BEGIN IMMEDIATE")
        query = f"SELECT pg_try_advisory_xact_lock({_WRITE_LOCK})"
        return bool(connection.exec_driver_sql(query).scalar())

    def _connect_file(self) -> sqlite3.Connection:
        # Without isolation_level=None, sqlite3 would open and commit transactions by itself.
        return sqlite3.connect(str(self.path), isolation_level=None, timeout=5)

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise self._failure(error.orig) from error
        except self.engine.dialect.loaded_dbapi.OperationalError as error:
            raise self._failure(error) from error

    def _failure(self, error: BaseException | None) -> PlatctlError:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        if "full" in cause or "space" in cause or "I/O" in cause:
            remedy = "Free some disk space and run the command again"
        elif self.path:
            remedy = "Check that --db or PLATCTL_DB names a store that you may read and write"
        elif getattr(error, "sqlstate", None) == "42501":
            remedy = "Ask the store's owner for the grant, or to run the command"
        else:
            remedy = "Check the server, and the URL in --db or PLATCTL_DB"
        return PlatctlError(f"The store {self.label} failed: {cause}. {remedy}.")


def _unless_busy(connection: Connection, statement: str) -> bool:
    try:
        connection.exec_driver_sql(statement).close()
    except OperationalError as error:
        if not getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise
        return False
    return True
