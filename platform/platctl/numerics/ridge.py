"""Ridge regression for many penalties at once. A penalty is given per row."""

import numpy as np

from platctl.numerics.arrays import Floats


def ridge_path(sums: Floats, penalties: Floats) -> Floats:
    """(1 + columns, penalties): the constant and the slopes for one result.

    `sums` are the products of a constant, the columns and last the result, with each other.
    """
    count, means = sums[0, 0], sums[0, 1:] / sums[0, 0]
    centred = sums[1:, 1:] - count * means * means[:, None]
    strengths, directions = np.linalg.eigh(centred[:-1, :-1])
    along = directions.T @ centred[:-1, -1]
    slopes = directions @ (along[:, None] / (strengths[:, None] + count * penalties))
    return np.vstack([means[-1] - means[:-1] @ slopes, slopes])


def ridge_slopes(known: Floats, wanted: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """Slopes between centred columns, and each row's fit had it been left out.

    Each wanted column takes the strongest penalty that is within 1% of the best.
    """
    left, sizes, right = np.linalg.svd(known, full_matrices=False)
    gains = sizes / (sizes**2 + len(known) * penalties[:, None])  # (penalties, directions)
    along = left.T @ wanted
    leverage = 1 / (len(known) + 1e-9) + (gains * sizes) @ (left**2).T
    errors = (wanted - (left * (gains * sizes)[:, None]) @ along) / (1 - leverage)[:, :, None]
    misfit = (errors**2).sum(axis=1)
    best = (misfit <= 1.01 * misfit.min(axis=0)).argmax(axis=0)
    return right.T @ (gains[best].T * along), wanted - errors[best, :, np.arange(len(best))].T
