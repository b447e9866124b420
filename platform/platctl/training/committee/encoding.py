"""From physical units to the numbers that a learner sees, and back."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats
from platctl.numerics.correlation import beyond_line
from platctl.registry.standardised_columns import Columns
from platctl.training.onnx.graph import Tensor, write_columns

View = Literal["plain", "soft", "ranked", "ramps", "quarters", "curves"]

_KNOTS = 13
# Past the training range, a trend is followed for this share of the range and then held.
_OVERHANG = 0.25
SOFT_LIMIT = 3.0
_FAR = 4.0  # standard deviations
RAMPS: dict[View, int] = {"ramps": 8, "quarters": 4}
TOP_RANK = 3**0.5  # gives ranks a spread of 1


@dataclass(frozen=True, eq=False)
class Encoding:
    """Gives six views of the inputs, a text input being one column per level.

    `plain` is standardised, and `soft` also has its tails drawn in. `ranked` adds each value's
    rank to `soft`, and `ramps` and `quarters` add that rank cut into pieces. `curves` has a line,
    what a plateau adds to it, and a bend.
    """

    columns: Columns
    knots: Floats  # (knots, columns) standardised quantiles, from the least to the most
    ranks: Floats  # (knots, columns) the rank view at each knot
    lean: Floats  # (columns,) the rank's slope along the line
    stretch: Floats  # (columns,) of the plateau; 0 for a column of two values, which cannot bend

    @classmethod
    def of(cls, table: Table) -> Self:
        columns = Columns.of(table.inputs, table.x)
        z = columns.standardised(table.x)
        knots = np.quantile(z, np.linspace(0, 1, _KNOTS), axis=0, method="nearest")
        below = np.array([((z < knot).mean(axis=0) + (z <= knot).mean(axis=0)) for knot in knots])
        at_knots = (below - 1) * TOP_RANK
        rank = np.column_stack([np.interp(*c) for c in zip(z.T, knots.T, at_knots.T, strict=True)])
        lean, stretch = beyond_line(rank, z.clip(-_FAR, _FAR))
        return cls(columns, knots, at_knots, lean, stretch * [len(np.unique(c)) > 2 for c in z.T])

    def write(self, inputs: Tensor) -> dict[View, Tensor]:
        """Each view as float32 (rows, terms × columns)."""
        z = write_columns(self.columns, inputs)
        overhang = _OVERHANG * (self.knots[-1] - self.knots[0])
        plain = z.clip(self.knots[0] - overhang, self.knots[-1] + overhang).cast(np.float32)
        soft = plain / (plain * plain + SOFT_LIMIT**2).apply("Sqrt") * SOFT_LIMIT
        widths = np.maximum(np.diff(self.knots, axis=0), 1e-6)
        passed = ((plain.along("Unsqueeze", [1]) - self.knots[:-1]) * (1 / widths)).clip(0, 1)
        rank = (passed * np.diff(self.ranks, axis=0)).sum(1) + self.ranks[0]
        line = plain.clip(-_FAR, _FAR)
        shapes = (rank - line * self.lean) * self.stretch, (rank * rank - 1) * np.sign(self.stretch)
        return {
            "plain": plain,
            "soft": soft,
            "ranked": soft.apply("Concat", rank, axis=1),
            **{v: soft.apply("Concat", self._cut(rank, n), axis=1) for v, n in RAMPS.items()},
            "curves": line.apply("Concat", *shapes, axis=1),
        }

    def _cut(self, rank: Tensor, count: int) -> Tensor:
        """Term k climbs from -1 to 1 while the rank passes through its k-th equal part."""
        middles = np.repeat(np.arange(1 - count, count, 2), len(self.columns.source))
        return ((rank * (count / TOP_RANK)).along("Tile", [1, count]) - middles).clip(-1, 1)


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
        """NaN for a property with no spread, of which there is nothing to learn."""
        return (y - self.centre) / np.where(self.spread > 0, self.spread, np.nan)

    def write(self, standardised: Tensor) -> Tensor:
        return standardised.cast(np.float64) * self.spread + self.centre

    def physical(self, standardised: Floats) -> Floats:
        return standardised * self.spread + self.centre
