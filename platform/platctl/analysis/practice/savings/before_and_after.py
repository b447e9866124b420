"""Heats before and after a change of practice, and how sure the difference between them is."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from platctl.analysis.evaluation.error_tests import LEAST_HEATS
from platctl.analysis.explanation.periods import LEAST_IN_PERIOD, Periods
from platctl.analysis.optimization.set_points import as_of_today
from platctl.analysis.practice.savings.levels import Level, mean_of
from platctl.numerics.arrays import Floats, Mask


@dataclass(frozen=True)
class Shift:
    """Without `earlier` heats, the mean `before` is a stated value, which counts as exact.

    `change` is the later mean less that one. Its `p_value` is NaN where it cannot be judged.
    """

    before: float
    earlier: int
    change: Level
    p_value: float = np.nan

    @property
    def after(self) -> Level:
        return self.change.plus(self.before)


@dataclass(frozen=True, eq=False)
class BeforeAndAfter:
    """Each array has a value for every heat, oldest first. A heat that is neither is left out."""

    earlier: Mask
    later: Mask

    def since_last_step(self, settings: Floats) -> Self:
        """Only the earlier heats that followed the last lasting change of these (heats, settings).
        Those before it were another practice than the one that was replaced."""
        earlier = self.earlier.copy()
        for column in settings.T:
            while True:
                known = np.flatnonzero(earlier & ~np.isnan(column))
                if len(known) < 2 * LEAST_HEATS:
                    break
                if not len(older := known[as_of_today(column[known]) != column[known]]):
                    break
                earlier[: older[-1] + 1] = False
        return replace(self, earlier=earlier)

    def newest(self, count: int) -> Self:
        """With only so many of the later heats."""
        later = self.later.copy()
        later[np.flatnonzero(later)[:-count]] = False
        return replace(self, later=later)

    def shift(self, values: Floats, stated: float) -> Shift:
        """`stated` stands in where the earlier heats are too few."""
        earlier, later = (side & ~np.isnan(values) for side in (self.earlier, self.later))
        heats, count = np.arange(len(values)), int(later.sum())
        if earlier.sum() < LEAST_HEATS:
            return Shift(stated, 0, mean_of(values[later], heats[later]).plus(-stated))
        before, counted = float(values[earlier].mean()), earlier | later
        size = float(values[later].mean()) - before if count else np.nan
        if count < LEAST_IN_PERIOD:
            return Shift(before, int(earlier.sum()), Level(size, heats=count))
        if not np.ptp(values[earlier]):  # a set point that was always hit
            change = mean_of(values[later], heats[later]).plus(-before)
            return Shift(before, int(earlier.sum()), change)
        found = self._periods(counted).estimate(values[counted] - before)
        change = Level(size, size - found.reach, size + found.reach, count)
        return Shift(before, int(earlier.sum()), change, found.p_value)

    def crowding(self, values: Floats) -> float:
        """By what factor the earlier heats' campaigns widen the variance of the later mean."""
        counted = (self.earlier | self.later) & ~np.isnan(values)
        if not (counted & self.earlier).any() or not np.ptp(values[counted & self.earlier]):
            return 1.0
        periods, centred = self._periods(counted), values[counted] - values[counted].mean()
        if not periods.can_be_judged:
            return 1.0
        return max(periods.estimate(centred).variance / periods.plain_variance(centred), 1.0)

    def _periods(self, counted: Mask) -> Periods:
        heats = np.arange(len(counted))
        return Periods.of(heats, np.zeros_like(heats), self.later, counted).take(counted)
