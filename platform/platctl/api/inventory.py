"""What there is to train on, and to set limits for."""

from __future__ import annotations

import polars as pl

from platctl.api.use_case import use_case
from platctl.arguments import Text
from platctl.decisions.inventory import Inventory, inventory_of, ranges_of
from platctl.store.connection import Store


@use_case
def inventory(store: Store) -> Inventory:
    """The steels that the lab has tested, and the properties and parameters that have values."""
    with store.reading() as connection:
        return inventory_of(connection)


@use_case
def usual_ranges(store: Store, grade: Text | None = None) -> pl.DataFrame:
    """Where the values of a grade's newest samples lie, to hold its limits against.

    It takes up to 1,000 samples of each test condition, and without `grade` those of all grades.

    Returns:
        A row for each `kind` (composition or property), `condition` and `name`, as in `list_specs`;
        formulas are among them. `low` to `high` leaves out 1% of the `samples` at each end. A row
        without a condition is of all conditions together.
    """
    with store.reading() as connection:
        return ranges_of(connection, grade)
