"""Results that are known only as bounds (censored), and failures that were left out (truncated).

Errors are taken as jointly normal. What is hidden is drawn from the present fit, and the fit is
renewed from the completed results, in turns (stochastic EM).

A truncated sample is completed by testing it once more, by a draw. If the draw fails, it takes the
result's place, and otherwise the result stays. That gives the results their true distribution.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from platctl.numerics.arrays import Floats, Integers, Mask

_SETTLING, _TURNS = 30, 60
# Beyond so many samples the draws average out within a turn, and fewer turns do.
_USUAL_SAMPLES = 1500
_LEAST_TURNS = 20
_WILD = 4.0  # standard deviations
_POOLING = 15  # a grade's scatter counts the plant's as so many results of its own
_CAUTION = 0.98  # keeps the correlations invertible


@dataclass(frozen=True, eq=False)
class Reported:
    """What a lab's export says. All but `grades` are (samples, properties)."""

    measured: Floats  # NaN where there is a bound, or no test
    above: Floats  # what a bounded result lies above, else NaN
    below: Floats
    least: Floats  # the results that the export would have held, else ±inf
    most: Floats
    grades: Integers  # (samples,) from 0

    @property
    def at_face_value(self) -> Floats:
        return np.asarray(np.fmax(self.measured, np.fmax(self.above, self.below)))


@dataclass(frozen=True, eq=False)
class Completed:
    """Each is (samples, properties), and NaN where no test was made."""

    expected: Floats  # the best guess, which scatters less than results do
    drawn: Floats  # one likely set of results


def complete(
    reported: Reported,
    fitted: Callable[[Floats], Floats],
    random: np.random.Generator,
    freedom: Floats | float = 1.0,
    spread: Floats | None = None,
) -> Completed:
    """`fitted` gives the samples' predictions from completed results, and leaves the share
    `freedom` of the errors' variance in them. A `spread` is the errors' standard deviation, where
    that is known."""
    results = reported.at_face_value
    centre = fitted(results)
    known = ~np.isnan(results + centre)
    errors = np.zeros(results.shape)  # in standard deviations, with the untested ones drawn too
    turns = max(_TURNS * _USUAL_SAMPLES // max(len(results), _USUAL_SAMPLES), _LEAST_TURNS)
    total, likeness, drawn = np.zeros(results.shape), np.eye(results.shape[1]), []
    scale = scatter(results - centre, reported.grades) if spread is None else spread
    for turn in range(_SETTLING + turns):
        errors = _with_bounds(errors, reported, known, centre, scale, likeness, random)
        whole = _with_failures(errors, reported, known, centre, scale, likeness, random)
        results = np.where(known, centre + scale * whole, np.nan)
        if turn >= _SETTLING:
            total += results
        if turn >= _SETTLING + turns - _LEAST_TURNS:
            drawn.append(results)
        tame = whole.clip(-_WILD, _WILD)
        results = np.where(known, centre + scale * tame, np.nan)
        centre, likeness = fitted(results), _correlations(tame)
        if spread is None:
            scale = scatter(results - centre, reported.grades) / np.sqrt(freedom)
    untouched = ~np.isnan(reported.measured) & np.isinf([reported.least, reported.most]).all()
    untouched |= ~known
    expected, typical = total / turns, _most_typical(drawn, centre, scale)
    return Completed(*(np.where(untouched, reported.measured, r) for r in (expected, typical)))


def scatter(errors: Floats, grades: Integers) -> Floats:
    """(samples, properties): the standard deviation of each sample's grade, partly pooled."""
    scale = np.ones(errors.shape)
    for at, column in enumerate(errors.T):
        if (known := ~np.isnan(column)).any():
            squares, count = column[known] ** 2, grades.max() + 1
            squares = np.minimum(squares, _WILD**2 * squares.mean())
            own = np.bincount(grades[known], squares, count) + _POOLING * squares.mean()
            own /= np.bincount(grades[known], minlength=count) + _POOLING
            scale[:, at] = np.sqrt(own[grades]).clip(1e-9)
    return scale


def _with_bounds(
    errors: Floats,
    reported: Reported,
    known: Mask,
    centre: Floats,
    scale: Floats,
    likeness: Floats,
    random: np.random.Generator,
) -> Floats:
    """Draw each error that was not measured, given its bound and the sample's other errors."""
    measured = known & ~np.isnan(reported.measured)
    errors = np.where(measured, (reported.measured - centre) / scale, errors)
    precision, bounds = np.linalg.inv(likeness), (reported.at_face_value - centre) / scale
    for at in np.flatnonzero(~measured.all(axis=0)):
        rows, width = ~measured[:, at], precision[at, at] ** -0.5
        others = errors[rows].clip(-_WILD, _WILD)
        middle = others[:, at] - others @ precision[at] * width**2
        side = np.where(np.isnan(reported.above[rows, at]), 1, -1)
        reach = np.nan_to_num(side * (bounds[rows, at] - middle) / width, nan=np.inf)
        chance = log_ndtr(reach) + np.log(random.uniform(1e-9, 1 - 1e-9, len(middle)))
        errors[rows, at] = middle + side * width * ndtri_exp(chance)
    return errors


def _with_failures(
    errors: Floats,
    reported: Reported,
    known: Mask,
    centre: Floats,
    scale: Floats,
    likeness: Floats,
    random: np.random.Generator,
) -> Floats:
    """A failed test takes its other results with it, so those move as far as they correlate."""
    cut = np.asarray(np.isfinite([reported.least, reported.most]).any(axis=(0, 1)))
    if not cut.any():
        return errors
    among = likeness[np.ix_(cut, cut)]
    again = random.standard_normal((len(errors), cut.sum())) @ np.linalg.cholesky(among).T
    results = np.where(known, centre, np.nan)[:, cut] + scale[:, cut] * again
    fails = (results < reported.least[:, cut]) | (results > reported.most[:, cut])
    moves = (again - errors[:, cut]) @ np.linalg.solve(among, likeness[cut])
    return np.asarray(errors + fails.any(axis=1, keepdims=True) * moves)


def _correlations(errors: Floats) -> Floats:
    units = errors / np.sqrt((errors**2).sum(axis=0) + 1e-9)
    likeness = units.T @ units * _CAUTION * len(errors) / (len(errors) + errors.shape[1])
    np.fill_diagonal(likeness, 1)
    return np.asarray(likeness)


def _most_typical(drawn: list[Floats], centre: Floats, scale: Floats) -> Floats:
    """The draw whose errors have the most usual mean and size."""
    errors = (np.nan_to_num((each - centre) / scale) for each in drawn)
    figures = np.array([[*each.mean(axis=0), *np.abs(each).mean(axis=0)] for each in errors])
    return drawn[int(((figures - figures.mean(axis=0)) ** 2).sum(axis=1).argmin())]
