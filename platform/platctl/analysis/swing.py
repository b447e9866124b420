"""The paper's influence: how far a property moves while one input crosses its whole range."""

import numpy as np
import polars as pl

from platctl.analysis.curves import curve_frame, grid, moved
from platctl.analysis.effects import Effect, bounds, directions, is_steady
from platctl.analysis.study import Study
from platctl.analysis.verdicts import ranked
from platctl.datasets.table import Floats


def swing(study: Study, base: Floats, points: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The ranked swings (equation 3), and the curves that they come from (equation 2)."""
    effects, curves = [], []
    for column, variable in enumerate(study.model.inputs):
        values = grid(variable, points)
        x = moved(base, column, values)
        predicted = study.predictor.values(x)
        effects.append(_effect(study, column, x, predicted))
        curves.append(curve_frame(variable, study.model.properties, 1, values, predicted))
    return ranked(study, effects), pl.concat(curves)


def _effect(study: Study, column: int, x: Floats, predicted: Floats) -> Effect:
    """A member's own swing is above zero even for noise. Its rise from the model's lowest point
    to the model's highest can have either sign, so errors and support rest on that."""
    model, value = study.model, np.ptp(predicted, axis=0)
    ends = study.predictor.members(x[np.r_[predicted.argmax(axis=0), predicted.argmin(axis=0)]])
    top, bottom = (np.diagonal(part, axis1=1, axis2=2) for part in np.split(ends, 2, axis=1))
    error = np.maximum(model.standard_error(top - bottom), study.resolution[column])
    steps = x[:-1, column], x[1:, column], np.diff(predicted, axis=0)
    return Effect(
        value,
        *bounds(model, value, error),
        rise=value,
        steady=is_steady(model, top - bottom),
        direction=directions(model.inputs[column], *steps),
    )
