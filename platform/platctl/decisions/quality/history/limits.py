"""The limits that hold for each row of a plant's history."""

from dataclasses import dataclass

import numpy as np

from platctl.datasets.steels import band_values, steels_of
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.numerics.arrays import Floats, Mask, Texts
from platctl.plant.formulas import DECIMALS
from platctl.plant.steel_limits import Kind, limits_for


@dataclass(frozen=True)
class RowLimits:
    low: Floats  # an open end is infinite
    high: Floats
    # The steel that the limit is for, such as "16 < thickness <= 40"; "" if for all of its grade.
    band: Texts
    # The grade has limits on this, but the row's dimension or value is blank or in no band. Such a
    # row has open ends here, since judging only its clear results would bias any share.
    unsettled: Mask

    @property
    def limited(self) -> Mask:
        return np.asarray(np.isfinite(self.low) | np.isfinite(self.high))


def limits_of(history: PlantHistory, measure: Measure) -> RowLimits:
    """Of a property, or of an element or a formula that the grades' composition limits."""
    specs = history.specs
    steels = steels_of(specs, history.samples, band_values(specs, history.whole, history.rows))
    kind: Kind = "property" if measure.kind == "property" else "composition"
    own = limits_for(specs, kind, steels, [measure.name])[measure.name]
    unsettled = own.doubts != ""
    low, high = np.where(unsettled[:, None], [-np.inf, np.inf], own.ends).T
    return RowLimits(low, high, own.bands, unsettled)


def failures(history: PlantHistory, measure: Measure, limits: RowLimits) -> Mask:
    """Which rows lie beyond their limits, also by a bound that proves it."""
    values, (above, below) = history.values(measure).round(DECIMALS), history.bounds(measure)
    beyond = (values < limits.low) | (values > limits.high)
    return np.asarray(beyond | (above >= limits.high) | (below <= limits.low))
