"""Rows that a model has predicted, on their way to the user and the store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection, select

from platctl.analysis.forecast.comparable_heats import DRAWS
from platctl.analysis.forecast.predictions import Forecast, figure_columns, verdict_frame
from platctl.datasets.matrix import Matrix
from platctl.decisions.adviser import Adviser
from platctl.decisions.stored_heats import Changes, inputs_at, samples_of
from platctl.errors import listing
from platctl.progress import Progress, silent
from platctl.registry.intervals import heats_needed
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.plant.exclusions import excluded_results
from platctl.store.tables.plant import lab_property, lab_result, sample

_SIMILAR_HEATS = 5


@dataclass(frozen=True)
class Predictions:
    """`rows` holds the keys; for each property P the columns P, P_low, P_high and, with a limit,
    P_chance; the `chance` of meeting all limits; and the flags of docs/reference/output.md."""

    rows: pl.DataFrame
    models: list[ModelRecord]
    notes: list[str]
    limits: list[str]  # a line for each grade
    receipt: Receipt
    # For a stored heat: rank, heat, billet, sample, grade, distance, property, measured
    similar: pl.DataFrame | None = None


@dataclass(frozen=True)
class Scored:
    """The rows that one model predicted."""

    adviser: Adviser
    keys: pl.DataFrame
    flags: pl.DataFrame  # off_spec, trained_on
    found: Forecast
    changed: Changes
    averaged: Sequence[str] = ()
    similar: pl.DataFrame | None = None

    def take(self, rows: list[int]) -> "Scored":
        return replace(
            self, keys=self.keys[rows], flags=self.flags[rows], found=self.found.take(rows)
        )

    def frame(self) -> pl.DataFrame:
        model = self.adviser.forecaster.model
        last = verdict_frame(model, self.found).hstack(self.flags)
        last = last.with_columns(model_id=self.adviser.model.record.id)
        figures = figure_columns(model, self.found, self.keys.columns + last.columns)
        return self.keys.with_columns(*figures, *last)


def _grades(keys: pl.DataFrame) -> list[str | None]:
    return keys["grade"].to_list() if "grade" in keys.schema else [None] * len(keys)


def score(
    adviser: Adviser,
    keys: pl.DataFrame,
    values: pl.DataFrame,
    changed: Changes,
    level: float,
    progress: Progress = silent,
) -> Scored:
    columns = values.to_dict() | {name: pl.Series([v] * len(keys)) for name, v in changed.items()}
    values, grades = pl.DataFrame(columns), _grades(keys)
    heats = (
        keys["heat"] if "heat" in keys.schema else pl.Series([None] * len(keys), dtype=pl.String)
    )
    flags = pl.DataFrame(
        {
            "off_spec": adviser.off_spec(values, grades),
            "trained_on": adviser.forecaster.past.trained_on(heats),
        }
    )
    return Scored(adviser, keys, flags, adviser.forecast(values, grades, level, progress), changed)


def over_samples(part: Scored, samples: Matrix, names: list[str], level: float) -> Scored:
    """A mean of unequal samples is surer than any of them: span them, and take the least chance."""
    if not (names := [name for name in names if name not in part.changed]):
        return part
    billet_rows, rows = samples_of(part.keys, samples)
    keys, values = part.keys[billet_rows], inputs_at(samples.inputs, rows.to_list())
    each = score(part.adviser, keys, values, part.changed, level).found
    return replace(part, found=part.found.spanning(each, billet_rows.to_numpy()), averaged=names)


def riskiest(parts: list[Scored]) -> list[tuple[int, int]]:
    """The part and the row of each heat's billet that is least likely to pass."""
    worst: dict[str, tuple[float, int, int]] = {}
    for number, part in enumerate(parts):
        chances = np.nan_to_num(part.found.chance, nan=1.0).tolist()
        for row, (heat, chance) in enumerate(zip(part.keys["heat"], chances, strict=True)):
            worst[heat] = min(worst.get(heat, (2.0, 0, 0)), (chance, number, row))
    return [(number, row) for _, number, row in worst.values()]


def similar_heats(connection: Connection, part: Scored, row: int) -> pl.DataFrame:
    """The nearest other heats, with their results as the store has them now."""
    forecaster, (heat, grade) = part.adviser.forecaster, part.keys["heat", "grade"].row(row)
    near = forecaster.past.similar(forecaster.predictor, part.found.x[row], grade, heat)
    near = near.head(10 * _SIMILAR_HEATS)
    query = (
        select(sample.c.id.label("sample_id"), lab_property.c.name.label("property"))
        .add_columns(lab_result.c.value.label("measured"))
        .join_from(sample, lab_result, lab_result.c.sample_id == sample.c.id)
        .join(lab_property, lab_property.c.id == lab_result.c.property_id)
        .where(sample.c.id.in_(near["sample_id"]), ~sample.c.void, lab_result.c.qualifier.is_(None))
    )
    results = read_frame(connection, query.order_by(lab_property.c.id))
    excluded = excluded_results(connection)
    results = results.join(excluded, ["sample_id", "property"], "anti", maintain_order="left")
    near = near.join(results, "sample_id", "semi", maintain_order="left").head(_SIMILAR_HEATS)
    near = near.select("heat", "billet", "sample", "sample_id", "grade", "distance")
    return near.with_row_index("rank", 1).join(results, "sample_id", maintain_order="left_right")


def answer(
    store: Store, parts: list[Scored], notes: list[str], level: float, about: dict[str, Any]
) -> Predictions:
    answers, limits = [], []
    for part in parts:
        adviser = part.adviser
        results = adviser.results(part.keys.hstack(part.flags), part.found)
        if part.similar is not None:
            results["similar_heat"] = part.similar
        settings = about | adviser.settings()
        settings |= {"level": level, "set": dict(part.changed), "draws": DRAWS}
        method = "what_if" if part.changed else "predict"
        answers.append(Run(adviser.model.record.id, method, settings, results))
        notes = notes + _cautions(part, level)
        limits += adviser.limit_lines(_grades(part.keys))
    rows = pl.concat([part.frame() for part in parts] or [pl.DataFrame()], how="diagonal")
    return Predictions(
        rows,
        [part.adviser.model.record for part in parts],
        list(dict.fromkeys(notes)),
        list(dict.fromkeys(limits)),
        save_answers(store, answers) if answers else Receipt(),
    )


def _cautions(part: Scored, level: float) -> list[str]:
    adviser, found = part.adviser, part.found
    notes = adviser.cautions(_grades(part.keys), found)
    if unbounded := np.array(adviser.properties)[np.isinf(found.low[0])].tolist():
        notes.append(
            f"There is no finite {100 * level:g}% interval for {listing(unbounded)}: that needs"
            f" {heats_needed(level)} training heats with a result."
        )
    if part.averaged:
        notes.append(
            f"A heat's samples differ in {listing(part.averaged)}. The prediction is for the mean,"
            " the interval spans them all, and the chance is the riskiest's."
        )
    for marked, note in (
        (
            np.isnan(found.x).any(axis=1),
            "Inputs are unknown in {}. They are drawn from comparable training heats, and the"
            " intervals and chances allow for that.",
        ),
        (
            found.extrapolation(),
            "Inputs are unlike the training heats' in {}: the intervals and chances may not hold.",
        ),
        (
            part.flags["off_spec"].is_not_null(),
            "The composition is outside its grade's limits in {}. `chance` is for the lab test"
            " alone.",
        ),
        (
            part.flags["trained_on"].fill_null(False),
            "The model learned from the heat of {}, so it has seen those results.",
        ),
    ):
        if count := int(marked.sum()):
            notes.append(note.format("1 row" if count == 1 else f"{count:,} rows"))
    return notes
