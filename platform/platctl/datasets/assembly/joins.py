"""Joining heats, billets, measurements and lab results into the wide matrix."""

import numpy as np
import polars as pl

from platctl.datasets.assembly.engine import run_query
from platctl.datasets.assembly.widening import (
    WideColumns,
    in_process_order,
    load_counts,
    wide_inputs,
)
from platctl.datasets.matrix import BOUNDS, Matrix
from platctl.plant.quantities import Quantity
from platctl.progress import Progress, silent
from platctl.store.connection import Connection
from platctl.store.plant.current_values import read_parameters, read_properties
from platctl.store.plant.exclusions import excluded_results
from platctl.store.plant.measurement_reader import LEVELS
from platctl.store.plant.samples import Records, lab_results, tested_samples


def lab_samples(connection: Connection, records: Records) -> pl.DataFrame:
    """Every sample that has a lab result, with its heat, grade, dimension and time."""
    results = tested_samples(connection, records.samples["id"])
    excluded = excluded_results(connection)
    return run_query("samples", **vars(records), results=results, excluded=excluded)


def sample_matrix(
    connection: Connection, records: Records, samples: pl.DataFrame, progress: Progress = silent
) -> tuple[Matrix, pl.DataFrame]:
    """The matrix of some of `lab_samples`, and how many of its values came from each load."""
    keys = "sample_id", "heat_id", "billet_id", "dimension", "ambiguous_dimension"
    subjects = samples.select(keys).with_row_index("row")
    owners = run_query("sample_owners", subjects=subjects, billets=records.billets)
    owners = owners.cast({"level": pl.Enum(LEVELS)})  # as text it takes half of the frame's room
    parameters, properties = read_parameters(connection), read_properties(connection)
    results, bounds, result_loads = _results(connection, properties, subjects)
    inputs, marks, input_loads = wide_inputs(connection, parameters, owners, len(samples), progress)
    averaged = owners.filter(pl.col("nearness") == 2)["row"].to_numpy()
    matrix = Matrix(
        samples.with_columns(billet_mean=np.isin(np.arange(len(samples)), averaged)),
        in_process_order(parameters),
        tuple(properties.values()),
        inputs,
        results,
        marks.drop_nulls("lowest"),
        bounds,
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
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The measured results in wide form, the bounds such as `>1200`, and the loads of both."""
    cells = lab_results(connection, subjects["sample_id"])
    cells = cells.join(subjects.select("row", "sample_id"), on="sample_id")
    wide = WideColumns(properties, len(subjects))
    measured = cells.select("id", "row", pl.when(pl.col("qualifier").is_null()).then("value"))
    for (key,), own in measured.partition_by("id", as_dict=True).items():
        wide.place(key, own["row"].to_numpy(), own["value"].to_numpy())
    names = {key: quantity.name for key, quantity in properties.items()}
    name = pl.col("id").replace_strict(names, return_dtype=pl.String)
    bounds = cells.drop_nulls("qualifier").with_columns(property=name).select(BOUNDS.names())
    loads = load_counts(cells.group_by("id", "load_id").len(), properties)
    return wide.frame(), bounds.cast(BOUNDS).sort("row", "property"), loads
