"""What the store holds. It stands apart from opening one, which needs no data frames."""

from __future__ import annotations

from platctl.api.use_case import use_case
from platctl.store.connection import Store
from platctl.store.plant.status import Status, read_status


@use_case
def store_status(store: Store, quick: bool = False) -> Status:
    """What the store holds by process step, its sources, and the records that lack a partner.

    Args:
        quick: In a store of more than 20,000 billets and samples, look at the values of the newest
            100 heats alone. Counting all takes as long as reading them.
    """
    with store.reading() as connection:
        return read_status(connection, quick)
