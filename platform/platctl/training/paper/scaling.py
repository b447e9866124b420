"""The paper's scaling, from physical units to the network's numbers and back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from platctl.datasets.table import Table, ranges_of
from platctl.numerics.arrays import Floats
from platctl.registry.standardised_columns import Columns
from platctl.training.onnx.graph import Tensor

# Keeps the targets within reach of an activation that only approaches ±1.
_SAFETY = 1.3


@dataclass(frozen=True, eq=False)
class Scaling:
    """Inputs span ±2/1.3 over their training range, and properties ±1/1.3."""

    columns: Columns
    centre: Floats  # (properties,)
    unit: Floats

    @classmethod
    def of(cls, table: Table) -> Self:
        columns = Columns.of(table.inputs, table.x)
        ranges = [(0, 1) if v.levels else (v.low, v.high) for v in table.inputs]
        centre, unit = _centre_and_unit(np.array(ranges)[columns.source])
        # A restored result may lie outside the measured range.
        reached = np.vstack([ranges_of(table.properties), table.y])
        results = _centre_and_unit(np.column_stack([np.nanmin(reached, 0), np.nanmax(reached, 0)]))
        return cls(replace(columns, centre=centre, spread=unit / 2), *results)

    def inputs(self, x: Floats) -> Floats:
        return self.columns.standardised(x)

    def targets(self, y: Floats) -> Floats:
        return (y - self.centre) / self.unit

    def write_results(self, outputs: Tensor) -> Tensor:
        return outputs * self.unit + self.centre


def _centre_and_unit(ranges: Floats) -> tuple[Floats, Floats]:
    low, high = ranges.T
    return (low + high) / 2, np.where(high > low, _SAFETY * (high - low) / 2, 1.0)
