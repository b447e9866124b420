"""A consistent copy of a SQLite store, taken while others read and write it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from platctl.errors import PlatctlError
from platctl.files import replacing
from platctl.store.connection import Store
from platctl.store.sqlite_files import check_undisturbed


def back_up(store: Store, target: Path) -> None:
    """The target appears only once it is complete, and never in place of another file."""
    if store.path is None:
        raise PlatctlError(
            f"{store.label} is on a PostgreSQL server. Back it up with"
            f" `pg_dump --format=custom --file={target} {store.label}`."
        )
    if target.exists():
        raise PlatctlError(f"{target} exists, and a backup overwrites nothing. Give a new name.")
    with store.reading() as connection, replacing(target) as partial:
        # The first read fixes the snapshot, so that writers neither wait nor restart the copy.
        connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").scalar()
        _copy(connection.connection.driver_connection, partial, target)
        check_undisturbed(connection)


def _copy(source: Any, partial: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
            # To read a file with a write-ahead log, SQLite must be able to write in its folder.
            copy.execute("PRAGMA journal_mode = delete")
    except sqlite3.Error as error:
        raise PlatctlError(
            f"Cannot write the backup {target}: {error}. Check its folder and the disk space."
        ) from error
