"""Plain predictors that a model has to beat: the grade mean, and ridge regression."""

from dataclasses import replace

import numpy as np

from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import numbered
from platctl.numerics.ridge import ridge_path
from platctl.registry.standardised_columns import Columns

_PENALTIES = 10.0 ** np.arange(-5, 3.1, 0.5)  # per sample


def grade_mean(learn: Table, test: Table, grades: Integers) -> Floats:
    """(test samples, properties). `grades` has a code for each row of the dataset's matrix."""
    predicted = np.tile(constant_guesses(learn)[0], (len(test.y), 1))
    for column, results in enumerate(learn.y.T):
        known = ~np.isnan(results)
        codes, size = grades[learn.rows[known]], grades.max() + 1
        counts = np.bincount(codes, minlength=size)[grades[test.rows]]
        sums = np.bincount(codes, results[known], minlength=size)[grades[test.rows]]
        predicted[counts > 0, column] = sums[counts > 0] / counts[counts > 0]
    return predicted


def constant_guesses(learn: Table) -> Floats:
    """(2, properties): the mean and the median of the results; NaN where there are none."""
    known = [results[~np.isnan(results)] for results in learn.y.T]
    return np.array([(r.mean(), np.median(r)) if len(r) else (np.nan, np.nan) for r in known]).T


def ridge(learn: Table, test: Table) -> Floats:
    """(test samples, properties), with the penalty chosen by cross-validation."""
    columns, weights = learn.once(_ridge_fit)
    return np.asarray(weights[0] + columns.standardised(test.x) @ weights[1:])


def _ridge_fit(learn: Table) -> tuple[Columns, Floats]:
    """The weights are (1 + columns, properties); NaN for a property with no result."""
    columns, blocks = Columns.of(learn.inputs, learn.x), learn.blocks
    z = columns.standardised(learn.x)
    spread = np.array([each.std() if np.ptp(each) else np.inf for each in z.T])
    z /= spread
    weights = np.full((1 + z.shape[1], learn.y.shape[1]), np.nan)
    for column, results in enumerate(learn.y.T):
        if len(known := np.flatnonzero(~np.isnan(results))):
            part, mean = numbered(blocks[known]) % 5, results[known].mean()
            parts = [known[part == number] for number in range(part.max() + 1)]
            weights[:, column] = _cross_validated(z, results - mean, parts)
            weights[0, column] += mean
    return replace(columns, spread=columns.spread * spread), weights


def _cross_validated(z: Floats, results: Floats, parts: list[Integers]) -> Floats:
    def rows_of(part: Integers) -> Floats:
        return np.column_stack([np.ones(len(part)), z[part], results[part]])

    sums = np.array([rows.T @ rows for rows in map(rows_of, parts)])
    errors = np.zeros(len(_PENALTIES))
    for at, part in enumerate(parts if len(parts) > 1 else ()):
        path = ridge_path(np.delete(sums, at, axis=0).sum(axis=0), _PENALTIES)
        errors += abs(path[0] + z[part] @ path[1:] - results[part, None]).sum(axis=0)
    return ridge_path(sums.sum(axis=0), _PENALTIES)[:, errors.argmin()]
