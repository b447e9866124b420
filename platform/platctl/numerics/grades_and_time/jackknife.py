"""How much less sure a regression's slopes are than its assumptions make them."""

import numpy as np

from platctl.numerics.arrays import Floats, Integers


def inflation(rows: Floats, blocks: Integers, precision: Floats) -> Floats:
    """(columns,): each slope's variance when blocks are left out in turn, as a multiple of its
    variance in theory; at least 1.

    The last column of `rows` is the result, and in theory the rows' errors are independent with a
    variance of 1. `precision` is the ridge of each slope.
    """
    sums = np.array([part.T @ part for part in (rows[blocks == b] for b in np.unique(blocks))])
    total = sums.sum(axis=0) + np.diag(np.r_[precision, 0])
    without = total - sums
    slopes = np.linalg.solve(without[:, :-1, :-1], without[:, :-1, -1:])[..., 0]
    in_theory = np.linalg.inv(total[:-1, :-1]).diagonal()
    return np.asarray(np.maximum(slopes.var(axis=0) * (len(sums) - 1) / in_theory, 1))
