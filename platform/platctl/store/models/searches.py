"""Searches and their finished trials. These rows, not Optuna's, say what has been done."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from sqlalchemy import Connection, insert, select

from platctl.errors import PlatctlError
from platctl.store.frames import read_frame, write_frame
from platctl.store.tables.tuning import search, trial, trial_convergence, tuned_model


@dataclass(frozen=True)
class Trial:
    id: int
    number: int  # from 1, which has the default settings
    settings: dict[str, Any]
    score: float | None  # lower is better; None where the fit diverged
    seconds: float
    model_id: int | None  # the model that was registered with these settings


def find_or_add_search(connection: Connection, digest: str, **facts: Any) -> int:
    if found := connection.scalar(select(search.c.id).filter_by(digest=digest)):
        return int(found)
    statement = insert(search).values(digest=digest, **facts).returning(search.c.id)
    return int(connection.execute(statement).scalar_one())


def search_of_model(connection: Connection, model_id: int) -> int | None:
    query = select(trial.c.search_id).join(tuned_model).where(tuned_model.c.model_id == model_id)
    found: int | None = connection.scalar(query)
    return found


def read_trials(connection: Connection, search_id: int) -> list[Trial]:
    query = (
        select(*trial.c["id", "number", "settings", "score", "seconds"], tuned_model.c.model_id)
        .outerjoin(tuned_model)
        .where(trial.c.search_id == search_id)
    )
    return [Trial(**row) for row in connection.execute(query.order_by(trial.c.number)).mappings()]


def read_curves(connection: Connection, search_id: int) -> pl.DataFrame:
    points = trial_convergence.c["split", "epoch", "rms_error", "max_relative_error"]
    query = select(trial.c.number.label("trial"), *points).join_from(trial, trial_convergence)
    curves = read_frame(connection, query.where(trial.c.search_id == search_id))
    return curves.sort("trial", "split", "epoch")


def add_trial(
    connection: Connection, search_id: int, number: int, curve: pl.DataFrame, **facts: Any
) -> None:
    """Where two machines ran the trial, as after a lost connection, the first result stands."""
    if connection.scalar(select(trial.c.id).filter_by(search_id=search_id, number=number)):
        return
    statement = insert(trial).values(search_id=search_id, number=number, **facts)
    key = connection.execute(statement.returning(trial.c.id)).scalar_one()
    write_frame(connection, trial_convergence, curve, trial_id=key)


def link_model(connection: Connection, model_id: int, trial_id: int) -> None:
    if other := connection.scalar(select(tuned_model.c.model_id).filter_by(trial_id=trial_id)):
        raise PlatctlError(
            f"Another machine has registered the best trial meanwhile. Use its model, {other}."
        )
    connection.execute(insert(tuned_model).values(trial_id=trial_id, model_id=model_id))
