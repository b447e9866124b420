"""Running a search's trials on this machine's cores, beside any other machine that shares it."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from threading import Thread
from typing import TYPE_CHECKING, Any

import polars as pl

from platctl.errors import PlatctlError
from platctl.progress import Progress
from platctl.store.connection import Store
from platctl.store.models.search_scratch import claim
from platctl.store.models.searches import Trial, add_trial, read_trials
from platctl.tuning.trial import Outcome, Problem
from platctl.tuning.worker import Worker, WorkerLost

if TYPE_CHECKING:
    from platctl.tuning.optuna_study import Study


@dataclass(frozen=True)
class Search:
    store: Store
    id: int
    digest: str
    wanted: int  # trials in all, on every machine together

    def trials(self) -> list[Trial]:
        with self.store.reading() as connection:
            return read_trials(connection, self.id)

    def pending(self) -> list[int]:
        finished = {trial.number for trial in self.trials()}
        return [number for number in range(1, self.wanted + 1) if number not in finished]

    def run_one(self, study: "Study", run: Callable[[dict[str, Any]], Outcome]) -> bool:
        """Run the first trial that is neither finished nor in a living process's hands, if any."""
        for number in self.pending():
            with claim(self.store, self.digest, number) as mine:
                if mine and number in self.pending():
                    settings = study.propose(number)
                    outcome = run(settings)
                    self._save(number, settings, outcome)
                    study.tell(number, settings, outcome.score)
                    return True
        return False

    def _save(self, number: int, settings: dict[str, Any], outcome: Outcome) -> None:
        curve = pl.DataFrame(outcome.curve)
        if outcome.curve:
            curve = curve.with_columns(pl.col("split").replace("verification", "inner"))
        facts = {"score": outcome.score, "seconds": outcome.seconds, "worker": outcome.worker}
        with self.store.writing() as connection:
            add_trial(connection, self.id, number, curve, settings=settings, **facts)


def run_trials(
    search: Search, study: "Study", problem: Problem, jobs: int | None, progress: Progress
) -> None:
    """Return once every trial is stored. This process is one of the `jobs`."""
    for trial in search.trials():
        study.tell(trial.number, trial.settings, trial.score)
    total, done, counted = len(search.pending()), 0, 0.0

    def report(*_: object) -> None:
        nonlocal done, counted
        if time.monotonic() > counted + 0.5:
            done, counted = total - len(search.pending()), time.monotonic()
        progress("Comparing settings", done, total)

    with ExitStack() as helpers:
        for _ in range(min(jobs or _cores(), total) - 1):
            helpers.enter_context(_helper(search, study, problem))
        while search.pending():
            report()
            if not search.run_one(study, lambda settings: problem.run(settings, report)):
                time.sleep(0.2)
    progress("Comparing settings", total, total)


@contextmanager
def _helper(search: Search, study: "Study", problem: Problem) -> Iterator[None]:
    """Another process, and a thread that feeds it trials."""
    worker = Worker()

    def feed() -> None:
        # The main thread takes up whatever is left undone, and reports a failure if it recurs.
        with suppress(WorkerLost, PlatctlError, OSError):
            worker.prepare(problem)
            while search.run_one(study, worker.run):
                pass
        worker.kill()

    thread = Thread(target=feed, daemon=True)
    thread.start()
    try:
        yield
    finally:
        worker.kill()
        thread.join()
        worker.close()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
