"""How far each heat lies from what was usual for its kind of steel.

Heats are numbered in time order. Those before `first` are the past, and all else is judged.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from platctl.numerics.arrays import Floats, Integers, Mask

LEAST_OF_A_KIND = 5  # past heats
_BLOCKS = 10
_KNOTS = np.arange(-2.0, 3.0)
_FAR = 5.0  # a past score counts as no more, or one wild heat would hide every later change


@dataclass(frozen=True, eq=False)
class Steel:
    """Each row's heat and kind, such as its grade and dimension, and each heat's grade."""

    heats: Integers
    kinds: Integers
    grades: Integers
    first: int


@dataclass(frozen=True, eq=False)
class Departures:
    """By heat, and NaN where there is no value or too little past.

    Attributes:
        gaps: In the quantity's own unit.
        spreads: The usual size of a gap in the heat's grade.
        scores: The gaps in those spreads, evened out so that their past is nearly normal. A grade
            in which the quantity never varied has none.
        usual: By row, the past mean of its kind.
    """

    steel: Steel
    gaps: Floats
    spreads: Floats
    scores: Floats
    usual: Floats

    @property
    def is_past(self) -> Mask:
        return np.arange(len(self.gaps)) < self.steel.first


def departures(values: Floats, steel: Steel) -> Departures:
    """A past heat is measured against the other tenths of the past, as a new heat is against a past
    without it. A grade's own mean would hide the campaigns in which it was made."""
    known, count = ~np.isnan(values), len(steel.grades)
    heats, kinds, values = steel.heats[known], steel.kinds[known], values[known]
    tests = np.bincount(heats, minlength=count)
    has_past = (tests > 0) & (np.arange(count) < steel.first)
    block = (np.cumsum(has_past) - 1) * _BLOCKS // max(has_past.sum(), 1)
    block = np.where(has_past, block, _BLOCKS)
    shape, origin = (steel.kinds.max() + 1, _BLOCKS + 1), values[0] if len(values) else 0.0
    cells, votes = (
        np.ravel_multi_index((kinds, block[heats]), shape),
        has_past[heats] / tests[heats],
    )
    weights, sums = (
        np.bincount(cells, each, shape[0] * shape[1]).reshape(shape)
        for each in (votes, votes * (values - origin))
    )
    weights, sums = (each.sum(axis=1, keepdims=True) - each for each in (weights, sums))
    centres = origin + sums / np.where(weights > LEAST_OF_A_KIND - 0.5, weights, np.nan)
    gaps = values - centres.ravel()[cells]
    gaps[np.abs(gaps) < 1e-9 * np.abs(values)] = 0
    judged = ~np.isnan(gaps)
    counts = np.bincount(heats[judged], minlength=count)
    gaps = np.bincount(heats[judged], gaps[judged], count) / np.where(counts, counts, np.nan)
    spreads = _spreads(gaps, steel.grades, block)
    scores = _evened(gaps / np.where(spreads > 0, spreads, np.nan), has_past)
    return Departures(steel, gaps, spreads, scores, centres[steel.kinds, _BLOCKS])


def _spreads(gaps: Floats, grades: Integers, block: Integers) -> Floats:
    """A grade that was seen in few tenths of the past may seem narrower than it is."""
    past, count = ~np.isnan(gaps) & (block < _BLOCKS), grades.max() + 1
    if not past.any():
        return np.full(len(gaps), np.nan)
    squares, of_past = gaps[past] ** 2, grades[past]
    heats = np.bincount(of_past, minlength=count)
    own = np.sqrt(np.bincount(of_past, squares, count) / np.where(heats, heats, np.nan))
    tenths = np.bincount(np.unique(of_past * _BLOCKS + block[past]) // _BLOCKS, minlength=count)
    common, doubt = np.sqrt(squares.mean()), 1 + 20 / np.maximum(tenths, 1) ** 2
    spreads = np.maximum(own, np.minimum(own * doubt, common))
    return np.asarray(np.where(np.isnan(own), common, spreads)[grades])


def _evened(scores: Floats, is_past: Mask) -> Floats:
    past = scores[is_past & ~np.isnan(scores)]
    if not len(past):
        return np.full(len(scores), np.nan)
    knots = np.quantile(past, ndtr(_KNOTS))
    if np.diff(knots).min() > 0.1:  # coarse rounding leaves too few values to even out
        widths = np.maximum(np.abs(knots[[0, -1]] - knots[2]) / 2, 1)
        beyond = scores - scores.clip(knots[0], knots[-1])
        scores = np.interp(scores, knots, _KNOTS) + beyond / np.where(beyond < 0, *widths)
    return np.where(is_past, scores.clip(-_FAR, _FAR), scores)
