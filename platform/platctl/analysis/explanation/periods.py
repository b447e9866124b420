"""A period's heats beside earlier ones: as they came, and at the same mix of steels.

A steel is one grade in one dimension. Rows are in the order of time, and each heat counts once.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from platctl.analysis.evaluation.campaigns import Campaigns
from platctl.analysis.evaluation.error_tests import LEAST_HEATS
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import numbered, votes
from platctl.numerics.factors import t_factor

LEAST_IN_PERIOD = 3
_MOST_FREEDOM = 30  # campaigns are learned from far fewer stretches than there are heats


@dataclass(frozen=True)
class Estimate:
    """A difference of means. Where the heats are too few, all but its `size` is NaN."""

    size: float
    variance: float = np.nan
    reach: float = np.nan  # half its 90% interval
    p_value: float = np.nan


@dataclass(frozen=True, eq=False)
class Periods:
    heats: Integers
    steels: Integers
    later: Mask
    weights: Floats  # 0 for a row that does not count
    past: Floats  # the earlier rows' weights as they came, whatever mix the `weights` are at

    @classmethod
    def of(cls, heats: Integers, steels: Integers, later: Mask, counted: Mask) -> "Periods":
        """The weights of each side add up to 1."""
        weights = np.zeros(len(heats))
        for side in counted & later, counted & ~later:
            if side.any():
                weights[side] = votes(heats[side]) / len(np.unique(heats[side]))
        return cls(heats, steels, later, weights, weights * ~later)

    @property
    def contrast(self) -> Floats:
        """Multiplied with the rows' values, it gives the period's mean less the earlier one."""
        return np.where(self.later, self.weights, -self.weights)

    @property
    def share(self) -> float:
        """Of the period's heats, what these rows hold."""
        return float(self.weights[self.later].sum())

    def count(self, later: bool) -> int:
        return len(np.unique(self.heats[(self.later == later) & (self.weights > 0)]))

    def mean(self, values: Floats, later: bool) -> float:
        side = (self.later == later) & (self.weights > 0)
        return float(np.average(values[side], weights=self.weights[side])) if side.any() else np.nan

    def only(self, rows: Mask) -> "Periods":
        return replace(self, weights=self.weights * rows, past=self.past * rows)

    def take(self, rows: Mask) -> "Periods":
        return Periods(*(getattr(self, field.name)[rows] for field in fields(self)))

    def at_same_mix(self) -> "Periods":
        """The steels of both sides, with the earlier heats weighed as the period mixes them."""
        before, now = (self._by_steel(self.weights * side) for side in (~self.later, self.later))
        factor = np.where(self.later, before > 0, now / np.where(before > 0, before, 1))
        return replace(self, weights=self.weights * factor)

    def usual(self, values: Floats) -> Floats:
        """For each row, the earlier mean of its steel. A new steel has its mean in the period."""
        weights = np.where(self._by_steel(self.past) > 0, self.past, self.weights)
        sums = self._by_steel(weights * np.where(weights > 0, values, 0))
        return np.asarray(sums / self._by_steel(weights).clip(1e-300))

    def apart(self, values: Floats) -> Floats:
        """The values less their steel's usual one, with the scatter that those means took up."""
        return (values - self.usual(values)) * np.where(self.later, 1, self._widening)

    def difference(self, values: Floats) -> float:
        counted = self.weights > 0
        return float(self.contrast[counted] @ values[counted])

    def estimate(self, values: Floats, size: float | None = None, doubt: float = 0.0) -> Estimate:
        """The difference, judged by how the values scatter and run in campaigns. A `size` stands
        in for their own difference, and `doubt` is a further variance."""
        size = self.difference(values) if size is None else size
        if not self.can_be_judged:
            return Estimate(size)
        old, reference, new = self._series(values)
        campaigns, share = Campaigns(old, ordered=True), self.share
        wider = max(new.var(ddof=1) - old.var(ddof=1), 0) / len(new)
        chance = share**2 * (campaigns.variance(new, [reference]) + wider)
        gap = size / share * np.sqrt(chance / (chance + doubt))
        p_value = campaigns.p_value(new - new.mean() + reference @ old + gap, [reference])
        return Estimate(size, chance + doubt, self.reach(chance + doubt), p_value)

    def plain_variance(self, values: Floats) -> float:
        """Of the difference, if the heats were independent."""
        if not self.can_be_judged:
            return np.nan
        old, reference, new = self._series(values)
        usual = old.var(ddof=1)
        later = max(new.var(ddof=1), usual) / len(new)
        return float(self.share**2 * (usual * reference @ reference + later))

    def spread(self, values: Floats) -> float:
        """The standard deviation of the earlier tests within their steels."""
        return float(np.sqrt(self.mean(self.apart(values) ** 2, False)))

    def reach(self, variance: float) -> float:
        return float(t_factor(0.9, min(max(self._freedom, 1), _MOST_FREEDOM)) * np.sqrt(variance))

    @property
    def can_be_judged(self) -> bool:
        return self.count(True) >= LEAST_IN_PERIOD and self._freedom + 1 >= LEAST_HEATS

    @cached_property
    def _widening(self) -> float:
        """A steel's mean takes up one of its runs, and with it much of a campaign."""
        steels = self.steels[self.past > 0]
        runs = 1 + np.count_nonzero(np.diff(steels))
        return float(np.sqrt(runs / max(runs - len(np.unique(steels)) + 1, runs / 2)))

    @cached_property
    def _freedom(self) -> int:
        heats, steels = (len(np.unique(each[self.past > 0])) for each in (self.heats, self.steels))
        return heats - steels

    def _by_steel(self, values: Floats) -> Floats:
        """For each row, the sum over its steel."""
        return np.asarray(np.bincount(self.steels, values)[self.steels], dtype=np.float64)

    def _series(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """The earlier heats' means and their weights, and the period's means; oldest first.

        One grade seldom has campaigns enough to show their size, so all earlier heats are taken,
        and stretched to the scatter of those that count.
        """
        old, reference = self._by_heat(values, self.past)
        squares, heats = (old - old.mean()) ** 2, 1 / (reference @ reference)
        ratio = reference @ squares / squares.mean() if squares.any() else 1
        stretch = np.sqrt((heats * ratio + LEAST_HEATS) / (heats + LEAST_HEATS))
        return stretch * old, reference, self._by_heat(values, self.weights * self.later)[0]

    def _by_heat(self, values: Floats, among: Floats) -> tuple[Floats, Floats]:
        side = among > 0
        _, first, heat = np.unique(self.heats[side], return_index=True, return_inverse=True)
        place = numbered(first)[heat]
        sums, totals, weights = (
            np.bincount(place, each[side]) for each in (among * values, among, self.weights)
        )
        return sums / totals, weights / weights.sum()
