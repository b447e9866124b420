"""Which model is in use, and handing one to other software."""

import json
from pathlib import Path

import polars as pl
from sqlalchemy import Connection, insert, select

from platctl.api.models import StoredModel
from platctl.api.signing import author_of
from platctl.errors import PlatctlError, UsageError, listing
from platctl.registry.exporting import export_description
from platctl.registry.records import ModelRecord, choose_model, load_model, model_records
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.tables.datasets import dataset
from platctl.store.tables.models import model as model_table
from platctl.store.tables.models import model_event


def promote(
    store: Store, model: int | str, *, reason: str | None = None, author: str | None = None
) -> ModelRecord:
    """Make this the production model of its dimension."""
    with store.writing() as connection:
        record = choose_model(connection, model)
        if record.production:
            return record
        load_model(connection, record)  # refuses a damaged one
        return _appoint(connection, record.id, "promoted", reason, author)


def rollback(
    store: Store,
    dimension: float | None = None,
    *,
    reason: str | None = None,
    author: str | None = None,
) -> ModelRecord:
    """Undo the newest promotion that still stands, and return the model that is back in use."""
    with store.writing() as connection:
        in_use = [
            record
            for record in model_records(connection)
            if record.production and dimension in (None, record.dimension)
        ]
        if len(in_use) > 1:
            raise UsageError(f"Models {listing(in_use)} are in production. Give --dimension.")
        if not in_use:
            raise PlatctlError("No such model is in production. See `platctl models history`.")
        events = _history(connection).filter(pl.col("dimension").eq_missing(in_use[0].dimension))
        standing: list[int] = []
        for key, event in events["model_id", "event"].iter_rows():
            if event == "promoted":
                standing.append(key)
            elif event == "rolled_back":
                standing.pop()
        if len(standing) < 2:
            raise PlatctlError(
                f"No model was in production before model {in_use[0].id}. Name the one to use with"
                " `platctl models promote`."
            )
        return _appoint(connection, standing[-2], "rolled_back", reason, author)


def model_history(store: Store) -> pl.DataFrame:
    with store.reading() as connection:
        return _history(connection)


def export_model(model: StoredModel, path: str | Path) -> Path:
    """Write the ONNX file, and beside it a JSON description, whose path is returned."""
    path = Path(path)
    if path.suffix.lower() != ".onnx":
        raise UsageError(f"{path} does not end in .onnx. Give a name such as model.onnx.")
    described = export_description(model.record, model.predictor.model)
    path.write_bytes(model.predictor.model.graph)
    beside = path.with_suffix(".json")
    beside.write_text(json.dumps(described, indent=1, ensure_ascii=False), encoding="utf-8")
    return beside


def _appoint(
    connection: Connection, model_id: int, event: str, reason: str | None, author: str | None
) -> ModelRecord:
    row = {"model_id": model_id, "event": event, "reason": reason, "author": author_of(author)}
    connection.execute(insert(model_event), row)
    return choose_model(connection, model_id)


def _history(connection: Connection) -> pl.DataFrame:
    query = select(
        model_event.c.created_at,
        dataset.c.dimension,
        *model_event.c["model_id", "event", "author", "reason"],
    ).select_from(model_event.join(model_table).join(dataset))
    return read_frame(connection, query.order_by(model_event.c.id))
