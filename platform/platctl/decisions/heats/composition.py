"""Composition against the grade's limits, which needs no model."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from platctl.datasets.assembly.joins import billet_matrix
from platctl.datasets.matrix import Matrix
from platctl.datasets.steels import band_values, steels_of
from platctl.decisions.prediction.scored_rows import with_known_grades
from platctl.decisions.specs.applied import AppliedLimits
from platctl.decisions.stored_heats import own_samples, samples_of
from platctl.plant.specs import Specs
from platctl.store.connection import Connection
from platctl.store.frames import finite
from platctl.store.plant.samples import Records, lone_records, read_records

_COMPOSITION = pl.Schema(
    {"grade": str, "name": str, "unit": str}
    | dict.fromkeys(("lowest", "highest", "minimum", "maximum"), float)
    | {"verdict": str, "band": str, "doubt": str}
)
_FAULTS = pl.Schema({"heat": str, "sample_id": int, "fault": str, "unjudged": str})


def records_of(connection: Connection, rows: pl.DataFrame) -> list[Records]:
    """For rows of a `HeatList`: those of the heats, and those of the samples that have none."""
    heats = read_records(connection, rows["heat_id"].drop_nulls().to_list())
    lone = lone_records(connection, rows["sample_id"])
    return [part for part in (heats, lone) if len(part.heats) or len(part.samples)]


def with_faults(connection: Connection, specs: Specs, rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of a `HeatList`, each with the `fault` of its first billet that is off-spec, and the
    name of a limit that is `unjudged` for lack of a band."""
    found, keys = [_FAULTS.to_frame()], ["heat", "sample_id"]
    for part in records_of(connection, rows) if specs.limited_parameters() else ():
        matrix, limits = _limited(connection, specs, part)
        unjudged = np.full(len(matrix.samples), None)
        for name, _, _, rows_in_doubt in limits.judged(matrix.inputs.to_dict()):
            unjudged[rows_in_doubt] = name
        found.append(
            matrix.samples.with_columns(
                fault=limits.off_spec(matrix.inputs),
                unjudged=pl.Series(unjudged.tolist(), dtype=pl.String),
            )
        )
    faults = pl.concat(found, how="diagonal_relaxed").select(_FAULTS.names())
    faults = faults.with_columns(pl.when(pl.col("heat").is_null()).then("sample_id"))
    rows = rows.with_columns(heat=pl.when(pl.col("sample_id").is_null()).then("name"))
    faults = faults.group_by(keys).agg(pl.all().drop_nulls().first())
    return rows.join(faults, keys, "left", nulls_equal=True, maintain_order="left")


def inputs_of(connection: Connection, records: Records) -> Matrix:
    """Of the heats' billets, or of samples that have no heat."""
    return (billet_matrix if len(records.heats) else own_samples)(connection, records)


def _limited(
    connection: Connection, specs: Specs, records: Records
) -> tuple[Matrix, AppliedLimits]:
    matrix = inputs_of(connection, records)
    means = matrix.marks.filter(pl.col("parameter").is_in(specs.band_parameters), ~pl.col("bound"))
    if len(means) and len(records.heats) and len(records.samples.filter(~pl.col("void"))):
        matrix = _by_samples(matrix, own_samples(connection, records), means["row"])
    keys = with_known_grades(matrix.samples, {*specs.grades})
    return matrix, AppliedLimits(specs, steels_of(specs, keys, band_values(specs, matrix)))


def _by_samples(billets: Matrix, samples: Matrix, means: pl.Series) -> Matrix:
    """With its samples in place of each billet that is a mean of them, since each has its band."""
    pairs = samples_of(billets.samples, samples).filter(pl.col("billet_row").is_in(means.implode()))
    kept = sorted({*range(len(billets.samples))} - {*pairs["billet_row"]})
    parts = (billets, kept), (samples, pairs["sample_row"].unique().sort().to_list())
    marks = [
        matrix.marks.join(
            pl.DataFrame({"row": rows}, {"row": pl.UInt32}).with_row_index("at", first), "row"
        )
        for (matrix, rows), first in zip(parts, (0, len(kept)), strict=True)
    ]
    return replace(
        billets,
        samples=pl.concat([m.samples[rows] for m, rows in parts], how="diagonal_relaxed"),
        inputs=pl.concat([m.inputs[rows] for m, rows in parts], how="diagonal_relaxed"),
        marks=pl.concat(marks).with_columns(row="at").drop("at"),
    )


def composition(connection: Connection, specs: Specs, records: Records) -> pl.DataFrame:
    """Each limited element and formula, over one heat's rows of each band: inside, outside,
    unplaced or unrecorded."""
    if not any(spec.composition for spec in specs.grades.values()):
        return _COMPOSITION.to_frame()
    matrix, limits = _limited(connection, specs, records)
    units, rows = {each.name: each.unit for each in matrix.parameters}, []
    for name, values, outside, unplaced in limits.judged(matrix.inputs.to_dict()):
        own, alike = limits.composition[name], defaultdict[tuple[Any, ...], list[int]](list)
        for row in np.flatnonzero(own.at).tolist():
            alike[limits.steels.grades[row], own[row].limit, own[row].band, own[row].doubt] += [row]
        for (grade, limit, band, doubt), at in alike.items():
            known = values[at][~np.isnan(values[at])]
            ends = (known.min(), known.max()) if len(known) else (None, None)
            cases = {
                "outside": outside[at].any(),
                "unplaced": unplaced[at].any(),
                "inside": len(known),
            }
            verdict = next((word for word, holds in cases.items() if holds), "unrecorded")
            figures = *ends, limit.low, limit.high, verdict, band or None, doubt or None
            rows.append((grade, name, units.get(name), *figures))
    return finite(pl.DataFrame(rows, _COMPOSITION, orient="row"))
