"""Giving established effects back their size.

Gates, weight decay, dropout and the kernel all pull a slope towards zero, most where inputs move
together. The errors on unseen heats show by how much, and a straight line makes up for it.
"""

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import votes

_WILD = 4.0  # times the mean absolute error
_RIDGE = 1.0  # in heats


def missing_slopes(plain: Floats, errors: Floats, heats: Integers, established: Mask) -> Floats:
    """(1 + columns, properties): a constant, and the slopes over the `plain` view."""
    slopes = np.zeros((1 + plain.shape[1], errors.shape[1]))
    for at, (error, used) in enumerate(zip(errors.T, established.T, strict=True)):
        known = ~np.isnan(error)
        if not (used.any() and known.any()):
            continue
        weights, x = np.sqrt(votes(heats[known])), plain[known][:, used]
        centre, reach = np.average(x, axis=0, weights=weights), _WILD * np.abs(error[known]).mean()
        weighted = (x - centre).T * weights
        found = np.linalg.solve(
            weighted @ (x - centre) + _RIDGE * np.eye(len(centre)),
            weighted @ error[known].clip(-reach, reach),
        )
        slopes[0, at], slopes[1:, at][used] = -centre @ found, found
    return slopes
