"""Zeros that many heats have, and that are no reading all the same."""

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, numbers
from platctl.datasets.selection.specimen_readings import unexplained
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.correlation import correlations, ranks
from platctl.plant.quantities import Quantity

# Lower numbers may be a time or an amount, of which a heat can truly have none.
_HOT, _LEAST_HEATS = 200, 8
_CLEAR = 3  # standard errors


def dropouts(matrix: Matrix, rows: Integers, grades: Integers) -> set[str]:
    """The hot readings whose zeros are a sensor's: the reading moves a result, and yet its zero
    heats come out as typical. A step that was skipped writes 0 too, but shows in the results."""
    amounts = [quantity for quantity in matrix.recorded() if not quantity.is_text]
    names = [q.name for q in amounts if _is_hot_or_zero(q, numbers(matrix.inputs[q.name])[rows])]
    if not names:
        return set()
    heats = matrix.samples["heat_group"].to_numpy()[rows]
    rows = rows[np.unique(heats, return_index=True)[1]]
    others = [numbers(matrix.inputs[q.name])[rows] for q in amounts if q.name not in names]
    causes = np.array(others).reshape(len(others), len(rows)).T
    readings = np.column_stack([numbers(matrix.inputs[name])[rows] for name in names])
    live, zero = ranks(np.where(readings == 0, np.nan, readings)), 1.0 * (readings == 0)
    acts, shows = np.zeros((2, len(names)), dtype=bool)
    for column in matrix.results:
        result = numbers(column)[rows]
        has = ~np.isnan(result)
        if has.sum() >= _LEAST_HEATS:
            views = np.column_stack(unexplained(result[has], causes[has], grades[rows][has]))
            acts |= _moves_with(live[has], views)
            shows |= _moves_with(zero[has], views)
    return {names[at] for at in np.flatnonzero(acts & ~shows)}


def _is_hot_or_zero(quantity: Quantity, column: Floats) -> bool:
    if quantity.unit not in (None, "°C", "°F") or not (column == 0).any():
        return False
    readings = pl.Series(column[(column != 0) & ~np.isnan(column)])
    return len(readings) >= _LEAST_HEATS and (readings.quantile(0.02) or 0) >= _HOT


def _moves_with(columns: Floats, views: Floats) -> Mask:
    """Whether each column clearly follows a result, or what the other inputs leave of it."""
    closest = abs(correlations(columns, views)).max(axis=1)
    return np.asarray(closest**2 * (~np.isnan(columns)).sum(axis=0) > _CLEAR**2)
