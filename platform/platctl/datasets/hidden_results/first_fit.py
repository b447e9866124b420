"""A plain regression of a table's results on its inputs, grades and times."""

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
    numbers = table.x[:, [not variable.levels for variable in table.inputs]]
    marks = [
        column[:, None] == np.arange(len(variable.levels))
        for variable, column in zip(table.inputs, table.x.T, strict=True)
    ]
    bends = [] if straight else [standardised(ranks(numbers)) ** 2]
    return standardised(np.hstack([numbers, *bends, *marks])).clip(-_FAR, _FAR)
