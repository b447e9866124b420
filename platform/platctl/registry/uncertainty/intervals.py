"""Intervals from errors on heats that the model had not seen (conformal prediction by heat).

They are cut at what is physically certain about the built-in properties, whatever a model says.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.datasets.table import Table, Variable
from platctl.errors import Code, UsageError
from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import votes

_ROUNDING = 1e-9
_CEILINGS = {"A": math.inf, "Rm": math.inf, "Rp": math.inf, "HB": math.inf, "Z": 100.0}


def heats_needed(level: float) -> int:
    """The fewest heats with a result that give a finite interval at this level."""
    if not 0 < level < 1:
        raise UsageError(
            f"The level is {level:g}.",
            "Give a share between 0 and 1, such as 0.9.",
            code=Code.INVALID_ARGUMENT,
            argument="level",
        )
    return max(1, math.ceil(level / (1 - level) - _ROUNDING))


@dataclass(frozen=True, eq=False)
class Calibration:
    """Held-out errors, each as (measured − predicted) / local scale."""

    residuals: Floats  # (samples, properties), NaN where there is none
    heats: Integers  # (samples,)

    def half_widths(self, level: float) -> Floats:
        """Each property's interval in units of the local scale; infinite with too few heats."""
        return np.array([_half_width(column, self.heats, level) for column in self.residuals.T])


def _half_width(residuals: Floats, heats: Integers, level: float) -> float:
    """Every heat has one vote, shared among its samples, and so has the heat still to come."""
    known = ~np.isnan(residuals)
    count = len(np.unique(heats[known]))
    if count < heats_needed(level):
        return math.inf
    errors = np.abs(residuals[known])
    order = np.argsort(errors, kind="stable")
    gathered = np.cumsum(votes(heats[known])[order])
    enough = int(np.searchsorted(gathered, level * (count + 1) - _ROUNDING))
    return float(errors[order[min(enough, len(order) - 1)]])


def physical_limits(properties: tuple[Variable, ...]) -> tuple[Floats, Floats]:
    """The least and the most that each property can be, unless the training results deny it."""
    least = [0.0 if p.name in _CEILINGS and p.low >= 0 else -math.inf for p in properties]
    ceilings = np.array([_CEILINGS.get(p.name, math.inf) for p in properties])
    return np.array(least), np.where(ceilings >= [p.high for p in properties], ceilings, math.inf)


@dataclass(frozen=True, eq=False)
class Possible:
    """Keeps predictions within their limits, a constant constant, and Rp at most Rm."""

    least: Floats
    most: Floats
    ceiling: Integers  # the property that each cannot exceed, which is itself for most

    @classmethod
    def of(cls, table: Table) -> Self:
        names = [variable.name for variable in table.properties]
        rp, rm = (table.y[:, names.index(n)] if n in names else np.nan for n in ("Rp", "Rm"))
        return cls.among(table.properties, not np.any(rp > rm))

    @classmethod
    def among(cls, properties: tuple[Variable, ...], yield_below_tensile: bool) -> Self:
        (least, most), ceiling = physical_limits(properties), np.arange(len(properties))
        for position, variable in enumerate(properties):
            if variable.low == variable.high:
                least[position] = most[position] = variable.low
        varying = {v.name: at for at, v in enumerate(properties) if v.low < v.high}
        if yield_below_tensile and {"Rp", "Rm"} <= varying.keys():
            ceiling[varying["Rp"]] = varying["Rm"]
        return cls(least, most, ceiling)

    @property
    def yield_below_tensile(self) -> bool:
        return bool((self.ceiling != np.arange(len(self.ceiling))).any())

    def held(self, values: Floats) -> Floats:
        """(..., properties); a NaN stays, and holds no other down."""
        values = values.clip(self.least, self.most)
        return np.where(values[..., self.ceiling] < values, values[..., self.ceiling], values)


def interval(
    value: Floats, half_width: Floats, limits: tuple[Floats, Floats]
) -> tuple[Floats, Floats]:
    """The interval's ends, cut at the physical limits. An unbounded one stays unbounded."""
    low, high = value - half_width, value + half_width
    cut = np.maximum(low, limits[0]), np.minimum(high, limits[1])
    if not np.count_nonzero(unbounded := np.isinf(half_width)):
        return cut
    return np.where(unbounded, low, cut[0]), np.where(unbounded, high, cut[1])
