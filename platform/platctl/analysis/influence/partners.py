"""Which inputs moved together in the plant."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Mask
from platctl.numerics.by_heat import deviations
from platctl.numerics.correlation import correlations, likeness
from platctl.registry.standardised_columns import Columns

TIGHT = 0.9
_LOOSE = 0.7
# More rows than this change no tie, and only cost time.
_MOST_ROWS = 6000


@dataclass(frozen=True, eq=False)
class Ties:
    """Each is (inputs, inputs), symmetric, and true on the diagonal.

    Tight inputs agree in rank as well as in value, directly or through others. Loose ones can be
    told apart by enough heats. Both go by the variation within grades, as influences do.
    """

    tight: Mask
    loose: Mask
    tight_across_grades: Mask

    @classmethod
    def of(cls, table: Table) -> Self:
        every = -(-len(table.x) // _MOST_ROWS)
        x, grades = table.x[::every], np.unique(table.grades[::every], return_inverse=True)[1]
        layout = Columns.of(table.inputs, x)
        columns = layout.standardised(x)
        within = np.column_stack([deviations(column, grades) for column in columns.T]).round(9)
        owns = layout.source[:, None] == np.arange(len(table.inputs))  # (columns, inputs)
        tight = _tight(within, owns)
        loose = owns.T @ (abs(correlations(within, within)) >= _LOOSE) @ owns
        return cls(tight, loose | tight, _tight(columns, owns) if grades.any() else tight)


def _tight(columns: Floats, owns: Mask) -> Mask:
    # A text is tight with another input only if each of its levels is.
    unmatched = owns.T @ ~((likeness(columns) >= TIGHT) @ owns)
    tight = ~(unmatched | unmatched.T) | np.eye(owns.shape[1], dtype=bool)
    while ((wider := tight @ tight) != tight).any():
        tight = wider
    return np.asarray(tight)
