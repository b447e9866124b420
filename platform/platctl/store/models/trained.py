"""The rows of a trained model."""

from typing import Any

import polars as pl
from sqlalchemy import (
    Connection,
    Double,
    Integer,
    Text,
    cast,
    column,
    insert,
    literal,
    select,
    table,
)

from platctl.store.bulk import write_many
from platctl.store.frames import add_row, read_frame, write_frame
from platctl.store.tables.datasets import dataset
from platctl.store.tables.models import (
    convergence,
    held_out_prediction,
    model,
    model_metric,
    model_refresh,
)

_HELD_OUT = table(
    "held_out_results",
    *(column(name, Integer) for name in ("model_id", "sample_id")),
    *(column(name, Text) for name in ("heat", "billet", "sample")),
    column("source_row", Integer),
    column("property", Text),
    *(column(name, Double) for name in ("measured", "predicted", "low", "high", "surprise")),
)


def add_model(connection: Connection, curve: pl.DataFrame, **facts: object) -> int:
    key = add_row(connection, model, **facts)
    write_frame(connection, convergence, curve, model_id=key)
    return key


def add_refreshed_model(
    connection: Connection, parent_id: int, results: bytes, **facts: object
) -> int:
    """What describes the training is the parent's."""
    training = model.c["dataset_id", "recipe", "settings", "choices", "seed", "versions"]
    inherited = connection.execute(select(*training).filter_by(id=parent_id)).mappings().one()
    key = add_row(connection, model, **inherited, **facts)
    refresh = {"model_id": key, "parent_id": parent_id, "results": results}
    connection.execute(insert(model_refresh).values(refresh))
    for evidence in (model_metric, convergence, held_out_prediction):
        columns = [literal(key) if c.name == "model_id" else c for c in evidence.c]
        rows = select(*columns).where(evidence.c.model_id == parent_id)
        connection.execute(insert(evidence).from_select(evidence.c.keys(), rows))
    return key


def refresh_results(connection: Connection, model_id: int) -> bytes:
    """Damage may have left them empty."""
    query = select(model_refresh.c.results).filter_by(model_id=model_id)
    return bytes(connection.scalar(query) or b"")


def name_is_taken(connection: Connection, name: str) -> bool:
    return connection.scalar(select(model.c.id).filter_by(name=name)) is not None


def model_facts(connection: Connection) -> list[dict[str, Any]]:
    """Every model without its weights, oldest first, with the steel of its dataset."""
    query = select(
        *model.c["id", "name", "recipe", "dataset_id", "seed", "settings", "versions", "digest"],
        *model.c["created_at", "method_version"],
        model.c.verification_graph.is_not(None).label("has_verification_fit"),
        *dataset.c["dimension", "grade", "condition", "simulated", "request"],
        model_refresh.c.parent_id,
    ).join_from(model, dataset)
    query = query.outerjoin(model_refresh, model_refresh.c.model_id == model.c.id)
    return [dict(row) for row in connection.execute(query.order_by(model.c.id)).mappings()]


def model_content(connection: Connection, model_id: int) -> tuple[str, bytes]:
    """The description as JSON, and the ONNX graph."""
    query = select(cast(model.c.description, Text), model.c.graph).where(model.c.id == model_id)
    description, graph = connection.execute(query).one()
    return description, bytes(graph)


def verification_content(connection: Connection, model_id: int) -> tuple[str, bytes]:
    """`model_content` of the fit that was verified. Damage may have left it empty."""
    query = select(cast(model.c.verification_description, Text), model.c.verification_graph)
    description, graph = connection.execute(query.where(model.c.id == model_id)).one()
    return description or "{}", bytes(graph or b"")


def read_metrics(connection: Connection, model_id: int) -> pl.DataFrame:
    return read_frame(connection, select(model_metric).filter_by(model_id=model_id))


def read_held_out(
    connection: Connection,
    model_id: int,
    result: str | None = None,
    sample_ids: list[int] | None = None,
) -> pl.DataFrame:
    """All of them, or those of one property or of a few samples."""
    query = select(held_out_prediction).filter_by(model_id=model_id)
    if result is not None:
        query = query.filter_by(property=result)
    if sample_ids is not None:
        query = query.where(held_out_prediction.c.sample_id.in_(sample_ids))
    return read_frame(connection, query)


def most_surprising(connection: Connection, model_id: int, count: int) -> pl.DataFrame:
    """The lab results that lie furthest from their held-out predictions."""
    of = _HELD_OUT.c
    query = select(*of).where(of.model_id == model_id, of.surprise.is_not(None))
    return read_frame(connection, query.order_by(-of.surprise, of.sample_id).limit(count))


def read_convergence(connection: Connection, model_id: int) -> pl.DataFrame:
    query = select(*convergence.c["split", "epoch", "rms_error", "max_relative_error"])
    return read_frame(connection, query.filter_by(model_id=model_id).order_by("epoch", "split"))


def add_evidence(
    connection: Connection, model_id: int, metrics: pl.DataFrame, held_out: pl.DataFrame
) -> None:
    write_frame(connection, model_metric, metrics, model_id=model_id)
    write_many(connection, held_out_prediction, held_out, model_id=model_id)
