"""The results that the store holds for the heats that are asked about."""

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecaster, model_inputs
from platctl.analysis.forecast.tested_steel import TestedSteel
from platctl.datasets.matrix import days, encode
from platctl.datasets.table import Table
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.plant.lookups import heat_ids
from platctl.store.plant.samples import read_records

_FEW_HEATS = 500  # more are read together with all the others


def tested_steel(
    connection: Connection, model: StoredModel, forecaster: Forecaster, keys: pl.DataFrame
) -> TestedSteel | None:
    """The valid results of the keys' heats, in the model's dimension and test condition.

    Where the plant names no heats, they are those of the model's own dataset.
    """
    kinship, past, record = forecaster.model.kinship, forecaster.past, model.record
    if not kinship:
        return None
    if not past.keys["heat"].count():
        return TestedSteel(forecaster, kinship, past.table, past.keys)
    if "heat" not in keys.schema or not (ids := heat_ids(connection, keys["heat"])):
        return None
    from platctl.datasets.assembly.joins import lab_samples, sample_matrix  # they load DuckDB

    records = read_records(connection, ids if len(ids) <= _FEW_HEATS else None)
    samples = lab_samples(connection, records).filter(
        pl.col("heat_id").is_in(ids),
        ~pl.col("void"),
        pl.col("condition").eq_missing(record.condition),
        pl.col("dimension").eq_missing(record.dimension),
    )
    if samples.is_empty():
        return None
    matrix, count = sample_matrix(connection, records, samples)[0], len(samples)
    inputs, properties = forecaster.model.inputs, forecaster.model.properties
    results = encode(matrix.results, properties, count)
    for at, variable in enumerate(properties):
        excluded = samples["excluded"].list.contains(variable.name).fill_null(False)
        results[excluded.to_numpy(), at] = np.nan
    codes = dict(zip(past.keys["heat"], past.table.heats.tolist(), strict=True))
    table = Table(
        inputs,
        properties,
        model_inputs(inputs, matrix.inputs, count),
        results,
        np.array([codes.get(heat, -1) for heat in samples["heat"]]),
        np.arange(count),
        samples["grade"].fill_null("").to_numpy().astype(str),
        days(samples["time"]),
    )
    return TestedSteel(forecaster, kinship, table, samples)
