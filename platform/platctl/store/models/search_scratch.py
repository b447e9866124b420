"""What the processes of a search share outside the store's tables: a database, and claims."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import NullPool, text
from sqlalchemy.exc import SQLAlchemyError

from platctl.errors import Code, PlatctlError
from platctl.store.connection import Store
from platctl.store.digests import digest_of

SCHEMA = "platctl_optuna"
# The server notices within two minutes that a claimant's machine is gone, and no sooner.
_CLAIM_SETTINGS = {
    "tcp_keepalives_idle": 60,
    "tcp_keepalives_interval": 10,
    "tcp_keepalives_count": 6,
    "idle_in_transaction_session_timeout": 0,
}


def _label(store: Store) -> str:
    return f"{store.path}.optuna" if store.path else f"the schema {SCHEMA} of {store.label}"


def scratch_database(store: Store) -> tuple[str, dict[str, Any]]:
    """A SQLAlchemy URL, which names just the dialect and so holds no password, and its options."""
    if not store.path:
        with store.writing() as connection:
            # CREATE needs a right on the database even where the schema exists.
            if connection.scalar(text("SELECT to_regnamespace(:name)"), {"name": SCHEMA}) is None:
                connection.exec_driver_sql(f"CREATE SCHEMA {SCHEMA}")

    def connect() -> Any:
        if store.path:
            return sqlite3.connect(_label(store), timeout=60)
        dialect = store.engine.dialect
        arguments, options = dialect.create_connect_args(store.url)
        return dialect.connect(
            *arguments, **options, **store.server_options, cursor_factory=_cursor
        )

    return f"{store.url.drivername}://", {"creator": connect, "poolclass": NullPool}


@contextmanager
def scratch_failures(store: Store, *others: type[Exception]) -> Iterator[None]:
    """Gives the database's errors, and these others, their place and their remedy."""
    kinds: tuple[type[Exception], ...] = (SQLAlchemyError, *others)
    try:
        yield
    except kinds as error:
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0].rstrip(". ")
        raise PlatctlError(
            f"Optuna cannot use {_label(store)}: {cause}.",
            "Try again. If it fails again, delete that scratch storage; finished trials are safe"
            " in the store.",
            code=Code.STORE_FAILED,
        ) from error


def _cursor(connection: Any, **options: Any) -> Any:
    """Each transaction chooses the schema anew: behind a pooler, a setting that outlived one would
    pass to other clients."""
    from psycopg import Cursor, pq

    if connection.info.transaction_status == pq.TransactionStatus.IDLE:
        Cursor(connection).execute(f"SET LOCAL search_path TO {SCHEMA}")
    return Cursor(connection, **options)


@contextmanager
def claim(store: Store, *task: object) -> Iterator[bool]:
    """Whether this caller has the task to itself. The claim ends with the block, or the process.

    A claimant checks whether the task is done already, and leaves it done unless it raises.
    """
    name = digest_of(*task)[:15]
    with _claim_file(store, name) if store.path else _claim_on_server(store, name) as mine:
        yield mine


@contextmanager
def awaited_claim(store: Store, *task: object, waiting: Callable[[], None]) -> Iterator[None]:
    while True:
        with claim(store, *task) as mine:
            if mine:
                yield
                return
        waiting()
        time.sleep(0.2)


@contextmanager
def _claim_file(store: Store, name: str) -> Iterator[bool]:
    path = Path(f"{_label(store)}.{name}.lock")
    try:
        held = FileLock(path).acquire(blocking=False)
    except Timeout:
        held = None
    if held is None:
        yield False
        return
    with held:
        yield True
    # The task is done, so it does no harm if two callers now lock two files of this name.
    with suppress(OSError):
        path.unlink()


@contextmanager
def _claim_on_server(store: Store, name: str) -> Iterator[bool]:
    with store.reading() as connection:
        for setting, value in _CLAIM_SETTINGS.items():
            connection.exec_driver_sql(f"SET LOCAL {setting} = {value}")
        yield bool(connection.scalar(text(f"SELECT pg_try_advisory_xact_lock({int(name, 16)})")))
