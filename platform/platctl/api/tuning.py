"""Searching for a recipe's best settings, and registering the model that they give."""

from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import polars as pl

from platctl.api.models import list_models, open_model
from platctl.api.training import Trained, store_fit, with_rounds
from platctl.datasets.dataset import Dataset, folds
from platctl.datasets.draft import Draft, draft_dataset
from platctl.datasets.request import Request
from platctl.datasets.splitting.inner_heats import inner_fold
from platctl.datasets.table import Fold
from platctl.errors import PlatctlError, UsageError, listing
from platctl.progress import Progress, silent
from platctl.registry.records import check_name
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Store
from platctl.store.digests import digest_of
from platctl.store.models.search_scratch import awaited_claim, scratch_database, scratch_label
from platctl.store.models.searches import (
    Trial,
    find_or_add_search,
    link_model,
    read_curves,
    read_trials,
    search_of_model,
)
from platctl.training.recipes import Recipe, Span, option, recipe_named
from platctl.tuning.trial import Problem, scored_properties
from platctl.tuning.trial_runner import Search, run_trials

__all__ = ["Request", "Trial", "Trials", "Tuned", "model_trials", "tune"]

_LEAST_HEATS = 20
_TRIALS, _JOBS = Span(1, 10_000), Span(1, 1024)


@dataclass(frozen=True)
class Trials:
    """A search's finished trials."""

    search_id: int
    trials: list[Trial]
    curves: pl.DataFrame  # trial, split (training or inner), epoch, rms_error, max_relative_error


@dataclass(frozen=True)
class Tuned:
    search_id: int
    trials: list[Trial]
    best: Trial
    varied: list[str]  # the settings that the search varied
    scored_heats: int
    model: StoredModel
    trained: Trained | None  # None where an earlier run, or another machine, registered the model


def tune(
    store: Store,
    request: Request | None = None,
    *,
    recipe: str = "committee",
    trials: int = 15,
    settings: dict[str, Any] | None = None,
    name: str | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Tuned:
    """Bring the search for this data and these options up to `trials`, and register its best.

    `settings` are held fixed. `jobs` trials run at once, by default one for each core.
    """
    method = recipe_named(recipe)
    fixed = method.checked(settings or {})
    space = _space(method, fixed)
    trials = int(_TRIALS.checked("trials", trials))
    jobs = None if jobs is None else int(_JOBS.checked("jobs", jobs))
    draft, rounds = with_rounds(
        draft_dataset(store, request or Request(), progress), method, progress
    )
    inner = _inner(draft, rounds, method)
    progress("Loading the training libraries", 0, None)
    defaults = method.resolved(method.trial_settings | fixed)
    search = _open(store, draft.dataset, method, defaults, space, inner, trials)
    _check_name(search, name)
    if search.pending():
        from platctl.tuning.optuna_study import Study

        seed = draft.dataset.request.seed
        within = folds(draft.dataset, inner.learn, progress) if method.cross_validates else [inner]
        with awaited_claim(store, "set up", waiting=lambda: progress("Waiting", 0, None)):
            scratch = scratch_database(store), scratch_label(store)
            study = Study(search.digest, *scratch, space, defaults, seed)
        run_trials(search, study, Problem(method, inner, within, seed), jobs, progress)
    trained = _register_best(search, draft, rounds, method, name, progress)
    finished = search.trials()
    best = _best(finished, among_registered=True)
    model = trained.model if trained else open_model(store, best.model_id)
    return Tuned(search.id, finished, best, list(space), _heats(inner), model, trained)


def model_trials(store: Store, model: StoredModel) -> Trials | None:
    """The search that registered this model, if one did. Its own trial has its id as `model_id`."""
    with store.reading() as connection:
        search_id = search_of_model(connection, model.record.id)
        if search_id is None:
            return None
        trials = read_trials(connection, search_id)
        return Trials(search_id, trials, read_curves(connection, search_id))


def _space(recipe: Recipe, fixed: dict[str, Any]) -> dict[str, Span]:
    space = {name: span for name, span in recipe.space.items() if name not in fixed}
    if not space:
        raise UsageError(
            f"With {listing(map(option, recipe.space))} all given, nothing is left to search."
            " Leave one out, or use `platctl train`."
        )
    return space


def _inner(draft: Draft, rounds: list[Fold], recipe: Recipe) -> Fold:
    """The heats that trials learn from and are scored on. Calibration heats are kept out, too."""
    heats = len(np.unique(draft.tables.training.heats))
    if heats < _LEAST_HEATS:
        raise PlatctlError(
            f"A search needs {_LEAST_HEATS} training heats to tell settings apart, and there are"
            f" {heats}. Load more, or use `platctl train`."
        )
    inner = inner_fold(
        draft.dataset, draft.tables.training if recipe.cross_validates else rounds[0].learn
    )
    if not scored_properties(inner):
        raise PlatctlError(
            "No property varies and has results on the inner heats, so trials cannot be scored."
            " Choose another --property or --seed."
        )
    return inner


def _heats(inner: Fold) -> int:
    return len(np.unique(inner.test.heats))


def _open(
    store: Store,
    dataset: Dataset,
    recipe: Recipe,
    defaults: dict[str, Any],
    space: dict[str, Span],
    inner: Fold,
    trials: int,
) -> Search:
    matrix = dataset.matrix
    samples = matrix.samples.select("sample_id", "heat_group", "split", "grade", "time")
    frames = samples, matrix.inputs, matrix.results, matrix.marks.sort(pl.all())
    facts = {
        "recipe": recipe.name,
        "request": dataset.request.record(),
        "space": {name: asdict(span) for name, span in space.items()},
    }
    data = (digest_of(frame.write_csv().encode()) for frame in frames)
    digest = digest_of(version("platctl"), facts, defaults, *data)
    with store.writing() as connection:
        key = find_or_add_search(connection, digest, scored_heats=_heats(inner), **facts)
    return Search(store, key, digest, trials)


def _check_name(search: Search, name: str | None) -> None:
    """The name must be free, unless it is that of a model of this very search."""
    try:
        with search.store.reading() as connection:
            check_name(connection, name)
    except PlatctlError:
        own = {trial.model_id for trial in search.trials()}
        if not any(r.name == name and r.id in own for r in list_models(search.store)):
            raise


def _best(trials: list[Trial], *, among_registered: bool = False) -> Trial:
    scored = [t for t in trials if t.score is not None and (t.model_id or not among_registered)]
    if not scored:
        raise PlatctlError(
            f"All {len(trials)} trials diverged. Give more --trials or --epochs, or fix fewer"
            " settings."
        )
    return min(scored, key=lambda trial: (trial.score, trial.number))


def _register_best(
    search: Search,
    draft: Draft,
    rounds: list[Fold],
    recipe: Recipe,
    name: str | None,
    progress: Progress,
) -> Trained | None:
    store, tables, seed = search.store, draft.tables, draft.dataset.request.seed
    waiting = partial(progress, "Waiting for another process to register the best", 0, None)
    with awaited_claim(store, search.digest, "register", waiting=waiting):
        best = _best(search.trials())
        if best.model_id:
            return None
        if name and any(record.name == name for record in list_models(store)):
            name = f"{name}-trial-{best.number}"
        settings, link = best.settings, partial(link_model, trial_id=best.id)
        fit = recipe.fit(tables.training, rounds, tables.verification, settings, seed, progress)
        return store_fit(store, draft, rounds, fit, recipe.name, settings, name, progress, link)
