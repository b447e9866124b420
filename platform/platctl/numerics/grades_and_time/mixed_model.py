"""A regression of one property, beside an offset for each grade and a level that moves in time.

    result = inputs' terms + grade's offset + period's level + heat's own part + sample's own part

The terms, the offsets and the level are taken as drawn from normal distributions, whose variances
are those that make the results most likely. So each is pulled towards zero as far as its evidence
is weak. The level is a sum of movements that fade over short and long spans, and may have one
lasting step.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import heat_means, numbered
from platctl.numerics.grades_and_time.jackknife import inflation
from platctl.numerics.grades_and_time.periods import are_dated, heat_times
from platctl.numerics.grades_and_time.scatter import pooled_scatter

_HEATS_IN_PERIOD, _MOST_PERIODS = 3, 200
# In periods. The last stands for a level that wanders and does not come back.
_SPANS = np.array([1.5, 6.0, 24.0, 400.0])
_CAMPAIGN_SPANS = np.array([0.01, 3.0])  # in campaigns
_FREE = 1e3  # the variance of a coefficient that is not pulled at all, where results have 1
_ROUNDS, _UPDATES = 3, 8
# A term must be this many squared standard errors to count at all, and to count in full.
_SOME_EVIDENCE, _FULL_EVIDENCE = 2.0, 7.0
# What a level, and then a step in it, must add to the log likelihood.
_LEVEL_GAIN, _STEP_GAIN = 3.0, 8.0
_STEP_HINT = 10.0  # squared standard errors, for a step to be tried
_STEP_APART = 3.0  # times the standard deviation of the level on either side
_WILD = 4.0  # standard deviations
_LEAST_VARIANCE = 1e-6
_HEATS_AT_ONCE = 4096
_BLOCKS = 20


@dataclass(frozen=True, eq=False)
class Groups:
    """Each sample's codes. Grades and periods count from 0, and -1 is none."""

    heats: Integers
    grades: Integers
    periods: Integers
    grade_count: int
    period_count: int
    campaigns: Integers | None = None  # (periods,), where the level may also jump between these

    def of(self, samples: Mask) -> "Groups":
        parts = {name: getattr(self, name)[samples] for name in ("heats", "grades", "periods")}
        return replace(self, **parts)


@dataclass(frozen=True, eq=False)
class Movement:
    """How a level moves: the variance of each span's part, and the period that a step begins."""

    variances: Floats
    step: int | None = None

    def covariance(self, places: Floats) -> Floats:
        """Among these places, counted in periods. It leaves out the step and any campaigns."""
        return np.tensordot(self.variances[: len(_SPANS)], _likeness(places, _SPANS), 1)


@dataclass(frozen=True, eq=False)
class Regression:
    """All in the unit of the results."""

    established: Mask  # (terms,): those that count in full
    freedom: Floats  # (terms,): the variance allowed to each slope ÷ that of the noise; 1 ÷ a ridge
    offsets: Floats  # (grades,)
    grade_variance: float
    level: Floats  # (periods,), with a mean of 0
    movement: Movement  # all zero where no level shows
    step_size: float
    heat_variance: float
    sample_variance: float
    # (terms, terms): what the results can tell of the slopes, were no slope or offset pulled
    information: Floats
    inflation: Floats  # (terms,) of each slope's variance; see `_Problem.inflation`


def period_count(times: Floats, heats: Integers) -> int:
    """How many periods these heats are cut into; 0 where their order is unknown."""
    dated = int((~np.isnan(heat_times(times, heats))).sum())
    return min(dated // _HEATS_IN_PERIOD, _MOST_PERIODS) if are_dated(times, heats) else 0


def regress(
    terms: Floats, results: Floats, groups: Groups, scatter: Floats | None = None
) -> Regression:
    """`terms` (samples, terms) are standardised, and no result is blank.

    `scatter` is each sample's relative standard deviation. By default it is that of its grade.
    """
    unit = float(results.std()) or 1.0
    problem = _Problem(terms, (results - results.mean()) / unit, groups, scatter)
    best = problem.fitted(problem.first_guess())
    if groups.period_count:
        gain, step = best.likeliest_step()
        if gain > _STEP_HINT:
            stepped = problem.fitted(replace(best.guess, step=step))
            without = problem.solved(best.guess, stepped.sums)
            if stepped.likelihood > without.likelihood + _STEP_GAIN and stepped.lasts(step):
                best = stepped
        still = problem.solved(replace(best.guess, spans=0 * best.guess.spans), best.sums)
        if best.likelihood < still.likelihood + _LEVEL_GAIN:
            best = problem.fitted(still.guess)
    return best.regression(unit)


def _likeness(places: Floats | Integers, spans: Floats) -> Floats:
    """(spans, places, places)"""
    return np.asarray(np.exp(-np.abs(places[:, None] - places) / spans[:, None, None]))


@dataclass(frozen=True, eq=False)
class _Guess:
    """The variances, for results whose own is 1."""

    terms: Floats
    grades: float
    spans: Floats
    step: int | None
    heat: float
    sample: float
    scatter: Floats  # (samples,)
    results: Floats  # with the wild ones drawn in
    inflation: Floats | float = 1.0


class _Problem:
    """Its columns are a constant, the terms, the grades and the periods."""

    def __init__(
        self, terms: Floats, results: Floats, groups: Groups, scatter: Floats | None
    ) -> None:
        self.terms, self.results, self.groups, self.scatter = terms, results, groups, scatter
        self.heat = numbered(groups.heats * (groups.grade_count + 1) + groups.grades + 1)
        self.sizes, self.first = np.bincount(self.heat), np.unique(self.heat, return_index=True)[1]
        self.period = groups.periods[self.first]
        ends = np.cumsum([1, terms.shape[1], groups.grade_count, groups.period_count])
        self.at_terms, self.at_grades, self.at_periods = map(slice, ends[:-1], ends[1:])
        self.columns = int(ends[-1])
        self.likeness = _likeness(np.arange(groups.period_count), _SPANS)
        if groups.campaigns is not None and groups.campaigns.any():
            self.likeness = np.vstack([self.likeness, _likeness(groups.campaigns, _CAMPAIGN_SPANS)])
        self.means = np.zeros((len(self.sizes), terms.shape[1]))
        np.add.at(self.means, self.heat, terms / self.sizes[self.heat, None])

    def first_guess(self) -> _Guess:
        scatter = np.ones(len(self.results)) if self.scatter is None else self.scatter
        terms, spans = np.full(self.terms.shape[1], 0.05), np.full(len(self.likeness), 0.02)
        return _Guess(terms, 0.3, spans, None, 0.1, 0.1, scatter / scatter.mean(), self.results)

    def fitted(self, guess: _Guess) -> "_Solution":
        for _ in range(_ROUNDS):
            guess = self.solved(guess, self.sums(guess)).with_new_noise()
            guess, sums = replace(guess, inflation=self.inflation(guess)), self.sums(guess)
            for _ in range(_UPDATES):
                guess = self.solved(guess, sums).with_new_variances()
        return self.solved(guess, sums)

    def solved(self, guess: _Guess, sums: Floats) -> "_Solution":
        return _Solution(self, guess, sums)

    def sums(self, guess: _Guess) -> Floats:
        """The weighted products of the columns, and last the results, with each other."""
        sums = np.zeros((self.columns + 1,) * 2)
        rows, weights, within = self._rows(guess)
        for start in range(0, len(rows), _HEATS_AT_ONCE):
            some = slice(start, start + _HEATS_AT_ONCE)
            periods = self.period[some, None] == np.arange(self.groups.period_count)
            part = np.hstack([rows[some, :-1], periods, rows[some, -1:]]) * weights[some, None]
            sums += part.T @ part
        at = np.r_[self.at_terms, -1]
        sums[np.ix_(at, at)] += within.T @ within
        return sums

    def inflation(self, guess: _Guess) -> Floats:
        """(terms,): by how much the slopes' variances are too small, judged by blocks of time.

        A level is taken to move as readily at one time as at another. But it jumps when a campaign
        changes, just as the set points do, and each such jump would seem to prove their effect.
        """
        count, terms = self.groups.period_count, self.terms.shape[1]
        if not (count and terms):
            return np.ones(terms)
        rows, weights, within = self._rows(guess)
        dated = self.period >= 0
        seen, period = np.unique(self.period[dated], return_inverse=True)
        total, means = (
            np.bincount(period, weights[dated] ** 2),
            np.zeros((len(seen), rows.shape[1])),
        )
        np.add.at(means, period, rows[dated] * (weights[dated] ** 2 / total[period])[:, None])
        rows[dated] -= means[period]
        level = self.prior(guess)[self.at_periods, self.at_periods][np.ix_(seen, seen)]
        means = np.linalg.solve(np.linalg.cholesky(level + np.diag(1 / total)), means)
        repeats = self.sizes[self.heat] > 1
        of_samples = np.zeros((repeats.sum(), rows.shape[1]))
        of_samples[:, np.r_[self.at_terms, -1]] = within[repeats]
        places = np.r_[self.period, seen, self.groups.periods[repeats]]
        precision = np.r_[
            1 / _FREE, np.ones(terms), np.full(self.groups.grade_count, 1 / guess.grades)
        ]
        stacked = np.vstack([rows * weights[:, None], means, of_samples])
        return inflation(stacked, places * _BLOCKS // count, precision)[self.at_terms]

    def _rows(self, guess: _Guess) -> tuple[Floats, Floats, Floats]:
        """Each heat's means, without the periods; their weights; and the weighted terms and
        results of each sample, less its heat's."""
        results, spread = (heat_means(each, self.heat) for each in (guess.results, guess.scatter))
        grades = self.groups.grades[self.first, None] == np.arange(self.groups.grade_count)
        rows = np.column_stack([np.ones(len(results)), self.means, grades, results])
        within = np.column_stack(
            [self.terms - self.means[self.heat], guess.results - results[self.heat]]
        )
        within /= (spread[self.heat] * np.sqrt(guess.sample))[:, None]
        return rows, 1 / (spread * np.sqrt(guess.heat + guess.sample / self.sizes)), within

    def prior(self, guess: _Guess) -> Floats:
        grades, periods = self.groups.grade_count, self.groups.period_count
        prior = np.diag(np.r_[_FREE, guess.terms, np.full(grades, guess.grades), np.zeros(periods)])
        level = np.tensordot(guess.spans, self.likeness, 1)
        if guess.step is not None:
            level[guess.step :, guess.step :] += 1
        prior[self.at_periods, self.at_periods] = level
        return prior

    def values(self, coefficients: Floats) -> Floats:
        offsets, level = (np.r_[coefficients[at], 0] for at in (self.at_grades, self.at_periods))
        values = coefficients[0] + self.terms @ coefficients[self.at_terms]
        return np.asarray(values + offsets[self.groups.grades] + level[self.groups.periods])


class _Solution:
    """With V the results' covariance and A the columns: `pull` is A'V⁻¹y, and `hold` is A'V⁻¹A."""

    def __init__(self, problem: _Problem, guess: _Guess, sums: Floats) -> None:
        self.problem, self.guess, self.sums = problem, guess, sums
        self.prior = problem.prior(guess)
        self._system = np.eye(problem.columns) + sums[:-1, :-1] @ self.prior
        solved = np.linalg.solve(self._system, sums[:-1])
        self.hold, self.pull = solved[:, :-1], solved[:, -1]
        self.coefficients = self.prior @ self.pull

    @cached_property
    def likelihood(self) -> float:
        """Its logarithm, comparable between solutions of the same sums."""
        return (
            float(self.sums[-1, :-1] @ self.coefficients - np.linalg.slogdet(self._system)[1]) / 2
        )

    def with_new_variances(self) -> _Guess:
        """Each grows by what its columns explain ÷ what chance would let them (MacKay's rule)."""
        problem, guess = self.problem, self.guess
        explained, chance = self.pull**2, np.maximum(self.hold.diagonal(), 1e-12)
        evidence = self._evidence()
        price = np.where(evidence > _FULL_EVIDENCE, 1, _SOME_EVIDENCE * guess.inflation)
        terms = guess.terms * (explained / chance)[problem.at_terms] / price
        # As if one more grade had been seen, as far off as a heat: a few never prove all alike.
        squares = guess.grades**2 * explained[problem.at_grades].sum() + guess.heat + guess.sample
        grades = squares / (guess.grades * chance[problem.at_grades].sum() + 1)
        pull, hold = (
            self.pull[problem.at_periods],
            self.hold[problem.at_periods, problem.at_periods],
        )
        by_chance = np.maximum(np.tensordot(problem.likeness, hold, 2), 1e-12)
        spans = guess.spans * np.maximum(problem.likeness @ pull @ pull, 0) / by_chance
        return replace(
            guess, terms=terms.clip(1e-9, _FREE), grades=grades, spans=spans.clip(0, _FREE)
        )

    def with_new_noise(self) -> _Guess:
        problem, groups, heat = self.problem, self.problem.groups, self.problem.heat
        values = problem.values(self.coefficients)
        errors, scatter = problem.results - values, self.guess.scatter
        if problem.scatter is None and groups.grade_count:
            scatter = pooled_scatter(errors, groups.grades, heat, groups.grade_count)[groups.grades]
        reach = _WILD * 1.25 * np.abs(errors / scatter).mean()
        errors = (errors / scatter).clip(-reach, reach)
        means, sizes = heat_means(errors, heat), problem.sizes
        used = float((self.hold * self.prior).sum())
        total = (means**2).sum() / max(len(means) - used, len(means) / 4)
        repeats = len(errors) - len(means)
        sample = ((errors - means[heat]) ** 2).sum() / repeats if repeats >= 10 else total / 2
        sample = max(sample, 0.05 * total, _LEAST_VARIANCE)
        own = max(total - sample * float(np.mean(1 / sizes)), 0.0)
        return replace(
            self.guess, heat=own, sample=sample, scatter=scatter, results=values + errors * scatter
        )

    def likeliest_step(self) -> tuple[float, int]:
        """Its size in squared standard errors, and its first period."""
        at = self.problem.at_periods
        pull = self.pull[at][::-1].cumsum()[::-1]
        hold = self.hold[at, at][::-1, ::-1].cumsum(0).cumsum(1).diagonal()[::-1]
        sizes = (pull**2 / np.maximum(hold, 1e-3))[1:-1]
        return (float(sizes.max()), int(sizes.argmax()) + 1) if len(sizes) else (0.0, 0)

    def lasts(self, step: int) -> bool:
        """Whether the level stays apart after this period. A new campaign makes it jump too."""
        before, after = np.split(self.coefficients[self.problem.at_periods], [step])
        usual = np.r_[before - before.mean(), after - after.mean()].std()
        return bool(abs(after.mean() - before.mean()) > _STEP_APART * usual)

    def regression(self, unit: float) -> Regression:
        problem, established = self.problem, self._evidence() > _FULL_EVIDENCE
        guess = replace(self.guess, terms=np.where(established, _FREE, self.guess.terms))
        freed = problem.solved(guess, self.sums)
        bare = problem.solved(replace(guess, terms=0 * guess.terms, grades=_FREE), self.sums)
        level, step = freed.coefficients[problem.at_periods], guess.step
        return Regression(
            established=established,
            freedom=guess.terms / (guess.heat + guess.sample),
            offsets=freed.coefficients[problem.at_grades] * unit,
            grade_variance=guess.grades * unit**2,
            level=(level - level.mean()) * unit if len(level) else level,
            movement=Movement(guess.spans * unit**2, step),
            step_size=0.0 if step is None else freed.pull[problem.at_periods][step:].sum() * unit,
            heat_variance=guess.heat * unit**2,
            sample_variance=guess.sample * unit**2,
            information=bare.hold[problem.at_terms, problem.at_terms] / unit**2,
            inflation=problem.inflation(guess),
        )

    def _evidence(self) -> Floats:
        """Each term in squared standard errors, as it would be if it alone were not pulled."""
        at = self.problem.at_terms
        hold = np.maximum(self.hold.diagonal()[at], 1e-12)
        alone = self.pull[at] ** 2 / hold / np.maximum(1 - self.guess.terms * hold, 1e-9)
        return np.asarray(alone / self.guess.inflation)
