"""A regression of one property, beside an offset for each grade and a level that moves in time.

    result = inputs' terms + grade's offset + period's level + heat's own part + sample's own part

The terms, the offsets and the level are taken as drawn from normal distributions, whose variances
are those that make the results most likely. So each is pulled towards zero as far as its evidence
is weak. The level is a sum of movements that fade over short and long spans, and may have one
lasting step.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask, Terms
from platctl.numerics.grades_and_time.design import Design, Groups, Sums
from platctl.numerics.grades_and_time.jackknife import inflation
from platctl.numerics.grades_and_time.periods import are_dated, heat_times
from platctl.numerics.grades_and_time.scatter import pooled_scatter
from platctl.numerics.inverse_root import inverse_root

_HEATS_IN_PERIOD, _MOST_PERIODS = 3, 200
# In periods. The last stands for a level that wanders and does not come back.
_SPANS = np.array([1.5, 6.0, 24.0, 400.0])
_CAMPAIGN_SPANS = np.array([0.01, 3.0])  # in campaigns
_FREE = 1e3  # the variance of a coefficient that is not pulled at all, where results have 1
_SHUT = 1e-9  # the least variance of a term, at which it moves nothing else
_ROUNDS, _UPDATES = 3, 8
# A term must be this many squared standard errors to count at all, and to count in full.
_SOME_EVIDENCE, _FULL_EVIDENCE = 2.0, 7.0
# What a level, and then a step in it, must add to the log likelihood.
_LEVEL_GAIN, _STEP_GAIN = 3.0, 8.0
_STEP_HINT = 10.0  # squared standard errors, for a step to be tried
_STEP_APART = 3.0  # times the standard deviation of the level on either side
_WILD = 4.0  # standard deviations
_LEAST_VARIANCE = 1e-6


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
    # These two are worked out only when called. (terms, terms): what the results can tell of the
    # slopes, were no slope or offset pulled
    information: Callable[[], Floats]
    inflation: Callable[[], Floats]  # (terms,) of each slope's variance; see `_Problem.inflation`


def period_count(times: Floats, heats: Integers) -> int:
    """How many periods these heats are cut into; 0 where their order is unknown."""
    dated = int((~np.isnan(heat_times(times, heats))).sum())
    return min(dated // _HEATS_IN_PERIOD, _MOST_PERIODS) if are_dated(times, heats) else 0


def regress(
    terms: Terms, results: Floats, groups: Groups, scatter: Floats | None = None
) -> Regression:
    """`terms` (samples, terms) are standardised. A sample whose result is blank is left out.

    `scatter` is each sample's relative standard deviation. By default it is that of its grade.
    """
    design = Design(terms, groups, ~np.isnan(results))
    results, scatter = results[design.rows], None if scatter is None else scatter[design.rows]
    unit = float(results.std()) or 1.0
    problem = _Problem(design, (results - results.mean()) / unit, scatter)
    best = problem.fitted(problem.first_guess())
    if groups.period_count:
        gain, step = best.likeliest_step()
        if gain > _STEP_HINT:
            stepped = problem.fitted(replace(best.guess, step=step), best.sums)
            without = problem.solved(best.guess, stepped.sums)
            if stepped.likelihood > without.likelihood + _STEP_GAIN and stepped.lasts(step):
                best = stepped
        still = problem.solved(replace(best.guess, spans=0 * best.guess.spans), best.sums)
        if best.likelihood < still.likelihood + _LEVEL_GAIN:
            best = problem.fitted(still.guess, still.sums)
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
    def __init__(self, design: Design, results: Floats, scatter: Floats | None) -> None:
        self.design, self.results, self.scatter = design, results, scatter
        self.terms, groups = design.at_terms.stop - 1, design.groups
        self.likeness = _likeness(np.arange(groups.period_count), _SPANS)
        if groups.campaigns is not None and groups.campaigns.any():
            self.likeness = np.vstack([self.likeness, _likeness(groups.campaigns, _CAMPAIGN_SPANS)])
        self.flat_likeness = self.likeness.reshape(len(self.likeness), -1)

    def first_guess(self) -> _Guess:
        scatter = np.ones(len(self.results)) if self.scatter is None else self.scatter
        terms, spans = np.full(self.terms, 0.05), np.full(len(self.likeness), 0.02)
        return _Guess(terms, 0.3, spans, None, 0.1, 0.1, scatter / scatter.mean(), self.results)

    def fitted(self, guess: _Guess, sums: Sums | None = None) -> "_Solution":
        """`sums` are those of the guess, where they are at hand."""
        sums = sums or self.sums(guess)
        for _ in range(_ROUNDS):
            guess = self.solved(guess, sums).with_new_noise()
            sums = self.sums(guess)
            guess = replace(guess, inflation=self.inflation(guess, sums))
            for _ in range(_UPDATES):
                guess = self.solved(guess, sums).with_new_variances()
        return self.solved(guess, sums)

    def solved(self, guess: _Guess, sums: Sums) -> "_Solution":
        return _Solution(self, guess, sums)

    def sums(self, guess: _Guess) -> Sums:
        return self.design.sums(guess.results, guess.scatter, guess.heat, guess.sample)

    def inflation(self, guess: _Guess, sums: Sums) -> Floats:
        """(terms,): by how much the slopes' variances are too small, judged by blocks of time.

        A level is taken to move as readily at one time as at another. But it jumps when a campaign
        changes, just as the set points do, and each such jump would seem to prove their effect.
        """
        design = self.design
        if not (design.groups.period_count and self.terms):
            return np.ones(self.terms)
        means = _apart(self.level(guess), sums.weights) * sums.weights @ sums.means
        pairs = zip(sums.blocks, design.periods_of, strict=True)
        blocks = [block.with_rows(means[periods]) for block, periods in pairs]
        grades = np.full(design.groups.grade_count, 1 / guess.grades)
        precision = np.r_[1 / _FREE, np.ones(self.terms), grades]
        return inflation(blocks, sums.within + means.T @ means, precision)[design.at_terms]

    def level(self, guess: _Guess) -> Floats:
        """(periods, periods): its covariance."""
        level: Floats = (guess.spans @ self.flat_likeness).reshape(self.likeness.shape[1:])
        if guess.step is not None:
            level[guess.step :, guess.step :] += 1
        return level


def _apart(prior: Floats, weights: Floats) -> Floats:
    """The inverse root of 1 + weights × prior × weights."""
    if not prior.any():
        return np.eye(len(prior))
    system = prior * weights * weights[:, None]
    system.flat[:: len(system) + 1] += 1
    return inverse_root(system)


class _Solution:
    """With V the results' covariance and A the columns: `pull` is A'V⁻¹y, and `hold` is the
    diagonal of A'V⁻¹A. `level_pull` and `level_hold` are the same for the periods, in full.

    The level is taken out first, and then the columns that are not shut. Most terms soon are.
    """

    def __init__(self, problem: _Problem, guess: _Guess, sums: Sums) -> None:
        self.problem, self.guess, self.sums = problem, guess, sums
        grades = np.full(problem.design.groups.grade_count, guess.grades)
        self._prior = np.concatenate([[_FREE], guess.terms * (guess.terms > _SHUT), grades])
        self._level = problem.level(guess)
        used = np.flatnonzero(self._prior)
        size = np.sqrt(self._prior[used])

        level_root = _apart(self._level, sums.weights)
        whitening = level_root * sums.weights
        self._means = means = whitening @ sums.means  # now with independent errors
        own_means = means[:, used]
        products = sums.within[used] + own_means.T @ means
        squares = sums.within.diagonal() + np.einsum("pc,pc->c", means, means)

        root = _apart(products[:, used], size)
        scaled = root * size
        self._taken = taken = scaled @ products
        self.coefficients = np.zeros(len(self._prior))
        self.coefficients[used] = slopes = taken[:, -1] @ scaled
        self.pull = (sums.within[-1] + means[:, -1] @ means - slopes @ products)[:-1]
        self.hold = (squares - np.einsum("uc,uc->c", taken, taken))[:-1]
        # Those differences lose their digits where a column is hardly pulled.
        free = self._prior[used] * squares[used] > 1
        self.pull[used[free]] = (slopes / size**2)[free]
        self.hold[used[free]] = ((1 - np.einsum("uc,uc->c", root, root)) / size**2)[free]

        through = scaled @ own_means.T @ whitening
        self.level_hold = whitening.T @ whitening - through.T @ through
        self.level_pull = (means[:, -1] - own_means @ slopes) @ whitening
        # Its logarithm, comparable between solutions of the same sums.
        self.likelihood = float(
            (taken[:, -1] @ taken[:, -1] - squares[-1]) / 2
            + np.log(level_root.diagonal()).sum()
            + np.log(root.diagonal()).sum()
        )

    @property
    def level(self) -> Floats:
        return np.asarray(self._level @ self.level_pull)

    def with_new_variances(self) -> _Guess:
        """Each grows by what its columns explain ÷ what chance would let them (MacKay's rule)."""
        design, guess, likeness = self.problem.design, self.guess, self.problem.flat_likeness
        explained, chance = self.pull**2, np.maximum(self.hold, 1e-12)
        evidence = self._evidence()
        price = np.where(evidence > _FULL_EVIDENCE, 1, _SOME_EVIDENCE * guess.inflation)
        terms = guess.terms * (explained / chance)[design.at_terms] / price
        # As if one more grade had been seen, as far off as a heat: a few never prove all alike.
        squares = guess.grades**2 * explained[design.at_grades].sum() + guess.heat + guess.sample
        grades = squares / (guess.grades * chance[design.at_grades].sum() + 1)
        by_chance = np.maximum(likeness @ self.level_hold.ravel(), 1e-12)
        shown = self.problem.likeness @ self.level_pull @ self.level_pull
        spans = guess.spans * np.maximum(shown, 0) / by_chance
        return replace(
            guess, terms=terms.clip(_SHUT, _FREE), grades=grades, spans=spans.clip(0, _FREE)
        )

    def with_new_noise(self) -> _Guess:
        problem, design = self.problem, self.problem.design
        groups, heat, sizes = design.groups, design.heat, design.sizes
        values = design.values(self.coefficients, self.level)
        errors, scatter = problem.results - values, self.guess.scatter
        if problem.scatter is None and groups.grade_count:
            scatter = pooled_scatter(errors, groups.grades, heat, groups.grade_count)[groups.grades]
        reach = _WILD * 1.25 * np.abs(errors / scatter).mean()
        errors = (errors / scatter).clip(-reach, reach)
        means = np.bincount(heat, errors) / sizes
        used = float(self.hold @ self._prior + np.vdot(self.level_hold, self._level))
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
        pull = self.level_pull[::-1].cumsum()[::-1]
        hold = self.level_hold[::-1, ::-1].cumsum(0).cumsum(1).diagonal()[::-1]
        sizes = (pull**2 / np.maximum(hold, 1e-3))[1:-1]
        return (float(sizes.max()), int(sizes.argmax()) + 1) if len(sizes) else (0.0, 0)

    def lasts(self, step: int) -> bool:
        """Whether the level stays apart after this period. A new campaign makes it jump too."""
        before, after = np.split(self.level, [step])
        usual = np.r_[before - before.mean(), after - after.mean()].std()
        return bool(abs(after.mean() - before.mean()) > _STEP_APART * usual)

    def regression(self, unit: float) -> Regression:
        problem, established = self.problem, self._evidence() > _FULL_EVIDENCE
        guess = replace(self.guess, terms=np.where(established, _FREE, self.guess.terms))
        freed, bare = problem.solved(guess, self.sums), 0 * guess.terms
        level, step = freed.level, guess.step
        return Regression(
            established=established,
            freedom=guess.terms / (guess.heat + guess.sample),
            offsets=freed.coefficients[problem.design.at_grades] * unit,
            grade_variance=guess.grades * unit**2,
            level=(level - level.mean()) * unit if len(level) else level,
            movement=Movement(guess.spans * unit**2, step),
            step_size=0.0 if step is None else freed.level_pull[step:].sum() * unit,
            heat_variance=guess.heat * unit**2,
            sample_variance=guess.sample * unit**2,
            information=lambda: (
                problem.solved(replace(guess, terms=bare, grades=_FREE), self.sums).terms_hold()
                / unit**2
            ),
            inflation=lambda: problem.inflation(guess, self.sums),
        )

    def terms_hold(self) -> Floats:
        """(terms, terms): their part of A'V⁻¹A."""
        at = self.problem.design.at_terms
        means, taken = self._means[:, at], self._taken[:, at]
        return np.asarray(self.sums.within[at, at] + means.T @ means - taken.T @ taken)

    def _evidence(self) -> Floats:
        """Each term in squared standard errors, as it would be if it alone were not pulled."""
        at = self.problem.design.at_terms
        hold = np.maximum(self.hold[at], 1e-12)
        alone = self.pull[at] ** 2 / hold / np.maximum(1 - self.guess.terms * hold, 1e-9)
        return np.asarray(alone / self.guess.inflation)
