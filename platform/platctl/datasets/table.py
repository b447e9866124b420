"""The numbers that a recipe learns from, and a model is run on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Variable:
    """A model's input or property, as the training heats showed it.

    `low` and `high` are the training range, and `fill` stands in for a blank. A text parameter
    is one column that holds a position in `levels`.
    """

    name: str
    step: str
    unit: str | None
    low: float
    high: float
    fill: float
    levels: tuple[str, ...] = ()


def ranges_of(variables: Sequence[Variable]) -> Floats:
    """(2, variables): the low ends of the training ranges, and the high ones."""
    return np.array([(variable.low, variable.high) for variable in variables]).T


@dataclass(frozen=True)
class Table:
    """Screened samples, in physical units."""

    inputs: tuple[Variable, ...]
    properties: tuple[Variable, ...]
    x: Floats  # (samples, inputs), blanks filled
    y: Floats  # (samples, properties), NaN where the lab has no result
    heats: Integers  # (samples,) equal for samples that must stay on one side of any split
    rows: Integers  # (samples,) each sample's row in the dataset's matrix


def subset(table: Table, keep: Mask) -> Table:
    return replace(
        table, x=table.x[keep], y=table.y[keep], heats=table.heats[keep], rows=table.rows[keep]
    )


def stacked(training: Table, verification: Table | None) -> Table:
    tables = [table for table in (training, verification) if table]
    arrays = zip(*((table.x, table.y, table.heats, table.rows) for table in tables), strict=True)
    return Table(training.inputs, training.properties, *map(np.concatenate, arrays))


@dataclass(frozen=True)
class Fold:
    """One round of cross-validation by heat.

    Screening, fill values and selection are learned anew from `learn`, so its inputs may differ
    from those of the whole training table. Its properties are the same.
    """

    learn: Table
    test: Table
