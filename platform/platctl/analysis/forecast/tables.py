"""A forecast as the tables that users and the store get."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecast, marked_names
from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats
from platctl.plant.text import unused_name
from platctl.registry.model import Model


def figure_columns(model: Model, found: Forecast, taken: Sequence[str]) -> list[pl.Series]:
    """Each property with its interval and, where any row has a limit for it, its chance."""
    columns: list[pl.Series] = []
    limited = found.limited()
    for at, output in enumerate(model.properties):
        parts = {"": found.value, "_low": found.low, "_high": found.high}
        for suffix, part in (parts | ({"_chance": found.chances} if limited[at] else {})).items():
            name = unused_name(output.name + suffix, [*taken, *(c.name for c in columns)])
            finite = np.where(np.isfinite(part[:, at]), part[:, at], np.nan)
            columns.append(pl.Series(name, finite, nan_to_null=True))
    return columns


def verdict_frame(model: Model, found: Forecast) -> pl.DataFrame:
    """Each row's chance, and what makes it less sure than its figures say."""
    return pl.DataFrame(
        {
            "chance": pl.Series(found.chance, nan_to_null=True),
            "extrapolation": found.extrapolation(),
            "extrapolated": found.extrapolated(model.inputs),
            "filled": marked_names(model.inputs, np.isnan(found.x)),
        }
    )


def long_frame(model: Model, found: Forecast) -> pl.DataFrame:
    """A row for each position, from 1, and property."""
    names = pl.Series([variable.name for variable in model.properties])
    row, column = np.indices(found.value.shape).reshape(2, -1)
    figures = {"predicted": found.value, "low": found.low, "high": found.high}
    figures |= {"minimum": found.bounds[..., 0], "maximum": found.bounds[..., 1]}
    figures |= {"chance": found.chances}
    return pl.DataFrame(
        {"position": row + 1, "property": names.gather(column)}
        | {name: part.ravel() for name, part in figures.items()}
    )


def input_frame(inputs: tuple[Variable, ...], x: Floats) -> pl.DataFrame:
    """The inputs as the plant records them: a text for its code, and null for NaN."""
    columns = []
    for variable, values in zip(inputs, x.T, strict=True):
        column = pl.Series(variable.name, values, nan_to_null=True)
        if variable.levels:
            column = pl.Series(variable.name, variable.levels).gather(column.cast(pl.Int64))
        columns.append(column)
    return pl.DataFrame(columns)
