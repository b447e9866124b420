"""Inverting a positive definite matrix by NumPy alone, which lets other threads run meanwhile."""

import numpy as np

from platctl.numerics.arrays import Floats

_AT_ONCE = 40  # rows; beyond these, products of halves are quicker than `inv`
_LAST_DIGITS = 1e-14  # of the diagonal, so that rounding alone does not make a matrix singular


def inverse_root(matrix: Floats) -> Floats:
    """The inverse of the Cholesky factor: lower triangular, and `root.T @ root` is the inverse."""
    matrix = matrix.copy()
    matrix.flat[:: len(matrix) + 1] *= 1 + _LAST_DIGITS
    return _inverse(np.asarray(np.linalg.cholesky(matrix.T), dtype=np.float64))


def _inverse(lower: Floats) -> Floats:
    """In place."""
    if len(lower) <= _AT_ONCE:
        lower[:] = np.linalg.inv(lower.T).T
        return lower
    half = len(lower) // 2
    first, second = _inverse(lower[:half, :half]), _inverse(lower[half:, half:])
    lower[half:, :half] = -(second @ lower[half:, :half] @ first)
    return lower
