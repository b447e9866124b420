"""Runs a stored model. Every `x` is (rows, inputs), in physical units and with blanks filled."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from platctl.datasets.table import ranges_of
from platctl.errors import Code, PlatctlError
from platctl.numerics.arrays import Floats, Mask
from platctl.registry.intervals import interval, physical_limits
from platctl.registry.model import Model
from platctl.registry.runtime import Runtime

_NOVELTY_ROWS = 256


@dataclass(frozen=True, eq=False)
class Prediction:
    value: Floats  # (rows, properties)
    low: Floats  # -inf where the model has too few heats for the level
    high: Floats
    scale: Floats  # the unit of `Calibration.residuals`
    extrapolation: Mask  # (rows,)
    causes: Mask  # (rows, inputs): those out of range, else those in an unseen combination


class Predictor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._runtime = Runtime(model.graph)
        self._half_widths = cache(model.calibration.half_widths)
        self._limits = physical_limits(model.properties)
        low, high = ranges_of(model.inputs)
        rounding = 1e-9 * np.maximum(np.abs(low), np.abs(high))
        self._low, self._high = low - rounding, high + rounding

    def values(self, x: Floats) -> Floats:
        """(rows, properties)"""
        return self._runtime.run(self._checked(x), "prediction")[0]

    def members(self, x: Floats) -> Floats:
        """(members, rows, properties); see `Model.standard_error`."""
        return self._runtime.run(self._checked(x), "members")[0]

    def novelty(self, x: Floats) -> Floats:
        """(rows,), continuous in x, and above 1 exactly where the combination is unseen."""
        return self._novelty(self._checked(x))

    def predict(self, x: Floats, level: float = 0.9) -> Prediction:
        """Values with intervals that hold this share of the lab results of new heats."""
        x = self._checked(x)
        value, scale = self._runtime.run(x, "prediction", "scale")
        low, high = interval(value, scale * self._half_widths(level), self._limits)
        causes = (x < self._low) | (x > self._high)
        outside, novel = causes.any(axis=1), self._novelty(x) > 1
        unseen = novel & ~outside
        if unseen.any():
            causes[unseen] = self.model.support.causes(x[unseen])
        return Prediction(value, low, high, scale, outside | novel, causes)

    def _novelty(self, x: Floats) -> Floats:
        novelty = self.model.support.novelty
        if len(x) <= _NOVELTY_ROWS:
            return novelty(x)
        starts = range(0, len(x), _NOVELTY_ROWS)
        return np.concatenate([novelty(x[start : start + _NOVELTY_ROWS]) for start in starts])

    def _checked(self, x: Floats) -> Floats:
        x = np.asarray(x, dtype=np.float64)
        inputs = self.model.inputs
        if x.ndim != 2 or x.shape[1] != len(inputs):
            raise PlatctlError(
                f"The values have shape {x.shape}.",
                f"Give one row of {len(inputs)} per prediction.",
                code=Code.INVALID_ARGUMENT,
                argument="x",
            )
        if not np.isfinite(x).all():
            row, column = np.argwhere(~np.isfinite(x))[0].tolist()
            raise PlatctlError(
                f"Row {row + 1}: {inputs[column].name} is {x[row, column]}.",
                "Give a finite number.",
                code=Code.BAD_VALUES,
                argument="x",
                row=row + 1,
                column=inputs[column].name,
            )
        return x
