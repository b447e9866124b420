"""Trying models on lab results that they did not learn from."""

from __future__ import annotations

import polars as pl

from platctl.api.use_case import use_case
from platctl.arguments import Dimension, Text
from platctl.decisions.monitoring.compare_models import compare_models
from platctl.decisions.monitoring.drift_check import Drift, check_drift
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice, opened
from platctl.store.connection import Store


@use_case
def drift(
    store: Store,
    model: ModelChoice = None,
    progress: Progress = silent,
    *,
    dimension: Dimension | None = None,
    condition: Text | None = None,
) -> Drift:
    """Check a model against the results of heats that are new to it, and store the check.

    It looks for errors that have grown or lean to one side, for inputs that have moved, and for
    sensors that have turned blank or stuck. Where the model's heats have times, it allows for
    their campaigns.

    Args:
        model: An ID, a name or an opened model. By default, the one that is in use for
            `dimension` and `condition`.

    Returns:
        The verdict, with the tables behind it.
    """
    with store.reading() as connection:
        chosen = opened(connection, model, dimension, condition)
    return check_drift(store, chosen, progress)


@use_case
def compare(
    store: Store, model: ModelChoice, other: ModelChoice = None, progress: Progress = silent
) -> pl.DataFrame:
    """Compare two models' errors on the heats that neither trained on, and store the comparison.

    Args:
        model: An ID, a name or an opened model.
        other: The same. By default, the model that is in use for the first one's dimension and
            condition.

    Returns:
        A row for each property. `difference` is the first model's mean absolute error minus the
        other's, and `low` and `high` are its 95% interval by heat. `better_model_id` is empty
        where that interval includes zero.
    """
    with store.reading() as connection:
        first = opened(connection, model)
        steel = (first.record.dimension, first.record.tested_in) if other is None else ()
        second = opened(connection, other, *steel)
    return compare_models(store, first, second, progress)
