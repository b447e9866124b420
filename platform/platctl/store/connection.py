"""Transactions on the store: snapshots for readers, and one writer at a time."""

import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, OperationalError

from platctl.errors import Code, PlatctlError
from platctl.progress import Progress, silent
from platctl.store.idle_connections import IdleConnections
from platctl.store.location import Location, label, store_url
from platctl.store.sqlite_files import check_undisturbed, connect_file, is_unlocked
from platctl.store.turns import Turns
from platctl.store.twins import allowing_twin

__all__ = ["Connection", "Store"]

# In a reading connection's `info`: room for what stays true as long as its snapshot does.
SNAPSHOT = "snapshot"
_LOG = "PRAGMA journal_mode = wal"
# Only a new file takes it. Loading is an eighth quicker than with pages of 4 KB.
_PAGES = "PRAGMA page_size = 16384"
_BUSY_SECONDS = 5  # SQLite waits so long for a lock, before the caller is asked whether to go on
_WRITE_LOCK = int.from_bytes(b"platctl")
# Behind a pooler, a prepared statement would stay on a connection that another client gets next.
POSTGRESQL_OPTIONS: dict[str, object] = {"prepare_threshold": None}
POSTGRESQL_SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
_SERVER_OPTIONS = POSTGRESQL_OPTIONS | {"connect_timeout": 10, "client_encoding": "utf8"}
_DISK_FAULTS = ("disk is full", "No space left", "I/O")
_FREE_SPACE = "Free some disk space and try again"
# By PostgreSQL's code for the error.
_REMEDIES = {
    "53100": _FREE_SPACE,
    "42501": "Ask the store's owner for the grant, or to do this for you",
    "22P05": "Move the store, with pg_dump, to a database created with ENCODING 'UTF8'",
}


@dataclass
class _Patience:
    """How long any write may wait. One that is waiting keeps its own, also after a server ends."""

    minutes: float = math.inf


class Store:
    """A plant's store. It holds no connection between transactions, so it needs no closing."""

    def __init__(self, url: URL) -> None:
        self.url = url
        self.label = label(url)
        self.path = Path(str(url.database)) if url.get_backend_name() == "sqlite" else None
        self.server_options = {k: v for k, v in _SERVER_OPTIONS.items() if k not in url.query}
        self._idle: IdleConnections | None = None
        self._turns = Turns()
        self._patience = _Patience()
        if self.path:
            self.engine = create_engine(url, poolclass=NullPool, creator=self._connect_file)
            return
        try:
            self.engine = create_engine(url, poolclass=NullPool, connect_args=self.server_options)
        except ArgumentError as error:
            raise self._failure(error) from error

    @staticmethod
    def at(location: "Store | Location") -> "Store":
        """The store there, which need not exist yet or have this version's schema."""
        return location if isinstance(location, Store) else Store(store_url(location))

    def __reduce__(self) -> tuple[type["Store"], tuple[URL]]:
        """Another process makes an engine of its own."""
        return Store, (self.url,)

    def __repr__(self) -> str:
        return f"Store({self.label!r})"

    @contextmanager
    def serving(self) -> Iterator[None]:
        """For a server: in this block, predictions keep their connections for a few seconds, and
        no write holds a request's thread for longer than a minute."""
        self._idle = idle = IdleConnections(self.path)
        self._patience = _Patience(minutes=1)
        try:
            yield
        finally:
            self._idle, self._patience = None, _Patience()
            idle.close()

    def stop_waiting(self) -> None:
        """For a server that ends: whatever waits for another writer gives up."""
        self._patience.minutes = 0

    @contextmanager
    def reading(self, *, quick: bool = False) -> Iterator[Connection]:
        """A read-only snapshot: it sees whole loads, and never waits for a writer.

        A `quick` one may share its connection with later ones. So it must change no setting, and
        leave no query half read, which would hold them to its snapshot.
        """
        with self._connection("reading" if quick else None) as connection:
            if self.path:
                _set_once(connection, "PRAGMA query_only = on")
                connection.exec_driver_sql("BEGIN")
            else:
                connection.exec_driver_sql(POSTGRESQL_SNAPSHOT)
            connection.info[SNAPSHOT] = {}
            with nullcontext() if quick else allowing_twin(connection):
                yield connection
            check_undisturbed(connection)

    @contextmanager
    def writing(
        self,
        progress: Progress = silent,
        *,
        minutes: float = 60,
        foreign_keys: bool = True,
        quick: bool = False,
    ) -> Iterator[Connection]:
        """One transaction, committed if the block ends well. It waits `minutes` for its turn.

        `quick` is as for `reading`.
        """
        start, patience = time.monotonic(), self._patience

        def wait() -> None:
            if time.monotonic() > start + 60 * (most := min(minutes, patience.minutes)):
                how_long = f" for {most:g} min" if most else ""
                raise PlatctlError(
                    f"Another program has been writing to {self.label}{how_long}.",
                    "Let it finish, or stop it, and try again.",
                    code=Code.STORE_BUSY,
                )
            progress("Waiting for another writer", 0, None)

        with self._turns.own(wait), self._connection("writing" if quick else None) as connection:
            if self.path and foreign_keys:
                _set_once(connection, "PRAGMA foreign_keys = on")
            while not self._take_write_lock(connection):
                wait()
                time.sleep(0.1)
            yield connection
            connection.commit()

    @contextmanager
    def writing_out_of_turn(self) -> Iterator[Connection]:
        """On PostgreSQL, for rows that no load touches: a transaction that waits for no writer."""
        with self._connection() as connection:
            yield connection
            connection.commit()

    def _take_write_lock(self, connection: Connection) -> bool:
        if self.path:
            _set_once(connection, _PAGES)
            # A new file, or a restored backup, lacks the log that lets readers work meanwhile.
            connection.info[_LOG] = connection.info.get(_LOG) or _unless_busy(connection, _LOG)
            return bool(connection.info[_LOG]) and _unless_busy(connection, "BEGIN IMMEDIATE")
        query = f"SELECT pg_try_advisory_xact_lock({_WRITE_LOCK})"
        return bool(connection.exec_driver_sql(query).scalar())

    def _connect_file(self) -> sqlite3.Connection:
        # Without isolation_level=None, sqlite3 would open and commit transactions by itself.
        options = {"isolation_level": None, "timeout": _BUSY_SECONDS, "check_same_thread": False}
        return connect_file(Path(str(self.path)), "rwc", **options)

    @contextmanager
    def _connection(self, kind: str | None = None) -> Iterator[Connection]:
        driver = self.engine.dialect.loaded_dbapi
        if idle := self._idle:
            idle.follow_file()
        try:
            with self._kept(kind) if kind else self._connect() as connection:
                yield connection
        except (IntegrityError, driver.IntegrityError):
            raise
        except DBAPIError as error:
            raise self._failure(error.orig) from error
        except driver.DatabaseError as error:
            raise self._failure(error) from error

    @contextmanager
    def _kept(self, kind: str) -> Iterator[Connection]:
        """While serving, it is kept unless something failed."""
        idle, is_kept = self._idle, False
        file = idle and idle.file
        connection = (idle and idle.take(kind)) or self._connect()
        try:
            yield connection
            if idle and not is_unlocked(connection):
                connection.rollback()
                is_kept = idle.keep(kind, connection, file)
        finally:
            if not is_kept:
                connection.close()

    def _connect(self) -> Connection:
        try:
            return self.engine.connect()
        except UnicodeError as error:  # a host's name or a password that cannot be sent
            raise self._failure(error) from None

    def _failure(self, error: BaseException | None) -> PlatctlError:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        if any(words in cause for words in _DISK_FAULTS):
            remedy = _FREE_SPACE
        elif self.path:
            remedy = (
                "Check that `location=` or PLATCTL_DB names a store that you may read and write"
            )
        elif "pooling mode" in cause:
            remedy = "Set PgBouncer's pool_mode to transaction or session"
        elif (code := getattr(error, "sqlstate", None)) in _REMEDIES:
            remedy = _REMEDIES[code]
        else:
            remedy = "Check the server, and the URL in `location=` or PLATCTL_DB"
        return PlatctlError(
            f"The store {self.label} failed: {cause}.", f"{remedy}.", code=Code.STORE_FAILED
        )


def _set_once(connection: Connection, pragma: str) -> None:
    """Setting it again would make SQLite compile all its statements anew."""
    if pragma not in connection.info:
        connection.exec_driver_sql(pragma)
        connection.info[pragma] = True


def _unless_busy(connection: Connection, statement: str) -> bool:
    try:
        connection.exec_driver_sql(statement).close()
    except OperationalError as error:
        if not getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise
        return False
    return True
