"""Opening the store that every other use case takes, and keeping it up."""

from __future__ import annotations

from pathlib import Path

from platctl.api.use_case import use_case
from platctl.arguments import FilePath, Location
from platctl.store.connection import Store
from platctl.store.loads.simulated import a_source
from platctl.store.schema import backup, revisions
from platctl.store.state import StoreState, read_state


@use_case
def open_store(location: Location = None, *, create: bool = False) -> Store:
    """Open the store at `location`, else PLATCTL_DB, else ./plant.db.

    A store needs no closing, and any number of threads may share it. With `create`, an empty one
    is made where there is none.
    """
    return revisions.open_store(location, create=create)


@use_case
def holds_simulated_data(store: Store) -> bool:
    """Whether anything that is shown from this store should be labelled as simulated."""
    with store.reading() as connection:
        return a_source(connection, simulated=True) is not None


@use_case
def store_state(store: Store) -> StoreState:
    """A quick mark of what the store holds. While it stays equal, so does every answer."""
    with store.reading(quick=True) as connection:
        return read_state(connection)


@use_case
def back_up_store(location: Store | Location, target: FilePath) -> None:
    """Copy a SQLite store, of this schema or an older one and even in use, to a new file."""
    backup.back_up(Store.at(location), Path(target))


@use_case
def upgrade_store(location: Store | Location = None) -> backup.Upgrade:
    """Migrate the store in one transaction. A SQLite file is first backed up beside itself."""
    return backup.upgrade_with_backup(Store.at(location))
