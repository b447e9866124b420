"""Telling one quantity's corrupt readings from its rare ones.

Rarity alone screens nothing. A reading is corrupt only where a wide, empty gap parts it from all
the others and it also looks like a fault: a sensor's code, a stray zero, a slipped decimal point,
or a far value that hardly any other heat shares.
"""

from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np

from platctl.datasets.screening.missing_codes import SENSOR_CODES, are_among, codes_among
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import heat_count
from platctl.plant.quantities import Quantity, Step
from platctl.plant.results import DUCTILITIES, STRENGTHS, result_name

# A gap is wide at this many times the span of the readings on its near side,
_WIDE_GAP = 3
# or, where the largest of those is at most _TIGHT times the smallest, at a factor of _FAR.
_TIGHT, _FAR = 3, 4
_LEAST_HEATS = 8
# The share of heats above which far readings are a practice of the plant, and not a fault.
_MOST_ZEROS, _MOST_SLIPS, _MOST_OVERSHOOTS = 0.10, 0.02, 0.002


@dataclass(frozen=True)
class Fence:
    """What the training heats showed of one quantity: its sound readings lie in `low`..`high`."""

    quantity: Quantity
    low: float = -np.inf
    high: float = np.inf
    zero_is_fault: bool = False
    # With under three distinct readings there is no span to judge a gap by.
    has_span: bool = False
    # The numbers that, in this quantity, stand for "not measured".
    codes: tuple[float, ...] = ()
    # A low value down to this is a weak or a brittle specimen, however far from the others.
    true_from: float = np.inf

    def faults(self, values: Floats) -> dict[str, Mask]:
        """Which values each rule finds corrupt. The first rule that finds a value names it."""
        margin = (self.high - self.low) / 2
        outside = (values < self.low - margin) | (values > self.high + margin)
        may_be_true = (values >= self.true_from) & (values < self.low)
        return {
            "outside_limits": _outside_limits(self.quantity, values),
            "sensor_code": (are_among(values, SENSOR_CODES) & outside)
            | are_among(values, self.codes),
            "zero_reading": (values == 0) & self.zero_is_fault & ~may_be_true,
            "slipped_decimal": self.slipped(values) & ~may_be_true,
            "overshoot": self.overshot(values) & ~may_be_true,
        }

    def slipped(self, values: Floats) -> Mask:
        if not (self.has_span and 0 < self.high <= _TIGHT * self.low):
            return np.zeros(len(values), dtype=bool)
        far = (values >= _FAR * self.high) | ((values > 0) & (values <= self.low / _FAR))
        if far.any():
            shifted = values[far, None] * 10.0 ** np.array([-4, -3, -2, -1, 1, 2, 3, 4])
            margin = (self.high - self.low) / 10
            far[far] = ((shifted >= self.low - margin) & (shifted <= self.high + margin)).any(
                axis=1
            )
        return far

    def overshot(self, values: Floats) -> Mask:
        # Any amount of an element within its limits may be an alloy that was meant.
        if not self.has_span or self.quantity.step == Step.COMPOSITION:
            return np.zeros(len(values), dtype=bool)
        reach = _WIDE_GAP * (self.high - self.low)
        return (values < self.low - reach) | (values > self.high + reach)


def learn_fence(
    quantity: Quantity, values: Floats, heats: Integers, grades: Integers, drops_out: bool = False
) -> Fence:
    """`grades` has a code for each value's grade, and -1 where that is unknown. The zeros of a
    sensor that `drops_out` are faults however many they are, as those of a strength are."""
    never_zero = quantity.step == Step.LAB and _kind(quantity) in STRENGTHS
    if never_zero or (drops_out and not _marks_a_grade(values == 0, heats, grades)):
        values = np.where(values == 0, np.nan, values)
    possible = ~np.isnan(values) & ~_outside_limits(quantity, values)
    codes = codes_among(values[possible], heats[possible])
    fence = _plain_fence(
        quantity, np.where(are_among(values, codes), np.nan, values), heats, grades
    )
    fence = replace(fence, zero_is_fault=fence.zero_is_fault or never_zero)
    return replace(fence, codes=codes, true_from=_lowest_true(fence))


def _kind(quantity: Quantity) -> str | None:
    return named.kind if (named := result_name(quantity.name, quantity.unit)) else None


def _lowest_true(fence: Fence) -> float:
    """Failures are what a plant most needs to know, so a result that can be true is kept."""
    quantity = fence.quantity
    if quantity.step != Step.LAB:
        return np.inf
    kind = _kind(quantity)
    if kind in STRENGTHS:
        return fence.low / _FAR if fence.low > 0 else np.inf
    is_share = quantity.unit is None and fence.high <= 100
    return 0 if kind in DUCTILITIES or quantity.unit in ("%", "J") or is_share else np.inf


def _plain_fence(quantity: Quantity, values: Floats, heats: Integers, grades: Integers) -> Fence:
    """A fence that knows only SENSOR_CODES, and takes a result for any other reading."""
    sound = (
        ~np.isnan(values) & ~_outside_limits(quantity, values) & ~are_among(values, SENSOR_CODES)
    )
    values, heats, grades = values[sound], heats[sound], grades[sound]
    if not len(values):
        return Fence(quantity)
    count = heat_count(heats)
    if count < _LEAST_HEATS:
        return Fence(quantity, values.min(), values.max())

    def is_fault(suspect: Mask, most: float) -> bool:
        if not suspect.any():
            return False
        few = heat_count(heats[suspect]) <= max(most * count, min(2, count // _LEAST_HEATS))
        return few and not _marks_a_grade(suspect, heats, grades)

    zero = values == 0
    zero_is_fault = (
        quantity.step != Step.COMPOSITION
        and (not zero.any() or is_fault(zero, _MOST_ZEROS))
        and _far_from_zero(values[~zero])
    )
    corrupt = zero & zero_is_fault
    core = _core(quantity, values[~corrupt])
    slipped = core.slipped(values) & ~corrupt
    if is_fault(slipped, _MOST_SLIPS):
        corrupt |= slipped
    overshot = core.overshot(values) & ~corrupt
    for side in (overshot & (values < core.low), overshot & (values > core.high)):
        if is_fault(side, _MOST_OVERSHOOTS):
            corrupt |= side
    kept = values[~corrupt]
    return replace(core, low=kept.min(), high=kept.max(), zero_is_fault=zero_is_fault)


def _core(quantity: Quantity, values: Floats) -> Fence:
    """The middle readings, and all that can be reached from them without crossing a wide gap."""
    rising, last = np.sort(values), len(values) - 1
    distinct = rising[np.append(True, rising[1:] != rising[:-1])]
    low, high = rising[[1, -2] if len(values) < 40 else [ceil(0.05 * last), floor(0.95 * last)]]
    while True:
        reach = _WIDE_GAP * (high - low)
        lowest, highest = low - reach, high + reach
        if 0 < high <= _TIGHT * low:
            lowest, highest = max(lowest, low / _FAR), min(highest, high * _FAR)
        near = distinct[(distinct >= lowest) & (distinct <= highest)]
        if (near[0], near[-1]) == (low, high):
            return Fence(quantity, low, high, has_span=len(near) >= 3)
        low, high = near[0], near[-1]


def _far_from_zero(values: Floats) -> bool:
    """Whether the readings keep further from zero than they spread."""
    lowest, low, high = np.quantile(np.sort(values), [0.02, 0.05, 0.95])
    # Among small whole numbers, such as a flag or a count of passes, zero is one more setting.
    is_count = high <= 20 and (values == values.round()).all()
    return bool(lowest > high - low and not is_count)


def _marks_a_grade(suspect: Mask, heats: Integers, grades: Integers) -> bool:
    """Whether these readings are what most heats of some grade have."""
    return any(
        2 * heat_count(heats[suspect & (grades == grade)]) > heat_count(heats[grades == grade])
        for grade in np.unique(grades[suspect & (grades >= 0)])
    )


def _outside_limits(quantity: Quantity, values: Floats) -> Mask:
    low = -np.inf if quantity.low is None else quantity.low
    high = np.inf if quantity.high is None else quantity.high
    return (values < low) | (values > high)
