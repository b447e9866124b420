"""What the store holds. It stands apart from opening one, which needs no data frames."""

from __future__ import annotations

from platctl.api.use_case import use_case
from platctl.store.connection import Store
from platctl.store.plant.status import Status, read_status


@use_case
def store_status(store: Store) -> Status:
    """What the store holds by process step, its sources, and the records that lack a partner."""
    with store.reading() as connection:
        return read_status(connection)
