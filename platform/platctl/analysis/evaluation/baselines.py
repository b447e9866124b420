"""Plain predictors that a model has to beat: the grade mean, and ridge regression."""

import numpy as np

from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import numbered
from platctl.numerics.ridge import ridge_path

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
    design, new = _design(learn), _design(test)
    centre, spread = design.mean(axis=0), design.std(axis=0)
    spread[np.ptp(design, axis=0) == 0] = np.inf
    design, new = (design - centre) / spread, (new - centre) / spread
    predicted = np.full(test.y.shape, np.nan)
    for column, results in enumerate(learn.y.T):
        known = ~np.isnan(results)
        if not known.any():
            continue
        x, y = design[known], results[known]
        part = numbered(learn.blocks[known]) % 5
        errors = np.zeros(len(_PENALTIES))
        for out in (part == number for number in range(part.max() + 1 if part.any() else 0)):
            errors += abs(ridge_path(x[~out], y[~out], x[out], _PENALTIES) - y[out, None]).sum(0)
        predicted[:, column] = ridge_path(x, y, new, _PENALTIES)[:, errors.argmin()]
    return predicted


def _design(table: Table) -> Floats:
    """The inputs, with one column for each level of a text."""
    columns = [
        column[:, None] == np.arange(len(variable.levels)) if variable.levels else column[:, None]
        for variable, column in zip(table.inputs, table.x.T, strict=True)
    ]
    return np.hstack(columns, dtype=np.float64)
