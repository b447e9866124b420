"""Which model is in use, and handing one to other software."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from platctl.api.use_case import use_case
from platctl.arguments import Dimension, FilePath, Text
from platctl.decisions.author import author_of
from platctl.decisions.model_overview import ModelOverview, overview_of
from platctl.errors import Code, UsageError
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice, NamedModel, Scope, opened
from platctl.registry.exporting import write_onnx
from platctl.registry.promotions import put_in_production, undo_promotion
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Store
from platctl.store.models.events import read_events


@use_case
def promote(
    store: Store,
    model: NamedModel,
    *,
    reason: Text | None = None,
    author: Text | None = None,
    progress: Progress = silent,
) -> ModelRecord:
    """Make this the production model of its dimension, condition and grade.

    The history keeps the `reason` and the `author`, who by default is the login name.
    """
    with store.writing(progress) as connection:
        return put_in_production(connection, model, author_of(author), reason)


@use_case
def rollback(
    store: Store,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    *,
    grade: Text | None = None,
    to: ModelChoice = None,
    reason: Text | None = None,
    author: Text | None = None,
    progress: Progress = silent,
) -> ModelRecord:
    """Undo the newest promotion that still stands, and return the model that is back in use.

    `dimension`, `condition` and `grade` say which, where several models are in production. With
    `to`, it is refused unless that is the model which comes back.
    """
    scope = Scope(dimension, condition, grade)
    with store.writing(progress) as connection:
        return undo_promotion(connection, scope, to, author_of(author), reason)


@use_case
def model_overview(store: Store) -> ModelOverview:
    """Which model is in use for which steel, what a rollback would do, and each model's errors."""
    with store.reading() as connection:
        return overview_of(connection)


@use_case
def model_history(store: Store) -> pl.DataFrame:
    """Every registration, promotion and rollback, oldest first."""
    with store.reading() as connection:
        return read_events(connection)


@use_case
def export_model(model: ModelChoice, path: FilePath, *, store: Store | None = None) -> Path:
    """Write a model's ONNX file, and beside it a JSON description, whose path is returned.

    Args:
        path: A name that ends in .onnx.
        store: Where the model is. It is needed unless `model` is opened already.
    """
    if store is not None:
        with store.reading() as connection:
            model = opened(connection, model)
    if not isinstance(model, StoredModel):
        raise UsageError(
            "A model that is not opened can be found only in its store.",
            "Give `store=`, or a model from `platctl.open_model()`.",
            code=Code.INVALID_ARGUMENT,
            argument="store",
        )
    return write_onnx(model.record, model.predictor.model, Path(path))
