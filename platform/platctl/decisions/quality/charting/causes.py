"""A chart's steps, and whether the model's inputs or something unrecorded lie behind each."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from platctl.analysis.quality.control.levels import gaps_beside, steps_in
from platctl.analysis.quality.control.readings import Readings
from platctl.analysis.quality.steps import LEAST_RUN, Step, shifts_at
from platctl.datasets.table import ranges_of
from platctl.decisions.quality.charting.heats import ChartedHeats
from platctl.decisions.quality.history.models import Modelled
from platctl.numerics.arrays import Floats, Mask
from platctl.registry.predictor import SLIGHT_EXCESS

_MINOR = 1 / 3  # of a shift: a smaller part of it is not named as a cause
_STEPS = pl.Schema(
    {"at": int, "earliest": int, "latest": int, "gradual": bool, "size": float, "margin": float}
    | {"error_size": float, "error_margin": float, "cause": str}
)


def explained_steps(values: Readings, errors: Readings | None, untried: Mask) -> pl.DataFrame:
    """The steps of the values and of the errors, oldest first. `untried` marks the heats whose
    inputs lie beyond what the model learned from."""
    own = steps_in(values)
    in_errors = steps_in(errors) if errors else []
    steps = _merged(own, in_errors)
    cuts = [step.at for step, _ in steps]
    sizes = shifts_at(gaps_beside(values, cuts), cuts)
    missed = shifts_at(gaps_beside(errors, cuts), cuts) if errors else sizes * np.nan
    rows, ends = [], [*cuts[1:], len(untried)]
    for (step, of_errors), size, miss, end in zip(steps, sizes, missed, ends, strict=False):
        cause = _cause(size, miss, of_errors)
        if cause in ("unrecorded", "both") and untried[step.at : end].mean() > 0.5:
            cause = "extrapolation"
        rows.append((step.at, step.earliest, step.latest, step.gradual, *size, *miss, cause))
    return pl.DataFrame(rows, _STEPS, orient="row").fill_nan(None).drop_nulls("size")


def untried_heats(heats: ChartedHeats, models: Sequence[Modelled]) -> Mask:
    untried = np.zeros(len(heats.frame), dtype=bool)
    for each in models:
        low, high = ranges_of(each.adviser.forecaster.model.inputs)
        beyond = np.abs(each.x - each.x.clip(low, high)) > SLIGHT_EXCESS * (high - low)
        untried[heats.place[each.at[beyond.any(axis=1)]]] = True
    return untried


def heat_causes(gaps: Floats, error_gaps: Floats, untried: Mask) -> pl.Series:
    """For heats whose values and errors lie these distances from their centres."""
    unexplained, whole = error_gaps * np.sign(gaps), np.abs(gaps)
    causes = np.select(
        [unexplained < _MINOR * whole, untried, unexplained < (1 - _MINOR) * whole],
        ["inputs", "extrapolation", "both"],
        "unrecorded",
    )
    return pl.Series("cause", causes).set(pl.Series(np.isnan(gaps + error_gaps)), None)


def _merged(own: list[Step], in_errors: list[Step]) -> list[tuple[Step, bool]]:
    """A step that both show has the surer date. The flag says whether the errors show it."""
    merged, others = [], list(own)
    for step in in_errors:
        twins = [
            each
            for each in others
            if each.earliest - LEAST_RUN < step.latest and step.earliest < each.latest + LEAST_RUN
        ]
        twins = sorted(twins, key=lambda each: abs(each.at - step.at))[:1]
        others = [each for each in others if each not in twins]
        merged.append((min(step, *twins, step, key=lambda s: s.latest - s.earliest), True))
    return sorted(merged + [(step, False) for step in others], key=lambda pair: pair[0].at)


def _cause(size: Floats, missed: Floats, in_errors: bool) -> str | None:
    """Each of the two is a shift and its margin."""
    if np.isnan(missed[0]):
        return None
    (whole, margin), (rest, doubt) = size, missed
    part = _MINOR * abs(whole)
    errors_moved = in_errors or (abs(rest) > doubt and abs(rest) > part)
    # The predictions' scatter is what the errors lack of the values'.
    inputs_doubt = np.sqrt(max(margin**2 - doubt**2, 0))
    inputs_moved = abs(whole - rest) > max(inputs_doubt, _MINOR * max(abs(whole), abs(rest)))
    if errors_moved:
        return "both" if inputs_moved else "unrecorded"
    return "inputs" if inputs_moved and abs(rest) + doubt < abs(whole) else "unclear"
