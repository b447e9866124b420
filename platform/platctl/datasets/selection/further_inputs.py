"""Whether more inputs than the usual number pay, judged on inner folds of the training heats."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular

from platctl.datasets.selection.information import curve_terms, mostly_within
from platctl.datasets.table import STRETCHES
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import numbered
from platctl.numerics.correlation import standardised
from platctl.numerics.grades_and_time.periods import blocks

_FOLDS = 5
_LEAST_BLOCKS = 20
_RIDGE = 10.0  # as much as so many samples
_FIRST_MORE = 4  # the numbers that are tried double from here
_CLEAR = 2.0  # standard errors
_LEAST_GAIN = 0.005  # of the error


def further_inputs(
    x: Floats,
    is_text: Mask,
    y: Floats,
    chosen: list[int],
    groups: Sequence[Integers],
    heats: Integers,
    times: Floats,
) -> list[int]:
    """The columns of x that should join the `chosen` ones, best first, or none.

    Each fold ranks the others, and adds ever more of them to a sum of curves. The chosen ones were
    picked with the held-out heats in view, so the comparison leans their way.
    """
    block = numbered(blocks(times, heats, STRETCHES))
    y = y[:, standardised(y).any(axis=0)]
    if block.max() + 1 < _LEAST_BLOCKS or not y.size:
        return []
    others = np.setdiff1d(np.arange(x.shape[1]), chosen)
    basis = curve_terms(x, is_text)[:, [*chosen, *others]]
    source = np.nonzero(basis.any(axis=0))[0] - len(chosen)  # of each term, among the others
    terms = basis[:, basis.any(axis=0)]
    results = np.clip(standardised(y), -4, 4)
    for codes in groups:
        terms = mostly_within(terms, codes)
    fits = [
        _Curves(terms[known], column[known], source, len(others), groups, known, block % _FOLDS)
        for column, known in zip(results.T, ~np.isnan(y.T), strict=True)
    ]
    counts = np.unique(np.minimum(_FIRST_MORE * 2 ** np.arange(12), len(others)))
    gains = np.zeros((len(counts), block.max() + 1))  # by block, as shares of the whole error
    orders = [_order(fits, fold) for fold in range(_FOLDS)]
    for fit in fits:
        errors = sum(fit.errors(fold, order, counts) for fold, order in enumerate(orders))
        saved = (errors[0] - errors[1:]) / max(errors[0].sum(), 1e-9) / len(fits)
        gains += [np.bincount(block[fit.known], each, gains.shape[1]) for each in saved]
    gain, doubt = gains.sum(axis=1), gains.std(axis=1) * np.sqrt(gains.shape[1])
    pays = gain > np.maximum(_CLEAR * doubt, _LEAST_GAIN)
    if not pays.any():
        return []
    # The model's gates can shut an idle input, and it finds effects that a sum of curves cannot.
    return [int(at) for at in others[_order(fits, None)[: counts[pays].max()]]]


class _Curves:
    """Ridge regressions of one property, each without a fold, from sums of products."""

    def __init__(
        self,
        terms: Floats,
        results: Floats,
        source: Integers,
        others: int,
        groups: Sequence[Integers],
        known: Mask,
        folds: Integers,
    ) -> None:
        for codes in groups:
            results = mostly_within(results, codes[known])
        self.known, self._folds, self._source, self._others = known, folds[known], source, others
        self._both = np.column_stack([terms, results])
        self._both -= self._both.mean(axis=0)
        tested = [self._both[self._folds == fold] for fold in range(_FOLDS)]
        sums = [rows.T @ rows for rows in tested]
        whole = sum(sums) + _RIDGE * np.eye(self._both.shape[1])
        self._sums = {None: whole} | {fold: whole - own for fold, own in enumerate(sums)}

    def promise(self, fold: int | None) -> Floats:
        """(others,): the share of the unexplained variance that each one's terms would explain."""
        sums, first = self._sums[fold], int((self._source < 0).sum())
        across = solve_triangular(
            np.linalg.cholesky(sums[:first, :first]), sums[:first, first:], lower=True
        )
        shared = sums[first:, -1] - across.T @ across[:, -1]
        spread = sums.diagonal()[first:] - (across**2).sum(axis=0)
        shares = shared[:-1] ** 2 / spread[:-1] / spread[-1]
        return np.bincount(self._source[first:], shares, self._others) * len(self._both)

    def errors(self, fold: int, order: Integers, counts: Integers) -> Floats:
        """(1 + counts, samples): absolute errors with none of the others and with so many, in this
        order; 0 outside the fold. One factorisation holds the fits to all beginnings."""
        place = np.where(self._source < 0, -1, np.argsort(order)[self._source.clip(0)])
        terms, sums, tested = (
            np.argsort(place, kind="stable"),
            self._sums[fold],
            self._folds == fold,
        )
        root = np.linalg.cholesky(sums[np.ix_(terms, terms)])
        along = solve_triangular(root, sums[terms, -1], lower=True)
        taken = along[:, None] * (place[terms, None] < np.r_[0, counts])
        slopes, rows = solve_triangular(root.T, taken), self._both[tested]
        errors = np.zeros((1 + len(counts), len(tested)))
        errors[:, tested] = np.abs(rows[:, terms] @ slopes - rows[:, -1:]).T
        return errors


def _order(fits: Sequence[_Curves], fold: int | None) -> Integers:
    return np.argsort(-np.sum([fit.promise(fold) for fit in fits], axis=0), kind="stable")
