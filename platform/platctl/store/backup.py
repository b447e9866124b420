"""A consistent copy of a SQLite store, taken while others read and write it."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from platctl.errors import PlatctlError
from platctl.store.connection import Store


def back_up(store: Store, target: Path) -> None:
    """The target appears only once it is complete, and never in place of another file."""
    if store.path is None:
        raise PlatctlError(
            f"{store.label} is on a PostgreSQL server. Back it up with"
            f" `pg_dump --format=custom --file={target} {store.label}`."
        )
    if target.exists():
        raise PlatctlError(f"{target} exists, and a backup overwrites nothing. Give a new name.")
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        with store.reading() as connection:
            # The first read fixes the snapshot, so that writers neither wait nor restart the copy.
            connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").scalar()
            _copy(connection.connection.driver_connection, partial, target)
        partial.rename(target)
    finally:
        partial.unlink(missing_ok=True)


def _copy(source: Any, partial: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
    except sqlite3.Error as error:
        raise PlatctlError(
            f"Cannot write the backup {target}: {error}. Check its folder and the disk space."
        ) from error
