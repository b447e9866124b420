"""Backing the store up, and upgrading its schema."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from platctl.store.connection import Store
from platctl.store.location import Location, store_url
from platctl.store.schema.backup import back_up
from platctl.store.schema.revisions import open_store, revisions, stored_revision, upgrade


@dataclass(frozen=True)
class Upgrade:
    """`before` is None for a store that the upgrade made."""

    store: Store
    before: str | None
    after: str
    backup: Path | None = None


def back_up_store(location: Location, target: Path | str) -> None:
    """Copy a SQLite store, of this schema or an older one, to a new file."""
    store = Store(store_url(location))
    back_up(store if stored_revision(store) else open_store(location), Path(target))


def upgrade_store(location: Location = None) -> Upgrade:
    """Migrate the store in one transaction. A SQLite file is first backed up beside itself."""
    store = Store(store_url(location))
    before, after, backup = stored_revision(store), revisions()[-1], None
    if before != after:
        if before and store.path:
            backup = _backup_beside(store.path)
            back_up(store, backup)
        upgrade(store)
    return Upgrade(store, before, after, backup)


def _backup_beside(path: Path) -> Path:
    stem = f"{path.stem}-backup-{datetime.now():%Y%m%d-%H%M%S}"
    names = (path.with_stem(f"{stem}-{copy}" if copy > 1 else stem) for copy in count(1))
    return next(name for name in names if not name.exists())
