"""A swing's interval, which allows for a curve that levels off where few heats lie.

A model draws a straight line until the data prove a bend. The ends of a range hold too few heats
to prove one, and yet they decide the swing.
"""

import numpy as np

from platctl.analysis.influence.effects import bounds
from platctl.analysis.influence.model_with_data import ModelWithData
from platctl.numerics.arrays import Floats
from platctl.numerics.correlation import beyond_line, ranks, standardised


def swing_bounds(
    fitted: ModelWithData, column: int, ends: Floats, swing: Floats, error: Floats
) -> tuple[Floats, Floats]:
    """The interval of the model's swing, joined with that of a curve which is free to level off.

    `ends` is (2, properties): the input's values at the curve's top, and at its bottom.
    """
    model, x = fitted.model, fitted.training.x[:, [column]]
    low, high = bounds(model, swing, error)
    if model.inputs[column].levels or len(np.unique(x)) < 3:
        return low, high
    line, order = standardised(x), standardised(ranks(x))
    lean, stretch = beyond_line(order, line)
    plateau, rising = ((order - lean * line) * stretch)[:, 0], np.argsort(x[:, 0])
    top, bottom = np.interp(ends, x[rising, 0], plateau[rising])
    known = ~np.isnan(fitted.errors)
    unlearned = plateau @ np.nan_to_num(fitted.errors) / np.maximum(known.sum(axis=0), 1)
    # Per standard deviation, the plateau's slope is as unsure as that of a line by itself.
    alone = fitted.resolve(column, np.zeros(len(model.inputs), dtype=bool), within=False)
    reach = max(abs(plateau[rising[-1]] - plateau[rising[0]]), 1e-9) / np.ptp(line)
    free_error = np.maximum(error, np.hypot(fitted.resolution[column], reach * alone))
    free = bounds(model, np.maximum(swing + unlearned * (top - bottom), 0), free_error)
    # Of all curves with one overall slope, a single step at the mean has the smallest swing.
    step = min(2 / (abs(line).mean() * np.ptp(line)), 1)
    return free[0].clip(step * low, low), np.maximum(high, free[1])
