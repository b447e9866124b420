"""Searches and their finished trials. These rows, not Optuna's, say what has been done."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl
from sqlalchemy import Connection, insert, select

from platctl.errors import Code, PlatctlError
from platctl.notebook import as_html
from platctl.store.frames import add_row, read_frame, write_frame
from platctl.store.tables.tuning import search, trial, trial_convergence, tuned_model


@dataclass(frozen=True)
class Trial:
    """One fit of a search.

    Attributes:
        number: From 1, which has the default settings.
        score: The mean absolute error over the properties, where guessing the median gives about
            1. None where the fit diverged.
        model_id: The model that was registered with these settings, if one was.
    """

    id: int
    number: int
    settings: dict[str, Any]
    score: float | None
    seconds: float
    model_id: int | None


@dataclass(frozen=True, eq=False)
class Trials:
    """A search's finished trials.

    Attributes:
        curves: The columns trial, split (training or inner), epoch, rms_error and
            max_relative_error.
    """

    search_id: int
    trials: list[Trial]
    curves: pl.DataFrame

    def _repr_html_(self) -> str:
        return as_html(trials_frame(self.trials, self.trials[0].settings))


def trials_frame(trials: list[Trial], settings: Iterable[str]) -> pl.DataFrame:
    """A row for each trial, with these of its settings."""
    return pl.DataFrame(
        {
            "trial": [t.number for t in trials],
            **{name: [t.settings[name] for t in trials] for name in settings},
            "score": [t.score for t in trials],
            "state": ["diverged" if t.score is None else "finished" for t in trials],
            "model_id": [t.model_id for t in trials],
        },
        strict=False,
    )


def find_or_add_search(connection: Connection, digest: str, **facts: Any) -> int:
    found = connection.scalar(select(search.c.id).filter_by(digest=digest))
    return found or add_row(connection, search, digest=digest, **facts)


def trials_of_model(connection: Connection, model_id: int) -> Trials | None:
    query = select(trial.c.search_id).join(tuned_model).where(tuned_model.c.model_id == model_id)
    if key := connection.scalar(query):
        return Trials(key, read_trials(connection, key), _read_curves(connection, key))
    return None


def read_trials(connection: Connection, search_id: int) -> list[Trial]:
    query = (
        select(*trial.c["id", "number", "settings", "score", "seconds"], tuned_model.c.model_id)
        .outerjoin(tuned_model)
        .where(trial.c.search_id == search_id)
    )
    return [Trial(**row) for row in connection.execute(query.order_by(trial.c.number)).mappings()]


def _read_curves(connection: Connection, search_id: int) -> pl.DataFrame:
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
    key = add_row(connection, trial, search_id=search_id, number=number, **facts)
    write_frame(connection, trial_convergence, curve, trial_id=key)


def link_model(connection: Connection, model_id: int, trial_id: int) -> None:
    if other := connection.scalar(select(tuned_model.c.model_id).filter_by(trial_id=trial_id)):
        raise PlatctlError(
            "Another machine has registered the best trial meanwhile.",
            f"Use its model, {other}.",
            code=Code.STORE_BUSY,
            model_id=other,
        )
    connection.execute(insert(tuned_model).values(trial_id=trial_id, model_id=model_id))
