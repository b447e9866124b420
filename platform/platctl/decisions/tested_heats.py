"""The results that the store holds for the heats that are asked about."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecaster, model_inputs
from platctl.analysis.forecast.tested_steel import TestedSteel
from platctl.datasets.matrix import days, encode
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.registry.uncertainty.own_results import Kinship
from platctl.store.connection import Connection
from platctl.store.memory import Memory
from platctl.store.plant.lookups import sampled_heat_ids
from platctl.store.plant.samples import read_records
from platctl.store.state import read_state

_FEW_HEATS = 500  # more are read together with all the others
_TESTED = Memory[TestedSteel | None](16)


def tested_steel(
    connection: Connection, model: StoredModel, forecaster: Forecaster, keys: pl.DataFrame
) -> TestedSteel | None:
    """The valid results of the keys' heats, in the model's dimension and test condition.

    Where the plant names no heats, they are those of the model's own dataset.
    """
    kinship, past = forecaster.model.kinship, forecaster.past
    if not kinship:
        return None
    if not past.keys["heat"].count():
        own = partial(_of_the_dataset, forecaster, kinship)
        return _TESTED.get(connection, model.record.identity, own)
    if "heat" not in keys.schema or not (ids := sampled_heat_ids(connection, keys["heat"])):
        return None
    read = partial(_of_heats, connection, model.record, forecaster, kinship, ids)
    if len(ids) > _FEW_HEATS:
        return read()
    return _TESTED.get(connection, (model.record.identity, read_state(connection), *ids), read)


def _of_the_dataset(forecaster: Forecaster, kinship: Kinship) -> TestedSteel:
    past = forecaster.past
    results = _without_bounded_heats(past.table.y, past.table.bounded, past.table.heats)
    return TestedSteel(forecaster, kinship, replace(past.table, y=results), past.keys)


def _of_heats(
    connection: Connection,
    record: ModelRecord,
    forecaster: Forecaster,
    kinship: Kinship,
    ids: list[int],
) -> TestedSteel | None:
    from platctl.datasets.assembly.joins import lab_samples, sample_matrix  # few rows need them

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
    bounded = np.isnan(encode(matrix.results, properties, count))
    bounded &= ~np.isnan(encode(matrix.at_face_value(), properties, count))
    results = _without_bounded_heats(results, bounded, samples["heat_id"].to_numpy())
    past = forecaster.past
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


def _without_bounded_heats(results: Floats, bounded: Mask, heats: Integers) -> Floats:
    """Where one of a heat's tests gave a bound, those that did not are its one-sided remainder."""
    one_sided = np.column_stack([np.isin(heats, heats[column]) for column in bounded.T])
    return np.where(one_sided, np.nan, results)
