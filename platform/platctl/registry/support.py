"""Where the training heats lie, so that a combination that the plant never made is noticed.

Two things make a row novel. An input may break a relation that held in training, lying further
from what the other inputs imply than it ever did. Or the row may fall in a gap, far from every
training row. Both are scaled so that no training row is above 1.
"""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from platctl.datasets.table import Floats, Integers, Mask, Table, Variable

_MOST_ANCHORS = 400
_MARGIN = 1.15
_LEAST_DEVIATIONS = 4.0
_RIDGE = 1e-3
_DECIMALS = 5


@dataclass(frozen=True, eq=False)
class Support:
    """Arrays are over columns: one for each number, and one for each level of a text input."""

    source: Integers  # (columns,) the input that a column comes from
    level: Integers  # (columns,) the level that it marks, or -1 for a number
    centre: Floats  # (columns,)
    spread: Floats  # (columns,)
    relations: Floats  # (columns, columns) standardised row -> each column's strain
    anchors: Floats  # (anchors, columns) standardised training rows that cover all the others
    reach: float  # how far from an anchor a row may lie

    def novelty(self, x: Floats) -> Floats:
        """(rows,), continuous in x, and above 1 where the combination is unseen."""
        z = self._standardised(x)
        gap = np.sqrt(_squared_distances(z, self.anchors).min(axis=1)) / self.reach
        novelty: Floats = np.maximum(np.abs(z @ self.relations).max(axis=1), gap)
        return novelty

    def causes(self, x: Floats) -> Mask:
        """(rows, inputs): the inputs that make each of these novel rows so."""
        z = self._standardised(x)
        strain = np.abs(z @ self.relations)
        offset = np.abs(z - self.anchors[_squared_distances(z, self.anchors).argmin(axis=1)])
        blame = np.where(strain.max(axis=1, keepdims=True) > 1, strain, offset)
        columns = blame >= 0.7 * blame.max(axis=1, keepdims=True)
        causes: Mask = columns @ (self.source[:, None] == np.unique(self.source))
        return causes

    def _standardised(self, x: Floats) -> Floats:
        return (spread_levels(x, self.source, self.level) - self.centre) / self.spread

    def description(self) -> dict[str, Any]:
        return {f.name: np.asarray(getattr(self, f.name)).tolist() for f in fields(self)}

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> Self:
        arrays = {name: np.array(v) for name, v in description.items() if name != "reach"}
        return cls(**arrays, reach=description["reach"])

    @classmethod
    def of(cls, table: Table) -> Self:
        source, level = columns_of(table.inputs)
        x, first = np.unique(table.x, axis=0, return_index=True)
        columns = spread_levels(x, source, level)
        centre = columns.mean(axis=0)
        spread = np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), 1.0)
        spread[level >= 0] = 0.5  # else a rare level would count as a great distance
        z = (columns - centre) / spread
        heats = table.heats[first]
        chosen = _cover(z)
        anchors = z[chosen].round(_DECIMALS)
        reach = _reach(_squared_distances(z, anchors), heats[:, None] == heats[chosen])
        relations = _relations(z, len(np.unique(heats)))
        return cls(source, level, centre, spread, relations, anchors, reach)


def columns_of(inputs: tuple[Variable, ...]) -> tuple[Integers, Integers]:
    """Each column's input, and the level that it marks (-1 for a number)."""
    pairs = [(i, k) for i, v in enumerate(inputs) for k in range(len(v.levels)) or [-1]]
    source, level = np.array(pairs, dtype=np.int64).T
    return source, level


def spread_levels(x: Floats, source: Integers, level: Integers) -> Floats:
    """(rows, columns): numbers as they are, and each text input as one 0/1 column per level."""
    columns = x[:, source]
    return np.where(level < 0, columns, columns == level)


def _squared_distances(z: Floats, anchors: Floats) -> Floats:
    squared: Floats = z @ (-2 * anchors.T)
    squared += np.einsum("ac,ac->a", anchors, anchors)
    squared += np.einsum("rc,rc->r", z, z)[:, None]
    return np.maximum(squared, 0, out=squared)


def _cover(z: Floats) -> list[int]:
    """Rows picked one by one, each the furthest from those before it."""
    norms = (z**2).sum(axis=1)
    chosen = [int(norms.argmin())]
    nearest = np.full(len(z), np.inf)
    while len(chosen) < min(len(z), _MOST_ANCHORS):
        nearest = np.minimum(nearest, norms + norms[chosen[-1]] - 2 * (z @ z[chosen[-1]]))
        chosen.append(int(nearest.argmax()))
    return chosen


def _reach(squared: Floats, same_heat: Mask) -> float:
    """Far enough for every training row, and for nearly every heat had it been left out."""
    apart = np.where(same_heat, np.inf, squared).min(axis=1)
    usual = np.quantile(apart[np.isfinite(apart)], 0.98) if np.isfinite(apart).any() else 0.0
    return round(_MARGIN * float(np.sqrt(max(usual, squared.min(axis=1).max(), 0.01))), _DECIMALS)


def _relations(z: Floats, heats: int) -> Floats:
    """Each column's residual given all the others, as a share of the most that it may be."""
    columns = z.shape[1]
    # With few heats for the columns, most relations are chance: shrink them, and allow more.
    crowding = min(columns / heats, 0.9)
    precision = np.linalg.inv(z.T @ z / len(z) + (_RIDGE + crowding**2) * np.eye(columns))
    residual = precision / np.diag(precision)
    seen = np.abs(z @ residual)
    usual = _LEAST_DEVIATIONS * np.sqrt((seen**2).mean(axis=0)) / (1 - crowding)
    limit = np.maximum(np.maximum(_MARGIN * seen.max(axis=0), usual), 0.05)
    relations: Floats = (residual / limit).round(_DECIMALS)
    return relations
