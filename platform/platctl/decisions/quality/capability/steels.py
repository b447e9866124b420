"""Sorting a history into the rows of a capability table: one steel, one number and one limit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from platctl.decisions.quality.capability.order import HeatOrder, Order
from platctl.decisions.quality.history.limits import RowLimits, failures, limits_of, verdicts_of
from platctl.decisions.quality.history.notes import heat_names
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import heat_means
from platctl.plant.specs import Limit

UNKNOWN_BAND = "unknown"


@dataclass(frozen=True, eq=False)
class Steel:
    """The results behind one row. What is not a property has one value for each heat.

    Attributes:
        values: NaN for a result that is only known to lie `above` or `below` a bound.
        heats: Numbered from 0. The first `ordered` of them are in the `order` of casting.
        heat_names: By their numbers, and null where the plant gives none.
        names: What the plant knows each value by: its heat, its sample or its row in the file.
    """

    grade: str | None
    condition: str | None
    band: str | None
    measure: Measure
    limit: Limit
    values: Floats
    above: Floats
    below: Floats
    failed: Mask
    heats: Integers
    ordered: int
    order: Order
    heat_names: pl.Series
    names: pl.Series

    @property
    def is_limited(self) -> bool:
        return self.limit != Limit()

    @property
    def name(self) -> str:
        """Such as "Rm of 51CrV4 (QT, 16 < thickness <= 40)"."""
        band = "band unknown" if self.band == UNKNOWN_BAND else self.band
        details = ", ".join(filter(None, (self.condition, band)))
        whose = f" of {self.grade}" if self.grade else ""
        return self.measure.name + whose + (f" ({details})" if details else "")

    @property
    def noun(self) -> str:
        return "test" if self.measure.kind == "property" else "heat"


def steels_of(
    history: PlantHistory, measure: Measure, required: Limit, order: HeatOrder
) -> Iterator[Steel]:
    """`required` replaces those ends of the grades' limits."""
    values, (above, below) = history.values(measure), history.bounds(measure)
    is_property, own = measure.kind == "property", limits_of(history, measure)
    low, high = _ends(own, required)
    if not is_property and not (values < 0).any():
        low = np.where(low == 0, -np.inf, low)  # no content can miss a minimum of 0
    failed = failures(history, measure, RowLimits(low, high, own.band, own.unsettled))
    if own.unsettled.any() and required == Limit():
        failed |= verdicts_of(history, measure).failed & own.unsettled
    keys = history.samples.select(
        "grade",
        condition=pl.col("condition") if is_property else None,
        band=pl.Series(np.where(own.unsettled, UNKNOWN_BAND, own.band), dtype=pl.String),
        low=low,
        high=high,
    )
    is_blank = np.isnan(values) & np.isnan(above) & np.isnan(below)
    given = keys.with_row_index("at").filter(~is_blank)
    known_by = heat_names(history.samples)
    grouped = given.group_by(keys.columns, maintain_order=True).agg("at")
    for (grade, condition, band, *ends), at in zip(
        grouped.drop("at").iter_rows(), grouped["at"], strict=True
    ):
        rows, limit = at.to_numpy().astype(np.int64), Limit(*ends)
        heats, ordered, by = order.of(rows)
        if is_property:
            results = values[rows], above[rows], below[rows], failed[rows], heats
        else:
            means = heat_means(values[rows], heats)
            blank = np.full(len(means), np.nan)
            missed = limit.excludes(means)
            if band == UNKNOWN_BAND:
                missed |= np.bincount(heats, failed[rows]) > 0
            results = means, blank, blank, missed, np.arange(len(means))
        firsts = rows[np.unique(heats, return_index=True)[1]]
        names = history.samples["heat"][firsts], known_by[rows if is_property else firsts]
        yield Steel(grade, condition, band or None, measure, limit, *results, ordered, by, *names)


def _ends(own: RowLimits, required: Limit) -> tuple[Floats, Floats]:
    """A grade's other end gives way too, where no result could meet both."""
    keeps_low = np.isinf(required.low) & (own.low < required.high) & ~own.unsettled
    keeps_high = np.isinf(required.high) & (own.high > required.low) & ~own.unsettled
    return np.where(keeps_low, own.low, required.low), np.where(keeps_high, own.high, required.high)
