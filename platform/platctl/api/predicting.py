"""Will it pass? Predictions for a table's rows, a stored heat, or all that awaits the lab."""

from __future__ import annotations

from platctl.api.use_case import use_case
from platctl.arguments import Dimension, FilePath, Level, Names, Text
from platctl.decisions.prediction.answer import Predictions
from platctl.decisions.requests import Changes, PredictRequest, Rows
from platctl.ingest.options import ReadOptions
from platctl.ingest.readers.given_table import AnyTable, given_table
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice
from platctl.store.connection import Store


@use_case
def predict(
    store: Store,
    frame: AnyTable = None,
    model: ModelChoice = None,
    *,
    name: Text | None = None,
    rows: Rows | None = None,
    own_units: bool = False,
    heat: Text | None = None,
    pending: bool = False,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    changes: Changes | None = None,
    require: Names = (),
    level: Level = 0.9,
    reading: ReadOptions | None = None,
    save: bool = True,
    progress: Progress = silent,
) -> Predictions:
    """Predict each property and the chance of passing, for each row of a table, and store that.

    `frame` is a polars or pandas frame, a file's path, or a file's bytes with its `name`. It is
    read as the model's own files were, unless `reading` says otherwise; its blanks are drawn from
    comparable heats. Without `model`, each row takes the default model of its dimension, condition
    and grade. In place of a table, `heat` or `pending` ask as `predict_heat` and `predict_pending`.

    `rows` is the strict and quick form of a table, for programs: each row maps a file's headers to
    values. Only None is a blank, and a key that is absent or a value that is faulty is an error.
    With `own_units`, a key that is an input's name has the model's unit, whatever its files had.

    `changes` set inputs, like {"C": 0.52}. `require` holds limits like "Rm>=1100", which replace
    that end of the grade's. `level` is the share of results that an interval holds.
    With `save=False` nothing is stored.
    """
    frame = None if frame is None else given_table(frame, name)
    request = PredictRequest.among(locals())
    return _answered(store, request, progress)


@use_case
def predict_file(
    store: Store,
    model: ModelChoice,
    path: FilePath,
    *,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    changes: Changes | None = None,
    require: Names = (),
    level: Level = 0.9,
    reading: ReadOptions | None = None,
    progress: Progress = silent,
) -> Predictions:
    """One row for each row of the file, in order, as `predict` gives them."""
    return predict(
        store,
        path,
        model,
        dimension=dimension,
        condition=condition,
        changes=changes,
        require=require,
        level=level,
        reading=reading,
        progress=progress,
    )


@use_case
def predict_heat(
    store: Store,
    heat: Text,
    *,
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    changes: Changes | None = None,
    require: Names = (),
    level: Level = 0.9,
    save: bool = True,
    progress: Progress = silent,
) -> Predictions:
    """One row for each billet of a stored heat, or one for the heat if it has none.

    `similar` holds the five most similar past heats. The other arguments are those of `predict`.
    """
    return _answered(store, PredictRequest.among(locals()), progress)


@use_case
def predict_pending(
    store: Store,
    *,
    model: ModelChoice = None,
    dimension: Dimension | None = None,
    condition: Text | None = None,
    require: Names = (),
    level: Level = 0.9,
    save: bool = True,
    progress: Progress = silent,
) -> Predictions:
    """One row for each heat that awaits the lab: its riskiest billet. The riskiest heat is first.

    A heat of no known dimension is tried in each that has a model. One that no model fits comes
    last, without figures. In a store without heats, each sample that has no result gets a row.
    """
    request = PredictRequest.among(locals() | {"pending": True})
    return _answered(store, request, progress)


def _answered(store: Store, request: PredictRequest, progress: Progress) -> Predictions:
    """A stored heat needs none of the readers' modules, and a table few of the store's."""
    if request.frame is None and request.rows is None:
        from platctl.decisions.prediction.for_stored_heats import one_heat, pending

        return (pending if request.pending else one_heat)(store, request, progress)
    from platctl.decisions.prediction.for_a_table import predictions

    return predictions(store, request, progress)
