"""What the tests of one heat tell: whether they are copies, and what differs between them."""

from collections.abc import Iterable

import numpy as np
from scipy.special import fdtrc

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import deviations, numbered

_BEYOND_CHANCE = 3.0  # times the ties that rounding would give
_POWERS = 3
_BY_CHANCE = 0.01
_FAR = 7.0  # standard deviations of the others
_RESULTS_PER_FAR, _MOST_FAR = 20, 5


def copies(results: Floats, heats: Integers) -> Mask:
    """The rows of (tests, properties) that repeat an earlier one of their heat in every result.

    There are none unless such rows are far more than rounding would make them.
    """
    keyed = np.column_stack([heats, np.nan_to_num(results, nan=np.inf)])
    repeated = np.ones(len(heats), dtype=bool)
    repeated[np.unique(keyed, axis=0, return_index=True)[1]] = False
    if not repeated.any():
        return repeated
    ties = np.array([_tie_chance(column[~repeated], heats[~repeated]) for column in results.T])
    # Properties move together, so no more than two count as separate evidence.
    chance = np.sort(np.where(np.isnan(results), 1, ties), axis=1)[:, :2].prod(axis=1)
    heat = numbered(heats)
    others = np.bincount(heat)[heat] - 1
    expected = float(np.minimum(chance * others / 2, 1).sum())
    return repeated & bool(repeated.sum() > _BEYOND_CHANCE * (expected + expected**0.5))


def _tie_chance(results: Floats, heats: Integers) -> float:
    """Of two separate tests of a heat, given the steps in which the lab reports."""
    known = ~np.isnan(results)
    results, heats = results[known], heats[known]
    if len(steps := np.diff(np.unique(results))) == 0:
        return 1.0
    if not (freedom := len(heats) - len(np.unique(heats))):
        return 0.0
    variance = float((deviations(results, heats) ** 2).sum()) / freedom
    step = float(np.quantile(steps, 0.25))
    return step / max((4 * np.pi * variance) ** 0.5, step)


def leading_parameter(
    results: Floats, sets: Integers, parameters: Iterable[Floats]
) -> tuple[int, float] | None:
    """Which parameter alone accounts for most of the scatter within the sets, and for what share.

    None does, if chance could have given as much.
    """
    errors, group = deviations(results, sets), numbered(sets)
    sizes, total = np.bincount(group), float(errors @ errors)
    freedom, fits = len(errors) - len(sizes), []

    def inside(values: Floats) -> Floats:
        return np.asarray(values - (np.bincount(group, values) / sizes)[group])

    for at, values in enumerate(parameters):
        if not (known := ~np.isnan(values)).any() or not (spread := values[known].std()):
            continue
        scores = np.nan_to_num((values - values[known].mean()) / spread).clip(-4, 4)
        complete = np.bincount(group, ~known)[group] == 0
        if np.abs(inside(scores) * complete).max() < 1e-9:
            continue
        terms = np.column_stack([inside(scores**p) * complete for p in range(1, _POWERS + 1)])
        slopes, _, rank, _ = np.linalg.lstsq(terms, errors, rcond=1e-6)
        if freedom > rank and total:
            left = max(float(((errors - terms @ slopes) ** 2).sum()), 1e-12 * total)
            ratio = (total - left) / rank / (left / (freedom - rank))
            share = 1 - left / (freedom - rank) / (total / freedom)
            fits.append((share, at, fdtrc(rank, freedom - rank, ratio)))
    if not fits:
        return None
    share, at, chance = max(fits)
    return (at, float(share)) if chance * len(fits) < _BY_CHANCE else None


def far_results(errors: Floats) -> Mask:
    """The few, if any, that lie so far from the others that they may be of another steel."""
    sizes = np.abs(errors)
    usual = np.sort(sizes)[: len(sizes) - min(len(sizes) // _RESULTS_PER_FAR, _MOST_FAR)]
    return np.asarray(sizes > max(_FAR * np.sqrt(np.mean(usual**2)), usual[-1]))
