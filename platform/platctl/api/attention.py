"""What needs attention? Four daily checks, none of which stores anything."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Annotated

from pydantic import Field, NaiveDatetime

from platctl.api.use_case import use_case
from platctl.arguments import give
from platctl.decisions.attention.check import Check
from platctl.decisions.attention.failures import failures
from platctl.decisions.attention.models_in_use import models_in_use
from platctl.decisions.attention.risks import risks
from platctl.decisions.attention.sources import quiet_sources
from platctl.progress import Progress, silent
from platctl.store.connection import Store

Days = Annotated[int, Field(ge=1, le=3650), give("a number of days from 1 to 3650")]
Moment = Annotated[NaiveDatetime, give("a time in UTC, without a zone")]


@use_case
def check_failures(store: Store, days: Days = 30) -> Check:
    """The recent heats that failed their limits, as `list_heats` judges them, or are off-spec.

    Recent heats begin so many `days` before the newest one that has a result. Without times, they
    are the last 100 tested ones that were loaded, and all since.
    """
    with store.reading() as connection:
        return failures(connection, days)


@use_case
def check_risks(store: Store, days: Days = 30, progress: Progress = silent) -> Check:
    """The recent heats that await the lab, riskiest first, with the figures of `predict_pending`.

    A heat is at risk if its chance of passing is under 90%, its composition is outside its grade's
    limits, or it is unlike the model's training heats. `days` are as in `check_failures`.
    """
    return risks(store, days, progress)


@use_case
def check_models(store: Store, progress: Progress = silent) -> Check:
    """The `drift` of each model that is in use, and whether its level is out of date."""
    return models_in_use(store, progress)


@use_case
def check_sources(store: Store, now: Moment | None = None) -> Check:
    """The sources that have been silent for longer than their habit, or lag far behind the heats.

    Only a load that brought new values counts. `now` is by default the present time in UTC.
    """
    with store.reading() as connection:
        return quiet_sources(connection, now or datetime.now(UTC).replace(tzinfo=None))
