"""A mean and a pass rate with 90% intervals, where tests of a heat or a campaign are alike."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import stdtrit

from platctl.analysis.explanation.periods import LEAST_IN_PERIOD
from platctl.analysis.quality.capability.indices import LEVEL, Results
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import heat_means, numbered
from platctl.numerics.factors import normal_factor


@dataclass(frozen=True)
class Level:
    """NaN stands for what so few `heats` cannot tell."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    heats: int = 0

    def plus(self, offset: float) -> Self:
        return replace(
            self, value=self.value + offset, low=self.low + offset, high=self.high + offset
        )

    def times(self, factor: float) -> Self:
        low, high = sorted([self.low * factor, self.high * factor])
        return replace(self, value=self.value * factor, low=low, high=high)


def mean_of(values: Floats, heats: Integers) -> Level:
    """The codes of the `heats` rise with time, and each heat counts once."""
    means = heat_means(values, heats) if len(values) else values
    count, mean = len(means), float(means.mean()) if len(means) else np.nan
    if count < LEAST_IN_PERIOD:
        return Level(mean, heats=count)
    if not np.ptp(means):
        return Level(mean, mean, mean, count)
    alike = Results(means, np.arange(count), count).likeness
    variance = means.var(ddof=1) * alike.weights @ (alike.of_mean / alike.seen)
    reach = float(stdtrit(count - 1, (1 + LEVEL) / 2) * np.sqrt(variance))
    return Level(mean, mean - reach, mean + reach, count)


def pass_rate(passed: Mask, margins: Floats, heats: Integers, crowding: float = 1.0) -> Level:
    """The share of tests that pass, with each heat counting once, and Wilson's interval.

    A few failures cannot show how alike the tests are, but the `margins` to the nearest limit can.
    Where those correlate at r, passing and failing correlate at no more than (2/π) asin r.
    `crowding` is what other heats have shown of the campaigns: see `BeforeAndAfter.crowding`.
    """
    if not len(passed):
        return Level()
    heats = numbered(heats)
    count, rate = int(heats.max()) + 1, float(heat_means(passed.astype(float), heats).mean())
    worth = float(count)
    if count > 1 and np.ptp(margins):
        alike = Results(margins, heats, count).likeness
        shared = 2 / np.pi * np.arcsin(alike.correlations.clip(0, 1))
        worth = 1 / float(alike.weights @ (alike.pairs * shared).sum(axis=0))
    worth = min(worth, 1 / (1 / len(passed) + 2 / np.pi * (crowding - 1) / count))
    pull = normal_factor(LEVEL) ** 2 / worth
    centre = (rate + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Level(rate, max(min(centre - reach, rate), 0), min(max(centre + reach, rate), 1), count)
