"""Stuck sensors in the heats that the lab has not tested, whose predictions rest on them."""

import polars as pl

from platctl.analysis.evaluation.dead_sensors import dead_sensors, readings_by_heat
from platctl.datasets.assembly.joins import billet_matrix
from platctl.datasets.matrix import Matrix, days
from platctl.datasets.table import Table
from platctl.decisions.stored_heats import pending_records
from platctl.numerics.arrays import Integers
from platctl.registry.records import ModelRecord
from platctl.store.connection import Connection


def stuck_sensors(
    connection: Connection,
    record: ModelRecord,
    today: Matrix,
    tested: Table,
    later: Integers,
    start: float,
) -> pl.DataFrame:
    """Judge tested and untested heats in one row, so that both show the plant's campaigns.

    `later` are those of the `tested` rows of `today` that the model's dataset did not hold. A
    blank in an untested heat is no fault, since its step may be still to come. Untested heats
    from before the day `start` do not count.
    """
    waiting, rows = _untested(connection, record)
    rows = rows[~(days(waiting.samples["time"])[rows] < start)]
    keys = today.samples.with_columns(heat_group="heat_id").with_row_index("row")
    learned = keys[tested.rows].filter(~pl.col("row").is_in(later))["heat_id"].implode()
    heats = pl.concat(
        readings_by_heat(matrix, own, tested.inputs)
        for matrix, own in ((today.with_samples(keys["heat_group"]), tested.rows), (waiting, rows))
    ).drop_nulls("heat_group")
    heats = heats.sort(*["time"] * (not heats["time"].has_nulls()), "heat_group")
    is_old = heats["heat_group"].is_in(learned).cum_max(reverse=True)
    found = dead_sensors(tested.inputs, heats.filter(is_old), heats.filter(~is_old))
    return found.filter(fault="constant") if len(rows) else found.clear()


def _untested(connection: Connection, record: ModelRecord) -> tuple[Matrix, Integers]:
    """The billets that await the lab, and which of them may be of the model's steel."""
    records = pending_records(connection)
    other = records.samples.filter(pl.col("condition") != record.tested_in)["heat_id"].implode()
    billets = billet_matrix(connection, records).with_samples(
        pl.col("heat_id").alias("heat_group"), pl.col("billet_id").alias("sample_id")
    )
    fits = pl.all_horizontal(
        ~pl.col("heat_id").is_in(other),
        pl.col("dimension").is_null() | pl.col("dimension").eq_missing(record.dimension),
        record.grade is None or pl.col("grade") == record.grade,
    )
    return billets, billets.samples.select(fits).to_series().arg_true().cast(int).to_numpy()
