"""The rows of a trained model."""

import polars as pl
from sqlalchemy import Connection, Text, cast, select

from platctl.store.frames import read_frame, write_frame
from platctl.store.tables.models import convergence, held_out_prediction, model, model_metric


def model_content(connection: Connection, model_id: int) -> tuple[str, bytes]:
    """The description as JSON, and the ONNX graph."""
    query = select(cast(model.c.description, Text), model.c.graph).where(model.c.id == model_id)
    description, graph = connection.execute(query).one()
    return description, bytes(graph)


def read_metrics(connection: Connection, model_id: int) -> pl.DataFrame:
    return read_frame(connection, select(model_metric).filter_by(model_id=model_id))


def read_held_out(connection: Connection, model_id: int) -> pl.DataFrame:
    return read_frame(connection, select(held_out_prediction).filter_by(model_id=model_id))


def read_convergence(connection: Connection, model_id: int) -> pl.DataFrame:
    query = select(*convergence.c["split", "epoch", "rms_error", "max_relative_error"])
    return read_frame(connection, query.filter_by(model_id=model_id).order_by("epoch", "split"))


def add_evidence(
    connection: Connection, model_id: int, metrics: pl.DataFrame, held_out: pl.DataFrame
) -> None:
    write_frame(connection, model_metric, metrics, model_id=model_id)
    write_frame(connection, held_out_prediction, held_out, model_id=model_id)
