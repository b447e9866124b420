"""Predicting the rows of a file, a frame or a program, each with the model that is for it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from platctl.datasets.matrix import encode
from platctl.decisions.adviser import Adviser
from platctl.decisions.model_for_rows import asked_condition, fit_rows, stated_conditions
from platctl.decisions.prediction.answer import Predictions, answer
from platctl.decisions.prediction.asked_table import AskedTable
from platctl.decisions.prediction.scored_rows import score, with_known_grades
from platctl.decisions.prediction.what_if import checked_changes
from platctl.decisions.requests import PredictRequest
from platctl.errors import Code, PlatctlError, listing
from platctl.ingest.spool import spooling
from platctl.progress import Progress
from platctl.registry.default_model import Chooser, Scope
from platctl.registry.records import ModelRecord, model_records
from platctl.store.connection import Store


def predictions(store: Store, request: PredictRequest, progress: Progress) -> Predictions:
    parts, notes = [], []
    place = "" if request.frame is None else str(request.frame)
    with store.reading(quick=True) as connection, spooling() as spool:
        table = AskedTable(store, connection, request, spool, progress)
        stored = table.remembered("models", lambda: model_records(connection))
        given = Scope(request.dimension, request.condition)
        chooser = Chooser(connection, request.model, given, stored)
        first = table.labels(chooser.records)
        keys = first.keys.hstack(first.times)
        for record, rows in _models_of(table, chooser, keys, place):
            adviser = Adviser.load(connection, record, request.require)
            changed = checked_changes(connection, adviser, request.changes)
            unsent: list[str] = []
            if request.rows is not None and not chooser.named:
                unsent, said = _unsent(table, stored, record, rows, changed)
                notes += said
            inputs = table.inputs(adviser, changed, rows, unsent)
            own = keys if len(rows) == len(keys) else keys[rows]
            adviser, results = adviser.with_results(connection, own), None
            if adviser.tested:
                properties = adviser.forecaster.model.properties
                results = encode(table.results(adviser, rows), properties, len(rows))
            parts.append(
                score(adviser, own, inputs.values, changed, request.level, progress, results)
            )
            notes += inputs.notes + first.time_notes * bool(adviser.forecaster.model.level)
    about = {"file": place} if place else {"rows": len(keys)}
    found = answer(store, parts, notes, request, about, progress)
    return replace(found, rows=found.rows.sort("row")) if parts[1:] else found


def _unsent(
    table: AskedTable,
    stored: Sequence[ModelRecord],
    record: ModelRecord,
    rows: list[int],
    changed: Collection[str],
) -> tuple[list[str], list[str]]:
    """The inputs that a program was not written for, and a note of them.

    A training or a promotion may put a model with further inputs in use. That must not stop a mill
    whose rows are complete for another model of the same steel, so those inputs count as blanks.
    """
    steel = record.dimension, record.condition
    others = [r for r in stored if r.id != record.id and (r.dimension, r.condition) == steel]
    absent = table.absent(record, rows) if others else None
    if unsent := [name for name in absent or () if name not in changed]:
        for other in reversed(others):
            if (lacked := table.absent(other, rows)) is not None and {*lacked} <= {*changed}:
                return unsent, [
                    f"These rows have the inputs of model {other.id}, but model {record.id} is in"
                    f" use. It also takes {listing(unsent, 40)}, which count as blanks. Send them"
                    " too, for a surer answer."
                ]
    return [], []


def _models_of(
    table: AskedTable, chooser: Chooser, keys: pl.DataFrame, place: str
) -> list[tuple[ModelRecord, list[int]]]:
    """Each model with its rows. Every row must have one."""
    if "dimension" in keys.columns and not any(record.dimension for record in chooser.records):
        keys = keys.drop("dimension")
    if "condition" in keys.columns:
        counts = keys["condition"].count() and table.store_has_conditions()
        conditions = stated_conditions(chooser, keys["condition"], asked_condition(chooser))
        keys = keys.with_columns(conditions) if counts else keys.drop("condition")
    keys = with_known_grades(keys, {record.grade for record in chooser.records})
    found = fit_rows(chooser, keys)
    for scope, rows in found.unfitted.items():
        stated = keys.row(rows[0], named=True)
        facts = " and ".join(
            f"the {name} is {value:g} mm" if name == "dimension" else f"the {name} is {value}"
            for name in ("dimension", "condition", "grade")
            if (value := getattr(scope, name) and stated.get(name))
        )
        lack = chooser.lack(scope)
        cause, remedy = lack.cause, lack.remedy
        if scope.among(chooser.stored) and (chooser.named or str(chooser.given)):
            cause = f"Model {chooser.records[-1]} is not for that."
            remedy = (
                "Leave out `model=`, `dimension=` and `condition=`, and each row takes its own"
                " model."
            )
        raise PlatctlError(
            f"{f'{place} row' if place else 'Row'} {stated['row']}: {facts}. {cause}",
            remedy,
            code=Code.NO_MODEL,
            argument="model",
            row=stated["row"],
        )
    return found.models
