"""Proving that stored numbers come from the stored model, and the model from its data."""

from __future__ import annotations

import polars as pl

from platctl.api.use_case import use_case
from platctl.arguments import Dimension, Text
from platctl.audits.findings import audit_models
from platctl.progress import Progress, silent
from platctl.registry.default_model import Chooser, ModelChoice, Scope
from platctl.store.connection import Store


@use_case
def audit(
    store: Store,
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    *,
    retrain: bool = False,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Verify digests, recompute stored errors and influences, and store the findings.

    Each finding has a `model_id`, a `subject`, a `detail` and a `status`: ok, mismatch, stale
    where source values have changed since, or not_repeatable for what an older method made. What
    is checked is always the store's own copy.

    Args:
        model: By default every model of that dimension and condition.
        retrain: Also rebuild one model from its frozen dataset, and compare. Without `model`
            that is the default model.
    """
    with store.reading() as connection:
        chooser = Chooser(connection, model, Scope(dimension, condition))
        records = [chooser.in_use()] if retrain else chooser.records
    return audit_models(store, records, retrain, progress)
