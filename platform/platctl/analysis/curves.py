"""What-if curves: one input moves over its training range while the others stay."""

import numpy as np
import polars as pl

from platctl.datasets.table import Floats, Integers, Table, Variable
from platctl.registry.predictor import Predictor

POINTS = 101


def grid(variable: Variable) -> Floats:
    """The values that an input takes along a curve."""
    count = len(variable.levels) or POINTS
    return np.linspace(variable.low, variable.high, count)


def moved(base: Floats, column: int, values: Floats) -> Floats:
    """(values, inputs): the base point, with one input at each of the values."""
    x = np.tile(base, (len(values), 1))
    x[:, column] = values
    return x


def central_row(table: Table) -> int:
    """The training point nearest the centre of the ranges, each range counting as 1."""
    low, high = np.array([(v.low, v.high) for v in table.inputs]).T
    numeric = np.array([not v.levels for v in table.inputs]) & (high > low)
    offsets = (table.x - (low + high) / 2)[:, numeric] / (high - low)[numeric]
    return int(np.argmin((offsets**2).sum(axis=1)))


def random_rows(table: Table, count: int, seed: int) -> Integers:
    """Training points of as many different heats."""
    order = np.random.default_rng(seed).permutation(len(table.x))
    first_of_heat = np.unique(table.heats[order], return_index=True)[1]
    return order[np.sort(first_of_heat)[:count]]


def value_columns(variable: Variable, values: Floats) -> dict[str, pl.Series]:
    """An input's values as the store keeps them: numbers in `value`, levels in `text_value`."""
    blank = [None] * len(values)
    texts = [variable.levels[int(code)] for code in values] if variable.levels else blank
    return {
        "value": pl.Series(blank if variable.levels else values, dtype=pl.Float64),
        "text_value": pl.Series(texts, dtype=pl.String),
    }


def curve_frame(
    variable: Variable, output: Variable, point: int, values: Floats, predicted: Floats
) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "property": output.name,
            "parameter": variable.name,
            "point": point,
            "position": np.arange(len(values)),
            **value_columns(variable, values),
            "predicted": predicted,
        }
    )


def point_frame(inputs: tuple[Variable, ...], x: Floats, sample_ids: pl.Series) -> pl.DataFrame:
    """Base points, numbered from 1, with a row for each input."""
    return pl.concat(
        pl.DataFrame(
            {
                "point": np.arange(1, len(x) + 1),
                "parameter": variable.name,
                "sample_id": sample_ids,
                **value_columns(variable, column),
            }
        )
        for variable, column in zip(inputs, x.T, strict=True)
    )


def sweep(predictor: Predictor, bases: Floats, column: int, output: int) -> pl.DataFrame:
    """The paper's Figure 5: one curve around each base point, with its 90% band."""
    variable, wanted = predictor.model.inputs[column], predictor.model.properties[output]
    values, curves = grid(variable), []
    for point, base in enumerate(bases, 1):
        prediction = predictor.predict(moved(base, column, values))
        curves.append(
            curve_frame(variable, wanted, point, values, prediction.value[:, output]).with_columns(
                low=prediction.low[:, output],
                high=prediction.high[:, output],
                extrapolation=prediction.extrapolation,
            )
        )
    return pl.concat(curves)
