"""The paper's influence: how far a property moves while one input crosses its whole range."""

import numpy as np
import polars as pl

from platctl.analysis.influence.curves import curve_frame, grid, moved
from platctl.analysis.influence.effects import Effect, bounds, directions, is_steady
from platctl.analysis.influence.model_with_data import ModelWithData
from platctl.analysis.influence.verdicts import ranked
from platctl.numerics.arrays import Floats
from platctl.progress import Progress, silent


def swing(
    fitted: ModelWithData, base: Floats, points: int, progress: Progress = silent
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The ranked swings (equation 3), and the curves that they come from (equation 2)."""
    model, effects, frames = fitted.model, [], []
    grids = [grid(variable, points) for variable in model.inputs]
    # All curves in one call, which the runtime spreads over the cores.
    x = np.vstack([moved(base, column, values) for column, values in enumerate(grids)])
    curves = np.split(fitted.predictor.values(x), np.cumsum([len(values) for values in grids])[:-1])
    for column, (values, curve) in enumerate(zip(grids, curves, strict=True)):
        progress("Moving each input", column, len(grids))
        variable, value = model.inputs[column], np.ptp(curve, axis=0)
        ends = values[np.r_[curve.argmax(axis=0), curve.argmin(axis=0)]]
        contrast = _contrast(fitted.predictor.members(moved(base, column, ends)))
        error = np.maximum(model.standard_error(contrast), fitted.resolution[column])
        way = directions(variable, values[:-1], values[1:], np.diff(curve, axis=0))
        low, high = bounds(model, value, error)
        effects.append(Effect(value, low, high, value, is_steady(model, contrast), way))
        frames.append(curve_frame(variable, model.properties, 1, values, curve))
    return ranked(fitted, effects), pl.concat(frames)


def _contrast(at_ends: Floats) -> Floats:
    """(members, properties), from the members at each property's top and then at its bottom.

    A member's own swing is above zero even for noise. Its rise from the model's lowest point to
    the model's highest can have either sign, so errors and support rest on that.
    """
    top, bottom = (np.diagonal(part, axis1=1, axis2=2) for part in np.split(at_ends, 2, axis=1))
    return np.asarray(top - bottom)
