"""Reading plant trials, and adding to their assignments and verdicts."""

from typing import Any

import polars as pl
from sqlalchemy import Connection, ScalarSelect, and_, func, insert, select

from platctl.store.frames import read_frame
from platctl.store.tables.analyses import analysis_run
from platctl.store.tables.plant_trials import (
    plant_trial,
    plant_trial_assignment,
    plant_trial_effect,
    plant_trial_parameter,
    plant_trial_power,
    plant_trial_verdict,
)

_TRIAL, _EFFECT, _VARIED = plant_trial.c, plant_trial_effect.c, plant_trial_parameter.c


def read_trials(connection: Connection) -> pl.DataFrame:
    """Oldest first: run_id, name, grade, heats, the proposal, created_at, author, model_id."""
    query = select(
        _TRIAL.analysis_run_id.label("run_id"),
        *_TRIAL["name", "grade", "heats", "proposal_run_id", "proposal_rank"],
        *analysis_run.c["created_at", "author", "model_id"],
    ).where(analysis_run.c.id == _TRIAL.analysis_run_id)
    return read_frame(connection, query.order_by(_TRIAL.analysis_run_id))


def read_assignments(connection: Connection) -> pl.DataFrame:
    """Of all trials, oldest first. Those that give a run its present heat are `standing`."""
    query = select(plant_trial_assignment).order_by(plant_trial_assignment.c.id)
    is_newest = pl.col("id") == pl.col("id").max().over("plan_run_id", "position")
    return read_frame(connection, query).with_columns(standing=is_newest & ~pl.col("withdrawn"))


def add_assignments(connection: Connection, rows: list[dict[str, Any]]) -> None:
    connection.execute(insert(plant_trial_assignment), rows)


def newest_effects(connection: Connection) -> pl.DataFrame:
    """A row for each trial, parameter and property, oldest trial first. The columns of the
    trial's newest analysis, from `effect_run_id` on, are blank where it has none."""
    power = plant_trial_power.c
    newest = _newest_analysis()
    query = (
        select(
            _TRIAL.name.label("trial"),
            _TRIAL.analysis_run_id.label("plan_run_id"),
            *_TRIAL["grade", "proposal_run_id", "proposal_rank"],
            analysis_run.c.model_id,
            _TRIAL.heats.label("planned_heats"),
            *power["parameter", "property", "unit"],
            *_VARIED["low_level", "high_level"],
            _EFFECT.analysis_run_id.label("effect_run_id"),
            *_EFFECT["effect", "low", "high", "verdict", "model_effect", "heats", "followed"],
            *_EFFECT["moved_along", "carried_by"],
        )
        .join_from(plant_trial, analysis_run, analysis_run.c.id == _TRIAL.analysis_run_id)
        .join(plant_trial_power, power.analysis_run_id == _TRIAL.analysis_run_id)
        .join(
            plant_trial_parameter,
            and_(
                _VARIED.analysis_run_id == power.analysis_run_id,
                _VARIED.parameter == power.parameter,
            ),
        )
        .outerjoin(
            plant_trial_effect,
            and_(
                _EFFECT.analysis_run_id == newest,
                _EFFECT.parameter == power.parameter,
                _EFFECT.property == power.property,
            ),
        )
    )
    return read_frame(connection, query).sort("plan_run_id", "parameter", "property")


def _newest_analysis() -> ScalarSelect[int]:
    own = plant_trial_effect.alias().c
    newest = select(func.max(own.analysis_run_id)).where(own.plan_run_id == _TRIAL.analysis_run_id)
    return newest.correlate(plant_trial).scalar_subquery()


def verdicts_in_force(connection: Connection, model_id: int) -> pl.DataFrame:
    """What trials say of this model's influences, each with the trial that decides it."""
    own = plant_trial_verdict.c
    newest = select(func.max(own.id)).filter_by(model_id=model_id)
    query = select(
        *own["parameter", "property", "verdict"],
        _TRIAL.name.label("trial"),
        _TRIAL.grade,
        *_VARIED["low_level", "high_level"],
        *_EFFECT["effect", "low", "high"],
        own.model_effect,
        *_EFFECT["unit", "heats", "moved_along", "carried_by"],
        own.effect_run_id,
    ).where(
        own.id.in_(newest.group_by(own.parameter, own.property).correlate(None)),
        _EFFECT.analysis_run_id == own.effect_run_id,
        _EFFECT.parameter == own.parameter,
        _EFFECT.property == own.property,
        _TRIAL.analysis_run_id == _EFFECT.plan_run_id,
        _VARIED.analysis_run_id == _EFFECT.plan_run_id,
        _VARIED.parameter == own.parameter,
    )
    return read_frame(connection, query).sort("property", "parameter")


def add_verdicts(connection: Connection, model_id: int, verdicts: pl.DataFrame) -> None:
    names = "parameter", "property", "effect_run_id", "model_effect", "verdict"
    if rows := [row | {"model_id": model_id} for row in verdicts[names].to_dicts()]:
        connection.execute(insert(plant_trial_verdict), rows)
