"""How closely columns move together, where some of their values are blank."""

import numpy as np

from platctl.numerics.arrays import Floats

_COLUMNS_AT_ONCE, _VALUES_AT_ONCE = 16, 4_000_000


def standardised(x: Floats) -> Floats:
    """Columns with mean 0 and spread 1; a blank, and a constant column, become 0."""
    blank = np.isnan(x)
    centred, count = np.array(x, dtype=np.float64), len(x)
    if gaps := blank.any():
        centred[blank], count = 0, np.maximum(count - blank.sum(axis=0), 1)
    centred -= centred.sum(axis=0) / count
    if gaps:
        centred[blank] = 0
    spread = np.sqrt(np.einsum("r...,r...->...", centred, centred) / count)
    varies = np.fmax.reduce(x, axis=0) > np.fmin.reduce(x, axis=0)
    centred /= np.where(varies, spread, np.inf)
    return centred


def ranks(x: Floats) -> Floats:
    """Each column's values as their mean rank; a blank stays blank."""
    ranked = np.full(x.shape[::-1], np.nan)
    for column, found in zip(x.T, ranked, strict=True):
        known = np.flatnonzero(~np.isnan(column))
        order = known[column[known].argsort()]
        rising, begins = column[order], np.ones(len(order) + 1, dtype=bool)
        begins[1:-1] = rising[1:] != rising[:-1]
        edges = np.flatnonzero(begins)
        found[order] = ((edges[1:] + edges[:-1]) / 2).repeat(edges[1:] - edges[:-1])
    return ranked.T


def beyond_line(curve: Floats, line: Floats) -> tuple[Floats, Floats]:
    """For each column, the `lean` and `stretch` that make (curve − lean × line) × stretch unrelated
    to the line. Its spread is then about 1, or less where the curve is almost that line."""
    line = line - line.mean(axis=0)
    lean = (curve * line).mean(axis=0) / np.maximum(line.var(axis=0), 1e-12)
    return lean, 1 / np.sqrt((curve - lean * line).var(axis=0) + 0.005)


def correlations(a: Floats, b: Floats) -> Floats:
    """(a's columns, b's columns), each over the rows that have both; 0 under five such rows."""
    if a is not b and a.shape[1] > _COLUMNS_AT_ONCE and a.size > _VALUES_AT_ONCE:
        starts = range(0, a.shape[1], _COLUMNS_AT_ONCE)
        return np.vstack([correlations(a[:, at : at + _COLUMNS_AT_ONCE], b) for at in starts])
    same, has_a = a is b, (~np.isnan(a)).astype(float)
    has_b, a = has_a if same else (~np.isnan(b)).astype(float), standardised(a)
    b = a if same else standardised(b)
    count = np.maximum(has_a.T @ has_b, 1)
    sum_a = a.T @ has_b
    spread_a = (a**2).T @ has_b - sum_a**2 / count
    sum_b = sum_a.T if same else has_a.T @ b
    spread_b = spread_a.T if same else has_a.T @ b**2 - sum_b**2 / count
    defined = (count >= 5) & (spread_a > 1e-9) & (spread_b > 1e-9)
    scale = np.sqrt(np.where(defined, spread_a * spread_b, 1))
    return np.asarray(defined * (a.T @ b - sum_a * sum_b / count) / scale)


def likeness(x: Floats) -> Floats:
    """(columns, columns): the weaker of the plain and the rank correlation, unsigned.

    Two grades far apart make any two elements correlate; only near copies agree in rank too.
    """
    ranked = ranks(x)
    return np.asarray(np.minimum(abs(correlations(x, x)), abs(correlations(ranked, ranked))))
