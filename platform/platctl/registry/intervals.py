"""Intervals from errors on heats that the model had not seen (conformal prediction by heat)."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from platctl.datasets.table import Floats, Integers
from platctl.errors import Code, UsageError
from platctl.numerics.by_heat import votes

_ROUNDING = 1e-9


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

    def description(self) -> dict[str, Any]:
        residuals = [[None if math.isnan(r) else r for r in row] for row in self.residuals.tolist()]
        return {"residuals": residuals, "heats": self.heats.tolist()}

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> Self:
        return cls(
            np.array(description["residuals"], dtype=np.float64),
            np.array(description["heats"], dtype=np.int64),
        )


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
