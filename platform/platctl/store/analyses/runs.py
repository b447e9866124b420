"""Recording a question, with its answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from sqlalchemy import Connection, insert

from platctl.errors import Code, PlatctlError
from platctl.notebook import as_html
from platctl.progress import Progress, silent
from platctl.store.bulk import write_many
from platctl.store.connection import Store
from platctl.store.tables import table_named
from platctl.store.tables.analyses import analysis_run

ANSWER_WAIT_MINUTES = 1.0
# Of every analysis. Raise it when the same model and settings come to give other results.
METHOD_VERSION = 2
_ADD_RUN = insert(analysis_run).returning(analysis_run.c.id)


@dataclass(frozen=True)
class Run:
    """An analysis of any kind, before it is stored. `frames` are by the name of their table."""

    model_id: int | None
    method: str
    settings: dict[str, Any]
    frames: dict[str, pl.DataFrame]

    def _repr_html_(self) -> str:
        title = self.method + f" of model {self.model_id}" * (self.model_id is not None)
        return "".join(as_html(frame, [f"{title}: {name}"]) for name, frame in self.frames.items())


@dataclass(frozen=True)
class Receipt:
    """The runs that hold an answer, or why there are none."""

    run_ids: tuple[int, ...] = ()
    failure: str | None = None


def add_run(connection: Connection, run: Run) -> int:
    facts = {"model_id": run.model_id, "method": run.method, "settings": run.settings}
    added = connection.execute(_ADD_RUN, facts | {"method_version": METHOD_VERSION})
    run_id: int = added.scalar_one()
    for name, frame in run.frames.items():
        write_many(connection, table_named(name), frame, analysis_run_id=run_id)
    return run_id


def save_run(store: Store, run: Run, progress: Progress = silent) -> int:
    with store.writing(progress) as connection:
        return add_run(connection, run)


def save_answers(
    store: Store,
    runs: Sequence[Run],
    progress: Progress = silent,
    then: Callable[[Connection], None] | None = None,
) -> Receipt:
    """Store all the runs or none, once a load that holds the store has finished.

    Somebody is waiting. So where the store is read-only or stays busy, they still get the answer,
    and the receipt says why it was not stored. `then` writes what follows from the runs.
    """
    try:
        with store.writing(progress, minutes=ANSWER_WAIT_MINUTES, quick=True) as connection:
            receipt = Receipt(tuple(add_run(connection, run) for run in runs))
            if then:
                then(connection)
            return receipt
    except PlatctlError as error:
        if error.code not in (Code.STORE_FAILED, Code.STORE_BUSY):
            raise
        return Receipt(failure=str(error))
