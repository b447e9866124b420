"""A profile's axis for one input: its range, its limits, and the plant's data along it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from platctl.datasets.table import Variable
from platctl.decisions.influence.sweep_axes import Axis
from platctl.decisions.influence.sweep_starts import Start
from platctl.decisions.profiling.groundwork import Groundwork
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Limit

_MARGIN = 0.04  # of the range, on each side, so that the end of the data can be seen
_BINS = 30


@dataclass(frozen=True)
class Effect:
    """The verdict on an input's swing of one property. A plant trial's goes before the records',
    and comes with its `finding`."""

    verdict: str
    partners: str | None
    finding: str | None = None


@dataclass(frozen=True)
class ProfileAxis:
    """A text has `levels`, and its positions are their numbers."""

    name: str
    unit: str | None
    levels: tuple[str, ...]
    low: float
    high: float
    possible: Limit  # physically
    limit: Limit  # the grade's
    counts: list[int]  # of all training samples, in equal bins from low to high, or by level
    grade_counts: list[int]
    effects: list[Effect]  # by property


def axis_for(
    groundwork: Groundwork, start: Start, at: int, reaching: Iterable[float], whole: bool
) -> ProfileAxis:
    """It spans the grade's surroundings or the `whole` training range, and these values too."""
    starts, quantity = groundwork.starts, groundwork.quantities[at]
    axis = Axis.of_input(starts, at)
    variable, seen = axis.variable, recorded(groundwork, at)
    possible = Limit(
        -math.inf if quantity.low is None else quantity.low,
        math.inf if quantity.high is None else quantity.high,
    )
    if variable.levels:
        low, high, bins = -0.5, len(variable.levels) - 0.5, len(variable.levels)
    else:
        near = axis.around(start)
        ends = [near.low, near.high, *reaching, *[variable.low, variable.high] * whole]
        (low, high), bins = _with_margin(min(ends), max(ends), possible), _BINS
    counts, grade_counts = (
        np.histogram(values[~np.isnan(values)], bins, (low, high))[0].tolist()
        for values in (seen, seen[starts.in_grade(start.grade)])
    )
    swings = groundwork.swings.filter(parameter=variable.name)
    rows = swings["property", "verdict", "partners", "finding"].rows()
    effects = {row[0]: Effect(*row[1:]) for row in rows}
    return ProfileAxis(
        variable.name,
        variable.unit,
        variable.levels,
        low,
        high,
        possible,
        start.limits.on_composition().get(variable.name, Limit()),
        counts,
        grade_counts,
        [effects[name] for name in starts.adviser.properties],
    )


def recorded(groundwork: Groundwork, at: int) -> Floats:
    """An input's value in each training sample, and NaN where a number was not recorded."""
    starts = groundwork.starts
    name, filled = starts.table.inputs[at].name, starts.table.x[:, at]
    if name not in starts.recorded.schema:
        return filled
    return np.where(starts.recorded[name].is_null().to_numpy(), np.nan, filled)


def positions(variable: Variable, ends: tuple[float, float], count: int, own: float) -> Floats:
    """Evenly spread, with the setting's `own` value in place of the nearest inner one."""
    if variable.levels:
        return np.arange(len(variable.levels), dtype=np.float64)
    values = np.linspace(*ends, count)
    if ends[0] < own < ends[1]:
        values[1 + np.abs(values[1:-1] - own).argmin()] = own
    return values


def _with_margin(low: float, high: float, possible: Limit) -> tuple[float, float]:
    margin = _MARGIN * ((high - low) or abs(high) or 1)
    least = max(possible.low, 0 if low >= 0 else -math.inf)
    return min(max(low - margin, least), low), max(min(high + margin, possible.high), high)
