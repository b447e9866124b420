"""Which columns make rare misses likelier: results that lie far from what was expected of them.

Only samples of one grade are compared. Misses that share a heat, or a stretch of time with a
column that moves slowly too, count for less.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import heat_means, numbered
from platctl.numerics.factors import normal_factor
from platctl.numerics.grades_and_time.periods import are_dated, heat_times

DEPTHS = (2.0, 3.0)  # standard deviations, from which on an error is a miss
FAR = 2.5  # standard deviations, at which a column is cut off

_LEAST_HEATS = 5  # with a miss
_MOST_CAUSES = 3
_FALSE_FINDS = 0.05  # the share of properties for which chance alone may show a cause
_RIDGE = 0.3
_SCREEN = 0.85  # of the evidence needed, by the quick test


def misses(errors: Floats, side: int, depth: float) -> Mask:
    """Those errors that lie so far below (-1) or above (1) the usual. None is blank."""
    errors = errors - np.median(errors)
    spread = np.quantile(np.abs(errors), 0.75) / normal_factor(0.75)
    return np.asarray((side * errors > depth * spread) & (spread > 0))


@dataclass(frozen=True)
class Weighed:
    """What a column adds to the logarithm of the rate of misses."""

    slope: float
    error: float
    evidence: float  # in standard errors, unsigned


@dataclass(frozen=True, eq=False)
class Finding:
    missed: Mask
    causes: list[int]  # columns, the clearest first
    evidence: float  # for the first


class Suspects:
    """Standardised columns, and their samples' heats, grades and times."""

    def __init__(self, z: Floats, heats: Integers, grades: Integers, times: Floats) -> None:
        self.z, self._grade, self._heat = z.clip(-FAR, FAR), numbered(grades), numbered(heats)
        self._order = np.argsort(heat_times(times, heats)) if are_dated(times, heats) else None
        self.needed = normal_factor(1 - _FALSE_FINDS / (2 * len(DEPTHS) * max(z.shape[1], 1)))

    def search(self, errors: Floats, side: int) -> Finding:
        """At the depth at which a cause shows best."""
        found = [self._causes(misses(errors, side, depth)) for depth in DEPTHS]
        return max(found, key=lambda each: each.evidence)

    def weigh(self, missed: Mask, column: int, beside: Sequence[int] = ()) -> Weighed:
        if not missed.any():
            return Weighed(0.0, np.inf, 0.0)
        without, expected, _, _ = self._fit(missed, list(beside))
        likelihood, _, slopes, information = self._fit(missed, [*beside, column])
        inflation = self._inflation(missed - expected, expected, column)
        return Weighed(
            float(slopes[-1]),
            float(np.sqrt(np.linalg.inv(information)[-1, -1] * inflation)),
            float(np.sqrt(max(2 * (likelihood - without), 0) / inflation)),
        )

    def _causes(self, missed: Mask) -> Finding:
        causes, evidence = list[int](), list[float]()
        while len(causes) < _MOST_CAUSES and len(np.unique(self._heat[missed])) >= _LEAST_HEATS:
            expected = self._fit(missed, causes)[1]
            quick = np.abs((missed - expected) @ self.z) / np.sqrt(expected @ self._squares + 1e-9)
            likely = [c for c in np.argsort(-quick)[:5].tolist() if c not in causes]
            weighed = [
                (self.weigh(missed, column, causes).evidence, column)
                for column in likely
                if quick[column] > _SCREEN * self.needed
            ]
            if not weighed or max(weighed)[0] < self.needed:
                break
            evidence.append(max(weighed)[0])
            causes.append(max(weighed)[1])
        return Finding(missed, causes, evidence[0] if causes else 0.0)

    @cached_property
    def _squares(self) -> Floats:
        within = self._within(self.z, np.ones(len(self.z)))
        return np.square(within, out=within)

    def _within(self, z: Floats, weights: Floats) -> Floats:
        """Each value less the weighted mean of its grade."""
        total = np.maximum(np.bincount(self._grade, weights), 1e-300)
        means = np.array([np.bincount(self._grade, weights * column) / total for column in z.T])
        own: Floats = means.reshape(-1, len(total)).T[self._grade]
        return np.subtract(z, own, out=own)

    def _fit(self, missed: Mask, columns: list[int]) -> tuple[float, Floats, Floats, Floats]:
        """Poisson regression with each grade's own rate: the log likelihood, each sample's expected
        misses, the slopes and their information."""
        z, slopes, grade = self.z[:, columns], np.zeros(len(columns)), self._grade
        counts = np.bincount(grade, missed)
        for _ in range(30):
            rates = np.exp(z @ slopes)
            expected = rates * (counts / np.bincount(grade, rates))[grade]
            within = self._within(z, expected)
            information = (within.T * expected) @ within + _RIDGE * np.eye(len(columns))
            step = np.linalg.solve(information, (missed - expected) @ z - _RIDGE * slopes)
            if (longest := np.abs(step).max(initial=0)) < 1e-6:
                break
            slopes = slopes + step / max(longest, 1)
        likelihood = np.log(expected[missed]).sum() - _RIDGE * slopes @ slopes / 2
        return float(likelihood), expected, slopes, information

    def _inflation(self, surplus: Floats, expected: Floats, column: int) -> float:
        """The variance of the column's sum over the misses, as a multiple of that for independent
        samples. It takes the misses as they came, and the column as dealt out by chance."""
        heat, values = self._heat, self._within(self.z[:, [column]], np.ones(len(surplus)))[:, 0]
        if values.var() < 1e-12:
            return 1.0
        totals, means = np.bincount(heat, surplus).astype(np.float64), heat_means(values, heat)
        shared = means[heat].var() / values.var()
        inside = ((surplus - heat_means(surplus, heat)[heat]) ** 2).sum()
        inside *= len(heat) / max(len(heat) - len(totals), 1)
        between = float(totals @ totals)
        if self._order is not None:  # Bartlett's formula
            alike = _autocorrelation(totals[self._order]) @ _autocorrelation(means[self._order])
            between *= max(1 + 2 * float(alike), 1.0)
        return max(float((shared * between + (1 - shared) * inside) / expected.sum()), 1.0)


def _autocorrelation(series: Floats) -> Floats:
    """At each lag from 1 to a fifth of the length."""
    power = np.abs(np.fft.rfft(series - series.mean(), 2 * len(series))) ** 2
    products = np.fft.irfft(power)
    return np.asarray(products[1 : len(series) // 5] / max(products[0], 1e-300))
