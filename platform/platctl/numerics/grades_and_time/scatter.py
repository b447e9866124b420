"""How widely each grade scatters, where a small grade borrows from the rest."""

import numpy as np

from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import votes


def pooled_scatter(errors: Floats, grades: Integers, heats: Integers, count: int) -> Floats:
    """(grades,): how widely each grade's errors scatter, as a multiple of the usual.

    Each is pulled towards the others as far as chance could explain the difference.
    """
    known = ~np.isnan(errors) & (grades >= 0)
    sizes, grades, weights = np.abs(errors[known]), grades[known], np.sqrt(votes(heats[known]))
    evidence = np.bincount(grades, weights, count)
    seen = evidence >= 2
    if seen.sum() < 2 or not sizes.any():
        return np.ones(count)
    sizes = np.minimum(sizes / sizes.mean(), 8)
    logs = np.log(
        np.maximum(np.bincount(grades, sizes * weights, count)[seen] / evidence[seen], 0.05)
    )
    noise = 0.7 / evidence[seen]  # the variance of such a logarithm, for slightly heavy tails
    centre = np.average(logs, weights=1 / (noise + 0.01))
    apart = max(float(np.average((logs - centre) ** 2 - noise, weights=1 / (noise + 0.01))), 0.0)
    scatter = np.ones(count)
    scatter[seen] = np.exp((logs - centre) * apart / (apart + noise))
    return scatter
