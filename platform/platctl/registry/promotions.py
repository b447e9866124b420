"""Putting a model in production, and taking it out again.

Each dimension and condition has at most one production model of all grades, and one of each grade.
"""

from sqlalchemy import Connection, select

from platctl.errors import PlatctlError, UsageError, listing
from platctl.registry.default_model import Scope
from platctl.registry.records import ModelRecord, model_records
from platctl.store.tables.models import model_event


def rival(records: list[ModelRecord], record: ModelRecord) -> ModelRecord | None:
    """The production model whose place this one would take."""
    return next((r for r in records if r.production and _place(r) == _place(record)), None)


def undoing(connection: Connection, scope: Scope) -> tuple[ModelRecord, ModelRecord]:
    """The model of the newest promotion that still stands, and the one that it gives way to."""
    records, lines = model_records(connection), _standing_promotions(connection)
    in_use = [
        record
        for record in scope.among(records)
        if record.production and (scope.grade is None or record.grade)
    ]
    if not in_use:
        raise PlatctlError("No such model is in production. See `platctl models history`.")
    for key in ("dimension", "condition"):
        if len({getattr(record, key) for record in in_use}) > 1:
            raise UsageError(f"Models {listing(in_use)} are in production. Give --{key}.")
    leaving = max(in_use, key=lambda record: lines[record.id][-1])
    others = [record for record in records if record is not leaving]
    if earlier := [key for _, key in lines[leaving.id][:-1]]:
        (back,) = (record for record in records if record.id == earlier[-1])
        return leaving, rival(others, back) or back
    # A grade's first model gives its heats back to the model of all grades.
    for record in others:
        if record.production and _place(record) == (leaving.dimension, leaving.condition, None):
            return leaving, record
    raise PlatctlError(
        f"No model was in production before model {leaving.id}. Name the one to use with"
        " `platctl models promote`."
    )


def _standing_promotions(connection: Connection) -> dict[int, list[tuple[int, int]]]:
    """For each production model, the event and the model of each promotion that led up to it."""
    query = select(*model_event.c["id", "event", "model_id", "replaced_model_id"])
    query = query.where(model_event.c.event != "registered").order_by(model_event.c.id)
    lines: dict[int, list[tuple[int, int]]] = {}
    for key, event, model_id, replaced in connection.execute(query):
        before = lines.pop(replaced, [])
        if event == "promoted":
            lines[model_id] = [*before, (key, model_id)]
        else:
            lines.setdefault(model_id, before[:-1])
    return lines


def _place(record: ModelRecord) -> tuple[float | None, str | None, str | None]:
    return record.dimension, record.condition, record.grade
