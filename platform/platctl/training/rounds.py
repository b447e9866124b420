"""The rounds that a recipe calibrates on, and making them ready while its libraries load.

Importing torch and Lightning takes seconds in which no other thread of Python gets far. So another
process does this work meanwhile, with the same results.
"""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module

from platctl.datasets.dataset import Tables, folds, with_newest
from platctl.datasets.draft import Draft
from platctl.datasets.matrix import Matrix
from platctl.datasets.splitting.inner_heats import calibration_split
from platctl.datasets.table import Fold
from platctl.numerics.side_by_side import side_by_side
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent
from platctl.training.recipes import Recipe

# Values in the matrix. With fewer, a process costs as much as it saves. With more, the imports
# hardly count, and its copy of the data does.
_WORTH_A_PROCESS = range(30_000, 2_000_000)
_GROUNDWORK = "platctl.training.committee.groundwork"  # slow to import, as it brings ONNX
_log = logging.getLogger(__name__)

Rounds = tuple[Draft, list[Fold]]


def with_rounds(draft: Draft, recipe: Recipe, progress: Progress) -> Rounds:
    """A single fit has one round, and the dataset then records what its learning heats chose."""
    if recipe.cross_validates:
        if draft.dataset.request.split == "time" and draft.tables.verification:
            draft = replace(draft, tables=with_newest(draft.dataset, draft.tables, progress))
        return draft, folds(draft.dataset, draft.tables.training, progress)
    tables, fold = calibration_split(draft.dataset, draft.tables.training, progress)
    return replace(draft, tables=tables), [fold]


@contextmanager
def round_maker(
    matrix: Matrix, recipe: Recipe, progress: Progress
) -> Iterator[Callable[[Draft], Rounds]]:
    """Gives `with_rounds` for a draft of this matrix. Enter early: a process starts slowly."""
    here = partial(with_rounds, recipe=recipe, progress=progress)
    if not _is_worth_a_process(matrix, recipe):
        yield here
        return
    from platctl.training.worker_processes import worker

    with ExitStack() as stack:
        maker: Callable[[Draft], Rounds] = here
        try:
            maker = partial(_elsewhere, stack.enter_context(worker(_warm_up)), recipe, progress)
        except (OSError, NotImplementedError, AssertionError) as error:  # the last in a daemon
            _log.info("No second process could be started: %s", error)
        yield maker


def _elsewhere(worker: Executor, recipe: Recipe, progress: Progress, draft: Draft) -> Rounds:
    try:
        job = worker.submit(_worked_out, draft, recipe)
    except RuntimeError:  # it has died
        return with_rounds(draft, recipe, progress)
    recipe.load(progress)
    while not wait([job], timeout=0.2).done:
        progress("Selecting parameters in each fold", 0, None)
    if job.exception():
        return with_rounds(draft, recipe, progress)  # which raises again what lies in the data
    tables, rounds = job.result()
    return replace(draft, tables=tables), rounds


def _is_worth_a_process(matrix: Matrix, recipe: Recipe) -> bool:
    is_large = matrix.inputs.height * matrix.inputs.width in _WORTH_A_PROCESS
    must_load = "pytorch_lightning" not in sys.modules
    return recipe.cross_validates and is_large and must_load and (os.cpu_count() or 1) > 1


def _warm_up() -> None:
    import_module(_GROUNDWORK)


def _worked_out(draft: Draft, recipe: Recipe) -> tuple[Tables, list[Fold]]:
    """Each table takes its groundwork along."""
    draft, rounds = with_rounds(draft, recipe, silent)
    groundwork_of = import_module(_GROUNDWORK).groundwork_of
    tables = [draft.tables.everything, draft.tables.training, *(fold.learn for fold in rounds)]
    with one_blas_thread():
        side_by_side(lambda table, _: table and groundwork_of(table), tables, "", silent)
    return draft.tables, rounds
