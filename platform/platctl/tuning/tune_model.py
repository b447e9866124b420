"""The steps of a search, in order: draft, set inner heats aside, run trials, register the best."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from platctl.datasets.dataset import folds
from platctl.datasets.draft import Draft, draft_dataset
from platctl.datasets.request import Request
from platctl.datasets.splitting.inner_heats import inner_fold
from platctl.datasets.table import Fold
from platctl.errors import Code, PlatctlError
from platctl.notebook import as_html
from platctl.progress import Progress
from platctl.registry.default_model import opened
from platctl.registry.records import check_name, model_records
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Store
from platctl.store.models.search_scratch import awaited_claim
from platctl.store.models.searches import Trial, link_model, read_trials, trials_frame
from platctl.store.models.trained import name_is_taken
from platctl.training.recipes import Diverged, Recipe
from platctl.training.rounds import with_rounds
from platctl.training.train_model import Trained, fit_and_register
from platctl.tuning.search import Search, Space, open_search
from platctl.tuning.trial import Problem, scored_properties

_LEAST_HEATS = 20


@dataclass(frozen=True)
class Tuned:
    """A search, and the model that its best trial gave.

    Attributes:
        trials: Every finished trial. The first has the default settings.
        best: The one whose settings the model has.
        varied: The settings that the search varied.
        scored_heats: The number of inner heats, on which the trials were scored.
        trained: What the model's training showed. None where an earlier run, or another machine,
            registered the model.
    """

    search_id: int
    trials: list[Trial]
    best: Trial
    varied: list[str]
    scored_heats: int
    model: StoredModel
    trained: Trained | None

    def frame(self) -> pl.DataFrame:
        """A row for each trial."""
        return trials_frame(self.trials, self.varied)

    def _repr_html_(self) -> str:
        best = f"The best is trial {self.best.number}, stored as model {self.model.record}."
        return as_html(self.frame(), [best, *(self.trained.warnings if self.trained else ())])


def tune_model(
    store: Store,
    request: Request,
    space: Space,
    trials: int,
    name: str | None,
    jobs: int | None,
    progress: Progress,
) -> Tuned:
    recipe = space.recipe
    draft, rounds = with_rounds(draft_dataset(store, request, progress), recipe, progress)
    inner = _inner(draft, rounds, recipe, progress)
    heats = len(np.unique(inner.test.heats))
    search = open_search(store, draft.dataset, space, heats, trials, progress)
    _check_name(search, name)
    if search.pending():
        within = folds(draft.dataset, inner.learn, progress) if recipe.cross_validates else [inner]
        progress("Loading the training libraries", 0, None)
        from platctl.tuning.trial_runner import run_trials

        run_trials(search, Problem(recipe, inner, within, search.seed), jobs, progress)
    trained = _register_best(search, draft, rounds, name, progress)
    finished = search.trials()
    best = _best([trial for trial in finished if trial.model_id])
    with store.reading() as connection:
        model = trained.model if trained else opened(connection, best.model_id)
    return Tuned(search.id, finished, best, list(space.spans), heats, model, trained)


def _inner(draft: Draft, rounds: list[Fold], recipe: Recipe, progress: Progress) -> Fold:
    """The heats that trials learn from and are scored on. Calibration heats are kept out, too."""
    heats = len(np.unique(draft.tables.training.heats))
    if heats < _LEAST_HEATS:
        raise PlatctlError(
            f"A search needs {_LEAST_HEATS} training heats to tell settings apart, and there are"
            f" {heats}.",
            "Load more, or use `platctl.train()`.",
            code=Code.NOT_ENOUGH_DATA,
        )
    learn = draft.tables.training if recipe.cross_validates else rounds[0].learn
    inner = inner_fold(draft.dataset, learn, progress)
    if not scored_properties(inner):
        raise PlatctlError(
            "No property varies and has results on the inner heats, so trials cannot be scored.",
            "Choose another `properties=` or `seed=`.",
            code=Code.NOT_ENOUGH_DATA,
            argument="properties",
        )
    return inner


def _check_name(search: Search, name: str | None) -> None:
    """The name must be free, unless it is that of a model of this very search."""
    with search.store.reading() as connection:
        own = {trial.model_id for trial in read_trials(connection, search.id)}
        if not any(r.name == name and r.id in own for r in model_records(connection)):
            check_name(connection, name)


def _best(trials: list[Trial]) -> Trial:
    scored = [trial for trial in trials if trial.score is not None]
    if not scored:
        raise Diverged(
            f"All {len(trials)} trials diverged.",
            "Give more `trials=` or `epochs=`, or fix fewer settings.",
            argument="trials",
        )
    return min(scored, key=lambda trial: (trial.score, trial.number))


def _register_best(
    search: Search, draft: Draft, rounds: list[Fold], name: str | None, progress: Progress
) -> Trained | None:
    store, recipe = search.store, search.space.recipe
    waiting = partial(progress, "Waiting for another process to register the best", 0, None)
    with awaited_claim(store, search.digest, "register", waiting=waiting):
        best = _best(search.trials())
        if best.model_id:
            return None
        with store.reading() as connection:
            if name and name_is_taken(connection, name):
                name = f"{name}-trial-{best.number}"
        link = partial(link_model, trial_id=best.id)
        return fit_and_register(store, draft, rounds, recipe, best.settings, name, progress, link)
