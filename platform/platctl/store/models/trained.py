"""The rows of a trained model."""

import polars as pl
from sqlalchemy import Connection, Text, cast, select

from platctl.store.frames import read_frame
from platctl.store.tables.models import model, model_metric


def model_content(connection: Connection, model_id: int) -> tuple[str, bytes]:
    """The description as JSON, and the ONNX graph."""
    query = select(cast(model.c.description, Text), model.c.graph).where(model.c.id == model_id)
    description, graph = connection.execute(query).one()
    return description, bytes(graph)


def read_metrics(connection: Connection, model_id: int) -> pl.DataFrame:
    return read_frame(connection, select(model_metric).filter_by(model_id=model_id))
