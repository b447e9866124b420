"""Composition against the grade's limits, which needs no model."""

import numpy as np
import polars as pl

from platctl.datasets.assembly.joins import billet_matrix
from platctl.datasets.matrix import Matrix
from platctl.decisions.stored_heats import own_samples
from platctl.plant.specs import Specs
from platctl.store.connection import Connection
from platctl.store.frames import finite
from platctl.store.plant.samples import Records

_COMPOSITION = pl.Schema(
    {"grade": str, "name": str, "unit": str}
    | dict.fromkeys(("lowest", "highest", "minimum", "maximum"), float)
    | {"verdict": str}
)


def inputs_of(connection: Connection, records: Records) -> Matrix:
    """Of the heats' billets, or of samples that have no heat."""
    return (billet_matrix if len(records.heats) else own_samples)(connection, records)


def composition(connection: Connection, specs: Specs, records: Records) -> pl.DataFrame:
    """Each limited element and formula, over one heat's rows: inside, outside or unrecorded."""
    if not any(spec.composition for spec in specs.grades.values()):
        return _COMPOSITION.to_frame()
    matrix = inputs_of(connection, records)
    units, rows = {each.name: each.unit for each in matrix.parameters}, []
    grades, columns = matrix.samples["grade"], matrix.inputs.to_dict()
    for grade in grades.drop_nulls().unique(maintain_order=True):
        for name, limit in specs.of(grade).composition.items():
            values = np.broadcast_to(specs.limited_value(name, columns), len(grades))
            values = values[grades.eq_missing(grade).to_numpy() & ~np.isnan(values)]
            ends = (values.min(), values.max()) if len(values) else (None, None)
            verdict = "outside" if limit.excludes(values).any() else "inside"
            figures = *ends, limit.low, limit.high, verdict if len(values) else "unrecorded"
            rows.append((grade, name, units.get(name), *figures))
    return finite(pl.DataFrame(rows, _COMPOSITION, orient="row"))
