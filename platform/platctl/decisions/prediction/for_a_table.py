"""Predicting the rows of a file or a frame, each with the model that is for it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from platctl.datasets.matrix import encode
from platctl.decisions.adviser import Adviser
from platctl.decisions.model_for_rows import asked_condition, fit_rows, stated_conditions
from platctl.decisions.prediction.answer import Predictions, answer
from platctl.decisions.prediction.scored_rows import respelled, score
from platctl.decisions.prediction.what_if import checked_changes, input_quantities
from platctl.decisions.requests import PredictRequest
from platctl.decisions.stored_heats import inputs_at
from platctl.errors import Code, PlatctlError
from platctl.ingest.parsing.model_inputs import Inputs, loaded_roles, read_inputs
from platctl.numerics.arrays import Floats
from platctl.plant.quantities import Quantity
from platctl.progress import Progress
from platctl.registry.default_model import Chooser
from platctl.registry.records import ModelRecord
from platctl.store.connection import Connection, Store
from platctl.store.models.datasets import load_ids_of
from platctl.store.plant.current_values import read_parameters, read_properties
from platctl.store.plant.lookups import has_conditions


def predictions(store: Store, request: PredictRequest, progress: Progress) -> Predictions:
    def read(
        records: list[ModelRecord], needed: Sequence[Quantity] = (), welcome: Collection[str] = ()
    ) -> Inputs:
        """As the files behind these models were read. It may lack the `welcome` columns."""
        roles = loaded_roles(store, load_ids_of(connection, {r.dataset_id for r in records}))
        optional = {q.name for q in known} - {q.name for q in needed}
        quantities = [*needed, *(q for q in known if q.name in welcome)]
        return read_inputs(request.frame, quantities, request.reading, roles, optional, progress)

    def measured(adviser: Adviser) -> Floats:
        """The results that the file may hold too. They only tell its tests from the stored ones."""
        wanted, values = adviser.forecaster.model.properties, pl.DataFrame()
        stored = [q for q in read_properties(connection).values() if q.name in adviser.properties]
        roles = loaded_roles(store, load_ids_of(connection, {adviser.model.record.dataset_id}))
        with suppress(PlatctlError):  # no prediction needs them
            optional = [q.name for q in (*stored, *known)]
            values = read_inputs(request.frame, stored, request.reading, roles, optional).values
        return encode(values, wanted, len(keys))

    parts, notes = [], []
    with store.reading() as connection:
        chooser, known = request.chooser(connection), read_parameters(connection).values()
        first = read(chooser.records)
        keys = first.keys.hstack(first.times)
        for record, rows in _models_of(connection, chooser, keys, str(request.frame)):
            adviser = Adviser.load(connection, record, request.require)
            quantities = input_quantities(connection, adviser.model)
            changed = checked_changes(connection, adviser.model, request.changes)
            needed = [q for q in quantities if q.name not in changed]
            inputs = read([record], needed, adviser.checked_beside_inputs())
            values = inputs_at(inputs.values, rows)
            adviser = adviser.with_results(connection, keys[rows])
            results = measured(adviser)[rows] if adviser.tested else None
            parts.append(
                score(adviser, keys[rows], values, changed, request.level, progress, results)
            )
            notes += inputs.notes + first.time_notes * bool(adviser.forecaster.model.level)
    found = answer(store, parts, notes, request, {"file": str(request.frame)}, progress)
    return replace(found, rows=found.rows.sort("row"))


def _models_of(
    connection: Connection, chooser: Chooser, keys: pl.DataFrame, place: str
) -> list[tuple[ModelRecord, list[int]]]:
    """Each model with its rows. Every row must have one."""
    if not any(record.dimension for record in chooser.records):
        keys = keys.drop("dimension", strict=False)
    if "condition" in keys.schema and keys["condition"].count() and has_conditions(connection):
        keys = keys.with_columns(
            stated_conditions(chooser, keys["condition"], asked_condition(chooser))
        )
    else:
        keys = keys.drop("condition", strict=False)
    if "grade" in keys.schema:
        keys = keys.with_columns(respelled(keys["grade"], (r.grade for r in chooser.records)))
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
            f"{place} row {stated['row']}: {facts}. {cause}",
            remedy,
            code=Code.NO_MODEL,
            argument="model",
            row=stated["row"],
        )
    return found.models
