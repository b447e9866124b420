"""Variance components of unbalanced tests, by weighted moments.

    result = its kind's mean + the level of its time + its heat's own part + its own part

A kind is a grade in one dimension. Kinds, times and heats are crossed: a campaign touches all
grades, and a heat may be of several kinds.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import chdtri

from platctl.analysis.quality.scatter.neighbours import campaign_heats, heats_own_variance, taken_up
from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import deviations, heat_means, numbered
from platctl.numerics.factors import normal_factor, t_factor
from platctl.numerics.grades_and_time.periods import are_dated, blocks, heat_times

LEVEL = 0.9
HEATS_FOR_PERIODS = 30
_BLOCKS, _LEAST_BLOCKS = 12, 8
_ROUNDS = 5
_NEIGHBOURS = 8  # the fewest heats that are taken to share a level while the kinds are compared
_REPEATS = 10  # degrees of freedom within heats, where there are heats enough to give them
_TINY = 1e-8  # of the results' variance


@dataclass(frozen=True)
class Component:
    """A variance with its 90% interval. That of the kinds actually made has none."""

    variance: float
    low: float = np.nan
    high: float = np.nan


@dataclass(frozen=True, eq=False)
class Components:
    """`sources` holds only those that can be told: grade, dimension, period, heat, within_heat."""

    sources: dict[str, Component]
    period_heats: int  # what lasts so many heats or more counts as a period; 0 without periods
    about_kind: Floats  # (tests,): each result less its kind's mean
    about_heat: Floats  # and less its heat's


def components(
    results: Floats, heats: Integers, grades: Integers, kinds: Integers, times: Floats
) -> Components:
    """No result is blank, and not all are equal. Each kind is of one grade."""
    unit, heat, kind = float(results.var()), numbered(heats), numbered(kinds)
    y, of_heats = (results - results.mean()) / unit**0.5, heat_times(times, heat)
    sizes, order = np.bincount(heat), np.argsort(of_heats, kind="stable")
    dated = int((~np.isnan(of_heats)).sum())
    order = order[: dated * (dated >= HEATS_FOR_PERIODS and are_dated(times, heat))]
    counts = sparse.csr_array((np.ones(len(y)), (heat, kind)))
    mix = sparse.csr_array(counts / sizes[:, None])  # (heats, kinds)
    inside = np.diag(np.bincount(kind)) - sparse.csr_array(counts.T @ mix).toarray()
    pull, means = np.bincount(kind, deviations(y, heat)).astype(np.float64), heat_means(y, heat)

    about_heat, freedom = _within_heats(y, heat, kind, inside, pull)
    has_repeats = freedom >= min(_REPEATS, len(sizes) / 5)
    within = max(float(about_heat @ about_heat) / freedom, _TINY) if has_repeats else 0.0
    noise, weight = within / sizes, 1 / within if has_repeats else 1.0

    between, level, span, length = 1.0, 0.0, 0, 1.0
    for turn in range(2 * _ROUNDS):
        own = np.maximum(between - level + noise, _TINY)
        hold, drawn = _between_heats(mix, means, 1 / own, order, level, length)
        hold = hold + weight * inside
        doubt = np.linalg.inv(hold + _TINY**1.5 * hold.max() * np.eye(len(hold)))
        offsets = doubt @ (drawn + weight * pull)
        errors, weights = means - mix @ offsets, 1 / np.maximum(between + noise, _TINY)
        left = len(sizes) - taken_up(mix, weights, doubt)
        if left < 0.5:  # every kind has one heat, so its mean holds that heat's part
            between, level, span, doubt = 0.0, 0.0, 0, 0 * doubt
            break
        moves = (weights * errors**2 * len(sizes) / left - 1) / weights.sum()
        raw = between + moves.sum()
        between = max(raw, 0.0)
        if turn >= _ROUNDS and len(order) and left >= HEATS_FOR_PERIODS / 2:
            near = heats_own_variance(errors, noise, weights, order, mix, doubt)
            level, span = float(np.clip(between - near.variance, 0, between)), near.span
            length = campaign_heats(errors[order], level)

    found = _of_kinds(offsets, doubt, kind, numbered(grades))
    block = np.zeros(len(sizes), dtype=np.int64)
    block[heat] = numbered(blocks(times, heat, _BLOCKS))
    of_tests, slack = np.zeros(len(sizes)), 0.0
    if has_repeats:
        share = (sizes - 1) / (sizes - 1).sum()
        of_tests = np.bincount(heat, about_heat**2) / freedom - within * share
        slack = within * (2 / freedom) ** 0.5
    if left >= 0.5:
        part = float(np.average(1 / sizes, weights=weights))
        whole = between + part * within
        if span:
            error = _error(moves - near.moves, block, near.error)
            found["period"] = _period(level, whole - level, error, near.error, len(order) / length)
            moves, raw = near.moves, near.variance
        least = float(np.hypot((whole - level) * (2 / left) ** 0.5, near.error if span else 0))
        error = _error(moves - part * of_tests, block, np.hypot(least, part * slack))
        found["heat"] = _interval(between - level, raw, part * within, error)
    if has_repeats:
        found["within_heat"] = _interval(within, within, 0, _error(of_tests, block, slack))
    return Components(
        {name: Component(*(unit * v for v in vars(c).values())) for name, c in found.items()},
        span,
        (y - offsets[kind]) * unit**0.5,
        about_heat * unit**0.5,
    )


def pooled_variance(results: Floats, sets: Integers) -> Component:
    """Within the sets, of which some have several results."""
    group = numbered(sets)
    squares, repeats = np.bincount(group, deviations(results, group) ** 2), np.bincount(group) - 1
    variance, freedom = float(squares.sum() / repeats.sum()), repeats.sum()
    moves = ((squares - variance * repeats) / freedom)[repeats > 0]
    error = _error(moves, np.arange(len(moves)), variance * (2 / freedom) ** 0.5)
    return _interval(variance, variance, 0, error) if variance else Component(0.0)


def _within_heats(
    y: Floats, heat: Integers, kind: Integers, inside: Floats, pull: Floats
) -> tuple[Floats, int]:
    """What neither heat nor kind accounts for, and its degrees of freedom."""
    shared, offsets = np.flatnonzero(inside.diagonal() > _TINY), np.zeros(len(pull))
    sizes, axes = np.linalg.eigh(inside[np.ix_(shared, shared)])
    sizes, axes = sizes[sizes > 1e-6], axes[:, sizes > 1e-6]
    offsets[shared] = axes @ (pull[shared] @ axes / sizes)
    return deviations(y - offsets[kind], heat), len(y) - int(heat.max()) - 1 - len(sizes)


def _between_heats(
    mix: sparse.csr_array,
    means: Floats,
    weights: Floats,
    order: Integers,
    level: float,
    length: float,
) -> tuple[Floats, Floats]:
    """The normal equations of the kinds' means, where neighbours share a level of this variance."""
    weighted = sparse.csr_array(mix * weights[:, None])
    hold, drawn = (mix.T @ weighted).toarray(), weighted.T @ means
    if level:
        at = np.arange(len(order)) // max(round(length), _NEIGHBOURS), order
        runs = sparse.csr_array((weights[order], at), shape=(at[0][-1] + 1, len(means)))
        sums, shrink = runs @ mix, level / (1 + level * runs.sum(axis=1))
        hold -= (sums.T @ (sums * shrink[:, None])).toarray()
        drawn -= sums.T @ (shrink * (runs @ means))
    return hold, drawn


def _of_kinds(
    offsets: Floats, doubt: Floats, kind: Integers, grade: Integers
) -> dict[str, Component]:
    """The scatter of the tests' grade means, and of their kinds about those, less what the doubt
    of the means adds to each."""
    share, of_kind = np.bincount(kind) / len(kind), np.zeros(len(offsets), dtype=np.int64)
    of_kind[kind] = grade
    pairs = np.outer(share, share)
    by_grade = pairs * (of_kind[:, None] == of_kind) / np.bincount(of_kind, share)[of_kind]
    products, forms = np.outer(offsets, offsets) - doubt, {}
    if grade.max():
        forms["grade"] = by_grade - pairs
    if len(offsets) > grade.max() + 1:
        forms["dimension"] = np.diag(share) - by_grade
    return {n: Component(max(float((form * products).sum()), 0.0)) for n, form in forms.items()}


def _error(moves: Floats, block: Integers, in_theory: float) -> float:
    """A standard error from what each block of heats adds to an estimate. Campaigns and far
    results make it larger than in theory."""
    sums = np.bincount(block, moves)
    if (count := len(sums)) < _LEAST_BLOCKS:
        return in_theory
    widened = t_factor(LEVEL, count - 1) / normal_factor(LEVEL)
    return max(float(sums.std(ddof=1)) * count**0.5 * widened, in_theory)


def _period(level: float, beside: float, error: float, least: float, campaigns: float) -> Component:
    """A few long campaigns tell less of their variance than the blocks of heats suggest."""
    plain = _interval(level, level, beside, error)
    few = _interval(level, level, 0, level * (2 / (campaigns - 1)) ** 0.5)
    down, up = np.hypot([level - few.low, few.high - level], normal_factor(LEVEL) * least)
    return Component(level, max(min(plain.low, level - down), 0), max(plain.high, level + up))


def _interval(variance: float, raw: float, beside: float, error: float) -> Component:
    """`raw` may be below 0. With what lay `beside` it, it is taken as chi-squared."""
    whole = max(raw, 0) + beside
    freedom = max(2 * (whole / error) ** 2, 1) if error else 1
    low, high = whole * freedom / chdtri(freedom, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]) - beside
    return Component(variance, float(np.clip(low, 0, variance)), max(float(high), variance))
