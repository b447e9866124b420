"""Reading back stored runs: a ranking of inputs, or the rows of any analysis."""

from collections.abc import Collection
from typing import Any

import polars as pl
from sqlalchemy import Connection, func, select

from platctl.store.frames import read_frame
from platctl.store.tables import all_tables
from platctl.store.tables.analyses import analysis_run, curve_point, influence
from platctl.store.tables.plant_trials import plant_trial_verdict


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


def newest_runs(
    connection: Connection, model_id: int | None, method: str | None, before: int | None, count: int
) -> list[dict[str, Any]]:
    run = analysis_run.c
    given = {"model_id": model_id, "method": method}
    query = select(*run["id", "created_at", "method", "model_id", "author", "settings"])
    query = query.filter_by(**{name: value for name, value in given.items() if value is not None})
    query = query if before is None else query.where(run.id < before)
    rows = connection.execute(query.order_by(run.id.desc()).limit(count))
    return [dict(row) for row in rows.mappings()]


def run_facts(connection: Connection, run_id: int) -> dict[str, Any] | None:
    row = connection.execute(select(analysis_run).filter_by(id=run_id)).mappings().first()
    return None if row is None else dict(row)


def row_counts(connection: Connection, run_id: int) -> dict[str, int]:
    """How many rows a run has in each table that holds any."""
    counts = {
        name: select(func.count()).where(table.c.analysis_run_id == run_id).scalar_subquery()
        for name, table in sorted(all_tables().tables.items())
        if "analysis_run_id" in table.c
    }
    found = connection.execute(select(*counts.values())).one()
    return {name: count for name, count in zip(counts, found, strict=True) if count}


def newest_curves(
    connection: Connection, model_id: int, result: str, parameter: str
) -> pl.DataFrame:
    """A property's curves against a parameter, of the newest swing and sweep that have any."""
    run, stored = analysis_run.c, curve_point.c
    wanted = (
        stored.analysis_run_id == run.id,
        stored.property == result,
        stored.parameter == parameter,
    )
    newest = select(func.max(run.id)).where(
        run.model_id == model_id,
        run.method.in_(["swing", "sweep"]),
        select(stored.point).where(*wanted).exists(),
    )
    query = select(
        run.method,
        run.id.label("run_id"),
        *stored["point", "value", "text_value", "predicted", "extrapolation", "outside_grade"],
    ).where(*wanted, run.id.in_(connection.scalars(newest.group_by(run.method)).all()))
    return read_frame(connection, query.order_by(run.id, stored.point, stored.position))


def read_influences(
    connection: Connection, model_id: int, method: str, run_id: int | None
) -> pl.DataFrame:
    """One run in the columns of the `influence_ranking` view. None is the method's newest."""
    run, stored = analysis_run.c, influence.c
    newest = select(func.max(run.id)).where(run.model_id == model_id, run.method == method)
    tried = plant_trial_verdict.c
    verdict = select(tried.verdict).where(
        tried.model_id == run.model_id,
        tried.parameter == stored.parameter,
        tried.property == stored.property,
    )
    query = select(
        run.model_id,
        run.id.label("run_id"),
        run.method,
        *stored["property", "parameter", "step", "rank", "value", "unit", "low", "high", "verdict"],
        *stored["direction", "partners", "first_order", "note", "slope", "slope_low", "slope_high"],
        *stored["slope_per", "slope_per_unit", "slope_from", "slope_to"],
        verdict.order_by(tried.id.desc()).limit(1).scalar_subquery().label("trial_verdict"),
    ).where(run.id == stored.analysis_run_id, run.id == (run_id or connection.scalar(newest)))
    return read_frame(connection, query)
