"""Proving that stored numbers come from the stored model, and the model from its data."""

import json
from collections.abc import Iterator
from importlib.metadata import version

import numpy as np
import polars as pl
from sqlalchemy import Connection, Table, select

from platctl.analysis.influence.methods import SETTINGS
from platctl.audits.agreement import ROUNDING, disagreements, misranked
from platctl.datasets.assembly.todays_samples import changes_since
from platctl.datasets.dataset import Dataset, tables
from platctl.datasets.draft import Draft
from platctl.datasets.freezing.frozen_dataset import thaw
from platctl.decisions.influence.rankings import influence_run
from platctl.errors import PlatctlError, listing
from platctl.progress import Progress, silent
from platctl.registry.default_model import Chooser, Scope
from platctl.registry.predictor import Predictor
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel, TrainingData
from platctl.store.analyses.runs import Run, save_run
from platctl.store.connection import Store
from platctl.store.frames import read_frame, storable
from platctl.store.tables import all_tables, analyses
from platctl.store.tables.models import held_out_prediction, model_metric
from platctl.training.recipes import recipe_named
from platctl.training.train_model import with_rounds

Finding = tuple[str, str, str]  # subject, status, detail


def audit(
    store: Store,
    model: int | str | None = None,
    dimension: float | None = None,
    condition: str | None = None,
    *,
    retrain: bool = False,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Check one model, or all, and store the findings. `retrain` takes the default model.

    A finding's status is `ok`, `mismatch`, or `stale` where source values have changed since.
    """
    with store.reading() as connection:
        chooser = Chooser(connection, model, Scope(dimension, condition))
        records = [chooser.in_use()] if retrain else chooser.records
    found = []
    for done, record in enumerate(records):
        progress("Auditing", done, len(records))
        rows = list(_findings(store, record, retrain, progress))
        findings = pl.DataFrame(rows, schema=["subject", "status", "detail"], orient="row")
        run = Run(record.id, "audit", {"retrain": retrain}, {"audit_result": findings})
        save_run(store, run, progress)
        found.append(findings.select(pl.lit(record.id).alias("model_id"), pl.all()))
    return pl.concat(found)


def _findings(
    store: Store, record: ModelRecord, retrain: bool, progress: Progress
) -> Iterator[Finding]:
    with store.reading() as connection:
        try:
            dataset = thaw(connection, record.dataset_id)
            model = StoredModel.load(connection, record)
        except PlatctlError as error:
            yield "digests", "mismatch", str(error)
            return
        yield "digests", "ok", f"of the model and of dataset {record.dataset_id}"
        data = model.training_data(connection)
        yield _verdict("accuracy", _accuracy_faults(connection, model, data), "errors recomputed")
        yield from _influence_findings(store, connection, model, progress)
        changes = changes_since(connection, dataset.matrix)
    if changes:
        counts = listing(f"{name} ({count})" for name, count in changes.items())
        yield (
            "sources",
            "stale",
            f"corrected or undone since: {counts}. Train anew to use today's values",
        )
    else:
        yield "sources", "ok", "the store still holds the values that it learned from"
    if retrain:
        yield _retrained(model, dataset, data, progress)


def _verdict(subject: str, faults: list[str], otherwise: str) -> Finding:
    return (subject, "mismatch", listing(faults, 2)) if faults else (subject, "ok", otherwise)


def _spans(model: StoredModel) -> dict[str, float]:
    return {v.name: v.high - v.low for v in model.predictor.model.properties}


def _accuracy_faults(connection: Connection, model: StoredModel, data: TrainingData) -> list[str]:
    """Verification is run again. The folds' own models are not kept, so their stored predictions
    are taken as given, and only the errors worked out from them are checked."""
    held_out, metrics = (
        read_frame(connection, select(table).filter_by(model_id=model.record.id))
        for table in (held_out_prediction, model_metric)
    )
    faults = []
    if table := data.verification:
        prediction = model.predictor.predict(table.x)
        fresh = pl.concat(
            data.samples[table.rows].select(
                "sample_id",
                property=pl.lit(variable.name),
                measured=table.y[:, at],
                predicted=prediction.value[:, at],
                low=prediction.low[:, at],
                high=prediction.high[:, at],
            )
            for at, variable in enumerate(table.properties)
        ).drop_nans("measured")
        verified = held_out.filter(split="verification")
        faults += disagreements(
            verified, storable(held_out_prediction, fresh), ["property", "sample_id"], _spans(model)
        )
    error = pl.col("predicted") - pl.col("measured")
    errors = held_out.group_by("property", "split").agg(
        samples=pl.len(), mae=error.abs().mean(), rmse=error.pow(2).mean().sqrt()
    )
    reported = metrics.filter(pl.col("split") != "training")
    return faults + disagreements(reported, errors, ["property", "split"], {})


def _influence_findings(
    store: Store, connection: Connection, model: StoredModel, progress: Progress
) -> Iterator[Finding]:
    run = analyses.analysis_run.c
    query = select(*run["id", "method", "settings"]).where(
        run.model_id == model.record.id, run.method.in_(SETTINGS)
    )
    computed: dict[str, Run] = {}
    faults: dict[str, list[str]] = {}
    runs = connection.execute(query.order_by(run.id)).all()
    for run_id, method, settings in runs:
        if (key := json.dumps([method, settings], sort_keys=True)) not in computed:
            computed[key] = influence_run(connection, model, method, settings, progress)
        spans = dict.fromkeys(_spans(model), 1.0) if method == "sobol" else _spans(model)
        faults.setdefault(method, []).extend(
            f"run {run_id}, {fault}"
            for table, fresh in computed[key].frames.items()
            for fault in _run_faults(connection, run_id, all_tables().tables[table], fresh, spans)
        )
    for method, found in faults.items():
        ids = listing(run_id for run_id, name, _ in runs if name == method)
        yield _verdict(f"{method} influences", found, f"recomputed: run {ids}")


def _run_faults(
    connection: Connection, run_id: int, table: Table, fresh: pl.DataFrame, spans: dict[str, float]
) -> list[str]:
    stored = read_frame(connection, select(table).filter_by(analysis_run_id=run_id))
    keys = [str(key.name) for key in table.primary_key if key.name != "analysis_run_id"]
    faults = disagreements(stored, storable(table, fresh).drop("rank", strict=False), keys, spans)
    return faults + (misranked(stored) if table is analyses.influence else [])


def _retrained(
    model: StoredModel, dataset: Dataset, data: TrainingData, progress: Progress
) -> Finding:
    record, recipe = model.record, recipe_named(model.record.recipe)
    draft, rounds = with_rounds(Draft(dataset, tables(dataset)), recipe, progress)
    learn, verify = draft.tables.training, draft.tables.verification
    again = recipe.fit(learn, rounds, verify, record.settings, record.seed, progress).model
    if again.graph == model.predictor.model.graph:
        return "retraining", "ok", "the same graph, byte for byte"
    difference = "it takes other inputs"
    if again.inputs == model.predictor.model.inputs:
        x, spans = data.training.x, np.array(list(_spans(model).values()))
        gaps = abs(Predictor(again).values(x) - model.predictor.values(x)).max(axis=0)
        gap = (gaps / np.where(spans > 0, spans, 1)).max()
        if gap <= ROUNDING:
            return "retraining", "ok", "the same predictions, to rounding"
        difference = f"predictions differ by up to {gap:.2%} of a property's range"
    changed = [f"{name} {was}" for name, was in record.versions.items() if version(name) != was]
    cause = (
        f"it was trained with {listing(changed)}" if changed else "another processor can cause this"
    )
    return "retraining", "mismatch", f"{difference}; {cause}"
