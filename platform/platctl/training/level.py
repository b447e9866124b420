"""The plant's level, followed through a model's errors on heats that it had not seen."""

from dataclasses import dataclass, replace

import numpy as np

from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import heat_means, numbered
from platctl.numerics.grades_and_time.design import Groups
from platctl.numerics.grades_and_time.mixed_model import period_count, regress
from platctl.numerics.grades_and_time.periods import heat_times, periods
from platctl.numerics.grades_and_time.timeline import pace, without_strays
from platctl.registry.offsets import DOUBT_PER_VARIANCE, History, Level

# A row without a date is taken to lie so far past the newest heat.
_UNDATED_HEATS, _UNDATED_SHARE = 60, 0.1
_AHEAD = np.r_[0, 1.5 ** np.arange(18)]  # periods past the newest heat
# A level's movements are estimated from a few campaigns, and fit those better than the coming ones.
_MORE_DOUBT_AHEAD = 1.2
_LEAST_HEATS = 20
_MOST_STEPS = 4
_WILD = 5.0  # times the local scale


@dataclass(frozen=True, eq=False)
class Followed:
    """The level; and for each sample, the level that an undated row would have been given."""

    level: Level
    expected: Floats  # (samples, properties)
    doubt: Floats


def follow(history: History, heats: Integers) -> Followed:
    times = without_strays(history.times, heats)
    count = period_count(times, heats)
    period, times = periods(times, heats, count), heat_times(times, heats)
    times = np.sort(times[~np.isnan(times)])
    size, recent = len(times) / count, times[len(times) // 2 :]
    days = size * (pace(recent) or pace(times))  # of one period
    lag = max(_UNDATED_HEATS, _UNDATED_SHARE * len(times)) / size
    middles = heat_means(times, np.arange(len(times)) * count // len(times))
    path, doubt, steps = np.zeros((3, count + len(_AHEAD), history.errors.shape[1]))
    expected, unsure = np.zeros((2, count + 1, history.errors.shape[1]))  # last for the undated
    for at, (errors, scale) in enumerate(zip(history.errors.T, history.scale.T, strict=True)):
        known = ~np.isnan(errors + scale) & (period >= 0)
        if len(np.unique(heats[known])) < _LEAST_HEATS:
            continue
        groups = Groups(heats, np.full(len(heats), -1), period, 0, count).of(known)
        if course := _Course.of(errors[known], scale[known], groups):
            path[:, at], doubt[:, at] = course.seen_from(np.arange(count))
            steps[:, at] = course.step
            expected[:-1, at], unsure[:-1, at] = course.foreseen(round(min(lag, count / 3)))
            unsure[-1, at] = path[:count, at].var() * DOUBT_PER_VARIANCE
    doubt[count:] *= _MORE_DOUBT_AHEAD
    knots = np.r_[middles, times[-1] + _AHEAD * days]
    level = Level(knots, path, doubt, float(times[-1]), float(times[-1] + lag * days), steps)
    return Followed(level, expected[period], unsure[period])


@dataclass(frozen=True, eq=False)
class _Course:
    """One property's level, at the periods and then at the places ahead.

    A lasting step, as from a new test machine, is in the level but not in its doubt: one step
    says little of when the next will come, and the drift check is there to find it.
    """

    means: Floats  # (periods,) the mean errors, less the step
    noise: Floats  # (periods,) their variances
    covariance: Floats  # (places, places)
    step: Floats  # (places,)

    @staticmethod
    def of(errors: Floats, scale: Floats, groups: Groups) -> "_Course | None":
        """None where no level shows."""
        count = groups.period_count
        places = np.r_[np.arange(count), count - 0.5 + _AHEAD]
        step = np.zeros(len(places))
        for _ in range(_MOST_STEPS):  # a regression finds one at a time
            found = regress(np.zeros((len(errors), 0)), errors, groups, scale)
            if found.movement.step is None:
                break
            jump = found.step_size * (places >= found.movement.step)
            step, errors = step + jump, errors - jump[groups.periods]
            found = replace(found, level=found.level - jump[:count])
        if not (found.level.any() or step.any()):
            return None
        usual = found.level[groups.periods] + np.median(errors - found.level[groups.periods])
        errors = errors.clip(usual - _WILD * scale, usual + _WILD * scale)
        heat = numbered(groups.heats)
        variances = found.heat_variance + found.sample_variance / np.bincount(heat)
        weights = 1 / (variances * heat_means(scale / scale.mean(), heat) ** 2)
        period = heat_means(groups.periods.astype(float), heat).round().astype(int)
        unknown = 100 * (errors.var() + variances.mean())
        total = np.bincount(period, weights, count) + 1e-3 / unknown
        means = np.bincount(period, weights * heat_means(errors, heat), count) / total
        return _Course(means, 1 / total, found.movement.covariance(places) + unknown, step)

    def seen_from(self, seen: Integers) -> tuple[Floats, Floats]:
        """The level at every place, and its doubt, given the errors of these periods."""
        across = self.covariance[seen]
        gains = np.linalg.solve(across[:, seen] + np.diag(self.noise[seen]), across)
        variance = self.covariance.diagonal() - (gains * across).sum(axis=0)
        return self.means[seen] @ gains + self.step, np.maximum(variance, 0) * DOUBT_PER_VARIANCE

    def foreseen(self, lag: int) -> Floats:
        """(2, periods): `seen_from` those at least `lag` periods away, on the side that has more.

        A level moves alike in both directions of time, so an early period is foreseen backwards.
        """
        count = len(self.means)
        found, order = np.zeros((2, count)), np.arange(count)
        for way in (order, order[::-1]):
            factor = np.linalg.cholesky(
                self.covariance[np.ix_(way, way)] + np.diag(self.noise[way])
            )
            seen, half = np.tril(factor, -max(lag, 1)), slice(count // 2, None)
            level = seen @ np.linalg.solve(factor, self.means[way]) + self.step[way]
            variance = self.covariance.diagonal()[way] - (seen**2).sum(axis=1)
            found[:, way[half]] = level[half], np.maximum(variance[half], 0) * DOUBT_PER_VARIANCE
        return found
