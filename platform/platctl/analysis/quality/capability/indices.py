"""Ppk with its interval, Cpk and the characteristic value."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import nctdtrit, ndtr, ndtri

from platctl.analysis.quality.capability.likeness import FEW_HEATS, Likeness, likeness_of
from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import heat_means
from platctl.plant.specs import Limit

LEVEL = 0.9
_RANGE_PER_SIGMA = 1.128
# So many of all results lie inside the characteristic value, with so much confidence.
SHARE_INSIDE, CONFIDENCE = 0.95, 0.95
_NEGLIGIBLE, _HALVINGS = 1e-5, 20


@dataclass(frozen=True, eq=False)
class Results:
    """Tests that vary, of at least two heats.

    Attributes:
        heats: Numbered from 0. The first `ordered` of them are in the order of casting.
        known: The share of the evidence that is left, where some values stand in for bounds.
    """

    values: Floats
    heats: Integers
    ordered: int
    known: float = 1.0

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())

    @cached_property
    def sd(self) -> float:
        return float(self.values.std(ddof=1))

    @cached_property
    def likeness(self) -> Likeness:
        return likeness_of(self.values, self.heats, self.ordered)

    @property
    def effective(self) -> float:
        """So many independent tests would tell as much about the mean."""
        return self.known / float(self.likeness.weights @ self.likeness.of_mean)

    def side(self, limit: Limit) -> int:
        """1 where the maximum is the nearer limit, and else -1."""
        return 1 if limit.high - self.mean < self.mean - limit.low else -1

    def ppk(self, limit: Limit) -> float:
        return self._room(limit) / (3 * self.sd)

    def cpk(self, limit: Limit) -> float | None:
        """By a single test's short-term scatter: that from heat to heat, and what a heat's mean
        hides. None without an order, or where neighbours never differ."""
        if self.ordered < 2:
            return None
        ranges = np.abs(np.diff(heat_means(self.values, self.heats)[: self.ordered]))
        hidden = self.likeness.within * (1 - 1 / np.bincount(self.heats)[: self.ordered]).mean()
        sigma = math.sqrt((ranges.mean() / _RANGE_PER_SIGMA) ** 2 + hidden)
        return self._room(limit) / (3 * sigma) if sigma > 1e-6 * self.sd else None

    def interval(self, limit: Limit) -> tuple[float, float]:
        """Of Ppk. Each pattern of campaigns gives the textbook's normal doubt with its own
        effective counts, and the interval is that of their mixture."""
        alike = self.likeness
        centres = self.ppk(limit) * np.sqrt(alike.seen)
        variances = alike.of_mean / 9 + centres**2 / (2 * alike.freedom)
        variances += self._doubt_from_tails(limit, variances[0])
        counts = alike.weights > _NEGLIGIBLE
        errors = np.sqrt(variances[counts] / self.known)
        return _middle(alike.weights[counts], centres[counts], errors)

    def characteristic(self, side: int) -> float:
        alike, root = self.likeness, math.sqrt(self.effective)
        freedom = self.known / (alike.weights @ (1 / alike.freedom))
        factor = nctdtrit(freedom, ndtri(SHARE_INSIDE) * root, CONFIDENCE) / root
        return self.mean + side * float(factor * self.sd / np.sqrt(alike.weights @ alike.seen))

    def _room(self, limit: Limit) -> float:
        return min(self.mean - limit.low, limit.high - self.mean)

    def _doubt_from_tails(self, limit: Limit, normal: float) -> float:
        """What long tails add to Ppk's `normal` variance, by each heat's own pull on it."""
        if (count := self.heats.max() + 1) < FEW_HEATS:
            return 0.0
        scores = (self.values - self.mean) / self.sd
        pulls = self.side(limit) * scores / 3 + self.ppk(limit) * (scores**2 - 1) / 2
        variance = (np.bincount(self.heats, pulls) ** 2).sum() / len(scores) ** 2
        by_chance = 2 / math.sqrt(count)
        return float(max(variance - normal * (1 + by_chance), 0))


def _middle(weights: Floats, centres: Floats, errors: Floats) -> tuple[float, float]:
    """The central interval of a mixture of normal distributions."""
    wanted = np.array([1 - LEVEL, 1 + LEVEL]) / 2
    own = centres + errors * ndtri(wanted)[:, None]
    low, high = own.min(axis=1), own.max(axis=1)
    for _ in range(_HALVINGS * (len(weights) > 1)):
        middle = (low + high) / 2
        is_short = ndtr((middle[:, None] - centres) / errors) @ weights < wanted * weights.sum()
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    return float(low[0]), float(high[1])
