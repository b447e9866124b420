"""Which inputs moved together in the plant."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.datasets.table import Table
from platctl.numerics.arrays import Mask
from platctl.numerics.correlation import correlations, likeness
from platctl.registry.standardised_columns import Columns

TIGHT = 0.9
_LOOSE = 0.7
# More rows than this change no tie, and only cost time.
_MOST_ROWS = 6000


@dataclass(frozen=True, eq=False)
class Ties:
    """Each is (inputs, inputs), symmetric, and true on the diagonal.

    Tight inputs agree in rank as well as in value, directly or through others. Elements that
    follow the grade but vary freely within it are only loose: enough heats can tell them apart.
    """

    tight: Mask
    loose: Mask

    @classmethod
    def of(cls, table: Table) -> Self:
        x = table.x[:: -(-len(table.x) // _MOST_ROWS)]
        layout = Columns.of(table.inputs, x)
        columns = layout.standardised(x)
        owns = layout.source[:, None] == np.arange(len(table.inputs))  # (columns, inputs)
        # A text is tight with another input only if each of its levels is.
        unmatched = owns.T @ ~((likeness(columns) >= TIGHT) @ owns)
        tight = ~(unmatched | unmatched.T) | np.eye(len(table.inputs), dtype=bool)
        while ((wider := tight @ tight) != tight).any():
            tight = wider
        loose = owns.T @ (abs(correlations(columns, columns)) >= _LOOSE) @ owns
        return cls(tight, loose | tight)
