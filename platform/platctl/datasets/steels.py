"""What picks the limits of a table's rows: grade, condition, dimension and the bands' values."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, numbers
from platctl.datasets.request import NO_CONDITION
from platctl.datasets.screening.missing_codes import SENSOR_CODES
from platctl.numerics.arrays import Integers
from platctl.plant.bands import DIMENSION, Spread
from platctl.plant.specs import Specs
from platctl.plant.steel_limits import Steels


def band_values(
    specs: Specs, matrix: Matrix, rows: Integers | Sequence[int] | None = None
) -> dict[str, Any]:
    """The parameters that any band is on. A mean of unequal values stands for all of them, since
    plates of 10 and 50 mm are no plate of 30 mm."""
    found: dict[str, Any] = {}
    at = slice(None) if rows is None else np.asarray(rows, np.intp)
    for name in specs.band_parameters & {*matrix.inputs.columns} if specs.band_parameters else ():
        if not (column := matrix.inputs[name]).dtype.is_numeric():
            found[name] = column.to_numpy()[at]
            continue
        means = matrix.marks.filter(pl.col("lowest") < pl.col("highest"), parameter=name)
        value = numbers(column)
        ends = np.array([value, value])
        ends[:, means["row"].to_numpy()] = means["lowest", "highest"].to_numpy().T
        found[name] = Spread(*np.where(np.isnan(value), np.nan, ends)[:, at])
    return found


def steels_of(
    specs: Specs,
    keys: pl.DataFrame,
    values: Mapping[str, Any] | pl.DataFrame,
    condition: str | None = None,
    dimension: float | None = None,
) -> Steels:
    """A `condition` holds for all rows, and a `dimension` for those that state none."""
    stated, sizes = keys.columns, np.asarray(dimension, float)
    conditions: Sequence[str] | str = condition or NO_CONDITION
    if condition is None and "condition" in stated:
        conditions = keys["condition"].fill_null(NO_CONDITION).to_list()
    if DIMENSION in specs.banded_by and DIMENSION in stated:
        own = numbers(keys[DIMENSION])
        sizes = np.where(np.isnan(own), sizes, own)
    return Steels(
        keys["grade"].to_list() if "grade" in stated else [None] * len(keys),
        conditions,
        sizes,
        {name: without_codes(values[name]) for name in specs.band_parameters if name in values},
    )


def without_codes(values: Any) -> Any:
    """A sensor's -999 is no thin plate."""
    if isinstance(values, Spread):
        return Spread(*map(without_codes, values))
    if (values := np.asarray(values)).dtype.kind not in "fi":
        return values
    return np.where(np.isin(values, SENSOR_CODES), np.nan, values)
