"""Composition against the grade's limits, which needs no model."""

import numpy as np
import polars as pl

from platctl.datasets.assembly.joins import billet_matrix
from platctl.datasets.matrix import Matrix
from platctl.decisions.adviser import off_spec
from platctl.decisions.prediction.scored_rows import respelled
from platctl.decisions.stored_heats import own_samples
from platctl.plant.specs import Specs
from platctl.store.connection import Connection
from platctl.store.frames import finite
from platctl.store.plant.samples import Records, lone_records, read_records

_COMPOSITION = pl.Schema(
    {"grade": str, "name": str, "unit": str}
    | dict.fromkeys(("lowest", "highest", "minimum", "maximum"), float)
    | {"verdict": str}
)
_FAULTS = pl.Schema({"heat": str, "sample_id": int, "fault": str})


def records_of(connection: Connection, rows: pl.DataFrame) -> list[Records]:
    """For rows of a `HeatList`: those of the heats, and those of the samples that have none."""
    heats = read_records(connection, rows["heat_id"].drop_nulls().to_list())
    lone = lone_records(connection, rows["sample_id"])
    return [part for part in (heats, lone) if len(part.heats) or len(part.samples)]


def with_faults(connection: Connection, specs: Specs, rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of a `HeatList`, each with the `fault` of its first billet that is off-spec."""
    found, keys = [_FAULTS.to_frame()], ["heat", "sample_id"]
    for part in records_of(connection, rows) if specs.limited_parameters() else ():
        matrix = inputs_of(connection, part)
        grades = respelled(matrix.samples["grade"], specs.grades.keys()).to_list()
        found.append(matrix.samples.with_columns(fault=off_spec(specs, matrix.inputs, grades)))
    faults = pl.concat(found, how="diagonal_relaxed").select(_FAULTS.names()).drop_nulls("fault")
    faults = faults.with_columns(pl.when(pl.col("heat").is_null()).then("sample_id"))
    rows = rows.with_columns(heat=pl.when(pl.col("sample_id").is_null()).then("name"))
    faults = faults.unique(keys, keep="first")
    return rows.join(faults, keys, "left", nulls_equal=True, maintain_order="left")


def inputs_of(connection: Connection, records: Records) -> Matrix:
    """Of the heats' billets, or of samples that have no heat."""
    return (billet_matrix if len(records.heats) else own_samples)(connection, records)


def composition(connection: Connection, specs: Specs, records: Records) -> pl.DataFrame:
    """Each limited element and formula, over one heat's rows: inside, outside or unrecorded."""
    if not any(spec.composition for spec in specs.grades.values()):
        return _COMPOSITION.to_frame()
    matrix = inputs_of(connection, records)
    units, rows = {each.name: each.unit for each in matrix.parameters}, []
    grades = respelled(matrix.samples["grade"], specs.grades.keys())
    columns = matrix.inputs.to_dict()
    for grade in grades.drop_nulls().unique(maintain_order=True):
        for name, limit in specs.strictest(grade).composition.items():
            values = np.broadcast_to(specs.limited_value(name, columns), len(grades))
            values = values[grades.eq_missing(grade).to_numpy() & ~np.isnan(values)]
            ends = (values.min(), values.max()) if len(values) else (None, None)
            verdict = "outside" if limit.excludes(values).any() else "inside"
            figures = *ends, limit.low, limit.high, verdict if len(values) else "unrecorded"
            rows.append((grade, name, units.get(name), *figures))
    return finite(pl.DataFrame(rows, _COMPOSITION, orient="row"))
