"""The limits that hold for each row of a plant's history."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.datasets.steels import band_values, steels_of
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.numerics.arrays import Floats, Mask, Texts
from platctl.plant.formulas import DECIMALS
from platctl.plant.specs import Limit
from platctl.plant.steel_limits import Kind, OwnLimits, limits_for

# A code or a slipped decimal point is no result, but what these rules blank may be a true one.
_MAY_BE_TRUE = "yield_above_tensile", "overshoot"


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


@dataclass(frozen=True)
class Verdicts:
    """For naming failures. A row of an unknown band counts if all that it may be in agree."""

    judged: Mask
    failed: Mask
    unplaced: Mask  # it has a value, whose verdict hangs on an unknown band
    limits: RowLimits  # where such a row failed, the mildest ends that it misses


def limits_of(history: PlantHistory, measure: Measure) -> RowLimits:
    """Of a property, or of an element or a formula that the grades' composition limits."""
    return _settled(_own_limits(history, measure))


def verdicts_of(history: PlantHistory, measure: Measure) -> Verdicts:
    own, values = _own_limits(history, measure), history.face_values(measure)
    limits, has_value = _settled(own), ~np.isnan(values)
    passes, fails = own.judged(history.values(measure), *history.bounds(measure))
    unplaced = limits.unsettled & has_value & ~(passes | fails)
    for row in np.flatnonzero(limits.unsettled & fails).tolist():
        missed = own[row].candidates
        limits.low[row] = min((e.low for e in missed if values[row] <= e.low), default=-np.inf)
        limits.high[row] = max((e.high for e in missed if values[row] >= e.high), default=np.inf)
    judged = (limits.limited | limits.unsettled) & has_value & ~unplaced
    return Verdicts(judged, fails, unplaced, limits)


def _own_limits(history: PlantHistory, measure: Measure) -> OwnLimits:
    specs = history.specs
    steels = steels_of(specs, history.samples, band_values(specs, history.whole, history.rows))
    kind: Kind = "property" if measure.kind == "property" else "composition"
    return limits_for(specs, kind, steels, [measure.name])[measure.name]


def _settled(own: OwnLimits) -> RowLimits:
    unsettled = own.doubts != ""
    low, high = np.where(unsettled[:, None], [-np.inf, np.inf], own.ends).T
    return RowLimits(low, high, own.bands, unsettled)


def failures(history: PlantHistory, measure: Measure, limits: RowLimits) -> Mask:
    """Which rows lie beyond their limits, also by a bound that proves it."""
    values, (above, below) = history.values(measure).round(DECIMALS), history.bounds(measure)
    beyond = (values < limits.low) | (values > limits.high)
    return np.asarray(beyond | (above >= limits.high) | (below <= limits.low))


def doubtful_failures(
    history: PlantHistory, measure: Measure, required: Limit | None = None
) -> pl.DataFrame:
    """The rows of `blanked` that may be true, and would then fail. With the measure's `name`."""
    blanked = history.blanked(measure).filter(pl.col("rule").is_in(_MAY_BE_TRUE))
    if len(blanked):
        own = _own_limits(replace(history, samples=blanked), measure)
        own = own.under(required) if required else own
        blanked = blanked.filter(own.judged(blanked["value"].to_numpy())[1])
    return blanked.with_columns(name=pl.lit(measure.name))
