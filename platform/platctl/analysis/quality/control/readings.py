"""A number's values by test, and the centre of each heat's kind of steel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.rounding import rounding_step

LEAST_OF_A_DIMENSION = 3  # heats
_MOST_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class Readings:
    """Heats are numbered from 0 in time order, and grades from 0."""

    values: Floats  # (tests,), NaN for none
    heats: Integers  # (tests,)
    dimensions: Floats  # (tests,), NaN for none
    grades: Integers  # (heats,)

    @cached_property
    def counts(self) -> Floats:
        return np.asarray(np.bincount(self.heats, ~np.isnan(self.values), len(self.grades)))

    @cached_property
    def means(self) -> Floats:
        return self.by_heat(self.values)

    @cached_property
    def resolution(self) -> float:
        """The step that the values are rounded to, or next to nothing."""
        distinct = np.unique(self.values[~np.isnan(self.values)])
        if not (step := rounding_step(distinct)):
            return 1e-9 * float(np.abs(distinct).max(initial=1e-3))
        # Two set points lie one step apart, whatever the rounding.
        return step if len(distinct) > 2 else min(10 ** math.floor(math.log10(step)), 1)

    def by_heat(self, figures: Floats) -> Floats:
        """Each heat's mean over its tests that have a value; NaN without one."""
        sums = np.bincount(
            self.heats, np.where(np.isnan(self.values), 0, figures), len(self.grades)
        )
        return np.asarray(sums / np.where(self.counts > 0, self.counts, np.nan))

    def centres(self, among: Mask, runs: Integers | None = None) -> Floats:
        """(tests,): the grade's centre plus the dimension's offset, as these heats show them.

        It is NaN for a grade that they lack, and for a dimension beyond theirs. Each of the heats'
        `runs` may have a level of its own, which is left out.
        """
        use = among[self.heats] & ~np.isnan(self.values)
        if not use.any():
            return np.full(len(self.heats), np.nan)
        sizes, size = np.unique(self.dimensions, return_inverse=True)
        grade, votes = self.grades[self.heats], use / np.maximum(self.counts, 1)[self.heats]
        factors = [grade, size] if runs is None else [grade, size, runs[self.heats]]
        seen = np.unique(self.heats[use] * len(sizes) + size[use]) % len(sizes)
        known = np.bincount(seen, minlength=len(sizes)) >= LEAST_OF_A_DIMENSION
        if not known.any():
            factors[1], sizes, known = np.zeros_like(size), np.zeros(1), np.ones(1, dtype=bool)
        of_grade, of_size, *_ = _effects(np.where(use, self.values, 0), votes, factors)
        if (usable := known & ~np.isnan(sizes)).any():
            between = np.interp(sizes, sizes[usable], of_size[usable], np.nan, np.nan)
            of_size = np.where(known, of_size, between)
        else:
            of_size = np.where(known, of_size, np.nan)
        return np.asarray(of_grade[grade] + of_size[factors[1]])


def _effects(values: Floats, weights: Floats, factors: Sequence[Integers]) -> list[Floats]:
    """What each level of each factor adds, by least squares; NaN for a level without weight."""
    totals = [np.bincount(codes, weights) for codes in factors]
    effects, rest = [np.zeros(len(total)) for total in totals], values.copy()
    for _ in range(_MOST_ROUNDS):
        for codes, total, effect in zip(factors, totals, effects, strict=True):
            move = np.bincount(codes, weights * rest) / np.where(total > 0, total, 1)
            effect += move
            rest -= move[codes]
        left = np.abs(np.bincount(factors[0], weights * rest)).sum()
        if left <= 1e-6 * (weights @ np.abs(rest)) + 1e-12 * (weights @ np.abs(values)):
            break
    return [np.where(total > 0, each, np.nan) for total, each in zip(totals, effects, strict=True)]
