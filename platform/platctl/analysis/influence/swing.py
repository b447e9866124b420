"""The paper's influence: how far a property moves while one input crosses its whole range."""

import numpy as np
import polars as pl

from platctl.analysis.influence.curves import curve_frame, grid, moved
from platctl.analysis.influence.effects import Effect, directions, is_steady
from platctl.analysis.influence.model_with_data import ModelWithData
from platctl.analysis.influence.range_ends import swing_bounds
from platctl.analysis.influence.slopes import least_rise_error, middle, slope_frame
from platctl.analysis.influence.verdicts import ranked
from platctl.numerics.arrays import Floats
from platctl.progress import Progress, silent


def swing(
    fitted: ModelWithData, base: Floats, points: int, progress: Progress = silent
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The ranked swings (equation 3) with their slopes, and their curves (equation 2)."""
    model, effects, frames, slopes = fitted.model, [], [], []
    grids = [grid(variable, points) for variable in model.inputs]
    # All curves in one call, which the runtime spreads over the cores.
    x = np.vstack([moved(base, column, values) for column, values in enumerate(grids)])
    curves = np.split(fitted.predictor.values(x), np.cumsum([len(values) for values in grids])[:-1])
    for column, (values, curve) in enumerate(zip(grids, curves, strict=True)):
        progress("Moving each input", column, len(grids))
        variable, value = model.inputs[column], np.ptp(curve, axis=0)
        seen = fitted.training.x[:, column]
        first, last = middle(values, seen)
        ends = values[np.r_[first, last, curve.argmax(axis=0), curve.argmin(axis=0)]]
        members = fitted.predictor.members(moved(base, column, ends))
        contrast = _contrast(members[:, 2:])
        error = np.maximum(model.standard_error(contrast), fitted.resolution[column])
        way = directions(variable, values[:-1], values[1:], np.diff(curve, axis=0))
        low, high = swing_bounds(fitted, column, ends[2:].reshape(2, -1), value, error)
        effects.append(Effect(value, low, high, value, is_steady(model, contrast), way))
        frames.append(curve_frame(variable, model.properties, 1, values, curve))
        least = least_rise_error(fitted.resolution[column], values, seen)
        rise_error = np.maximum(model.standard_error(members[:, 1] - members[:, 0]), least)
        slopes.append(slope_frame(model, variable, seen, values, curve, rise_error, error))
    keys, beside = ["property", "parameter"], pl.concat(slopes)
    return ranked(fitted, effects).join(beside, keys, "left", maintain_order="left"), pl.concat(
        frames
    )


def _contrast(at_ends: Floats) -> Floats:
    """(members, properties), from the members at each property's top and then at its bottom.

    A member's own swing is above zero even for noise. Its rise from the model's lowest point to
    the model's highest can have either sign, so errors and support rest on that.
    """
    top, bottom = (np.diagonal(part, axis1=1, axis2=2) for part in np.split(at_ends, 2, axis=1))
    return np.asarray(top - bottom)
