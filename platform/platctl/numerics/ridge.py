"""Ridge regression for many penalties at once. A penalty is given per row."""

import numpy as np

from platctl.numerics.arrays import Floats


def ridge_path(x: Floats, y: Floats, new: Floats, penalties: Floats) -> Floats:
    """(new rows, penalties): one result's predictions."""
    centre = x.mean(axis=0)
    x = x - centre
    strengths, directions = np.linalg.eigh(x.T @ x)
    along = directions.T @ (x.T @ (y - y.mean()))
    weights = directions @ (along[:, None] / (strengths[:, None] + len(x) * penalties))
    return np.asarray(y.mean() + (new - centre) @ weights)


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
