"""Forecasts for many points around a setting, quickly enough to follow a drag.

The setting's own forecast may take a hundred draws of its blanks, and thousands of lab tests. The
points around it hold the blanks at their likely values and take fewer tests. They are then moved
so that they pass through the setting's figures.
"""

from copy import copy
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from platctl.analysis.forecast.predictions import Forecast, Forecaster
from platctl.numerics.arrays import Floats
from platctl.registry.offsets import Standing
from platctl.registry.uncertainty.intervals import physical_limits

_FEW_TESTS = 512
_ROWS_AT_ONCE = 256
# Softens the odds. Else one test, as between 99.9% and 99.8%, would halve them along a whole curve.
_SOFT = 0.05


def for_curves(forecaster: Forecaster) -> Forecaster:
    """One that marks no extrapolation, and takes the first of the tests, which lie shuffled."""
    quick, errors = copy(forecaster), forecaster.scatter.errors
    quick.scatter = replace(forecaster.scatter, errors=errors[:, :_FEW_TESTS].copy())
    quick.predictor = forecaster.predictor.unchecked()
    return quick


def likely(forecaster: Forecaster, x: Floats, grade: str | None) -> Floats:
    """(inputs,), with the mean of each blank's draws, or a text's commonest."""
    if not np.isnan(x).any():
        return x
    drawn = forecaster.past.peers(grade).draws(x[None])[0]
    usual = [
        np.bincount(column.astype(int)).argmax() if variable.levels else column.mean()
        for variable, column in zip(forecaster.model.inputs, drawn.T, strict=True)
    ]
    return np.where(np.isnan(x), usual, x)


def around(
    forecaster: Forecaster, own: Forecast, standing: Standing, centre: Floats, x: Floats
) -> Forecast:
    """For the rows `x`. `own` and `standing` are the setting's, and `centre` is its `likely`."""

    def plain(rows: Floats, standing: Standing) -> Forecast:
        first = np.zeros(len(rows), dtype=np.int64)
        return forecaster.summary(
            rows, None, standing.take(first), rows[:, None], own.bounds[first]
        )

    if not np.array_equal(own.x[0], centre):
        standing = _allowing_for(own, plain(centre[None], standing), standing)
    rows = np.vstack([centre, x])
    starts = range(0, len(rows), _ROWS_AT_ONCE)
    found = Forecast.joined([plain(rows[at : at + _ROWS_AT_ONCE], standing) for at in starts])
    return through(forecaster, found.take(np.arange(1, len(rows))), found.take([0]), own)


def through(forecaster: Forecaster, found: Forecast, old: Forecast, new: Forecast) -> Forecast:
    """The rows, all moved as far as it is from one single row to another."""
    least, most = physical_limits(forecaster.model.properties)

    def moved(name: str) -> Floats:
        with np.errstate(invalid="ignore"):  # an unbounded end stays so
            step = np.nan_to_num(getattr(new, name) - getattr(old, name), posinf=0, neginf=0)
        figures: Floats = getattr(found, name) + step
        return np.where(np.isfinite(figures), figures.clip(least, most), figures)

    def likelier(name: str) -> Floats:
        each = (getattr(forecast, name) for forecast in (found, old, new))
        own, before, after = (logit(_SOFT + (1 - 2 * _SOFT) * chance) for chance in each)
        return np.asarray((expit(own + after - before) - _SOFT) / (1 - 2 * _SOFT)).clip(0, 1)

    return replace(
        found,
        value=moved("value"),
        low=moved("low"),
        high=moved("high"),
        chances=likelier("chances"),
        chance=likelier("chance"),
    )


def _allowing_for(own: Forecast, filled: Forecast, standing: Standing) -> Standing:
    """One whose errors are as much wider as the blanks make the setting's."""
    with np.errstate(invalid="ignore", divide="ignore"):
        wider = np.nan_to_num((own.high - own.low) / (filled.high - filled.low), nan=1, posinf=1)
    shift = standing.shift + own.value - filled.value
    return Standing(shift, standing.stretch * wider, standing.doubt * wider**2, standing.own)
