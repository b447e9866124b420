"""The checks of an audit, in order: digests, accuracy, refresh, influences, sources, retraining."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from platctl.analysis.influence.methods import SETTINGS
from platctl.audits.agreement import (
    ROUNDING,
    disagreements,
    misranked,
    prediction_gap,
    property_spans,
)
from platctl.audits.older_runs import value_faults
from platctl.audits.retraining import retrained
from platctl.datasets.assembly.todays_samples import changes_since
from platctl.datasets.freezing.frozen_dataset import thaw
from platctl.datasets.freezing.newer_results import NewerResults
from platctl.datasets.matrix import Matrix
from platctl.decisions.influence.rankings import influence_run
from platctl.errors import Code, PlatctlError, listing
from platctl.progress import Progress
from platctl.registry.predictor import Predictor
from platctl.registry.records import METHOD_VERSION as TRAINING_VERSION
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel, TrainingData
from platctl.store.analyses.runs import METHOD_VERSION, Run, add_run
from platctl.store.analyses.stored_runs import rows_of, runs_of
from platctl.store.connection import Connection, Store
from platctl.store.models.trained import read_held_out, read_metrics
from platctl.training.refresh import refreshed

Finding = tuple[str, str, str]  # subject, status, detail

_log = logging.getLogger(__name__)


def audit_models(
    store: Store, records: list[ModelRecord], retrain: bool, progress: Progress
) -> pl.DataFrame:
    """The findings are stored once all the models are checked."""
    found = {}
    for done, record in enumerate(records):
        progress("Auditing", done, len(records))
        rows = list(_findings(store, record, retrain, progress))
        found[record.id] = pl.DataFrame(rows, schema=["subject", "status", "detail"], orient="row")
        for subject, _, detail in found[record.id].filter(status="mismatch").iter_rows():
            _log.warning("Model %d fails its audit of %s: %s", record.id, subject, detail)
    with store.writing(progress) as connection:
        for key, part in found.items():
            add_run(connection, Run(key, "audit", {"retrain": retrain}, {"audit_result": part}))
    return pl.concat(
        part.select(pl.lit(key).alias("model_id"), pl.all()) for key, part in found.items()
    )


def _findings(
    store: Store, record: ModelRecord, retrain: bool, progress: Progress
) -> Iterator[Finding]:
    with store.reading() as connection:
        try:
            dataset = thaw(connection, record.dataset_id)
            model = StoredModel.load(connection, record, cached=False)
            trained, newer = model.as_trained(connection, False), model.newer_results(connection)
            verified = replace(trained.verified(connection, cached=False), record=record)
        except PlatctlError as error:
            if error.code != Code.DAMAGED_RECORD:
                raise
            yield "digests", "mismatch", str(error)
            return
        yield "digests", "ok", f"of the model and of dataset {record.dataset_id}"
        faults = _accuracy_faults(connection, verified, verified.training_data(connection))
        yield _verdict("accuracy", faults, "errors recomputed")
        if newer:
            yield _refresh(connection, model, trained, newer)
        yield from _influences(connection, model, dataset.matrix.samples, progress)
        yield _sources(connection, [dataset.matrix, *([newer.matrix] if newer else [])], progress)
    if retrain and trained.record.method_version < TRAINING_VERSION:
        yield "retraining", "not_repeatable", "not repeatable: an older method trained it"
    elif retrain:
        fits = trained.predictor, verified.predictor
        agrees, detail = retrained(record, fits, dataset, progress)
        yield "retraining", "ok" if agrees else "mismatch", detail


def _verdict(subject: str, faults: list[str], otherwise: str) -> Finding:
    return (subject, "mismatch", listing(faults, 2)) if faults else (subject, "ok", otherwise)


def _accuracy_faults(connection: Connection, model: StoredModel, data: TrainingData) -> list[str]:
    """Verification is run again. The folds' own models are not kept, so their stored predictions
    are taken as given, and only the errors worked out from them are checked."""
    held_out, faults = read_held_out(connection, model.record.id), []
    if table := data.verification:
        prediction = model.predictor.predict(table.x, standing=model.predictor.standing_in(table))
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
        spans = property_spans(model.predictor.model)
        faults += disagreements(verified, fresh, ["property", "sample_id"], spans)
    error = pl.col("predicted") - pl.col("measured")
    errors = held_out.group_by("property", "split").agg(
        samples=pl.len(), mae=error.abs().mean(), rmse=error.pow(2).mean().sqrt()
    )
    reported = read_metrics(connection, model.record.id).filter(pl.col("split") != "training")
    return faults + disagreements(reported, errors, ["property", "split"], {})


def _refresh(
    connection: Connection, model: StoredModel, trained: StoredModel, newer: NewerResults
) -> Finding:
    if model.record.is_of_older_method:
        return "refresh", "not_repeatable", "not repeatable: an older method refreshed it"
    table = newer.table(trained.predictor.model.inputs, trained.predictor.model.properties)
    again = refreshed(trained.predictor, trained.training_data(connection).training, table)
    gap = prediction_gap(model.predictor, Predictor(again), table)
    source = f"from model {trained.record.id} and {len(table.rows):,} newer samples"
    if gap > ROUNDING:
        return "refresh", "mismatch", f"{source}, predictions differ by {gap:.2%} of a range"
    return "refresh", "ok", f"repeated {source}"


def _influences(
    connection: Connection, model: StoredModel, samples: pl.DataFrame, progress: Progress
) -> Iterator[Finding]:
    """Runs of an older method are checked apart, since they cannot be made again."""
    runs = runs_of(connection, model.record.id, SETTINGS)
    spans = property_spans(model.predictor.model)
    computed: dict[str, Run] = {}
    checked: dict[tuple[str, bool], dict[int, list[str]]] = {}
    for run_id, method, settings, version in runs:
        if repeatable := version == METHOD_VERSION:
            if (key := json.dumps([method, settings], sort_keys=True)) not in computed:
                computed[key] = influence_run(connection, model, method, settings, progress)
            scale = dict.fromkeys(spans, 1.0) if method in ("sobol", "failures") else spans
            found = _run_faults(connection, run_id, computed[key], scale)
        else:
            found = value_faults(connection, run_id, model.predictor, samples)
        checked.setdefault((method, repeatable), {})[run_id] = list(found)
    for (method, repeatable), of_runs in checked.items():
        faults = [f"run {run_id}, {fault}" for run_id, each in of_runs.items() for fault in each]
        ids, subject = listing(of_runs), f"{method} influences{' (older)' * (not repeatable)}"
        if repeatable or faults:
            yield _verdict(subject, faults, f"recomputed: run {ids}")
        else:
            intact = "curves, swings and ranks" if method == "swing" else "ranks"
            detail = f"the {intact} hold; the rest is not repeatable, since an older method made"
            yield subject, "not_repeatable", f"{detail} run {ids}"


def _run_faults(
    connection: Connection, run_id: int, again: Run, spans: dict[str, float]
) -> Iterator[str]:
    for table, fresh in again.frames.items():
        stored, keys = rows_of(connection, run_id, table)
        yield from disagreements(stored, fresh.drop("rank", strict=False), keys, spans)
        if table == "influence":
            yield from misranked(stored)


def _sources(connection: Connection, frozen: list[Matrix], progress: Progress) -> Finding:
    each = (Counter(changes_since(connection, matrix, progress)) for matrix in frozen)
    if changes := sum(each, Counter[str]()):
        counts = listing(f"{name} ({count})" for name, count in changes.items())
        detail = f"corrected or undone since: {counts}. Train anew to use today's values"
        return "sources", "stale", detail
    return "sources", "ok", "the store still holds the values that it learned from"
