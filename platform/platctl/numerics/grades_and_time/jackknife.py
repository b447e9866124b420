"""How much less sure a regression's slopes are than its assumptions make them."""

from collections.abc import Sequence

import numpy as np

from platctl.numerics.arrays import Floats
from platctl.numerics.inverse_root import inverse_root


def inflation(blocks: Sequence[Floats], sums: Floats, precision: Floats) -> Floats:
    """(columns,): each slope's variance when blocks are left out in turn, as a multiple of its
    variance in theory; at least 1.

    The last column of each block's rows is the result, and in theory the rows' errors are
    independent with a variance of 1. `sums` are the columns' products with each other, over all
    rows. `precision` is the ridge of each slope.
    """
    root = inverse_root(sums[:-1, :-1] + np.diag(precision))
    fit, moves = root @ sums[:-1, -1], []
    for rows in blocks:  # by Woodbury's identity, since a block mostly has fewer rows than columns
        own = rows[:, :-1] @ root.T
        errors = np.linalg.solve(np.eye(len(own)) - own @ own.T, rows[:, -1] - own @ fit)
        moves.append(errors @ own)
    variances = (np.array(moves) @ root).var(axis=0) * (len(blocks) - 1)
    return np.asarray(np.maximum(variances / (root**2).sum(axis=0), 1))
