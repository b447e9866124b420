"""Training a model, verifying it and registering it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from platctl.analysis.evaluation.accuracy import evaluate, near_copies
from platctl.analysis.influence.methods import SETTINGS, first_swings
from platctl.api.models import open_model
from platctl.datasets.dataset import folds
from platctl.datasets.draft import Draft, draft_dataset
from platctl.datasets.freezing.frozen_dataset import freeze
from platctl.datasets.request import Request
from platctl.datasets.splitting.inner_heats import calibration_split
from platctl.datasets.table import Fold
from platctl.progress import Progress, silent
from platctl.registry.model import Fit
from platctl.registry.predictor import Predictor
from platctl.registry.records import check_name, register
from platctl.registry.stored_model import StoredModel, TrainingData
from platctl.store.analyses.runs import Run, add_run
from platctl.store.connection import Connection, Store
from platctl.store.frames import write_frame
from platctl.store.tables.models import held_out_prediction, model_metric
from platctl.training.overfit import Overfit, overfit
from platctl.training.recipes import Recipe, recipe_named

__all__ = ["Overfit", "Request", "Trained", "train"]


@dataclass(frozen=True)
class Trained:
    model: StoredModel
    # Inputs that nearly predict a property alone: input, property, correlation.
    near_copies: list[tuple[str, str, float]]
    scarce_properties: list[str]  # measured, but on too few heats to be learned
    overfit: Overfit | None


def train(
    store: Store,
    request: Request | None = None,
    *,
    recipe: str = "committee",
    settings: dict[str, Any] | None = None,
    name: str | None = None,
    progress: Progress = silent,
) -> Trained:
    """Train on the samples that the request picks. No lock is held until the model is stored."""
    method = recipe_named(recipe)
    settings = method.checked(settings or {})
    with store.reading() as connection:
        check_name(connection, name)
    draft = draft_dataset(store, request or Request(), progress)
    draft, rounds = with_rounds(draft, method, progress)
    progress("Loading the training libraries", 0, None)
    tables, seed = draft.tables, draft.dataset.request.seed
    fit = method.fit(tables.training, rounds, tables.verification, settings, seed, progress)
    return store_fit(store, draft, rounds, fit, recipe, method.resolved(settings), name, progress)


def with_rounds(draft: Draft, recipe: Recipe, progress: Progress) -> tuple[Draft, list[Fold]]:
    """The rounds that a recipe calibrates on.

    A single fit has one, and the dataset then records what that round's learning heats chose.
    """
    if recipe.cross_validates:
        return draft, folds(draft.dataset, draft.tables.training, progress)
    tables, fold = calibration_split(draft.dataset, draft.tables.training)
    return replace(draft, tables=tables), [fold]


def store_fit(
    store: Store,
    draft: Draft,
    rounds: list[Fold],
    fit: Fit,
    recipe: str,
    settings: dict[str, Any],
    name: str | None,
    progress: Progress,
    link: Callable[[Connection, int], None] | None = None,
) -> Trained:
    """Verify a fit, and store it with its dataset and its swings in one transaction.

    `link` is given the new model's id within that transaction.
    """
    progress("Verifying", 0, None)
    data = TrainingData(
        draft.dataset.matrix.samples, draft.tables.training, draft.tables.verification
    )
    evidence = evaluate(fit, data.training, data.verification, rounds, data.samples)
    swings = first_swings(
        Predictor(fit.model), draft.tables, data.samples, evidence.metrics, progress
    )
    with store.writing(progress) as connection:
        dataset_id = freeze(
            connection, draft.dataset, draft.tables, draft.loads, draft.last_load_id
        )
        model_id = register(
            connection,
            fit,
            dataset_id=dataset_id,
            recipe=recipe,
            settings=settings,
            seed=draft.dataset.request.seed,
            name=name,
        )
        write_frame(connection, model_metric, evidence.metrics, model_id=model_id)
        write_frame(connection, held_out_prediction, evidence.held_out, model_id=model_id)
        add_run(connection, Run(model_id, "swing", SETTINGS["swing"], swings))
        if link:
            link(connection, model_id)
    model, copies = open_model(store, model_id), near_copies(data.training)
    return Trained(model, copies, draft.scarce_properties, overfit(fit.curve))
