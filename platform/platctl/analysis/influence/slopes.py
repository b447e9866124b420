"""A swing's curve in the plant's own units: so many MPa for 0.01% carbon, or for 10 K."""

import math

import numpy as np
import polars as pl

from platctl.analysis.influence.effects import LEVEL, directions
from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats, Integers
from platctl.plant.units import meant
from platctl.registry.model import Model

SLOPES = pl.Schema(
    {"property": str, "parameter": str, "slope": float, "slope_low": float, "slope_high": float}
    | {"slope_per": float, "slope_per_unit": str, "slope_from": float, "slope_to": float}
)
# A few stray heats widen the range, and out there the curve is least sure.
_MIDDLE = 0.05, 0.95
_LEAST_STEPS = 3  # in the range
_CARBON_STEP, _TEMPERATURE_STEP = 0.01, 10.0


def middle(values: Floats, seen: Floats) -> Integers:
    """The two positions among a curve's values between which most of the training samples lie."""
    low, high = np.quantile(seen, _MIDDLE)
    ends = np.array([values.searchsorted(low, "right") - 1, values.searchsorted(high)])
    return ends.clip(0, len(values) - 1) if low < high else np.array([0, len(values) - 1])


def least_rise_error(resolution: Floats, values: Floats, seen: Floats) -> Floats:
    """The resolution of the rise across the `middle`, from that across the whole range. What
    varies beyond the middle tells nothing about the slope inside it."""
    low, high = values[middle(values, seen)]
    if not (inside := seen.clip(low, high).std() * np.ptp(values)):
        return resolution
    return np.asarray(resolution * (high - low) * seen.std() / inside)


def round_step(variable: Variable, seen: Floats) -> tuple[float, str | None]:
    """A power of ten that suits the input, and the unit of such a difference."""
    unit, width = meant(variable.unit or ""), (variable.high - variable.low) * (1 + 1e-9)
    step = 10.0 ** math.floor(math.log10(width / _LEAST_STEPS))
    if (seen == seen.round()).all():
        step = max(step, 1.0)
    if (variable.name, unit) == ("C", "%") and width >= _CARBON_STEP:
        step = _CARBON_STEP
    if unit in ("°C", "°F", "K") and width >= _TEMPERATURE_STEP:
        step = _TEMPERATURE_STEP
    return step, "K" if unit == "°C" else variable.unit


def slope_frame(
    model: Model,
    variable: Variable,
    seen: Floats,
    values: Floats,
    curve: Floats,
    rise_error: Floats,
    swing_error: Floats,
) -> pl.DataFrame:
    """The mean slope of each property's curve across its `middle`, over which the rise has
    `rise_error`. A text has none, and nor has a curve that really turns."""
    if variable.levels or variable.low == variable.high:
        return SLOPES.to_frame()
    (first, last), (step, unit) = middle(values, seen), round_step(variable, seen)
    ways = [
        directions(variable, values[part][:-1], values[part][1:], np.diff(curve[part], axis=0))
        for part in (slice(None), slice(first, last + 1))
    ]
    is_noise = np.ptp(curve, axis=0) <= np.nan_to_num(swing_error, posinf=0)
    turns = (np.array(ways) == "mixed").any(axis=0) & ~is_noise
    steps = (values[last] - values[first]) / step
    slope, half = (curve[last] - curve[first]) / steps, model.margin(LEVEL) * rise_error / steps
    names, numbers = [output.name for output in model.properties], pl.col(pl.Float64)
    return pl.DataFrame(
        [
            (name, variable.name, s, s - h, s + h, step, unit, values[first], values[last])
            for name, s, h, turning in zip(names, slope, half, turns, strict=True)
            if not turning
        ],
        SLOPES,
        orient="row",
    ).with_columns(pl.when(numbers.is_finite()).then(numbers).name.keep())
