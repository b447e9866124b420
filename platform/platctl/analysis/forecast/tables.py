"""A forecast as the tables that users and the store get."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl
from pydantic_core import to_json

from platctl.analysis.forecast.predictions import Forecast, marked_names
from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats
from platctl.plant.text import unused_name
from platctl.registry.model import Model


def figure_columns(model: Model, found: Forecast, taken: Sequence[str]) -> list[pl.Series]:
    """Each property with its interval and, where any row has a limit for it, its chance."""
    columns, names, limited = [], {*taken}, found.limited()
    figures = _finite(np.array([found.value, found.low, found.high, found.chances]))
    for at, output in enumerate(model.properties):
        suffixes = ["", "_low", "_high"] + ["_chance"] * bool(limited[at])
        for suffix, part in zip(suffixes, figures, strict=False):
            names.add(name := unused_name(output.name + suffix, names))
            columns.append(pl.Series(name, part[:, at], nan_to_null=True))
    return columns


def _finite(figures: Floats) -> Floats:
    return np.where(np.isfinite(figures), figures, np.nan)


def verdict_frame(model: Model, found: Forecast) -> pl.DataFrame:
    """Each row's chance, and what makes it less sure than its figures say."""
    return pl.DataFrame(
        [
            pl.Series("chance", found.chance, nan_to_null=True),
            pl.Series("extrapolation", found.extrapolation()),
            found.extrapolated(model.inputs).alias("extrapolated"),
            marked_names(model.inputs, np.isnan(found.x)).alias("filled"),
        ]
    )


def long_frame(model: Model, found: Forecast) -> pl.DataFrame:
    """A row for each position, from 1, and property."""
    names = [variable.name for variable in model.properties]
    positions = np.arange(1, len(found.value) + 1).repeat(len(names))
    figures = {"predicted": found.value, "low": found.low, "high": found.high}
    figures |= {"minimum": found.bounds[..., 0], "maximum": found.bounds[..., 1]}
    figures |= {"chance": found.chances}
    return pl.DataFrame(
        [
            pl.Series("position", positions),
            pl.Series("property", names * len(found.value), pl.String),
            *(pl.Series(n, _finite(part).ravel(), nan_to_null=True) for n, part in figures.items()),
        ]
    )


def input_records(model: Model, x: Floats) -> pl.Series:
    """Each row of `input_frame` as a JSON object."""
    names, records = [variable.name for variable in model.inputs], []
    texts = [(at, variable.levels) for at, variable in enumerate(model.inputs) if variable.levels]
    for row in map(np.ndarray.tolist, x):
        for at, levels in texts:
            row[at] = None if math.isnan(row[at]) else levels[int(row[at])]
        records.append(to_json(dict(zip(names, row, strict=True)), inf_nan_mode="null").decode())
    return pl.Series("inputs", records, pl.String)


def input_frame(inputs: tuple[Variable, ...], x: Floats) -> pl.DataFrame:
    """The inputs as the plant records them: a text for its code, and null for NaN."""
    columns = []
    for variable, values in zip(inputs, x.T, strict=True):
        column = pl.Series(variable.name, values, nan_to_null=True)
        if variable.levels:
            column = pl.Series(variable.name, variable.levels).gather(column.cast(pl.Int64))
        columns.append(column)
    return pl.DataFrame(columns)
