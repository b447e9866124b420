"""The steps from the store to a stored model, in order: draft, fit, verify and register."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from platctl.analysis.evaluation.accuracy import evaluate, near_copies
from platctl.analysis.evaluation.hidden_results import chance_cautions
from platctl.analysis.influence.methods import SETTINGS, first_swings
from platctl.datasets.draft import Draft, drafted, read_samples
from platctl.datasets.freezing.frozen_dataset import freeze
from platctl.datasets.request import Request
from platctl.datasets.table import Edge, Fold
from platctl.errors import listing
from platctl.notebook import as_html
from platctl.numerics.freed_memory import hand_back_memory
from platctl.progress import Progress
from platctl.registry.default_model import default_for_same_steel, opened
from platctl.registry.predictor import Predictor
from platctl.registry.records import ModelRecord, check_name, register
from platctl.registry.stored_model import StoredModel
from platctl.registry.trial_verdicts import judge_models
from platctl.store.analyses.runs import Run, add_run
from platctl.store.connection import Connection, Store
from platctl.store.models.trained import add_evidence
from platctl.training.convergence import Overfit, overfit
from platctl.training.finer_errors import with_finer_errors
from platctl.training.recipes import Recipe
from platctl.training.rounds import round_maker

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Trained:
    """A new model, with what its training showed.

    Attributes:
        model: The model, opened.
        accuracy: The table of `model_accuracy`.
        near_copies: Inputs that nearly predict a property alone: input, property, correlation.
        scarce_properties: Those that were measured, but on too few heats to be learned.
        overfit: Where the verification error was lowest, if training went on for too long.
        stays_default: The older model that is still the default for this steel, if one is.
        edges: Where the results stop, as in an export that holds only passes.
    """

    model: StoredModel
    accuracy: pl.DataFrame
    near_copies: list[tuple[str, str, float]]
    scarce_properties: list[str]
    overfit: Overfit | None
    stays_default: ModelRecord | None
    edges: tuple[Edge, ...] = ()

    @property
    def warnings(self) -> list[str]:
        """The near copies, scarce properties, edges and overfit, in words."""
        found = [
            f"{parameter} alone nearly predicts {name} (r = {correlation:.2f}). If it is known only"
            " after the test, leave it out with `exclude=`."
            for parameter, name, correlation in self.near_copies
        ]
        if self.scarce_properties:
            names = listing(self.scarce_properties)
            found.append(f"Too few heats to learn {names} from. Only measured results count.")
        found += chance_cautions(self.edges)
        if rise := self.overfit:
            found.append(
                "The model overfits: its verification RMS error was lowest at epoch"
                f" {rise.lowest_epoch:,} ({rise.lowest:.1%} of the range), and ended at"
                f" {rise.last:.1%} at epoch {rise.last_epoch:,}. Train for less long, or compare"
                " settings with `platctl.tune()`."
            )
        return found

    def _repr_html_(self) -> str:
        lines = [f"Stored model {self.model.record}.", *self.warnings]
        if self.stays_default:
            lines.append(f"Model {self.stays_default} stays the default.")
        return as_html(self.accuracy, lines)


def train_model(
    store: Store,
    request: Request,
    recipe: Recipe,
    given: dict[str, Any],
    name: str | None,
    progress: Progress,
) -> Trained:
    settings = recipe.resolved(given)
    with store.reading() as connection:
        check_name(connection, name)
    samples = read_samples(store, recipe.settled(request), progress)
    with round_maker(samples.matrix, recipe, progress) as rounds_of:
        draft, rounds = rounds_of(drafted(samples, progress))
    draft = replace(draft, tables=draft.tables.without_screened_inputs())
    return fit_and_register(store, draft, rounds, recipe, settings, name, progress)


def fit_and_register(
    store: Store,
    draft: Draft,
    rounds: list[Fold],
    recipe: Recipe,
    settings: dict[str, Any],
    name: str | None,
    progress: Progress,
    link: Callable[[Connection, int], None] | None = None,
) -> Trained:
    """Fit and verify a model, and store it with its dataset and its swings in one transaction.

    `link` is given the new model's id within that transaction.
    """
    tables, samples, seed = draft.tables, draft.dataset.matrix.samples, draft.dataset.request.seed
    fit = recipe.fit(
        tables.training, rounds, tables.verification, settings, seed, progress, tables.everything
    )
    hand_back_memory(tables.learned.x.size)
    if recipe.cross_validates:
        fit = replace(fit, model=with_finer_errors(fit.model, tables.learned, progress))
    hand_back_memory(tables.learned.x.size)
    evidence = evaluate(fit, tables.training, tables.verification, rounds, samples, progress)
    swings = first_swings(Predictor(fit.model), tables, samples, evidence.metrics, progress)
    progress("Storing the model", 0, None)
    with store.writing(progress) as connection:
        dataset_id = freeze(connection, draft.dataset, tables, draft.loads, draft.last_load_id)
        model_id = register(
            connection,
            fit,
            dataset_id=dataset_id,
            recipe=recipe.name,
            settings=settings,
            seed=seed,
            name=name,
        )
        add_evidence(connection, model_id, evidence.metrics, evidence.held_out)
        add_run(connection, Run(model_id, "swing", SETTINGS["swing"], swings))
        judge_models(connection, model_id)
        if link:
            link(connection, model_id)
    _log.info("Stored model %d, of the %s recipe", model_id, recipe.name)
    with store.reading() as connection:
        model = opened(connection, model_id)
        default = default_for_same_steel(connection, model.record)
        return Trained(
            model,
            model.metrics(connection),
            near_copies(tables.training),
            draft.scarce_properties,
            overfit(fit.curve),
            default if default and default.id != model_id else None,
            tables.training.edges,
        )
