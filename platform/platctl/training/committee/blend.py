"""How much each part of the committee counts, judged by its errors on heats it had not seen."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import LinearConstraint, minimize

from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import numbered

_PLAIN_PARTS = 2  # the curves and the median, which come last
# Neighbours flatten every effect, and fail on a steel of a new kind, which folds seldom show.
_MOST = {"neighbours": 0.2}
# In heats: how hard all properties together are pulled towards equal shares, and each towards that.
_PULL_TO_EQUAL, _PULLS_TO_COMMON = 2, (50, 15, 5)
_MOST_LOST = 0.02  # of a property's error, by that pull
_ROUNDED = 0.1  # an absolute error's corner, in units of the best part's mean error
_LEAST_WEIGHT = 0.08


def blend_weights(errors: Floats, names: Sequence[str], heats: Integers) -> Floats:
    """(parts, properties), from each part's errors (parts, samples, properties; NaN for none).

    A few heats cannot tell similar parts apart, so the properties borrow from each other.
    """
    most, learners = np.array([_MOST.get(n, 1.0) for n in names]), len(names) - _PLAIN_PARTS
    equal = np.pad(np.full(learners, 1 / learners), (0, _PLAIN_PARTS))
    weights, known = np.tile(equal, (errors.shape[2], 1)), ~np.isnan(errors.sum(axis=0)).T
    counts = {at: n for at, own in enumerate(known) if (n := len(np.unique(heats[own]))) > 1}
    scaled = {at: _scaled(errors[:, known[at], at]) for at in counts}
    if scaled:
        pull = _PULL_TO_EQUAL / max(counts.values())
        common = _best(np.hstack([*scaled.values()]), equal, pull, most)[:learners] + 1e-6
        for at, own in scaled.items():
            weights[at] = _borrowing(own, numbered(heats[known[at]]), common / common.sum(), most)
    # A small weight gains nothing, and brings in that part's swing on idle inputs.
    weights[weights < _LEAST_WEIGHT] = 0
    shares: Floats = weights.T / weights.sum(axis=1)
    return shares


def _scaled(errors: Floats) -> Floats:
    sizes = np.abs(errors).mean(axis=1)
    return np.asarray(errors / (max(sizes.min(), 1e-3 * sizes.max()) or 1))


def _borrowing(errors: Floats, heats: Integers, common: Floats, most: Floats) -> Floats:
    """As near the learners' `common` shares as this property's own errors allow. A pull is too
    hard if it raises the error by more than a little, or than one standard error over the heats.
    """
    free = _best(errors, most, 0, most)
    plain = free[len(common) :]
    expected, count = np.append(common * (1 - plain.sum()), plain), heats.max() + 1
    own = np.bincount(heats, np.abs(free @ errors))
    for pull in _PULLS_TO_COMMON:
        pulled = _best(errors, expected, pull / count, most)
        lost = np.bincount(heats, np.abs(pulled @ errors)) - own
        if lost.mean() <= min(lost.std() / np.sqrt(count), _MOST_LOST * own.mean()):
            return pulled
    return free


def _best(errors: Floats, expected: Floats, pull: float, most: Floats) -> Floats:
    """The blend of (parts, results) with the least absolute error, plus a price for departing from
    the `expected` one."""

    def misfit(weights: Floats) -> tuple[float, Floats]:
        blended, apart = weights @ errors, weights - expected
        sizes = np.sqrt(blended**2 + _ROUNDED**2)
        slopes = errors @ (blended / sizes) / len(sizes) + 2 * pull * apart
        return sizes.mean() + pull * apart @ apart, slopes

    whole = LinearConstraint(np.ones(len(most)), 1, 1)
    start, bounds = most / most.sum(), [(0, each) for each in most]
    found = minimize(
        misfit, start, jac=True, method="SLSQP", bounds=bounds, constraints=whole, tol=1e-9
    )
    if found.success:
        return np.asarray(found.x.clip(0, most))
    # As it may fail where some parts err a thousand times more than others.
    return np.asarray(min(np.eye(len(most))[most == 1], key=lambda alone: misfit(alone)[0]))
