"""A plain regression of a table's results on its inputs, grades and times."""

from itertools import chain

import numpy as np

from platctl.datasets.grades_and_times import grades_of
from platctl.datasets.table import STRETCHES, Table
from platctl.numerics.arrays import Floats
from platctl.numerics.correlation import ranks, standardised
from platctl.numerics.grades_and_time.periods import are_dated, periods
from platctl.numerics.quick_fit import QuickFit

_HEATS_FOR_TERMS = 15  # with a measured result; fewer give only means
_FAR = 4.0  # standard deviations


class FirstFit:
    """`results` choose the terms. A property with no measured result gets NaN for its values."""

    def __init__(self, table: Table, results: Floats, straight: bool = False) -> None:
        terms, groupings = _terms(table, straight), [grades_of(table)[1]]
        if are_dated(table.times, table.heats):
            groupings.append(periods(table.times, table.heats, STRETCHES))
        self._fits: dict[int, QuickFit] = {}
        for at, column in enumerate(results.T):
            if heats := len(np.unique(table.heats[~np.isnan(table.y[:, at])])):
                offered = terms if heats >= _HEATS_FOR_TERMS else terms[:, :0]
                self._fits[at] = QuickFit(offered, groupings, column, products=not straight)
        self.freedom = np.ones(table.y.shape[1])
        self.freedom[list(self._fits)] = [fit.freedom for fit in self._fits.values()]

    def values(self, results: Floats) -> Floats:
        values = np.full(results.shape, np.nan)
        for at, fit in self._fits.items():
            values[:, at] = fit.values(results[:, at])
        return values


def _terms(table: Table, straight: bool) -> Floats:
    """A line and a bend for each number, and a mark for each level of a text."""
    pairs = list(zip(table.inputs, table.x.T, strict=True))
    numbers = [column[:, None] for variable, column in pairs if not variable.levels]
    marks = [column[:, None] == level for v, column in pairs for level in range(len(v.levels))]
    bent = [] if straight else numbers
    terms = np.empty((len(table.x), len(numbers) + len(bent) + len(marks)), order="F")
    bends = (standardised(ranks(column)) ** 2 for column in bent)
    for at, column in enumerate(chain(numbers, bends, marks)):
        terms[:, at] = standardised(column.astype(float))[:, 0].clip(-_FAR, _FAR)
    return terms
