"""Predictions as the table that users read."""

import numpy as np
import polars as pl

from platctl.datasets.matrix import SENSOR_CODES, encode, fill_blanks
from platctl.datasets.table import Floats, Mask, Variable
from platctl.plant.text import unused_name
from platctl.registry.predictor import Predictor


def model_inputs(inputs: tuple[Variable, ...], values: pl.DataFrame, rows: int) -> Floats:
    """(rows, inputs), NaN for a blank, an unseen text, or a sensor's code for "not measured"."""
    x = encode(values, inputs, rows)
    low, high = np.array([(variable.low, variable.high) for variable in inputs]).T
    return np.where(np.isin(x, SENSOR_CODES) & ((x < low) | (x > high)), np.nan, x)


def prediction_frame(
    predictor: Predictor, keys: pl.DataFrame, values: pl.DataFrame, level: float
) -> pl.DataFrame:
    """The keys; each property with its interval; then what makes a row less sure than that."""
    inputs = predictor.model.inputs
    x, blank = fill_blanks(model_inputs(inputs, values, len(keys)), inputs)
    prediction = predictor.predict(x, level)
    unseen = np.zeros_like(blank)
    for column, variable in enumerate(inputs):
        if variable.levels and variable.name in values.schema:
            unseen[:, column] = blank[:, column] & values[variable.name].is_not_null().to_numpy()
    columns = keys.to_dict()
    for column, output in enumerate(predictor.model.properties):
        parts = {"": prediction.value, "_low": prediction.low, "_high": prediction.high}
        for suffix, part in parts.items():
            finite = np.where(np.isfinite(part[:, column]), part[:, column], np.nan)
            columns[unused_name(output.name + suffix, columns)] = pl.Series(
                finite, nan_to_null=True
            )
    return pl.DataFrame(columns).with_columns(
        extrapolation=prediction.extrapolation | unseen.any(axis=1),
        extrapolated=_names(inputs, prediction.causes | unseen),
        filled=_names(inputs, blank),
    )


def _names(inputs: tuple[Variable, ...], marked: Mask) -> pl.Series:
    """For each row, the names of its marked inputs."""
    names = np.array([variable.name for variable in inputs])
    texts: list[str | None] = [None] * len(marked)
    for row in np.flatnonzero(marked.any(axis=1)):
        texts[row] = ", ".join(names[marked[row]])
    return pl.Series(texts, dtype=pl.String)
