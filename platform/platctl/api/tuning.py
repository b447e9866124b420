"""Searching for a recipe's best settings, and registering the model that they give."""

from __future__ import annotations

from typing import Annotated

from platctl.api.training import GivenSettings
from platctl.api.use_case import use_case
from platctl.arguments import Text
from platctl.datasets.request import Request
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice, choose_model
from platctl.store.connection import Store
from platctl.store.models.searches import Trials, trials_of_model
from platctl.training.recipes import recipe_named
from platctl.training.settings import within
from platctl.tuning.search import Space
from platctl.tuning.tune_model import Tuned, tune_model

__all__ = ["Request", "model_trials", "tune"]


@use_case
def tune(
    store: Store,
    request: Request | None = None,
    *,
    recipe: Text = "committee",
    trials: Annotated[int, within(1, 10_000)] = 15,
    settings: GivenSettings = None,
    name: Text | None = None,
    jobs: Annotated[int, within(1, 1024)] | None = None,
    progress: Progress = silent,
) -> Tuned:
    """Compare a recipe's settings on inner heats, and register a model with the best.

    The same call resumes a search that was stopped, and joins one that is running: with a
    PostgreSQL store, from any machine. Finished trials are kept when it is cancelled.

    Args:
        request: The samples and parameters to learn from, and the seed.
        recipe: "committee" or "paper".
        trials: How many the search is to have in all. A higher number continues it.
        settings: Those to hold fixed, as `train` takes them.
        name: The model's name. If a continued search finds a better trial, that model's name
            ends in "-trial-N".
        jobs: How many trials run at once. By default, one for each core.

    Returns:
        The trials and the model.
    """
    space = Space.of(recipe_named(recipe), dict(settings or {}))
    return tune_model(store, request or Request(), space, trials, name, jobs, progress)


@use_case
def model_trials(store: Store, model: ModelChoice = None) -> Trials | None:
    """The trials of the search that registered a model, with their curves. None if no search did.

    The model's own trial has its ID as `model_id`.
    """
    with store.reading() as connection:
        return trials_of_model(connection, choose_model(connection, model).id)
