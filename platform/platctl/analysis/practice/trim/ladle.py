"""The mass balance of a ladle, and the limits that its analysis must keep.

`kg` is (..., additions).
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from platctl.numerics.arrays import Floats, Mask
from platctl.plant.formulas import Formula
from platctl.plant.specs import Limit

MOST_ADDED = 0.1  # of the melt's weight
_RICH = 5  # times the level that is wanted, for a lesser element of an addition to be its purpose
_FAR = 1e6


@dataclass(frozen=True)
class Target:
    """A limit on an element, or on a formula of elements."""

    name: str
    limit: Limit
    formula: Formula | None = None

    def value(self, values: Mapping[str, Any]) -> Floats:
        return self.formula.value(values) if self.formula else np.asarray(values[self.name], float)

    def ends(self) -> list["Target"]:
        """One for the minimum and one for the maximum, where it has those."""
        sides = Limit(low=self.limit.low), Limit(high=self.limit.high)
        return [Target(self.name, side, self.formula) for side in sides if side != Limit()]

    def room(self, values: Mapping[str, Any]) -> Floats:
        """How far inside the values lie, in their own unit. An undefined one lies far outside."""
        value = np.minimum(np.maximum(self.value(values), -_FAR), _FAR)
        return np.fmax(np.minimum(value - self.limit.low, self.limit.high - value), -_FAR)

    def holds(self, values: Mapping[str, Any]) -> Mask:
        value = self.value(values)
        return ~(self.limit.excludes(value) | np.isnan(value))

    def __str__(self) -> str:
        return self.limit.text(self.name)


@dataclass(frozen=True, eq=False)
class Ladle:
    weight: float  # kg
    names: Sequence[str]  # of all that follows the mass balance
    analysis: Floats  # (names,)
    brings: Floats  # (additions, names): what reaches the steel, as a share like the analysis
    chief: Mask  # (additions, names): the element that each is bought for, if that is analysed
    prices: Floats  # (additions,)
    others: Mapping[str, float]  # what additions leave alone

    @property
    def nothing(self) -> Floats:
        return np.zeros(len(self.prices))

    @property
    def decimals(self) -> int:
        """Of a kg. A laboratory's melt needs finer weighing."""
        return max(2, math.ceil(5 - math.log10(self.weight)))

    def after(self, kg: Floats) -> Floats:
        """(..., names)"""
        total = self.weight + kg.sum(axis=-1, keepdims=True)
        gain = kg @ (self.brings - self.analysis)
        return np.asarray(self.analysis + gain / total)

    def values(self, kg: Floats) -> dict[str, Any]:
        return {**self.others, **dict(zip(self.names, self.after(kg).T, strict=True))}

    def keeps(self, targets: Sequence[Target], kg: Floats) -> Mask:
        values, kept = self.values(kg), np.ones(kg.shape[:-1], dtype=bool)
        for target in targets:
            kept &= target.holds(values)
        return kept

    def helping(self, end: Target) -> list[str]:
        """The elements of which more would take the analysis further inside this end."""
        if end.formula is None:
            return [end.name] if end.name in self.names and end.limit.low > 0 else []
        values = self.values(self.nothing)
        return [
            name
            for name in end.formula.names
            if name in self.names
            and end.room(values | {name: values[name] + 1e-3}) > end.room(values)
        ]

    def needed(self, ends: Sequence[Target], kg: Floats) -> Floats:
        """(additions,): how much of each in this mix some end needs for what it supplies, with the
        others as they are. The rest of it can only dilute."""
        mixes = np.vstack([kg, kg - np.diag(kg)])
        values, weights = self.values(mixes), self.weight + mixes.sum(axis=1)
        shares = self.nothing
        for end in ends:
            if helping := [self.names.index(name) for name in self.helping(end)]:
                room = end.room(values) * weights
                supplies = (self.brings > self.analysis)[:, helping].any(axis=1)
                gain = np.where(supplies & (room[0] > room[1:]), room[0] - room[1:], np.inf)
                shares = np.maximum(shares, -room[1:] / gain)
        return np.asarray(kg * shares.clip(0, 1))

    def thinned(self, addition: int, share: float) -> "Ladle":
        """As if this addition brought only a share of its elements, and diluted as before."""
        brings = self.brings.copy()
        brings[addition] -= (1 - share) * (brings[addition] - self.analysis).clip(0)
        return replace(self, brings=brings)

    def wanted(self, targets: Sequence[Target]) -> dict[str, float]:
        """The elements that these limits may call for, each with the most that could be of use."""
        own = {target.name: target.limit for target in targets if not target.formula}
        found: dict[str, float] = {}
        for end in (end for target in targets for end in target.ends()):
            for name in self.helping(end):
                most = own.get(name, Limit()).high
                most = most if end.formula or math.isfinite(most) else 2 * end.limit.low
                found[name] = max(most, found.get(name, 0))
        return found

    def most(self, wanted: Mapping[str, float]) -> Floats:
        """(additions,): the kg of each that could go in for the sake of a wanted element."""
        levels = np.array([wanted.get(name, 0.0) for name in self.names])
        supplies = (self.chief | (self.brings > _RICH * levels)) & (self.brings > self.analysis)
        supplies &= self.chief.any(axis=1, keepdims=True)
        lacking = (levels * (1 + MOST_ADDED) - self.analysis) / np.where(supplies, self.brings, 1)
        shares = np.where(supplies, lacking, 0).max(axis=1, initial=0)
        return np.asarray(self.weight * shares.clip(max=MOST_ADDED))
