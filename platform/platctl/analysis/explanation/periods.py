"""A period's heats beside earlier ones: as they came, and at the same mix of steels.

A steel is one grade in one dimension. Rows are in the order of time, and each heat counts once.
"""

from dataclasses import dataclass, replace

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

    @classmethod
    def of(cls, heats: Integers, steels: Integers, later: Mask, counted: Mask) -> "Periods":
        """The weights of each side add up to 1."""
        weights = np.zeros(len(heats))
        for side in counted & later, counted & ~later:
            if side.any():
                weights[side] = votes(heats[side]) / len(np.unique(heats[side]))
        return cls(heats, steels, later, weights)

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
        return replace(self, weights=self.weights * rows)

    def take(self, rows: Mask) -> "Periods":
        return Periods(self.heats[rows], self.steels[rows], self.later[rows], self.weights[rows])

    def at_same_mix(self) -> "Periods":
        """The steels of both sides, with the earlier heats weighed as the period mixes them."""
        before, now = (self._by_steel(self.weights * side) for side in (~self.later, self.later))
        factor = np.where(self.later, before > 0, now / np.where(before > 0, before, 1))
        return replace(self, weights=self.weights * factor)

    def usual(self, values: Floats) -> Floats:
        """For each row, the earlier mean of its steel. A new steel has its mean in the period."""
        is_new = self._by_steel(self.weights * ~self.later) == 0
        weights = self.weights * (self.later == is_new)
        sums = self._by_steel(weights * np.where(weights > 0, values, 0))
        return sums / self._by_steel(weights).clip(1e-300)

    def apart(self, values: Floats) -> Floats:
        """The values less their steel's usual one, with the scatter that those means took up."""
        before = ~self.later & (self.weights > 0)
        heats, steels = self.count(False), len(np.unique(self.steels[before]))
        widened = np.sqrt(heats / max(heats - steels, 1))
        return (values - self.usual(values)) * np.where(self.later, 1, widened)

    def difference(self, values: Floats) -> float:
        counted = self.weights > 0
        return float(self.contrast[counted] @ values[counted])

    def estimate(self, values: Floats, size: float | None = None, doubt: float = 0.0) -> Estimate:
        """The difference, judged by how the values scatter and run in campaigns. A `size` stands
        in for their own difference, and `doubt` is a further variance."""
        size = self.difference(values) if size is None else size
        if not self.can_be_judged:
            return Estimate(size)
        (old, reference), (new, _) = self._by_heat(values, False), self._by_heat(values, True)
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
        (old, reference), (new, _) = self._by_heat(values, False), self._by_heat(values, True)
        usual = old.var(ddof=1)
        later = max(new.var(ddof=1), usual) / len(new)
        return float(self.share**2 * (usual * reference @ reference + later))

    def spread(self, values: Floats) -> float:
        """The standard deviation of the earlier heats within their steels."""
        return float(np.sqrt(self.mean(self.apart(values) ** 2, False)))

    def reach(self, variance: float) -> float:
        freedom = min(max(self.count(False) - 1, 1), _MOST_FREEDOM)
        return float(t_factor(0.9, freedom) * np.sqrt(variance))

    @property
    def can_be_judged(self) -> bool:
        before = self.steels[~self.later & (self.weights > 0)]
        spare = self.count(False) - len(np.unique(before)) + 1
        return self.count(True) >= LEAST_IN_PERIOD and spare >= LEAST_HEATS

    def _by_steel(self, values: Floats) -> Floats:
        """For each row, the sum over its steel."""
        return np.bincount(self.steels, values)[self.steels]

    def _by_heat(self, values: Floats, later: bool) -> tuple[Floats, Floats]:
        """One side's heat means and their shares, oldest first."""
        side = (self.later == later) & (self.weights > 0)
        _, first, heat = np.unique(self.heats[side], return_index=True, return_inverse=True)
        place, weights = numbered(first)[heat], self.weights[side]
        totals = np.bincount(place, weights)
        return np.bincount(place, weights * values[side]) / totals, totals / totals.sum()
