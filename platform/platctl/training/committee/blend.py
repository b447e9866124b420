"""How much each part of the committee counts, judged by its errors on heats it had not seen."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import LinearConstraint, minimize

from platctl.numerics.arrays import Floats, Integers

_PLAIN_PARTS = 2  # the curves and the median, which come last
# Neighbours flatten every effect, and fail on a steel of a new kind, which folds seldom show.
_MOST = {"neighbours": 0.2}
# In heats: how hard all properties together are pulled towards equal shares, and each towards that.
_PULL_TO_EQUAL, _PULL_TO_COMMON = 2, 50
_ROUNDED = 0.1  # an absolute error's corner, in units of the best part's mean error
_LEAST_WEIGHT = 0.08


def blend_weights(errors: Floats, names: Sequence[str], heats: Integers) -> Floats:
    """(parts, properties), from each part's errors (parts, samples, properties; NaN for none).

    A few heats cannot tell similar parts apart, so the properties borrow from each other.
    """
    most, learners = np.array([_MOST.get(n, 1.0) for n in names]), len(names) - _PLAIN_PARTS
    equal = np.full(learners, 1 / learners)
    weights = np.tile(np.pad(equal, (0, _PLAIN_PARTS)), (errors.shape[2], 1))
    known = ~np.isnan(errors).any(axis=0).T
    counts = {at: n for at, own in enumerate(known) if (n := len(np.unique(heats[own]))) > 1}
    scaled = {at: _scaled(errors[:, known[at], at]) for at in counts}
    if scaled:
        pull = _PULL_TO_EQUAL / max(counts.values())
        common = _best(np.hstack([*scaled.values()]), equal, pull, most)[:learners] + 1e-6
        for at, own in scaled.items():
            weights[at] = _best(own, common / common.sum(), _PULL_TO_COMMON / counts[at], most)
    # A small weight gains nothing, and brings in that part's swing on idle inputs.
    weights[weights < _LEAST_WEIGHT] = 0
    shares: Floats = weights.T / weights.sum(axis=1)
    return shares


def _scaled(errors: Floats) -> Floats:
    sizes = np.abs(errors).mean(axis=1)
    return np.asarray(errors / (max(sizes.min(), 1e-3 * sizes.max()) or 1))


def _best(errors: Floats, expected: Floats, pull: float, most: Floats) -> Floats:
    """The blend of (parts, results) with the least absolute error, plus a price for sharing the
    learners' weight otherwise than `expected`. The plain parts take what they earn."""
    departure = np.pad(np.eye(len(expected)) - expected[:, None], [(0, 0), (0, _PLAIN_PARTS)])
    price = pull * departure.T @ departure

    def misfit(weights: Floats) -> tuple[float, Floats]:
        blended = weights @ errors
        sizes, priced = np.sqrt(blended**2 + _ROUNDED**2), price @ weights
        return sizes.mean() + weights @ priced, errors @ (blended / sizes) / len(sizes) + 2 * priced

    whole = LinearConstraint(np.ones(len(most)), 1, 1)
    limits = {"bounds": [(0, each) for each in most], "constraints": whole, "tol": 1e-9}
    found = minimize(misfit, most / most.sum(), jac=True, method="SLSQP", **limits)
    return np.asarray(found.x.clip(0, most))
