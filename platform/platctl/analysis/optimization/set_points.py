"""Telling the set points in one parameter's values from the scatter around them."""

import numpy as np

from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS, SEED
from platctl.numerics.arrays import Floats

_FEW_VALUES = 5
_BIN_WIDTHS = (1.0, 0.5, 0.25, 0.125)  # standard deviations
_DEEP_VALLEY = 3.5  # standard errors of a count
# The share of its variance that the best cut explains is 0.64 for a bell, and 0.75 for a flat top.
_BELL, _FLAT = 0.64, 0.70
_FLAT_GAIN = 8.0  # in log likelihood, over a bell
_JUMP = 3.5  # standard deviations
_LIKE_NEIGHBOURS = 0.7  # of the variance
_CLEAR_STEP, _SOME_STEP = 0.8, 0.25  # of the variance


def unrounded(values: Floats, *, measured: bool) -> Floats:
    """With the gaps that rounding leaves filled in. A setting of a few values has no such gaps."""
    distinct = np.unique(values)
    if len(distinct) <= (1 if measured else _FEW_VALUES):
        return values
    step = np.median(np.diff(distinct))
    return values + np.random.default_rng(SEED).normal(0, 0.6 * step, len(values))


def valley(values: Floats) -> float | None:
    """A value that few heats had, with many on both sides."""
    if not (spread := values.std()) > 1e-9 * np.abs(values).max():
        return None
    for width in np.array(_BIN_WIDTHS) * spread:
        counts = np.bincount(((values - values.min()) / width).astype(int))
        sides = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        depth = (sides - counts) / np.sqrt(sides + counts) * (3 * counts < sides)
        if depth.max() > _DEEP_VALLEY:
            return float(values.min() + (depth.argmax() + 0.5) * width)
    return None


def flat_middle(values: Floats) -> float | None:
    """Where to cut values that are flatter than a bell, as those of many aims together are."""
    ordered = np.sort(values)
    share, at = _best_cut(ordered)
    is_flat = share > max(_FLAT, _BELL + 1.4 / np.sqrt(len(values)))
    return float(ordered[at - 1 : at + 1].mean()) if is_flat else None


def is_flat(values: Floats) -> bool:
    """Whether the values fill their range evenly, as chosen ones may and misses never do."""
    if not np.ptp(values):
        return False
    likelier = len(values) * np.log(values.std() * np.sqrt(2 * np.pi * np.e) / np.ptp(values))
    return bool(likelier > _FLAT_GAIN) or flat_middle(values) is not None


def _best_cut(values: Floats) -> tuple[float, int]:
    """The share of the variance that two means explain, and where the second begins."""
    count, centred = len(values), values - values.mean()
    before = np.arange(FEWEST_HEATS, count - FEWEST_HEATS + 1)
    if not len(before) or not np.ptp(values):
        return 0.0, 0
    shares = centred.cumsum()[before - 1] ** 2 / (before * (count - before)) / centred.var()
    return float(shares.max()), int(before[shares.argmax()])


# The values below are in the order of their times.


def unsteadiness(values: Floats) -> float:
    """The variance between neighbours as a share of all: 1 for independent heats."""
    return float(np.mean(np.diff(values) ** 2) / 2 / values.var()) if np.ptp(values) else 1.0


def as_of_today(values: Floats) -> Floats:
    """Where the aim was changed for good, the earlier heats are moved by as much."""
    share, at = _best_cut(values)
    if share < max(_SOME_STEP, 20 / len(values)):
        return values
    moved = np.r_[values[:at] + values[at:].mean() - values[:at].mean(), values[at:]]
    return moved if share > _CLEAR_STEP or unsteadiness(moved) > _LIKE_NEIGHBOURS else values


def misses_in_runs(values: Floats) -> Floats | None:
    """Each heat's miss where the set point changes from run to run; None where it stays.

    Two neighbours differ by two misses, unless the set point jumped between them.
    """
    if unsteadiness(values) > min(_LIKE_NEIGHBOURS, 1 - 3 / np.sqrt(len(values))):
        return None
    misses = np.diff(values, prepend=values[1]) / np.sqrt(2)
    kept = np.abs(misses) <= np.quantile(np.abs(misses), 0.8)
    for _ in range(5):
        kept = np.abs(misses) <= _JUMP * np.sqrt(np.mean(misses[kept] ** 2))
    return np.where(kept, misses, np.resize(misses[kept], len(misses)))
