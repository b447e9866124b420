"""Where the training heats lie, so that a combination that the plant never made is noticed.

Three things make a row novel. An input may lie in a wide empty stretch of its own range. It may
break a relation that held in training, lying further from what the other inputs imply than it ever
did. Or the row may be far from every training row. Each is scaled so that no training row is
above 1.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.registry.standardised_columns import Columns

_MOST_ANCHORS = 400
_MARGIN = 1.15
_LEAST_DEVIATIONS = 4.0
_RIDGE = 1e-3
_DECIMALS = 5
_HEATS_BESIDE_STRETCH = 10
_WIDE_STRETCH = 0.2  # of the range
_TIMES_USUAL_SPACING = 3.5  # so that values between a few set points are not novel
_STRETCH_FRINGE = 0.2  # of the stretch, at each end
_MIDDLE = 0.05, 0.95
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Support:
    columns: Columns
    relations: Floats  # (columns, columns) standardised row -> each column's strain
    anchors: Floats  # (anchors, columns) standardised training rows that cover all the others
    reach: float  # how far from an anchor a row may lie
    stretches: Floats  # (stretches, 3) an input's position, and the ends of its empty stretch

    def novelty(self, x: Floats) -> Floats:
        """(rows,), continuous in x, and above 1 where the combination is unseen."""
        z = self.columns.standardised(x)
        towards, norms = self._anchor_terms
        squared = (z @ towards + norms).min(axis=1) + (z * z).sum(axis=1)
        distance = np.sqrt(np.abs(squared)) / self.reach
        novelty: Floats = np.maximum(np.abs(z @ self.relations).max(axis=1), distance)
        if len(self.stretches):
            novelty = np.maximum(novelty, self._depths(x).max(axis=1))
        return novelty

    def _depths(self, x: Floats) -> Floats:
        """(rows, stretches): 0 at a stretch's ends, and above 1 past its fringes."""
        inputs, low, high, fringe = self._stretch_terms
        values = x[:, inputs]
        return np.minimum(values - low, high - values) / fringe

    @cached_property
    def _stretch_terms(self) -> tuple[Integers, Floats, Floats, Floats]:
        inputs, low, high = self.stretches.T
        return inputs.astype(np.int64), low, high, _STRETCH_FRINGE * (high - low)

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
        inputs = np.arange(x.shape[1])
        stranded = (self._depths(x) > 1) @ (self.stretches[:, :1] == inputs)
        combined = blamed @ (self.columns.source[:, None] == inputs)
        causes: Mask = np.where(stranded.any(axis=1, keepdims=True), stranded, combined)
        return causes

    @classmethod
    def of(cls, table: Table) -> Self:
        first = _distinct_rows(table.x)
        columns = Columns.of(table.inputs, table.x[first])
        z = columns.standardised(table.x[first])
        heats = table.heats[first]
        chosen = _cover(z)
        anchors = z[chosen].round(_DECIMALS)
        reach = _reach(z, heats, anchors, heats[chosen])
        relations = _relations(z, len(np.unique(heats)))
        stretches = [
            (at, *ends)
            for at, variable in enumerate(table.inputs)
            if not variable.levels
            for ends in _empty_stretches(table.x[:, at], table.heats)
        ]
        return cls(columns, relations, anchors, reach, np.array(stretches).reshape(-1, 3))


def _distinct_rows(x: Floats) -> Integers:
    """The first of each set of equal rows, in the order of their values."""
    order, begins = np.lexsort(x.T[::-1]), np.arange(len(x)) == 0
    for column in x.T:
        begins[1:] |= np.diff(column[order]) != 0
    return np.asarray(order[begins])


def _empty_stretches(values: Floats, heats: Integers) -> list[tuple[float, float]]:
    """The ends of each wide stretch that holds no value, and has many heats on both sides."""
    distinct = np.unique(values)
    widths = np.diff(distinct)
    if len(distinct) < 3 or widths.max() <= _WIDE_STRETCH * np.ptp(np.quantile(values, _MIDDLE)):
        return []
    order = np.argsort(values)

    def many_heats_in(order: Integers) -> float:
        firsts = np.sort(np.unique(heats[order], return_index=True)[1])
        return float(values[order[firsts[_HEATS_BESIDE_STRETCH - 1]]])

    if len(np.unique(heats)) < _HEATS_BESIDE_STRETCH:
        return []
    low, high = many_heats_in(order), many_heats_in(order[::-1])
    # The range without its strays, or nearly all of it where heats are few.
    span = max(high - low, float(np.ptp(np.quantile(values, _MIDDLE))))
    wide = (distinct[:-1] >= low) & (distinct[1:] <= high) & (widths > _WIDE_STRETCH * span)
    return [
        (distinct[at], distinct[at + 1])
        for at in np.flatnonzero(wide)
        if widths[at] > _TIMES_USUAL_SPACING * np.median(np.delete(widths, at))
    ]


def _squared_distances(z: Floats, anchors: Floats) -> Floats:
    squared: Floats = z @ (-2 * anchors.T)
    squared += np.einsum("ac,ac->a", anchors, anchors)
    squared += np.einsum("rc,rc->r", z, z)[:, None]
    return np.maximum(squared, 0, out=squared)


def _cover(z: Floats) -> list[int]:
    """Rows picked one by one, each the furthest from those before it."""
    norms = np.einsum("rc,rc->r", z, z)
    chosen = [int(norms.argmin())]
    nearest = np.full(len(z), np.inf)
    while len(chosen) < min(len(z), _MOST_ANCHORS):
        nearest = np.minimum(nearest, norms + norms[chosen[-1]] - 2 * (z @ z[chosen[-1]]))
        chosen.append(int(nearest.argmax()))
    return chosen


def _reach(z: Floats, heats: Integers, anchors: Floats, their_heats: Integers) -> float:
    """Far enough for every training row, and for nearly every heat had it been left out."""
    nearest, apart = np.empty((2, len(z)))
    for some in (slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(z), _ROWS_AT_ONCE)):
        squared = _squared_distances(z[some], anchors)
        nearest[some] = squared.min(axis=1)
        apart[some] = np.where(heats[some, None] == their_heats, np.inf, squared).min(axis=1)
    usual = np.quantile(apart[np.isfinite(apart)], 0.98) if np.isfinite(apart).any() else 0.0
    return round(_MARGIN * float(np.sqrt(max(usual, nearest.max(), 0.01))), _DECIMALS)


def _relations(z: Floats, heats: int) -> Floats:
    """Each column's residual given all the others, as a share of the most that it may be."""
    columns = z.shape[1]
    # With few heats for the columns, most relations are chance: shrink them, and allow more.
    crowding = min(columns / heats, 0.9)
    precision = np.linalg.inv(z.T @ z / len(z) + (_RIDGE + crowding**2) * np.eye(columns))
    residual = precision / np.diag(precision)
    seen = z @ residual
    squares = np.square(seen, out=seen)
    usual = _LEAST_DEVIATIONS * np.sqrt(squares.mean(axis=0)) / (1 - crowding)
    limit = np.maximum(np.maximum(_MARGIN * np.sqrt(squares.max(axis=0)), usual), 0.05)
    relations: Floats = (residual / limit).round(_DECIMALS)
    return relations
