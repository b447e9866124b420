"""Averaging, weighing and resampling by heat, which is the smallest unit of evidence.

`heats` holds a code for each sample. Any other grouping of the samples will do as well.
"""

import numpy as np

from platctl.numerics.arrays import Floats, Integers

LEAST_TO_RESAMPLE = 5
_RESAMPLES, _RESAMPLES_AT_ONCE = 1000, 20


def numbered(heats: Integers) -> Integers:
    """Each sample's heat as a number from 0, in the order of the codes."""
    if not _are_dense(heats):
        return np.unique(heats, return_inverse=True)[1]
    return np.asarray(((np.bincount(heats) > 0).cumsum() - 1)[heats])


def heat_count(heats: Integers) -> int:
    return int(np.count_nonzero(np.bincount(heats))) if _are_dense(heats) else len(np.unique(heats))


def _are_dense(codes: Integers) -> bool:
    """Whether counting them is quicker than sorting."""
    if not (isinstance(codes, np.ndarray) and codes.ndim == 1 and codes.dtype.kind == "i"):
        return False
    return bool(len(codes) and codes.min() >= 0 and codes.max() < 8 * len(codes) + 1000)


def heat_means(values: Floats, heats: Integers) -> Floats:
    """(heats,), in the order of the codes."""
    heat = numbered(heats)
    return np.asarray(np.bincount(heat, values) / np.bincount(heat))


def known_means(values: Floats, heats: Integers, count: int) -> Floats:
    """(count,), for heats that are numbered from 0. Blanks are left out, and give NaN alone."""
    known = ~np.isnan(values)
    counts = np.bincount(heats[known], minlength=count)
    sums = np.bincount(heats[known], values[known], count)
    return np.asarray(sums / np.where(counts, counts, np.nan))


def deviations(values: Floats, heats: Integers) -> Floats:
    """Each value less the mean of its own heat."""
    return values - heat_means(values, heats)[numbered(heats)]


def votes(heats: Integers) -> Floats:
    """Each sample's weight, where every heat has one vote to share among its samples."""
    heat = numbered(heats)
    return np.asarray(1 / np.bincount(heat)[heat])


def shuffled(heats: Integers, random: np.random.Generator) -> Integers:
    """Each sample's heat as a number from 0, in a random order of the heats."""
    heat = numbered(heats)
    return random.permutation(heat.max(initial=-1) + 1)[heat]


def bootstrap_mean(values: Floats, heats: Integers, level: float) -> tuple[float, float]:
    """An interval for the mean of the values, from resampling whole heats."""
    heat = numbered(heats)
    sums, counts = np.bincount(heat, values), np.bincount(heat)
    if len(sums) < LEAST_TO_RESAMPLE:
        return -np.inf, np.inf
    rng = np.random.default_rng(0)
    shape = _RESAMPLES_AT_ONCE, len(sums)
    draws = (rng.integers(len(sums), size=shape) for _ in range(_RESAMPLES // _RESAMPLES_AT_ONCE))
    means = np.concatenate([sums[draw].sum(axis=1) / counts[draw].sum(axis=1) for draw in draws])
    low, high = np.quantile(means, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)
