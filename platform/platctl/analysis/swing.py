"""The paper's influence: how far a property moves while one input crosses its whole range."""

import numpy as np
import polars as pl

from platctl.analysis.curves import curve_frame, grid, moved
from platctl.datasets.table import Floats
from platctl.registry.predictor import Predictor


def swing(predictor: Predictor, base: Floats) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The ranked swings (equation 3), and the curves that they come from (equation 2)."""
    influences, curves = [], []
    for column, variable in enumerate(predictor.model.inputs):
        values = grid(variable)
        predicted = predictor.values(moved(base, column, values))
        for output, curve in zip(predictor.model.properties, predicted.T, strict=True):
            curves.append(curve_frame(variable, output, 1, values, curve))
            influences.append(
                {
                    "property": output.name,
                    "parameter": variable.name,
                    "step": variable.step,
                    "value": float(np.ptp(curve)),
                    "unit": output.unit,
                }
            )
    rank = pl.col("value").rank("ordinal", descending=True).over("property")
    return pl.DataFrame(influences).with_columns(rank=rank), pl.concat(curves)
