"""Which model is in use, and handing one to other software."""

import json
from pathlib import Path

import polars as pl
from sqlalchemy import Connection, insert, select

from platctl.decisions.author import author_of
from platctl.errors import UsageError
from platctl.files import write_whole
from platctl.registry.default_model import Scope, choose_model
from platctl.registry.exporting import export_description
from platctl.registry.promotions import rival, undoing
from platctl.registry.records import ModelRecord, model_records
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.tables.datasets import dataset
from platctl.store.tables.models import model as model_table
from platctl.store.tables.models import model_event


def promote(
    store: Store, model: int | str, *, reason: str | None = None, author: str | None = None
) -> ModelRecord:
    """Make this the production model of its dimension, condition and grade."""
    with store.writing() as connection:
        record = choose_model(connection, model)
        if record.production:
            return record
        StoredModel.load(connection, record)  # refuses a damaged one
        replaced = rival(model_records(connection), record)
        return _appoint(connection, record, replaced, "promoted", reason, author)


def rollback(
    store: Store,
    dimension: float | None = None,
    condition: str | None = None,
    *,
    grade: str | None = None,
    reason: str | None = None,
    author: str | None = None,
) -> ModelRecord:
    """Undo the newest promotion that still stands, and return the model that is back in use."""
    with store.writing() as connection:
        leaving, back = undoing(connection, Scope(dimension, condition, grade))
        return _appoint(connection, back, leaving, "rolled_back", reason, author)


def model_history(store: Store) -> pl.DataFrame:
    query = select(
        model_event.c.created_at,
        dataset.c.dimension,
        *model_event.c["model_id", "event", "author", "reason"],
        *dataset.c["condition", "grade"],
        model_event.c.replaced_model_id,
    ).select_from(
        model_event.join(model_table, model_table.c.id == model_event.c.model_id).join(dataset)
    )
    with store.reading() as connection:
        return read_frame(connection, query.order_by(model_event.c.id))


def export_model(model: StoredModel, path: str | Path) -> Path:
    """Write the ONNX file, and beside it a JSON description, whose path is returned."""
    path = Path(path)
    if path.suffix.lower() != ".onnx":
        raise UsageError(f"{path} does not end in .onnx. Give a name such as model.onnx.")
    described = export_description(model.record, model.predictor.model)
    beside, about = path.with_suffix(".json"), json.dumps(described, indent=1, ensure_ascii=False)
    write_whole({path: model.predictor.model.graph, beside: about.encode()})
    return beside


def _appoint(
    connection: Connection,
    record: ModelRecord,
    replaced: ModelRecord | None,
    event: str,
    reason: str | None,
    author: str | None,
) -> ModelRecord:
    row = {"event": event, "reason": reason, "author": author_of(author)}
    models = {"model_id": record.id, "replaced_model_id": replaced.id if replaced else None}
    connection.execute(insert(model_event), row | models)
    return choose_model(connection, record.id)
