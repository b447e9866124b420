"""Putting a model in production, and taking it out again.

Each dimension and condition has at most one production model of all grades, and one of each grade.
"""

import logging

from platctl.errors import Code, PlatctlError, UsageError, listing
from platctl.registry.default_model import ModelChoice, NamedModel, Scope, choices_of, choose_model
from platctl.registry.records import ModelRecord, model_records, standing_promotions
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.models.events import add_event

_log = logging.getLogger(__name__)


def put_in_production(
    connection: Connection, wanted: NamedModel, author: str, reason: str | None
) -> ModelRecord:
    record = choose_model(connection, wanted)
    if record.production:
        return record
    StoredModel.load(connection, record)  # refuses a damaged one
    replaced = _rival(model_records(connection), record)
    return _appoint(connection, record, replaced, "promoted", author, reason)


def undo_promotion(
    connection: Connection, scope: Scope, expected: ModelChoice, author: str, reason: str | None
) -> ModelRecord:
    """Undo the newest promotion that still stands, and return the model that is back in use."""
    leaving, back = next_rollback(connection, model_records(connection), scope)
    if expected is not None and (wanted := choose_model(connection, expected)).id != back.id:
        raise PlatctlError(
            f"A rollback would now bring back model {back.id}, and not model {wanted.id}.",
            "See what has changed in `platctl.model_history()`.",
            code=Code.CANNOT_UNDO,
            argument="to",
        )
    return _appoint(connection, back, leaving, "rolled_back", author, reason)


def next_rollback(
    connection: Connection, records: list[ModelRecord], scope: Scope
) -> tuple[ModelRecord, ModelRecord]:
    """The model that would leave production, and the one that would be back in use."""
    lines = standing_promotions(connection)
    leaving = max(_in_production(records, scope), key=lambda record: lines[record.id][-1])
    return leaving, _successor(records, leaving, [key for _, key in lines[leaving.id][:-1]])


def _in_production(records: list[ModelRecord], scope: Scope) -> list[ModelRecord]:
    in_use = [
        record
        for record in scope.among(records)
        if record.production and (scope.grade is None or record.grade)
    ]
    if not in_use:
        raise PlatctlError(
            "No such model is in production.",
            "See `platctl.model_history()`.",
            code=Code.CANNOT_UNDO,
        )
    for argument in ("dimension", "condition"):
        if len({getattr(record, argument) for record in in_use}) > 1:
            raise UsageError(
                f"Models {listing(in_use)} are in production.",
                f"Give `{argument}=`.",
                code=Code.AMBIGUOUS,
                argument=argument,
                candidates=choices_of(in_use, argument),
            )
    return in_use


def _successor(records: list[ModelRecord], leaving: ModelRecord, earlier: list[int]) -> ModelRecord:
    """The model that one gives way to. `earlier` are those that were in its place before."""
    others = [record for record in records if record is not leaving]
    if earlier:
        (back,) = (record for record in records if record.id == earlier[-1])
        return _rival(others, back) or back
    # A grade's first model gives its heats back to the model of all grades.
    for record in others:
        if record.production and _place(record) == (leaving.dimension, leaving.condition, None):
            return record
    raise PlatctlError(
        f"No model was in production before model {leaving.id}.",
        "Name the one to use with `platctl.promote()`.",
        code=Code.CANNOT_UNDO,
    )


def _appoint(
    connection: Connection,
    record: ModelRecord,
    replaced: ModelRecord | None,
    event: str,
    author: str,
    reason: str | None,
) -> ModelRecord:
    former = replaced.id if replaced else None
    add_event(connection, record.id, event, author=author, reason=reason, replaced_model_id=former)
    _log.info("Model %d takes the place of %s (%s)", record.id, former or "none", event)
    return choose_model(connection, record.id)


def _rival(records: list[ModelRecord], record: ModelRecord) -> ModelRecord | None:
    """The production model whose place this one would take."""
    return next((r for r in records if r.production and _place(r) == _place(record)), None)


def _place(record: ModelRecord) -> tuple[float | None, str | None, str | None]:
    return record.dimension, record.condition, record.grade
