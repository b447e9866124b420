"""Recording an answer that somebody is waiting for."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from sqlalchemy import Table, event

from platctl.errors import PlatctlError
from platctl.store.analyses.runs import save_run
from platctl.store.connection import Store

_WAIT_SECONDS = 0.5


@dataclass(frozen=True)
class Answer:
    model_id: int
    method: str
    settings: dict[str, Any]
    results: dict[Table, pl.DataFrame]


@dataclass(frozen=True)
class Receipt:
    """The runs that hold an answer, or why there are none."""

    run_ids: tuple[int, ...] = ()
    failure: str | None = None


def store_promptly(store: Store, answers: Sequence[Answer]) -> Receipt:
    """Store all the answers or none, giving up if the store is read-only or stays busy."""
    hasty = Store(store.url)
    if hasty.path:
        event.listen(
            hasty.engine, "connect", lambda file, _: file.execute("PRAGMA busy_timeout = 100")
        )
    deadline = time.monotonic() + _WAIT_SECONDS

    def give_up_in_time(task: str, done: int, total: int | None) -> None:
        if time.monotonic() > deadline:
            raise PlatctlError(
                f"Another program is writing to {store.label}. Ask again when it has finished."
            )

    try:
        with hasty.writing(give_up_in_time) as connection:
            run_ids = [
                save_run(connection, a.model_id, a.method, a.settings, a.results) for a in answers
            ]
    except PlatctlError as error:
        return Receipt(failure=str(error))
    return Receipt(tuple(run_ids))
