"""Reading back stored runs: a ranking of inputs, or the rows of any analysis."""

from collections.abc import Collection
from typing import Any

import polars as pl
from sqlalchemy import Connection, func, select

from platctl.store.frames import read_frame
from platctl.store.tables import all_tables
from platctl.store.tables.analyses import analysis_run, influence


def runs_of(
    connection: Connection, model_id: int, methods: Collection[str]
) -> list[tuple[int, str, dict[str, Any], int]]:
    """Each run's id, method, settings and method version, oldest first."""
    run = analysis_run.c
    query = select(*run["id", "method", "settings", "method_version"]).order_by(run.id)
    query = query.where(run.model_id == model_id, run.method.in_(methods))
    return [tuple(row) for row in connection.execute(query)]


def rows_of(connection: Connection, run_id: int, name: str) -> tuple[pl.DataFrame, list[str]]:
    """A run's rows in the table of this name, and the columns that tell them apart."""
    table = all_tables().tables[name]
    keys = [str(key.name) for key in table.primary_key if key.name != "analysis_run_id"]
    return read_frame(connection, select(table).filter_by(analysis_run_id=run_id)), keys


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
        *stored["direction", "partners", "first_order", "note", "slope", "slope_low", "slope_high"],
        *stored["slope_per", "slope_per_unit", "slope_from", "slope_to"],
    ).where(run.id == stored.analysis_run_id, run.id == (run_id or connection.scalar(newest)))
    return read_frame(connection, query)
