"""The history of which model was registered, promoted or rolled back."""

import polars as pl
from sqlalchemy import Connection, insert, select

from platctl.store.frames import read_frame
from platctl.store.tables.datasets import dataset
from platctl.store.tables.models import model, model_event


def add_event(connection: Connection, model_id: int, event: str, **facts: object) -> None:
    connection.execute(insert(model_event).values(model_id=model_id, event=event, **facts))


def appointments(connection: Connection) -> list[tuple[int, str, int, int | None]]:
    """Each promotion and rollback in order: its id, its kind, its model and the one replaced."""
    query = select(*model_event.c["id", "event", "model_id", "replaced_model_id"])
    query = query.where(model_event.c.event != "registered").order_by(model_event.c.id)
    return [tuple(row) for row in connection.execute(query)]


def read_events(connection: Connection) -> pl.DataFrame:
    query = select(
        model_event.c.created_at,
        dataset.c.dimension,
        *model_event.c["model_id", "event", "author", "reason"],
        *dataset.c["condition", "grade"],
        model_event.c.replaced_model_id,
    ).select_from(model_event.join(model, model.c.id == model_event.c.model_id).join(dataset))
    return read_frame(connection, query.order_by(model_event.c.id))
