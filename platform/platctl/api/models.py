"""Finding a stored model, and what is known about it."""

from contextlib import suppress

import polars as pl

from platctl.analysis.evaluation.skill import deciding_metrics, skilled_properties
from platctl.errors import UsageError
from platctl.registry.default_model import Chooser, Scope, choose_model
from platctl.registry.intervals import heats_needed
from platctl.registry.records import ModelRecord, model_records
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Store

__all__ = [
    "ModelRecord",
    "StoredModel",
    "deciding_metrics",
    "default_beside",
    "heats_needed",
    "list_models",
    "model_accuracy",
    "open_model",
    "skilled_properties",
]


def open_model(
    store: Store,
    model: int | str | None = None,
    dimension: float | None = None,
    condition: str | None = None,
) -> StoredModel:
    """The model with this id or name, else the default one for the dimension and condition."""
    with store.reading() as connection:
        return StoredModel.load(connection, choose_model(connection, model, dimension, condition))


def default_beside(store: Store, record: ModelRecord) -> ModelRecord | None:
    """The model that commands use for the steel that this one is for. None where they would ask."""
    scope = Scope(record.dimension, record.tested_in, record.grade)
    with store.reading() as connection, suppress(UsageError):
        return Chooser(connection, None, scope).choose(scope)
    return None


def list_models(store: Store) -> list[ModelRecord]:
    with store.reading() as connection:
        return model_records(connection)


def model_accuracy(store: Store, model: StoredModel) -> pl.DataFrame:
    """A row for each property and split, beside the baselines."""
    with store.reading() as connection:
        return model.metrics(connection)
