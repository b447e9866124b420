"""The heats that were really made nearest to a proposal, with their results."""

import numpy as np
import polars as pl

from platctl.analysis.forecast.comparable_heats import distances
from platctl.analysis.optimization.region import NEAR_HEATS
from platctl.decisions.optimization.freedom import Freedom
from platctl.decisions.optimization.start import Start
from platctl.numerics.arrays import Floats
from platctl.plant.text import unused_name
from platctl.store.connection import Connection
from platctl.store.plant.lookups import valid_results


def nearest_heats(
    connection: Connection, start: Start, freedom: Freedom, setting: Floats
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row for each heat, for the user; and one for each result, for the store.

    Of the heats that lie nearest in the varied parameters, these are the most alike in the others.
    """
    aims, past = freedom.aims, freedom.aims.forecaster.past
    heats = past.table.heats[freedom.region.near_rows(setting)]
    rows, x = np.flatnonzero(np.isin(past.table.heats, heats)), aims.centre.copy()
    x[aims.varied] = setting
    near = past.keys[rows].select("heat", "billet", "sample", "sample_id", "grade")
    apart = distances(aims.predictor, x, past.table.x[rows])
    near = near.with_columns(distance=apart, row=rows, group=past.table.heats[rows])
    results = valid_results(connection, near["sample_id"].to_list())
    near = near.join(results, "sample_id", "semi", maintain_order="left")
    near = near.filter(pl.col("heat").ne_missing(start.keys["heat"][0] or ""))
    near = near.sort(pl.col("grade").ne_missing(start.grade), "distance", "sample_id")
    near = near.unique("group", keep="first", maintain_order=True).drop("group")
    near = near.head(NEAR_HEATS).with_row_index("rank", 1)
    values, near = past.table.x[near["row"].to_numpy()][:, aims.varied], near.drop("row")
    stored = near.join(results, "sample_id", maintain_order="left_right")

    columns = dict(zip((each.name for each in freedom.varied), values.T.tolist(), strict=True))
    measured = {(key, name): value for key, name, value in results.iter_rows()}
    for name in start.adviser.properties:
        columns[unused_name(name, columns)] = [
            measured.get((key, name), np.nan) for key in near["sample_id"]
        ]
    for name, column in columns.items():
        series = pl.Series(unused_name(name, near.columns), column, pl.Float64)
        near = near.with_columns(series.fill_nan(None))
    return near, stored
