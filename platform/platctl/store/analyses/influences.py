"""Stored rankings of a model's inputs."""

import polars as pl
from sqlalchemy import Connection, func, select

from platctl.store.frames import read_frame
from platctl.store.tables.analyses import analysis_run, influence


def read_influences(
    connection: Connection, model_id: int, method: str, run_id: int | None
) -> pl.DataFrame:
    """One run in the columns of the `influence_ranking` view. None is the method's newest."""
    run, stored = analysis_run.c, influence.c
    newest = select(func.max(run.id)).where(run.model_id == model_id, run.method == method)
    query = select(
        run.model_id,
        run.id.label("run_id"),
        run.method,
        *stored["property", "parameter", "step", "rank", "value", "unit", "low", "high", "verdict"],
        *stored["direction", "partners", "first_order", "note"],
    ).where(run.id == stored.analysis_run_id, run.id == (run_id or connection.scalar(newest)))
    return read_frame(connection, query)
