"""Will it pass? Predictions for a file's rows, a stored heat, or every heat that awaits the lab."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from platctl.decisions.adviser import Adviser
from platctl.decisions.model_for_rows import Fitting, billets_in_condition, fit_rows, models_for
from platctl.decisions.prediction.scored_rows import (
    Predictions,
    answer,
    over_samples,
    riskiest,
    score,
    similar_heats,
)
from platctl.decisions.stored_heats import (
    Changes,
    averaged,
    checked_changes,
    heat_records,
    input_quantities,
    inputs_at,
    own_samples,
    pending_records,
)
from platctl.ingest.options import ReadOptions
from platctl.progress import Progress, silent
from platctl.registry.default_model import Chooser, Scope
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.analyses.runs import Receipt
from platctl.store.connection import Store

__all__ = ["Predictions", "Receipt", "predict_file", "predict_heat", "predict_pending"]


def predict_file(
    store: Store,
    model: StoredModel | None,
    path: str | Path,
    *,
    dimension: float | None = None,
    condition: str | None = None,
    changes: Changes | None = None,
    require: Sequence[str] = (),
    level: float = 0.9,
    reading: ReadOptions | None = None,
    progress: Progress = silent,
) -> Predictions:
    """One row for each row of the file, in order. `require` holds limits like "Rm>=1100".

    Without `model`, each row takes the default model of its dimension, condition and grade.
    """
    from platctl.decisions.prediction import file_rows  # a stored heat needs no reader

    parts, notes, wanted = [], [], model.record.id if model else None
    with store.reading() as connection:
        chooser = Chooser(connection, wanted, Scope(dimension, condition))
        keys = file_rows.read(store, connection, chooser.records, path, reading).keys
        for record, rows in file_rows.models_of(connection, chooser, keys, path):
            chosen = model or StoredModel.load(connection, record)
            adviser = Adviser.load(connection, chosen, require)
            changed = checked_changes(connection, chosen, changes or {})
            needed = [q for q in input_quantities(connection, chosen) if q.name not in changed]
            inputs = file_rows.read(
                store, connection, [record], path, reading, needed, adviser.checked_beside_inputs()
            )
            values = inputs_at(inputs.values, rows)
            parts.append(score(adviser, keys[rows], values, changed, level, progress))
            notes += inputs.notes
    found = answer(store, parts, notes, level, {"file": str(path)})
    return replace(found, rows=found.rows.sort("row"))


def predict_heat(
    store: Store,
    heat: str,
    *,
    model: int | str | None = None,
    dimension: float | None = None,
    condition: str | None = None,
    changes: Changes | None = None,
    require: Sequence[str] = (),
    level: float = 0.9,
) -> Predictions:
    """One row for each billet of the heat, or one for the heat if it has none.

    Without `model`, each billet takes the default model of its dimension, condition and grade.
    """
    parts = []
    with store.reading() as connection:
        heats = heat_records(connection, heat)
        chooser = Chooser(connection, model, Scope(dimension, condition))
        records, matrix = billets_in_condition(connection, chooser, heats)
        models, notes = models_for(connection, chooser, matrix.samples)
        for chosen, rows in models:
            adviser = Adviser.load(connection, chosen, require)
            changed = checked_changes(connection, chosen, changes or {})
            keys = _keys(chooser, matrix.samples[rows], chosen.record)
            parts.append(score(adviser, keys, inputs_at(matrix.inputs, rows), changed, level))
            if names := averaged(chosen, matrix, rows):
                parts[-1] = over_samples(parts[-1], own_samples(connection, records), names, level)
        part, row = riskiest(parts)[0]
        parts[part] = replace(parts[part], similar=similar_heats(connection, parts[part], row))
    found = answer(store, parts, notes, level, {"heat": heat.strip()})
    return replace(found, similar=parts[part].similar)


def predict_pending(
    store: Store,
    *,
    model: int | str | None = None,
    dimension: float | None = None,
    condition: str | None = None,
    require: Sequence[str] = (),
    level: float = 0.9,
    progress: Progress = silent,
) -> Predictions:
    """One row for each heat that awaits the lab: its riskiest billet. The riskiest heat is first.

    A heat of no known dimension is tried in each that has a model. One that no model fits comes
    last, without figures.
    """
    with store.reading() as connection:
        chooser = Chooser(connection, model, Scope(dimension, condition))
        waiting = pending_records(connection)
        waiting, matrix = billets_in_condition(connection, chooser, waiting, progress)
        samples = None if matrix.marks["bound"].all() else own_samples(connection, waiting)
        billets = matrix.samples.with_columns(billets=pl.col("billet").count().over("heat"))
        billets = billets.with_row_index().filter(_fits(dimension))
        tried = _in_each_dimension(billets, chooser.records)
        fitting = fit_rows(chooser, tried)
        advisers = [
            (Adviser.load(connection, StoredModel.load(connection, record), require), tried[rows])
            for record, rows in fitting.models
        ]
    parts = []
    for adviser, own in advisers:
        keys, rows = _keys(chooser, own, adviser.model.record), own["index"].to_list()
        parts.append(score(adviser, keys, inputs_at(matrix.inputs, rows), {}, level, progress))
        if samples and (names := averaged(adviser.model, matrix, rows)):
            parts[-1] = over_samples(parts[-1], samples, names, level)
    worst = riskiest(parts)
    notes = _unfitted(tried, fitting)
    kept = [[row for part, row in worst if part == number] for number in range(len(parts))]
    parts = [part.take(rows) for part, rows in zip(parts, kept, strict=True) if rows]
    found = answer(store, parts, notes, level, {"pending": True})
    frames = [found.rows, _keys(chooser, billets).with_columns(billet=None, chance=None)]
    every = pl.concat(filter(lambda frame: frame.width, frames), how="diagonal_relaxed")
    every = every.unique("heat", keep="first", maintain_order=True)
    return replace(found, rows=every.sort("chance", nulls_last=True, maintain_order=True))


def _keys(
    chooser: Chooser, billets: pl.DataFrame, record: ModelRecord | None = None
) -> pl.DataFrame:
    """The condition is among them where the store's models are for several."""
    names = ["heat", "billet", "grade", "dimension", "condition", "billets"]
    if len({stored.condition for stored in chooser.stored}) == 1:
        names.remove("condition")
    if record:
        billets = billets.with_columns(condition=pl.lit(record.condition, pl.String))
    return billets.select(name for name in names if name in billets.schema)


def _fits(dimension: float | None) -> pl.Expr:
    return (pl.col("dimension") == dimension).fill_null(True) if dimension else pl.lit(True)


def _in_each_dimension(billets: pl.DataFrame, records: list[ModelRecord]) -> pl.DataFrame:
    """A billet of no known dimension comes once for each that has a model."""
    sizes = sorted({record.dimension for record in records if record.dimension})
    unknown = billets.filter(pl.col("dimension").is_null())
    each = [unknown.with_columns(dimension=size) for size in sizes] or [unknown]
    return pl.concat([billets.drop_nulls("dimension"), *each]).sort("index", "dimension")


def _unfitted(billets: pl.DataFrame, fitting: Fitting) -> list[str]:
    scored = billets["index"].gather([row for _, rows in fitting.models for row in rows]).implode()
    return [
        f"No model fits the {scope} billets of {heats} heats, so those are not scored."
        for scope, rows in fitting.unfitted.items()
        if (heats := billets[rows].filter(~pl.col("index").is_in(scored))["heat"].n_unique())
    ]
