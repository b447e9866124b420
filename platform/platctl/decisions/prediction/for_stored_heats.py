"""Predicting a stored heat's billets, or every heat that awaits the lab."""

from dataclasses import replace
from functools import partial

import polars as pl

from platctl.decisions.adviser import Adviser
from platctl.decisions.model_for_rows import (
    Fitting,
    billets_in_condition,
    fit_rows,
    in_own_condition,
    models_for,
)
from platctl.decisions.prediction.answer import Predictions, answer
from platctl.decisions.prediction.scored_rows import Scored, over_samples, riskiest, score_stored
from platctl.decisions.prediction.what_if import checked_changes
from platctl.decisions.requests import PredictRequest
from platctl.decisions.stored_heats import (
    averaged,
    heat_records,
    own_samples,
    pending_records,
)
from platctl.decisions.stored_samples import sample_of_id, untested_samples
from platctl.errors import listing
from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.registry.default_model import Chooser
from platctl.registry.records import ModelRecord
from platctl.store.connection import Connection, Store
from platctl.store.plant.lookups import newest_heats, valid_results, valid_results_and_bounds
from platctl.store.plant.samples import Records

_SIMILAR_HEATS = 5
_GIVE_A_TABLE = "Give the rows themselves to `platctl.predict_file()`."


def one_heat(store: Store, request: PredictRequest, progress: Progress) -> Predictions:
    with store.reading() as connection:
        parts, notes = scored_heat(connection, request, progress)
    found = answer(store, parts, notes, request, {"heat": str(request.heat).strip()}, progress)
    return replace(found, similar=next(p.similar for p in parts if p.similar is not None))


def scored_heat(
    connection: Connection, request: PredictRequest, progress: Progress
) -> tuple[list[Scored], list[str]]:
    """A part for each model, and notes. The part with the riskiest billet has the similar heats."""
    parts, level = [], request.level
    heats = heat_records(connection, str(request.heat).strip(), _GIVE_A_TABLE)
    chooser = request.chooser(connection)
    records, matrix = billets_in_condition(connection, chooser, heats)
    models, notes = models_for(chooser, matrix.samples)
    for record, rows in models:
        adviser = Adviser.load(connection, record, request.require)
        changed = checked_changes(connection, adviser, request.changes)
        keys = _keys(chooser, matrix.samples[rows], record)
        adviser = adviser.with_results(connection, keys)
        part = score_stored(adviser, keys, matrix, rows, changed, level, progress)
        if names := averaged(adviser, matrix, rows):
            part = over_samples(part, own_samples(connection, records), names, level, progress)
        parts.append(part)
    worst, row = riskiest(parts, "heat")[0]
    similar, of_bounds = _similar_heats(connection, parts[worst], row)
    parts[worst] = replace(parts[worst], similar=similar)
    return parts, notes + of_bounds


def scored_sample(
    connection: Connection, request: PredictRequest, sample_id: int, progress: Progress
) -> tuple[list[Scored], list[str]]:
    """Like `scored_heat`, for one sample from its inputs alone."""
    matrix, chooser = sample_of_id(connection, sample_id), request.chooser(connection)
    ((record, _),), notes = models_for(chooser, in_own_condition(chooser, matrix.samples))
    adviser = Adviser.load(connection, record, request.require)
    keys = _keys(chooser, matrix.samples, record)
    part = score_stored(adviser, keys, matrix, [0], {}, request.level, progress)
    if sample_id in adviser.forecaster.past.training["sample_id"] and not keys["heat"].count():
        notes.append("The model learned from this sample, so it has seen its results.")
    similar, of_bounds = _similar_heats(connection, part, 0)
    return [replace(part, similar=similar)], notes + of_bounds


def pending(
    store: Store, request: PredictRequest, progress: Progress, among: Records | None = None
) -> Predictions:
    """In a store without heats, each sample that has no result stands for itself.

    `among` are some of those heats, or some of those samples, to take in place of all.
    """
    with store.reading() as connection:
        chooser = request.chooser(connection)
        has_heats = bool(len(among.heats) if among else newest_heats(connection))
        if not has_heats and (
            lone := own_samples(connection, among) if among else untested_samples(connection)
        ):
            unit, samples = "sample_id", None
            matrix = replace(lone, samples=in_own_condition(chooser, lone.samples))
        else:
            unit, waiting = "heat", among or pending_records(connection)
            waiting, matrix = billets_in_condition(connection, chooser, waiting, progress)
            samples = None if matrix.marks["bound"].all() else own_samples(connection, waiting)
        billets = matrix.samples.with_columns(billets=pl.col("billet").count().over("heat"))
        billets = billets.with_row_index().filter(_fits(request.dimension))
        tried = _in_each_dimension(billets, chooser.records)
        fitting, parts = fit_rows(chooser, tried), []
        advisers = [
            (Adviser.load(connection, record, request.require), rows)
            for record, rows in fitting.models
        ]
    for adviser, own in advisers:
        keys, rows = _keys(chooser, tried[own], adviser.model.record), tried["index"][own].to_list()
        scored = partial(score_stored, adviser, keys, matrix, rows, {}, request.level, progress)
        if samples and (names := averaged(adviser, matrix, rows)):
            part = over_samples(scored(), samples, names, request.level, progress)
        else:
            part = scored(riskiest_by=unit)
        parts.append(part)
    worst, notes = riskiest(parts, unit), _unfitted(tried, fitting, unit)
    unfitted = tuple(notes)
    if billets.is_empty():
        lacking = f"No heat or sample awaits the lab. {_GIVE_A_TABLE}"
        notes.append("No heat awaits the lab." if has_heats else lacking)
    kept = [[row for part, row in worst if part == number] for number in range(len(parts))]
    parts = [part.take(rows) for part, rows in zip(parts, kept, strict=True) if rows]
    found = answer(store, parts, notes, request, {"pending": True}, progress)
    frames = [found.rows, _keys(chooser, billets).with_columns(billet=None, chance=None)]
    every = pl.concat(filter(lambda frame: frame.width, frames), how="diagonal_relaxed")
    every = every.unique(unit, keep="first", maintain_order=True)
    every = every.sort("chance", nulls_last=True, maintain_order=True)
    return replace(found, rows=every, unfitted=unfitted)


def _keys(
    chooser: Chooser, billets: pl.DataFrame, record: ModelRecord | None = None
) -> pl.DataFrame:
    """The condition is among them where the store's models are for several."""
    names = ["heat", "billet", "sample", "sample_id", "grade", "dimension", "condition", "billets"]
    names += ["time"] * bool(record)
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


def _unfitted(billets: pl.DataFrame, fitting: Fitting, unit: str) -> list[str]:
    scored = billets["index"].gather([row for _, rows in fitting.models for row in rows]).implode()
    what = "billets" if unit == "heat" else "steel"
    noun = "heat" if unit == "heat" else "sample"
    return [
        f"No model fits the {scope} {what} of {counted(count, noun)}, so those are not scored."
        for scope, rows in fitting.unfitted.items()
        if (count := billets[rows].filter(~pl.col("index").is_in(scored))[unit].n_unique())
    ]


def _similar_heats(
    connection: Connection, part: Scored, row: int
) -> tuple[pl.DataFrame, list[str]]:
    """The nearest other heats, with their results as the store has them now, and a note on the
    bounds that are as near."""
    forecaster, (heat, grade) = part.adviser.forecaster, part.keys["heat", "grade"].row(row)
    near = forecaster.past.similar(forecaster.predictor, part.found.x[row], grade, heat)
    if "sample_id" in part.keys.schema:
        near = near.remove(sample_id=part.keys["sample_id"][row])
    near = near.head(10 * _SIMILAR_HEATS)
    results = valid_results(connection, near["sample_id"].to_list())
    reported = valid_results_and_bounds(connection, near["sample_id"].to_list())
    reported = reported.filter(pl.col("property").is_in(part.adviser.properties))
    nearest = near.head(_SIMILAR_HEATS).join(reported, "sample_id", maintain_order="left_right")
    bounds = [
        f"{each['property']} {each['qualifier']}{each['value']:g} in"
        f" {each['heat'] or each['sample'] or 'an unnamed sample'}"
        for each in nearest.drop_nulls("qualifier").iter_rows(named=True)
    ]
    note = f"The table of similar heats leaves out these bounds: {listing(bounds)}."
    near = near.join(results, "sample_id", "semi", maintain_order="left").head(_SIMILAR_HEATS)
    near = near.select("heat", "billet", "sample", "sample_id", "grade", "distance")
    near = near.with_row_index("rank", 1).join(results, "sample_id", maintain_order="left_right")
    return near, [note] * bool(bounds)
