"""Whether a column repeats a result: equal but for unit and rounding, in all heats or in some."""

from dataclasses import dataclass

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.rounding import rounding_step

# MPa in a ksi, a psi, a kgf/mm² and a ton/in²; J in a ft·lbf; J in a J/cm² of a Charpy bar.
_FACTORS = (6.894757, 0.006894757, 9.80665, 15.44426, 1.355818, 0.8, 10, 100, 1e3, 1e6)
# (units, 2): the factor and the offset of each, beginning with the same unit.
_UNITS = np.array(
    [(1.0, 0.0)]
    + [
        conversion
        for factor, offset in (*((f, 0) for f in _FACTORS), (1.8, 32), (1, 273.15), (1, 273))
        for conversion in ((factor, offset), (1 / factor, -offset / factor))
    ]
)
# What chance must be below. Some 100,000 pairs and units are tried in a large plant.
_LOG_CHANCE = np.log(1e-7)
_NEARLY_ALL, _LEAST_SHARE, _LEAST_VALUES = 0.95, 0.05, 5


@dataclass(frozen=True)
class Readings:
    """A column, with NaN for a blank, and the step that it was rounded to."""

    values: Floats
    step: float

    @staticmethod
    def of(values: Floats) -> "Readings":
        return Readings(values, rounding_step(values))


@dataclass(frozen=True)
class Copy:
    factor: float
    offset: float
    share: float  # of the heats that have both


def find_copy(column: Readings, result: Readings, heats: Integers, any_unit: bool) -> Copy | None:
    both = ~np.isnan(column.values + result.values)
    x, y, heats = column.values[both], result.values[both], heats[both]
    if len(x) < _LEAST_VALUES:
        return None
    ordered, low, high = np.sort(x), y.min(), y.max()
    if ordered[0] == ordered[-1] or low == high:
        return None
    units = _UNITS if any_unit else _UNITS[:1]
    factors, offsets = units.T
    margins = np.maximum(column.step, factors * result.step)
    first, last = ordered.searchsorted(
        [factors * low + offsets - margins, factors * high + offsets + margins]
    )
    for factor, offset in units[last - first >= _LEAST_VALUES - 2].tolist():
        steps = column.step, factor * result.step
        expected = factor * y + offset
        if _equal_throughout(x, expected, steps, heats, most_chance=0.5):
            return Copy(factor, offset, 1)
        if share := _equal_in_part(x, expected, max(steps), heats):
            return Copy(factor, offset, share)
    # Any other factor, such as a specimen's section, must hold to finer rounding.
    factor = _factor(x, y) if any_unit else 0
    steps = column.step, abs(factor) * result.step
    if factor and _equal_throughout(x, factor * y, steps, heats, most_chance=0.15):
        return Copy(factor, 0, 1)
    return None


def _equal_throughout(
    x: Floats, expected: Floats, steps: tuple[float, float], heats: Integers, most_chance: float
) -> bool:
    reach = sum(steps) / 2 + _noise(expected)
    # Digits are cut off as well as rounded.
    for centre in (expected, expected - steps[0] / 2, expected + steps[1] / 2):
        equal = abs(x - centre) <= reach
        if np.count_nonzero(equal) / len(x) >= _NEARLY_ALL:
            chance = _chance(x, centre, reach)
            trials = len(np.unique(heats[equal])) - 1
            return bool(chance <= most_chance and trials * np.log(chance) < _LOG_CHANCE / 2)
    return False


def _equal_in_part(x: Floats, expected: Floats, step: float, heats: Integers) -> float:
    """The share of heats in which the two are equal, if that is far more often than they are a
    step or a few apart. A close cause makes near misses as common as hits; a copy does not."""
    reach, errors = step / 2 + _noise(expected), x - expected
    equal: Mask = abs(errors) <= reach
    hits = int(equal.sum())
    if hits < _LEAST_VALUES or len(np.unique(x[equal])) < _LEAST_VALUES:
        return 0
    apart = 2 * reach * np.array([-10, -5, -2, -1, 1, 2, 5, 10])
    misses = max(int(np.count_nonzero(abs(errors - each) <= reach)) for each in apart)
    if hits < 3 * misses:
        return 0
    usual = max(misses, len(x) * _chance(x, expected, reach)) / hits
    count = len(np.unique(heats[equal]))
    share = count / len(np.unique(heats))
    # Chernoff's bound on a Poisson count.
    is_rare = usual <= 1 / 3 and count * (np.log(usual) + 1 - usual) < _LOG_CHANCE
    return share if is_rare and share >= _LEAST_SHARE else 0


def _chance(x: Floats, expected: Floats, reach: float) -> float:
    """How often a value would equal the result of some other row."""
    ordered = np.sort(expected)
    near = np.searchsorted(ordered, x + reach, "right") - np.searchsorted(ordered, x - reach)
    others = (near - (abs(x - expected) <= reach)).mean() / (len(x) - 1)
    return float(max(others, min(2 * reach / np.ptp(expected), 1)))


def _noise(expected: Floats) -> float:
    """What single precision leaves of a number."""
    return 1e-6 * float(abs(expected).max())


def _factor(x: Floats, y: Floats) -> float:
    ratios = x[y != 0] / y[y != 0]
    low, high = np.sort(ratios)[[round(share * (len(ratios) - 1)) for share in (0.02, 0.98)]]
    return float(ratios[(ratios >= low) & (ratios <= high)].mean())
