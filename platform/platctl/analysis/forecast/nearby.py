"""Forecasts for many points around a setting, quickly enough to follow a drag.

A forecast in full may take a hundred draws of its blanks, and thousands of lab tests. So only the
setting, or a few anchors, get one. The points around them hold the blanks at their likely values,
and are then moved so that they pass through those figures.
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


def unchecked(forecaster: Forecaster) -> Forecaster:
    """One that marks no extrapolation, which is quicker."""
    other = copy(forecaster)
    other.predictor = forecaster.predictor.unchecked()
    return other


def for_curves(forecaster: Forecaster) -> Forecaster:
    """An `unchecked` one that takes the first of the tests, which lie shuffled."""
    quick, errors = unchecked(forecaster), forecaster.scatter.errors
    quick.scatter = replace(forecaster.scatter, errors=errors[:, :_FEW_TESTS].copy())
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
    forecaster: Forecaster,
    anchors: Forecast,
    standing: Standing,
    filled: Floats,
    x: Floats,
    shares: Floats,
    bounds: Floats,
) -> Forecast:
    """For the rows `x`, to each of which the anchors contribute by their `shares` (rows, anchors).

    `standing` is the steel's one, and `filled` are the anchors' inputs with `likely` values.
    `bounds` are the rows' own, which differ from the anchors' in another band.
    """

    def plain(rows: Floats, standing: Standing, bounds: Floats) -> Forecast:
        parts = []
        for at in np.array_split(np.arange(len(rows)), -(-len(rows) // _ROWS_AT_ONCE)):
            some = rows[at], None, standing.take(at), rows[at, None], bounds[at]
            parts.append(forecaster.summary(*some))
        return Forecast.joined(parts)

    count, rows = len(filled), np.vstack([filled, x])
    of_rows = standing.take([0] * len(rows))
    if count > 1 or not np.array_equal(anchors.x, filled):
        standing = standing.take([0] * count)
        own = _allowing_for(anchors, plain(filled, standing, anchors.bounds), standing)
        mix = np.vstack([np.eye(count), shares])
        of_rows = Standing(mix @ own.shift, mix @ own.stretch, mix @ own.doubt, of_rows.own)
    found = plain(rows, of_rows, np.vstack([anchors.bounds, bounds]))
    before, found = (found.take(at) for at in np.split(np.arange(len(rows)), [count]))
    return through(forecaster, found, before, anchors, shares)


def shares_along(grid: Floats, anchors: Floats) -> Floats:
    """(grid, anchors): each point is shared between the two anchors that it lies between."""
    return np.column_stack([np.interp(grid, anchors, one) for one in np.eye(len(anchors))])


def through(
    forecaster: Forecaster, found: Forecast, old: Forecast, new: Forecast, shares: Floats
) -> Forecast:
    """The rows, each moved by its `shares` of the ways from the `old` rows to the `new`."""
    least, most = physical_limits(forecaster.model.properties)

    def moved(name: str) -> Floats:
        with np.errstate(invalid="ignore"):  # an unbounded end stays so
            steps = np.nan_to_num(getattr(new, name) - getattr(old, name), posinf=0, neginf=0)
        figures: Floats = getattr(found, name) + shares @ steps
        return np.where(np.isfinite(figures), figures.clip(least, most), figures)

    def likelier(name: str) -> Floats:
        each = (getattr(forecast, name) for forecast in (found, old, new))
        own, before, after = (logit(_SOFT + (1 - 2 * _SOFT) * chance) for chance in each)
        chance = (expit(own + shares @ (after - before)) - _SOFT) / (1 - 2 * _SOFT)
        return np.asarray(chance).clip(0, 1)

    return replace(
        found,
        value=moved("value"),
        low=moved("low"),
        high=moved("high"),
        chances=likelier("chances"),
        chance=likelier("chance"),
    )


def _allowing_for(own: Forecast, filled: Forecast, standing: Standing) -> Standing:
    """One whose errors are as much wider as the blanks make the anchors'."""
    with np.errstate(invalid="ignore", divide="ignore"):
        wider = np.nan_to_num((own.high - own.low) / (filled.high - filled.low), nan=1, posinf=1)
    shift = standing.shift + own.value - filled.value
    return Standing(shift, standing.stretch * wider, standing.doubt * wider**2, standing.own)
