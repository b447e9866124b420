"""What picks the limits of stored samples."""

import polars as pl

from platctl.datasets.assembly.engine import run_query
from platctl.datasets.assembly.joins import sample_matrix
from platctl.datasets.steels import band_values, steels_of
from platctl.plant.specs import Specs
from platctl.plant.spelling import grade_spelled
from platctl.plant.steel_limits import Steels
from platctl.store.connection import Connection
from platctl.store.plant.exclusions import excluded_results
from platctl.store.plant.samples import Records, read_records


def stored_steels(
    connection: Connection, specs: Specs, samples: pl.DataFrame, records: Records | None = None
) -> Steels:
    """For each of the `samples`: sample_id, grade and condition. They are among the `records`, by
    default the whole store's. A grade is known whatever its case and spaces, as in a prediction."""
    grades = samples["grade"].drop_nulls().unique()
    spelled = {grade: grade_spelled(grade, specs.grades) for grade in grades}
    keys = samples.select("sample_id", pl.col("grade").replace(spelled), "condition")
    if not specs.banded_by or keys.is_empty():
        return steels_of(specs, keys, {})
    records = records or read_records(connection)
    listed = keys.select("sample_id", source_row=pl.lit(None, pl.Int64)).unique()
    placed = run_query(
        "samples", **vars(records), results=listed, excluded=excluded_results(connection)
    )
    sizes = placed.select("sample_id", "dimension").with_row_index("at")
    keys = keys.join(sizes, "sample_id", maintain_order="left")
    if not specs.band_parameters:
        return steels_of(specs, keys, {})
    matrix = sample_matrix(connection, records, placed)[0]
    return steels_of(specs, keys, band_values(specs, matrix, keys["at"].to_numpy()))
