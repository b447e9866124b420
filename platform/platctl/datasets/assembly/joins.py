"""Joining heats, billets, measurements and lab results into the wide matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from sqlalchemy import Connection, func, select

from platctl.datasets.assembly.engine import run_query
from platctl.datasets.assembly.widening import (
    WideColumns,
    in_process_order,
    load_counts,
    wide_inputs,
)
from platctl.datasets.matrix import Matrix
from platctl.plant.quantities import Quantity
from platctl.progress import Progress, silent
from platctl.store.frames import read_frame
from platctl.store.plant.current_values import read_parameters, read_properties
from platctl.store.plant.exclusions import excluded_results
from platctl.store.tables.plant import billet, heat, lab_result, sample


@dataclass(frozen=True)
class Records:
    """The store's heats, billets and samples, without their values."""

    heats: pl.DataFrame
    billets: pl.DataFrame
    samples: pl.DataFrame


def read_records(connection: Connection, heat_ids: Sequence[int] | None = None) -> Records:
    """All records, or those of some heats."""
    about_sample = ("id", "heat_id", "billet_id", "name", "retest", "grade", "dimension")
    queries = (
        (select(*heat.c["id", "name", "grade", "cast_at"]), heat.c.id),
        (select(*billet.c["id", "heat_id", "name", "dimension"]), billet.c.heat_id),
        (select(*sample.c[(*about_sample, "condition", "void", "tested_at")]), sample.c.heat_id),
    )
    return Records(
        *(
            read_frame(connection, query if heat_ids is None else query.where(key.in_(heat_ids)))
            for query, key in queries
        )
    )


def lab_samples(connection: Connection, records: Records) -> pl.DataFrame:
    """Every sample that has a lab result, with its heat, grade, dimension and time."""
    query = select(lab_result.c.sample_id, func.min(lab_result.c.source_row).label("source_row"))
    results = read_frame(connection, query.group_by(lab_result.c.sample_id))
    excluded = excluded_results(connection)
    return run_query("samples", **vars(records), results=results, excluded=excluded)


def sample_matrix(
    connection: Connection, records: Records, samples: pl.DataFrame, progress: Progress = silent
) -> tuple[Matrix, pl.DataFrame]:
    """The matrix of some of `lab_samples`, and how many of its values came from each load."""
    subjects = samples.with_row_index("row")
    owners = run_query("sample_owners", subjects=subjects, billets=records.billets)
    parameters, properties = read_parameters(connection), read_properties(connection)
    inputs, marks, input_loads = wide_inputs(connection, parameters, owners, len(samples), progress)
    results, result_loads = _results(connection, properties, subjects)
    averaged = owners.filter(pl.col("nearness") == 2)["row"].to_numpy()
    matrix = Matrix(
        samples.with_columns(billet_mean=np.isin(np.arange(len(samples)), averaged)),
        in_process_order(parameters),
        tuple(properties.values()),
        inputs,
        results,
        marks,
    )
    return matrix, pl.concat([input_loads, result_loads])


def billet_matrix(connection: Connection, records: Records, progress: Progress = silent) -> Matrix:
    """One row for each billet of the records' heats, or for the heat if it has none."""
    billets = run_query("billets", **vars(records))
    subjects = billets.with_row_index("row")
    owners = run_query("billet_owners", subjects=subjects, samples=records.samples)
    parameters = read_parameters(connection)
    inputs, marks, _ = wide_inputs(connection, parameters, owners, len(billets), progress)
    return Matrix(billets, in_process_order(parameters), (), inputs, pl.DataFrame(), marks)


def _results(
    connection: Connection, properties: dict[int, Quantity], subjects: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The wide lab results and their loads. A bound such as `>1200` is no result to learn from."""
    query = select(
        lab_result.c.property_id.label("id"), *lab_result.c["sample_id", "value", "load_id"]
    ).where(lab_result.c.qualifier.is_(None))
    cells = read_frame(connection, query).join(subjects.select("row", "sample_id"), on="sample_id")
    wide = WideColumns(properties, len(subjects))
    wide.place(cells)
    return wide.frame(), load_counts(cells.group_by("id", "load_id").len(), properties)
