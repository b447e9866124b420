"""Whether a column of a few values is the lab's verdict: passed or failed, low or high.

A setting moves a result, and scatter then carries some heats across any line that is drawn between
its values. A verdict is given after the scatter, so no heat is ever on the wrong side of its limit.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from platctl.datasets.matrix import numbers
from platctl.datasets.selection.specimen_readings import unexplained
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.results import is_verdict

MOST_VALUES = 6
_LEAST_HEATS = 10
# Of the failures: those for a cause that is not among the results.
_MOST_STRAYS = 0.2
_MOST_CHANCE = 0.005
_MOST_DRAWS = 200


def sorted_by(
    column: pl.Series, results: dict[str, Floats], causes: Floats, heats: Integers, grades: Integers
) -> list[str]:
    """The results whose limits decide the column. `causes` (samples, inputs) are the others."""
    codes = numbers(column.rank("dense"))
    levels = np.unique(codes[~np.isnan(codes)])
    # One sample of each heat, since a heat's samples do not scatter apart.
    known = np.flatnonzero(~np.isnan(codes))
    rows = known[np.unique(heats[known], return_index=True)[1]]
    if len(rows) < _LEAST_HEATS:
        return []
    y, grades = np.column_stack(list(results.values()))[rows], grades[rows]
    says_so = column.dtype == pl.String and any(map(is_verdict, column.drop_nulls().unique()))
    groups = (grades * MOST_VALUES + codes[rows]).astype(np.int64)
    for level in levels:
        passed = codes[rows] == level
        low, high, edges = _limits(y, passed, grades)
        strays = (~passed & ~_outside(y, low, high).any(axis=1)).sum()
        if not edges or strays > _MOST_STRAYS * (~passed).sum():
            continue
        due = _crossings(y, causes[rows], passed, groups, low, high)
        # A limit that is fitted to the heats spares about one crossing.
        is_sharp = _at_most(strays + edges - 1, due) < _MOST_CHANCE
        if is_sharp or (says_so and min(passed.sum(), (~passed).sum()) >= 2 * edges):
            return [list(results)[at] for at in np.unique(np.nonzero(_outside(y, low, high))[1])]
    return []


def _outside(y: Floats, low: Floats, high: Floats) -> Mask:
    return (y < low) | (y > high)


def _limits(y: Floats, passed: Mask, grades: Integers) -> tuple[Floats, Floats, int]:
    """Each sample's limits (samples, results): the fewest that part its grade's failures from its
    passes, and how many those are. Each lies midway between a pass and a failure."""
    limits, edges = np.full((2, *y.shape), -np.inf), 0
    signed = np.stack([y, -y])  # so that an upper limit is a lower one
    for grade in np.unique(grades[passed]):
        own = grades == grade
        for side, result, limit in _edges(signed[:, own & passed], signed[:, own & ~passed]):
            limits[side, own, result] = limit
            edges += 1
    return limits[0], -limits[1], edges


def _edges(passes: Floats, failures: Floats) -> Iterator[tuple[int, int, float]]:
    lowest = np.fmin.reduce(passes, axis=1, keepdims=True)
    below = failures < lowest
    left = np.ones(failures.shape[1], dtype=bool)
    while (counts := below[:, left].sum(axis=1)).any():
        side, result = map(int, np.unravel_index(counts.argmax(), counts.shape))
        caught = below[side, :, result]
        yield side, result, (failures[side, caught, result].max() + lowest[side, 0, result]) / 2
        left &= ~caught


def _crossings(
    y: Floats, causes: Floats, passed: Mask, groups: Integers, low: Floats, high: Floats
) -> float:
    """How many heats would lie on the wrong side of their limits, if the column were a setting.
    A group is one of its values in one grade."""
    scatter = np.zeros(y.shape)
    limited = np.isfinite(low) | np.isfinite(high)
    for at in np.flatnonzero(limited.any(axis=0)):
        has = ~np.isnan(y[:, at])
        scatter[has, at] = unexplained(y[has, at], causes[has], groups[has])[1]
    due = 0.0
    for group in np.unique(groups[limited.any(axis=1)]):
        own = groups == group
        draws = scatter[own][:: -(-own.sum() // _MOST_DRAWS), None]
        fails = _outside(y[own] - scatter[own] + draws, low[own], high[own]).any(axis=2)
        due += (fails == passed[own]).mean(axis=0).sum()
    return float(due)


def _at_most(count: int, mean: float) -> float:
    """The chance of so few events, where `mean` are due."""
    from scipy.special import pdtr  # slow to load, and a prediction never comes here

    return float(pdtr(count, mean))
