"""Where the training heats lie, so that a combination that the plant never made is noticed.

Two things make a row novel. An input may break a relation that held in training, lying further
from what the other inputs imply than it ever did. Or the row may fall in a gap, far from every
training row. Both are scaled so that no training row is above 1.
"""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from platctl.datasets.table import Floats, Mask, Table
from platctl.registry.columns import Columns

_MOST_ANCHORS = 400
_MARGIN = 1.15
_LEAST_DEVIATIONS = 4.0
_RIDGE = 1e-3
_DECIMALS = 5


@dataclass(frozen=True, eq=False)
class Support:
    columns: Columns
    relations: Floats  # (columns, columns) standardised row -> each column's strain
    anchors: Floats  # (anchors, columns) standardised training rows that cover all the others
    reach: float  # how far from an anchor a row may lie

    def novelty(self, x: Floats) -> Floats:
        """(rows,), continuous in x, and above 1 where the combination is unseen."""
        z = self.columns.standardised(x)
        towards, norms = self._anchor_terms
        squared = (z @ towards + norms).min(axis=1) + (z * z).sum(axis=1)
        gap = np.sqrt(np.abs(squared)) / self.reach
        novelty: Floats = np.maximum(np.abs(z @ self.relations).max(axis=1), gap)
        return novelty

    @cached_property
    def _anchor_terms(self) -> tuple[Floats, Floats]:
        return np.ascontiguousarray(-2 * self.anchors.T), (self.anchors**2).sum(axis=1)

    def causes(self, x: Floats) -> Mask:
        """(rows, inputs): the inputs that make each of these novel rows so."""
        z = self.columns.standardised(x)
        strain = np.abs(z @ self.relations)
        offset = np.abs(z - self.anchors[_squared_distances(z, self.anchors).argmin(axis=1)])
        blame = np.where(strain.max(axis=1, keepdims=True) > 1, strain, offset)
        blamed = blame >= 0.7 * blame.max(axis=1, keepdims=True)
        causes: Mask = blamed @ (self.columns.source[:, None] == np.arange(x.shape[1]))
        return causes

    def description(self) -> dict[str, Any]:
        return {
            "columns": {name: array.tolist() for name, array in asdict(self.columns).items()},
            "relations": self.relations.tolist(),
            "anchors": self.anchors.tolist(),
            "reach": self.reach,
        }

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> Self:
        return cls(
            Columns(**{name: np.array(values) for name, values in description["columns"].items()}),
            np.array(description["relations"]),
            np.array(description["anchors"]),
            description["reach"],
        )

    @classmethod
    def of(cls, table: Table) -> Self:
        x, first = np.unique(table.x, axis=0, return_index=True)
        columns = Columns.of(table.inputs, x)
        z = columns.standardised(x)
        heats = table.heats[first]
        chosen = _cover(z)
        anchors = z[chosen].round(_DECIMALS)
        reach = _reach(_squared_distances(z, anchors), heats[:, None] == heats[chosen])
        relations = _relations(z, len(np.unique(heats)))
        return cls(columns, relations, anchors, reach)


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
