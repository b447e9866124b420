"""A consistent copy of a SQLite store, taken while others use it, or before an upgrade."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from platctl.errors import Code, PlatctlError
from platctl.files import replacing
from platctl.store.connection import Store
from platctl.store.schema.revisions import no_store, revisions, stored_revision, upgrade
from platctl.store.sqlite_files import check_undisturbed


@dataclass(frozen=True)
class Upgrade:
    """The schema `before` and `after`. The first is None for a store that the upgrade made."""

    store: Store
    before: str | None
    after: str
    backup: Path | None = None


def upgrade_with_backup(store: Store) -> Upgrade:
    before, after, backup = stored_revision(store), revisions()[-1], None
    if before != after:
        if before and store.path:
            backup = _beside(store.path)
            back_up(store, backup)
        upgrade(store)
    return Upgrade(store, before, after, backup)


def _beside(path: Path) -> Path:
    stem = f"{path.stem}-backup-{datetime.now():%Y%m%d-%H%M%S}"
    names = (path.with_stem(f"{stem}-{copy}" if copy > 1 else stem) for copy in count(1))
    return next(name for name in names if not name.exists())


def back_up(store: Store, target: Path) -> None:
    """The target appears only once it is complete, and never in place of another file."""
    if stored_revision(store) is None:
        raise no_store(store)
    if store.path is None:
        raise PlatctlError(
            f"{store.label} is on a PostgreSQL server.",
            f"Back it up with `pg_dump -Fc -f {target} {store.label}`.",
            code=Code.INVALID_ARGUMENT,
            argument="location",
        )
    if target.exists():
        raise PlatctlError(
            f"{target} exists, and a backup overwrites nothing.",
            "Give a new name.",
            code=Code.NAME_TAKEN,
            argument="target",
        )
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
            f"Cannot write the backup {target}: {error}.",
            "Check its folder and the disk space.",
            code=Code.CANNOT_WRITE,
            argument="target",
        ) from error
