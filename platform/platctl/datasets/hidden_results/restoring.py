"""Stand-ins for the results that an export hides. None of them is ever stored or shown.

A table that hides nothing comes back as it is.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from platctl.datasets.hidden_results.first_fit import FirstFit
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats

_WIDENING_PER_SHARE_DUE = 4.5  # as simulated for 10 to 40% of failures


def expected_results(table: Table) -> Table:
    """The table with results to learn from, which rest on its own samples alone."""
    return table.once(_expected) if table.hides_results else table


def _expected(table: Table) -> Table:
    # Hidden results make a straight relation look bent, so bends are judged on completed ones.
    fit = FirstFit(table, table.at_face_value, straight=True)
    fit = FirstFit(table, _completed(table, "drawn", fit.values, fit.freedom).y)
    return _completed(table, "expected", fit.values, fit.freedom)


def likely_results(table: Table, predicted: Floats, spread: Floats | None = None) -> Table:
    """The table with results that scatter around these predictions as the true ones would.

    `spread` is the errors' standard deviation. By default the table's own results give it.
    """
    if not table.hides_results:
        return table
    return _completed(table, "drawn", lambda _: predicted, spread=spread)


def widening(table: Table) -> Floats:
    """(properties,): by how much missing failures raise a slope's standard error. A cut leaves
    less to learn from than the count of the results suggests."""
    due = [sum(e.due for e in table.cuts if e.property == p.name) for p in table.properties]
    counts = np.maximum((~np.isnan(table.y)).sum(axis=0), 1)
    return np.asarray(1 + _WIDENING_PER_SHARE_DUE * np.array(due) / counts)


def _completed(
    table: Table,
    kind: Literal["expected", "drawn"],
    fitted: Callable[[Floats], Floats],
    freedom: Floats | float = 1.0,
    spread: Floats | None = None,
) -> Table:
    from platctl.numerics.censoring import Reported, complete  # SciPy is slow to import

    least, most = np.full(table.y.shape, -np.inf), np.full(table.y.shape, np.inf)
    for edge in table.cuts:
        (least if edge.side == "minimum" else most)[table.cells_of(edge)] = edge.cut
    above, below = (np.broadcast_to(each, table.y.shape) for each in (table.above, table.below))
    grades = np.unique(table.grades, return_inverse=True)[1]
    reported = Reported(table.y, above, below, least, most, grades)
    found = complete(reported, fitted, np.random.default_rng(0), freedom, spread)
    none = np.full(table.y.shape, np.nan)
    return replace(table, y=getattr(found, kind), above=none, below=none, edges=())
