"""Further inputs in a sum of curves, which shows many small effects well."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular

from platctl.datasets.selection.how_many.trial import InputTrial
from platctl.datasets.selection.information import mostly_within
from platctl.numerics.arrays import Floats, Integers

_FOLDS = 5
_RIDGE = 10.0  # as much as so many samples
_FIRST_MORE = 2  # the numbers that are tried double from here
_CLEAR = 2.0  # standard errors
_LEAST_SAVING = 0.005


def further_by_curves(trial: InputTrial) -> int:
    """The most further inputs that clearly lower the error, or 0.

    Each fold ranks them anew. The chosen ones were picked with the held-out heats in view, so the
    comparison leans their way.
    """
    terms = trial.terms
    for codes in trial.groups:
        terms = mostly_within(terms, codes)
    counts = np.unique(np.minimum(_FIRST_MORE * 2 ** np.arange(12), trial.further))
    fits = [_Fits(trial, terms, results) for results in trial.results.T]
    orders = [_order(fits, fold) for fold in range(_FOLDS)]
    before, *after = np.stack([fit.errors(orders, counts) for fit in fits], axis=2)
    savings = (trial.saving(before, errors) for errors in after)
    pays = [saving > max(_CLEAR * doubt, _LEAST_SAVING) for saving, doubt in savings]
    return int(counts[pays].max(initial=0))


class _Fits:
    """Ridge regressions of one property, each without a fold, from sums of products."""

    def __init__(self, trial: InputTrial, terms: Floats, results: Floats) -> None:
        known = ~np.isnan(results)
        self._trial, self._both = trial, np.column_stack([terms, results])
        self._both -= self._both[known].mean(axis=0)
        self._tested = [known & (trial.blocks % _FOLDS == fold) for fold in range(_FOLDS)]
        sums = [rows.T @ rows for rows in (self._both[tested] for tested in self._tested)]
        whole = sum(sums) + _RIDGE * np.eye(self._both.shape[1])
        self._sums, self._samples = [whole - own for own in sums], known.sum()

    def promise(self, fold: int) -> Floats:
        """For each further input, the evidence that it explains some of what is left."""
        sums, source = self._sums[fold], self._trial.source
        chosen = np.count_nonzero(source < 0)
        root = np.linalg.cholesky(sums[:chosen, :chosen])
        across = solve_triangular(root, sums[:chosen, chosen:], lower=True)
        shared = sums[chosen:, -1] - across.T @ across[:, -1]
        spread = sums.diagonal()[chosen:] - (across**2).sum(axis=0)
        shares = shared[:-1] ** 2 / spread[:-1] / spread[-1]
        evidence = np.bincount(source[chosen:], shares * self._samples, self._trial.further)
        return evidence.astype(float)

    def errors(self, orders: Sequence[Integers], counts: Integers) -> Floats:
        """(1 + counts, samples): absolute errors with no further input and with so many, in each
        fold's order. One factorisation holds the fits to all the beginnings of an order."""
        errors, source = np.full((1 + len(counts), len(self._both)), np.nan), self._trial.source
        for sums, tested, order in zip(self._sums, self._tested, orders, strict=True):
            place = np.where(source < 0, -1, np.argsort(order)[source.clip(0)])
            terms, rows = np.argsort(place, kind="stable"), self._both[tested]
            root = np.linalg.cholesky(sums[np.ix_(terms, terms)])
            along = solve_triangular(root, sums[terms, -1], lower=True)
            taken = along[:, None] * (place[terms, None] < np.r_[0, counts])
            values = rows[:, terms] @ solve_triangular(root.T, taken)
            errors[:, tested] = np.abs(values - rows[:, -1:]).T
        return errors


def _order(fits: Sequence[_Fits], fold: int) -> Integers:
    return np.argsort(-np.sum([fit.promise(fold) for fit in fits], axis=0), kind="stable")
