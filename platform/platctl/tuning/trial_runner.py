"""Running a search's trials on this machine's cores, beside any other machine that shares it.

A worker process takes its trials from the store, just as another machine does.
"""

import logging
import time
from functools import partial

from loky import cpu_count

from platctl.progress import Progress, silent
from platctl.store.models.search_scratch import awaited_claim, claim
from platctl.store.models.searches import add_trial
from platctl.training.worker_processes import workers
from platctl.tuning.optuna_study import Study
from platctl.tuning.search import Search
from platctl.tuning.trial import Problem

_log = logging.getLogger(__name__)


def run_trials(search: Search, problem: Problem, jobs: int | None, progress: Progress) -> None:
    """Return once every trial is stored. This process is one of the `jobs`."""
    numbers, done, counted = search.pending(), 0, 0.0

    def report(*_: object) -> None:
        nonlocal done, counted
        if time.monotonic() > counted + 0.5:
            done, counted = len(numbers) - len(search.pending()), time.monotonic()
        progress("Comparing settings", done, len(numbers))

    with awaited_claim(search.store, "set up", waiting=report):
        study = Study(search)
    for trial in search.trials():
        report()
        study.tell(trial.number, trial.settings, trial.score)
    others = min(jobs or cpu_count(), len(numbers)) - 1
    with workers(others, partial(_help, search, problem)):
        while search.pending():
            report()
            if not _run_one(search, study, problem, report):
                time.sleep(0.2)
    for number in numbers:  # a worker may have been ended before it removed its last claim's file
        with claim(search.store, search.digest, number):
            report()
    progress("Comparing settings", len(numbers), len(numbers))


def _help(search: Search, problem: Problem) -> None:
    """A worker's job. What it leaves undone, its parent takes up."""
    problem.recipe.load(silent)  # first, or a short search would wait for it
    study = Study(search)
    while _run_one(search, study, problem, silent):
        pass


def _run_one(search: Search, study: Study, problem: Problem, progress: Progress) -> bool:
    """Run the first trial that is neither finished nor in a living process's hands, if any."""
    for number in search.pending():
        with claim(search.store, search.digest, number) as mine:
            if mine and number in search.pending():
                settings = study.propose(number)
                outcome = problem.run(settings, progress)
                with search.store.writing(progress) as connection:
                    add_trial(connection, search.id, number, settings=settings, **vars(outcome))
                _log.info("Trial %d of search %d scored %s", number, search.id, outcome.score)
                study.tell(number, settings, outcome.score)
                return True
    return False
