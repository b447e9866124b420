"""Will it pass? Predictions for a file's rows, a stored heat, or every heat that awaits the lab."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection, select

from platctl.analysis.comparable import DRAWS
from platctl.analysis.predictions import Forecast, figure_columns, verdict_frame
from platctl.api.advising import Adviser
from platctl.api.models import StoredModel
from platctl.api.subjects import (
    Changes,
    checked_changes,
    heat_records,
    input_quantities,
    inputs_of,
    models_for,
    pending_records,
)
from platctl.datasets.assembly import billet_matrix
from platctl.datasets.matrix import Matrix
from platctl.errors import listing
from platctl.ingest.inputs import loaded_roles, read_inputs
from platctl.ingest.options import ReadOptions
from platctl.progress import Progress, silent
from platctl.registry.calibration import heats_needed
from platctl.registry.records import ModelRecord, choose_model, model_records
from platctl.store.answers import Answer, Receipt, store_promptly
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.tables.datasets import dataset_load
from platctl.store.tables.decisions import similar_heat
from platctl.store.tables.plant import lab_property, lab_result, sample

_SIMILAR_HEATS = 5
_KEYS = ("heat", "billet", "grade", "dimension")


@dataclass(frozen=True)
class Predictions:
    """`rows` holds the keys; for each property P the columns P, P_low, P_high and, with a limit,
    P_chance; the `chance` of meeting all limits; and the flags that docs/decisions.md lists."""

    rows: pl.DataFrame
    models: list[ModelRecord]
    notes: list[str]
    limits: list[str]  # a line for each grade
    receipt: Receipt
    # For a stored heat: rank, heat, billet, sample, grade, distance, property, measured
    similar: pl.DataFrame | None = None


@dataclass(frozen=True)
class _Scored:
    """The rows that one model predicted."""

    adviser: Adviser
    keys: pl.DataFrame
    flags: pl.DataFrame  # off_spec, trained_on
    found: Forecast
    changed: Changes
    similar: pl.DataFrame | None = None

    def take(self, rows: list[int]) -> "_Scored":
        return replace(
            self, keys=self.keys[rows], flags=self.flags[rows], found=self.found.take(rows)
        )

    def frame(self) -> pl.DataFrame:
        model = self.adviser.forecaster.model
        last = verdict_frame(model, self.found).hstack(self.flags)
        last = last.with_columns(model_id=self.adviser.model.record.id)
        figures = figure_columns(model, self.found, self.keys.columns + last.columns)
        return self.keys.with_columns(*figures, *last)


def predict_file(
    store: Store,
    model: StoredModel,
    path: str | Path,
    *,
    changes: Changes | None = None,
    require: Sequence[str] = (),
    level: float = 0.9,
    reading: ReadOptions | None = None,
    progress: Progress = silent,
) -> Predictions:
    """One row for each row of the file, in order. `require` holds limits like "Rm>=1100"."""
    with store.reading() as connection:
        adviser = Adviser.load(connection, model, require)
        changed = checked_changes(connection, model, changes or {})
        needed = [q for q in input_quantities(connection, model) if q.name not in changed]
        loads = select(dataset_load.c.load_id).filter_by(dataset_id=model.record.dataset_id)
        load_ids = set(connection.scalars(loads))
    inputs = read_inputs(path, needed, reading, loaded_roles(store, load_ids))
    scored = _score(adviser, inputs.keys, inputs.values, changed, level, progress)
    return _answer(store, [scored], inputs.notes, level, {"file": str(path)})


def predict_heat(
    store: Store,
    heat: str,
    *,
    model: int | str | None = None,
    dimension: float | None = None,
    changes: Changes | None = None,
    require: Sequence[str] = (),
    level: float = 0.9,
) -> Predictions:
    """One row for each billet of the heat, or one for the heat if it has none.

    Without `model`, each dimension's billets take that dimension's default model.
    """
    parts = []
    with store.reading() as connection:
        matrix = heat_matrix(connection, heat)
        models, notes = models_for(connection, matrix.samples, model, dimension)
        for chosen, rows in models:
            adviser = Adviser.load(connection, chosen, require)
            changed = checked_changes(connection, chosen, changes or {})
            keys = matrix.samples.select(_KEYS)[rows]
            parts.append(_score(adviser, keys, inputs_of(matrix, rows), changed, level))
            notes += _averages(chosen, matrix, rows)
        part, row = _riskiest(parts)[0]
        parts[part] = replace(parts[part], similar=_similar(connection, parts[part], row))
    found = _answer(store, parts, notes, level, {"heat": heat.strip()})
    return replace(found, similar=parts[part].similar)


def predict_pending(
    store: Store,
    *,
    model: int | str | None = None,
    dimension: float | None = None,
    require: Sequence[str] = (),
    level: float = 0.9,
    progress: Progress = silent,
) -> Predictions:
    """One row for each heat that awaits the lab: its riskiest billet. The riskiest heat is first.

    A heat of no known dimension is tried in each that has a model. One that no model fits comes
    last, without figures.
    """
    with store.reading() as connection:
        matrix = billet_matrix(connection, pending_records(connection), progress)
        records = _default_models(connection, model, dimension, matrix.samples["dimension"])
        advisers = [
            Adviser.load(connection, StoredModel.load(connection, r), require) for r in records
        ]
    billets = matrix.samples.select(*_KEYS, billets=pl.col("billet").count().over("heat"))
    billets = billets.with_row_index().filter(_fits(dimension))
    parts = []
    for adviser in advisers:
        size = adviser.model.record.dimension
        own = billets.filter(_fits(size) if size or model else pl.col("dimension").is_null())
        if rows := own["index"].to_list():
            keys = own.drop("index").with_columns(pl.col("dimension").fill_null(pl.lit(size)))
            parts.append(_score(adviser, keys, inputs_of(matrix, rows), {}, level, progress))
    worst = _riskiest(parts)
    notes = _unfitted(billets, parts)
    kept = [[row for part, row in worst if part == number] for number in range(len(parts))]
    parts = [part.take(rows) for part, rows in zip(parts, kept, strict=True) if rows]
    found = _answer(store, parts, notes, level, {"pending": True})
    frames = [found.rows, billets.drop("index").with_columns(billet=None, chance=None)]
    every = pl.concat(filter(lambda frame: frame.width, frames), how="diagonal_relaxed")
    every = every.unique("heat", keep="first", maintain_order=True)
    return replace(found, rows=every.sort("chance", nulls_last=True, maintain_order=True))


def heat_matrix(connection: Connection, heat: str) -> Matrix:
    return billet_matrix(connection, heat_records(connection, heat))


def _default_models(
    connection: Connection, wanted: int | str | None, dimension: float | None, sizes: pl.Series
) -> list[ModelRecord]:
    covered = dict.fromkeys(record.dimension for record in model_records(connection))
    if wanted is not None or dimension is not None or len(covered) < 2:
        return [choose_model(connection, wanted, dimension)]
    needed = [size for size in covered if size and (size in sizes or sizes.has_nulls())]
    return [choose_model(connection, None, size) for size in needed]


def _fits(dimension: float | None) -> pl.Expr:
    return (pl.col("dimension") == dimension).fill_null(True) if dimension else pl.lit(True)


def _unfitted(billets: pl.DataFrame, parts: list[_Scored]) -> list[str]:
    fitted = {size for part in parts for size in part.keys["dimension"]}
    left = billets.drop_nulls("dimension").group_by("dimension").agg(pl.col("heat").n_unique())
    return [
        f"No model fits the {size:g} mm billets of {heats} heats, so those are not scored."
        for size, heats in left.sort("dimension").iter_rows()
        if size not in fitted
    ]


def _grades(keys: pl.DataFrame) -> list[str | None]:
    return keys["grade"].to_list() if "grade" in keys.schema else [None] * len(keys)


def _score(
    adviser: Adviser,
    keys: pl.DataFrame,
    values: pl.DataFrame,
    changed: Changes,
    level: float,
    progress: Progress = silent,
) -> _Scored:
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
    return _Scored(adviser, keys, flags, adviser.forecast(values, grades, level, progress), changed)


def _riskiest(parts: list[_Scored]) -> list[tuple[int, int]]:
    """The part and the row of each heat's billet that is least likely to pass."""
    worst: dict[str, tuple[float, int, int]] = {}
    for number, part in enumerate(parts):
        chances = np.nan_to_num(part.found.chance, nan=1.0).tolist()
        for row, (heat, chance) in enumerate(zip(part.keys["heat"], chances, strict=True)):
            worst[heat] = min(worst.get(heat, (2.0, 0, 0)), (chance, number, row))
    return [(number, row) for _, number, row in worst.values()]


def _similar(connection: Connection, part: _Scored, row: int) -> pl.DataFrame:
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
    near = near.join(results, "sample_id", "semi", maintain_order="left").head(_SIMILAR_HEATS)
    near = near.select("heat", "billet", "sample", "sample_id", "grade", "distance")
    return near.with_row_index("rank", 1).join(results, "sample_id", maintain_order="left_right")


def _answer(
    store: Store, parts: list[_Scored], notes: list[str], level: float, about: dict[str, Any]
) -> Predictions:
    answers, limits = [], []
    for part in parts:
        adviser = part.adviser
        results = adviser.results(part.keys.hstack(part.flags), part.found)
        if part.similar is not None:
            results[similar_heat] = part.similar
        settings = about | adviser.settings()
        settings |= {"level": level, "set": dict(part.changed), "draws": DRAWS}
        method = "what_if" if part.changed else "predict"
        answers.append(Answer(adviser.model.record.id, method, settings, results))
        notes = notes + _cautions(part, level)
        limits += adviser.limit_lines(_grades(part.keys))
    rows = pl.concat([part.frame() for part in parts] or [pl.DataFrame()], how="diagonal")
    return Predictions(
        rows,
        [part.adviser.model.record for part in parts],
        list(dict.fromkeys(notes)),
        list(dict.fromkeys(limits)),
        store_promptly(store, answers) if answers else Receipt(),
    )


def _cautions(part: _Scored, level: float) -> list[str]:
    adviser, found = part.adviser, part.found
    notes = adviser.cautions(_grades(part.keys), found)
    if unbounded := np.array(adviser.properties)[np.isinf(found.low[0])].tolist():
        notes.append(
            f"There is no finite {100 * level:g}% interval for {listing(unbounded)}: that needs"
            f" {heats_needed(level)} training heats with a result."
        )
    for marked, note in (
        (
            np.isnan(found.x).any(axis=1),
            "Inputs are unknown in {}. They are drawn from comparable training heats, and the"
            " intervals and chances allow for that.",
        ),
        (
            found.causes.any(axis=1),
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


def _averages(model: StoredModel, matrix: Matrix, rows: list[int]) -> list[str]:
    means = set(matrix.marks.filter(pl.col("row").is_in(rows), ~pl.col("bound"))["parameter"])
    names = [v.name for v in model.predictor.model.inputs if v.name in means]
    if not names:
        return []
    return [f"The heat's samples differ in {listing(names)}; the prediction is for their mean."]
