"""What-if curves: some inputs move while the others stay."""

from dataclasses import replace

import numpy as np
import polars as pl

from platctl.datasets.table import Table, Variable, ranges_of
from platctl.numerics.arrays import Floats, Integers
from platctl.registry.offsets import Standing
from platctl.registry.predictor import Predictor

POINTS = 101
MAP_POINTS = 41


def grid(variable: Variable, points: int = POINTS) -> Floats:
    """The values that an input takes along a curve."""
    return np.linspace(variable.low, variable.high, len(variable.levels) or points)


def moved(base: Floats, column: int, values: Floats) -> Floats:
    """(values, inputs): the base point, with one input at each of the values."""
    x = np.tile(base, (len(values), 1))
    x[:, column] = values
    return x


def central_row(table: Table) -> int:
    """The training point nearest the centre of the ranges, each range counting as 1."""
    low, high = ranges_of(table.inputs)
    numeric = np.array([not v.levels for v in table.inputs]) & (high > low)
    squares = np.zeros(len(table.x))
    for at in np.flatnonzero(numeric):
        squares += ((table.x[:, at] - (low[at] + high[at]) / 2) / (high[at] - low[at])) ** 2
    return int(squares.argmin())


def random_rows(table: Table, count: int, seed: int) -> Integers:
    """Training points of as many different heats."""
    order = np.random.default_rng(seed).permutation(len(table.x))
    first_of_heat = np.unique(table.heats[order], return_index=True)[1]
    return order[np.sort(first_of_heat)[:count]]


def value_columns(variable: Variable, values: Floats) -> dict[str, pl.Series]:
    """An input's values as the store keeps them: numbers in `value`, levels in `text_value`."""
    numbers = pl.Series(values, dtype=pl.Float64, nan_to_null=True)
    if variable.levels:
        texts = pl.Series(variable.levels, dtype=pl.String).gather(numbers.cast(pl.Int64))
        return {"value": numbers.clear(len(values)), "text_value": texts}
    return {"value": numbers, "text_value": pl.Series(dtype=pl.String).clear(len(values))}


def curve_frame(
    variable: Variable, outputs: tuple[Variable, ...], point: int, values: Floats, predicted: Floats
) -> pl.DataFrame:
    """One curve for each of the outputs; `predicted` is (values, outputs)."""
    return pl.DataFrame(
        {
            "property": [output.name for output in outputs for _ in values],
            "parameter": variable.name,
            "point": point,
            "position": np.tile(np.arange(len(values)), len(outputs)),
            **value_columns(variable, np.tile(values, len(outputs))),
            "predicted": predicted.T.ravel(),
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


def as_a_shift(predictor: Predictor, x: Floats, standing: Standing) -> Standing:
    """What a heat's own results add at its own inputs, as part of the shift. They then narrow no
    interval, which on the way to another heat they could not."""
    plain = replace(standing, own=None)
    added = predictor.values(x[None], standing) - predictor.values(x[None], plain)
    return replace(plain, shift=plain.shift + added)


def line(
    predictor: Predictor, start: Floats, end: Floats, first: Standing, last: Standing, output: int
) -> pl.DataFrame:
    """The curve along which the inputs and the standing go from one point to another; a text
    changes halfway.

    Its `value` is the share of the way.
    """
    way = Variable("share of the way", "", None, 0, 1, 0)
    shares = grid(way)[:, None]
    is_text = np.array([bool(variable.levels) for variable in predictor.model.inputs])
    x = np.where(is_text, np.where(shares < 0.5, start, end), start + shares * (end - start))
    pairs = (first.shift, last.shift), (first.stretch, last.stretch), (first.doubt, last.doubt)
    shift, stretch, doubt = (one + shares * (other - one) for one, other in pairs)
    standing = Standing(shift, stretch, doubt)
    return banded(predictor.held(standing), way, output, 1, shares[:, 0], x)


def banded(
    predictor: Predictor, variable: Variable, output: int, point: int, values: Floats, x: Floats
) -> pl.DataFrame:
    """One curve with its 90% band. `x` has the inputs at each of the variable's values."""
    prediction, wanted = predictor.predict(x), (predictor.model.properties[output],)
    bounds = pl.col("low", "high")
    return (
        curve_frame(variable, wanted, point, values, prediction.value[:, [output]])
        .with_columns(
            low=prediction.low[:, output],
            high=prediction.high[:, output],
            extrapolation=prediction.extrapolation,
        )
        .with_columns(pl.when(bounds.is_finite()).then(bounds).name.keep())
    )
