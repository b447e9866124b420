"""From physical units to the numbers that a learner sees, and back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.datasets.table import Floats, Integers, Table
from platctl.registry.runtime import Runtime
from platctl.registry.support import columns_of, spread_levels
from platctl.training.graph import Graph, Tensor

_KNOTS = 13
# Past the training range, a trend is followed for this share of the range and then held.
_OVERHANG = 0.25
_SOFT_LIMIT = 3.0


@dataclass(frozen=True, eq=False)
class Encoding:
    """Gives three views of every column: standardised, softly clipped, and as a rank."""

    inputs: int
    source: Integers  # (columns,) as in `Support`
    level: Integers
    centre: Floats
    spread: Floats
    knots: Floats  # (knots, columns) standardised quantiles, from the least to the most
    ranks: Floats  # (knots, columns) the rank view at each knot

    @classmethod
    def of(cls, table: Table) -> Self:
        source, level = columns_of(table.inputs)
        columns = spread_levels(table.x, source, level)
        centre = columns.mean(axis=0)
        spread = np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), 1.0)
        spread[level >= 0] = 0.5
        z = (columns - centre) / spread
        knots = np.quantile(z, np.linspace(0, 1, _KNOTS), axis=0, method="nearest")
        below = np.array([((z < knot).mean(axis=0) + (z <= knot).mean(axis=0)) for knot in knots])
        return cls(len(table.inputs), source, level, centre, spread, knots, (below - 1) * 3**0.5)

    def write(self, inputs: Tensor) -> Tensor:
        """(views, rows, columns), float32."""
        columns = inputs
        if (text := self.level >= 0).any():
            columns = inputs.take(self.source, axis=1)
            marks = ((columns - self.level).apply("Abs") * -1 + 1).clip(0, 1)
            columns = marks * text + columns * ~text
        overhang = _OVERHANG * (self.knots[-1] - self.knots[0])
        z = (columns - self.centre) / self.spread
        z = z.clip(self.knots[0] - overhang, self.knots[-1] + overhang).cast(np.float32)
        z = z.along("Unsqueeze", [0])
        soft = z / (z * z * _SOFT_LIMIT**-2 + 1).apply("Sqrt")
        widths = np.maximum(np.diff(self.knots, axis=0), 1e-6)[:, None]
        passed = ((z - self.knots[:-1, None]) * (1 / widths)).clip(0, 1)
        rank = (passed * np.diff(self.ranks, axis=0)[:, None]).sum(0, keep=True) + self.ranks[0]
        return z.apply("Concat", soft, rank, axis=0)

    def views(self, x: Floats) -> Floats:
        """Run `write`, so that training sees exactly what the stored graph will."""
        graph = Graph(self.inputs)
        views = self.write(graph.inputs), [3, "rows", len(self.source)]
        return Runtime(graph.serialised(views=views)).run(x, "views")[0]


@dataclass(frozen=True, eq=False)
class Units:
    """Standardises the properties. One that is constant, or has no results, has no spread."""

    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, y: Floats) -> Self:
        results = [column[~np.isnan(column)] for column in y.T]
        centre = [np.median(r) if len(r) else 0.0 for r in results]
        spread = [r.std() if len(r) and np.ptp(r) > 0 else 0.0 for r in results]
        return cls(np.array(centre), np.array(spread))

    def standardised(self, y: Floats) -> Floats:
        return (y - self.centre) / np.where(self.spread > 0, self.spread, 1.0)

    def write(self, standardised: Tensor) -> Tensor:
        return standardised.cast(np.float64) * self.spread + self.centre
