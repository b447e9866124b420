"""How a recorded parameter differs between the two periods, at the same mix of steels."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from platctl.analysis.explanation.periods import Periods
from platctl.analysis.explanation.shift_parts import FALSE_ALARM
from platctl.datasets.matrix import numbers
from platctl.decisions.quality.shift.compared import Compared
from platctl.numerics.arrays import Floats, Mask
from platctl.numerics.factors import normal_factor
from platctl.plant.quantities import Quantity

MOVE = pl.Schema(
    {"parameter": str, "step": str, "value": float, "text_value": str, "typical_value": float}
    | {"typical_text_value": str, "parameter_unit": str, "sd": float, "typical_sd": float}
)
_LEAST_MOVE = 0.5  # of a lead's standard deviation
_MOST_LEADS = 5


@dataclass(frozen=True, eq=False)
class Move:
    """A text is measured by the share of its `level`, the one that gained most."""

    quantity: Quantity
    level: str | None
    values: Floats
    matched: Periods

    @classmethod
    def of(cls, compared: Compared, quantity: Quantity, rows: Mask) -> "Move":
        column, level = compared.history.inputs[quantity.name], None
        matched = compared.periods(rows & column.is_not_null().to_numpy()).at_same_mix()
        if quantity.is_text:
            gains = (
                pl.DataFrame({"level": column, "gain": matched.contrast}).group_by("level").sum()
            )
            level = gains.sort("gain", "level", nulls_last=False)["level"][-1]
            column = column.eq_missing(level)
        return cls(quantity, level, numbers(column), matched)

    def row(self) -> tuple[object, ...]:
        """As in `MOVE`."""
        cells: list[float | str | None] = []
        for mean in (self.matched.mean(self.values, later) for later in (True, False)):
            if np.isnan(mean):
                cells += None, None
            else:
                cells += (None, f"{self.level} in {mean:.0%}") if self.level else (mean, None)
        spreads = (None if self.level else self._spread(later) for later in (True, False))
        return self.quantity.name, self.quantity.step.value, *cells, self.quantity.unit, *spreads

    def _spread(self, later: bool) -> float | None:
        apart = self.values - self.matched.usual(self.values)
        variance = self.matched.mean((apart - self.matched.mean(apart, later)) ** 2, later)
        return None if np.isnan(variance) else variance**0.5


def leads(compared: Compared, inputs: Collection[str]) -> pl.DataFrame:
    """The parameters beside these inputs that moved by more than chance, furthest first."""
    others = [each for each in compared.history.whole.recorded() if each.name not in inputs]
    level, found = FALSE_ALARM * _MOST_LEADS / max(len(others), _MOST_LEADS), []
    for quantity in others:
        move = Move.of(compared, quantity, np.ones(len(compared.later), dtype=bool))
        matched, apart = move.matched, move.matched.apart(move.values)
        size = abs(matched.difference(move.values))
        if size > max(normal_factor(1 - level) * np.sqrt(matched.plain_variance(apart)), 1e-9):
            far = size / matched.share / max(matched.spread(move.values), 1e-300)
            if far > _LEAST_MOVE and matched.estimate(apart, size).p_value < level:
                found.append((far, move.row()))
    found.sort(key=lambda pair: -pair[0])
    return pl.DataFrame([row for _, row in found[:_MOST_LEADS]], MOVE, orient="row")
