"""How closely columns move together, where some of their values are blank."""

import numpy as np

from platctl.numerics.arrays import Floats


def standardised(x: Floats) -> Floats:
    """Columns with mean 0 and spread 1; a blank, and a constant column, become 0."""
    known = ~np.isnan(x)
    count = np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, x - np.nansum(x, axis=0) / count, 0)
    spread = np.sqrt((centred**2).sum(axis=0) / count)
    varies = np.fmax.reduce(x, axis=0) > np.fmin.reduce(x, axis=0)
    return np.asarray(centred * varies / np.where(varies, spread, 1))


def ranks(x: Floats) -> Floats:
    """Each column's values as their mean rank; a blank stays blank."""
    ranked = np.full(x.shape, np.nan)
    for position, column in enumerate(x.T):
        known = ~np.isnan(column)
        _, level, counts = np.unique(column[known], return_inverse=True, return_counts=True)
        ranked[known, position] = (np.cumsum(counts) - counts / 2)[level]
    return ranked


def beyond_line(curve: Floats, line: Floats) -> tuple[Floats, Floats]:
    """For each column, the `lean` and `stretch` that make (curve − lean × line) × stretch unrelated
    to the line. Its spread is then about 1, or less where the curve is almost that line."""
    line = line - line.mean(axis=0)
    lean = (curve * line).mean(axis=0) / np.maximum(line.var(axis=0), 1e-12)
    return lean, 1 / np.sqrt((curve - lean * line).var(axis=0) + 0.005)


def correlations(a: Floats, b: Floats) -> Floats:
    """(a's columns, b's columns), each over the rows that have both; 0 under five such rows."""
    has_a, has_b = (~np.isnan(a)).astype(float), (~np.isnan(b)).astype(float)
    a, b = standardised(a), standardised(b)
    count = np.maximum(has_a.T @ has_b, 1)
    sum_a, sum_b = a.T @ has_b, has_a.T @ b
    spread_a = (a**2).T @ has_b - sum_a**2 / count
    spread_b = has_a.T @ b**2 - sum_b**2 / count
    defined = (count >= 5) & (spread_a > 1e-9) & (spread_b > 1e-9)
    scale = np.sqrt(np.where(defined, spread_a * spread_b, 1))
    return np.asarray(defined * (a.T @ b - sum_a * sum_b / count) / scale)


def likeness(x: Floats) -> Floats:
    """(columns, columns): the weaker of the plain and the rank correlation, unsigned.

    Two grades far apart make any two elements correlate; only near copies agree in rank too.
    """
    ranked = ranks(x)
    return np.asarray(np.minimum(abs(correlations(x, x)), abs(correlations(ranked, ranked))))
