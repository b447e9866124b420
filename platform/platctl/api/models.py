"""Finding a stored model, and what is known about it."""

from __future__ import annotations

import polars as pl

from platctl.analysis.evaluation.accuracy_basis import accuracy_basis
from platctl.analysis.evaluation.accuracy_verdicts import (
    AccuracyVerdicts,
    judge_accuracy,
    judge_trust,
    trust_table,
)
from platctl.analysis.plant_words import PlantWords
from platctl.api.use_case import use_case
from platctl.arguments import Dimension, Text
from platctl.decisions.hidden_results import hidden_verdicts
from platctl.registry.default_model import ModelChoice, opened
from platctl.registry.records import ModelList, model_records
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Store
from platctl.store.models.datasets import sample_fates


@use_case
def open_model(
    store: Store,
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    grade: Text | None = None,
) -> StoredModel:
    """Open a model. Its `record` says what it is for, and its `predictor` runs it.

    Args:
        model: An ID, a name, or a model that is listed or opened already. By default it is the
            production model, else the newest committee that knows as much as any earlier model.
        dimension: The billet dimension in mm, where there are models for several.
        condition: The test condition, likewise; "none" for samples without one.
        grade: The grade in question, where some models are for one grade alone.
    """
    with store.reading() as connection:
        return opened(connection, model, dimension, condition, grade)


@use_case
def list_models(store: Store) -> ModelList:
    """The record of every model, oldest first. The list's `frame()` is a table of them."""
    with store.reading() as connection:
        return model_records(connection)


@use_case
def model_accuracy(store: Store, model: ModelChoice = None) -> pl.DataFrame:
    """A model's errors beside those of the baselines, in a row for each property and split."""
    with store.reading() as connection:
        return opened(connection, model).metrics(connection)


@use_case
def accuracy_verdicts(store: Store, model: ModelChoice = None) -> AccuracyVerdicts:
    """For which properties a model beats the mean, and for which it must not be relied on.

    Each verdict has a `kind` (skill, no_skill, untested, no_interval, wild_result, bounds or
    only_passes), its `properties`, and a `text` to show. The list's `basis` has a `text` too, and a
    `kind` that says what the figures hold for: later_heats, mixed_heats, or without times
    independent_heats.
    """
    with store.reading() as connection:
        model = opened(connection, model)
        samples = sample_fates(connection, model.record.dataset_id)
        metrics, hidden = model.metrics(connection), hidden_verdicts(connection, model)
    basis = accuracy_basis(model.predictor.model, model.record.request.split, samples)
    verdicts = judge_accuracy(metrics, PlantWords.of(samples.filter(split="training")), basis)
    verdicts.extend(hidden)
    return verdicts


@use_case
def model_withdrawals(store: Store, model: ModelChoice = None) -> list[str]:
    """A warning if a load that the model learned from has since been undone, and else none."""
    with store.reading() as connection:
        return opened(connection, model).withdrawals(connection)


@use_case
def model_trust(store: Store, model: ModelChoice = None) -> pl.DataFrame:
    """Whether to trust a model, as its report says: a row for each `property`.

    `trust` is "Usable", "Use with care" or "Do not use", and `reasons` says why. `split` names the
    row of `model_accuracy` whose figures to quote.
    """
    with store.reading() as connection:
        model = opened(connection, model)
        data, metrics = model.training_data(connection), model.metrics(connection)
    return trust_table(judge_trust(metrics, data.training, data.samples))
