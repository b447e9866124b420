"""Trying models on lab results that they did not learn from, and refreshing one with them."""

from __future__ import annotations

from functools import partial

import polars as pl

from platctl.api.use_case import use_case
from platctl.arguments import Dimension, Text
from platctl.decisions.influence.rankings import influence_run
from platctl.decisions.monitoring.compare_models import compare_models
from platctl.decisions.monitoring.drift_check import Drift, check_drift
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice, opened
from platctl.store.connection import Store
from platctl.training.refresh_model import Refreshed, refresh_model


@use_case
def drift(
    store: Store,
    model: ModelChoice = None,
    progress: Progress = silent,
    *,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    save: bool = True,
) -> Drift:
    """Check a model against the results of heats that are new to it, and store the check.

    It looks for errors that have grown or lean to one side, for inputs that have moved, and for
    sensors that have turned blank or stuck. Where the model's heats have times, it allows for
    their campaigns.

    Args:
        model: An ID, a name or an opened model. By default, the one that is in use for
            `dimension` and `condition`.
        save: Whether to store the check.

    Returns:
        The verdict, with the tables behind it.
    """
    with store.reading() as connection:
        chosen = opened(connection, model, dimension, condition)
    return check_drift(store, chosen, progress, save)


@use_case
def refresh(
    store: Store,
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    *,
    name: Text | None = None,
    progress: Progress = silent,
) -> Refreshed:
    """Update a model's level and intervals from newer results, and store it as a new model.

    It takes seconds, since the effects of inputs and grades stay as they were trained. The model
    must be a committee whose heats have times.

    Args:
        model: An ID, a name or an opened model. By default, the one that is in use for
            `dimension` and `condition`.
        name: A name by which to choose the new model later.
    """
    with store.reading() as connection:
        parent = opened(connection, model, dimension, condition)
    swings = partial(influence_run, method="swing", settings={}, progress=progress)
    return refresh_model(store, parent, name, swings, progress)


@use_case
def compare(
    store: Store,
    model: ModelChoice,
    other: ModelChoice = None,
    progress: Progress = silent,
    *,
    save: bool = True,
) -> pl.DataFrame:
    """Compare two models' errors on the heats that neither trained on, and store the comparison.

    Args:
        model: An ID, a name or an opened model.
        other: The same. By default, the model that is in use for the first one's dimension and
            condition.
        save: Whether to store the comparison.

    Returns:
        A row for each property. `difference` is the first model's mean absolute error minus the
        other's, and `low` and `high` are its 95% interval. `better_model_id` is empty
        where that interval includes zero. On `stand_in_heats` of the `heats`, a model that had
        learned from them was represented by its verification fit, which had not.
    """
    with store.reading() as connection:
        first = opened(connection, model)
        steel = (first.record.dimension, first.record.tested_in) if other is None else ()
        second = opened(connection, other, *steel)
    return compare_models(store, first, second, progress, save)
