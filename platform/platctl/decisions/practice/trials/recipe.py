"""The steel of a trial in figures, where no grade says what it is."""

import numpy as np
import polars as pl

from platctl.decisions.practice.trials.ground import Ground
from platctl.plant.names import is_chemistry
from platctl.registry.trial_steel import is_recorded

_USUAL = 0.1, 0.5, 0.9
_SHORT = 30  # so many inputs are all given, since one of uncertain effect may matter too


def recipe_of(ground: Ground) -> list[str]:
    """The like heats' elements, and their other settings that bear on a property or its limits.
    There is none where the grade's heats are all alike."""
    start, aims = ground.start, ground.field.aims
    if start.grade and len(aims.practice.x) == aims.practice.among:
        return []
    model, like = aims.forecaster.model, aims.forecaster.past.table.rows[aims.practice.rows]
    matters = ground.evidence.matters(np.ones(len(model.properties), dtype=bool))
    wanted = {
        variable.name
        for variable, does in zip(model.inputs, matters, strict=True)
        if does or len(model.inputs) <= _SHORT or is_chemistry(variable.name, variable.step)
    }
    wanted |= start.adviser.specs.band_parameters
    wanted -= {*ground.names, *ground.followers.derived}
    return [
        f"{each.name} {usual}"
        for each in ground.dataset.recorded()
        if each.name in wanted
        and (usual := _usual(ground.dataset.inputs[each.name][like], each.unit))
    ]


def _usual(column: pl.Series, unit: str | None) -> str | None:
    if not len(column := column.drop_nulls()):
        return None
    if not column.dtype.is_numeric():
        return str(column.mode().sort()[0])
    figures = np.quantile(column.to_numpy(), _USUAL, method="nearest")
    if not is_recorded(column.name, figures)[1]:
        return None
    low, middle, high = (
        np.format_float_positional(v, 4, fractional=False, trim="-") for v in figures
    )
    unit = f" {unit}" if unit and f"({unit})" not in column.name else ""
    return f"{middle}{unit}" + f" ({low} to {high})" * (low != high)
