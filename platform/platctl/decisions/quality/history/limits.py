"""The limits that hold for each row of a plant's history."""

from dataclasses import dataclass

import numpy as np

from platctl.datasets.request import NO_CONDITION
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.numerics.arrays import Floats, Mask, Texts
from platctl.plant.formulas import DECIMALS
from platctl.plant.specs import Limit


@dataclass(frozen=True)
class RowLimits:
    low: Floats  # an open end is infinite
    high: Floats
    # The steel that the limit is for, such as "16 < thickness <= 40"; "" if for all of its grade.
    band: Texts
    # The grade has limits on this, but the row lacks the dimension or value that picks one.
    unsettled: Mask

    @property
    def limited(self) -> Mask:
        return np.asarray(np.isfinite(self.low) | np.isfinite(self.high))


def limits_of(history: PlantHistory, measure: Measure) -> RowLimits:
    """Of a property, or of an element or a formula that the grades' composition limits."""
    low, high = np.full(len(history), -np.inf), np.full(len(history), np.inf)
    steels = history.samples.select("grade", "condition").with_row_index("at")
    for grade, condition, rows in steels.group_by("grade", "condition").agg("at").iter_rows():
        spec = history.specs.of(grade).tested_in(condition or NO_CONDITION)
        own = spec.properties if measure.kind == "property" else spec.composition
        limit = own.get(measure.name, Limit())
        low[rows], high[rows] = limit.low, limit.high
    return RowLimits(low, high, np.full(len(history), ""), np.zeros(len(history), dtype=bool))


def failures(history: PlantHistory, measure: Measure, limits: RowLimits) -> Mask:
    """Which rows lie beyond their limits, also by a bound that proves it."""
    values, (above, below) = history.values(measure).round(DECIMALS), history.bounds(measure)
    beyond = (values < limits.low) | (values > limits.high)
    return np.asarray(beyond | (above >= limits.high) | (below <= limits.low))
