"""Predicting the properties of a file's rows, or of a stored heat."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from sqlalchemy import Connection, select

from platctl.analysis.predictions import prediction_frame
from platctl.api.models import StoredModel
from platctl.datasets.assembly import billet_matrix, read_records
from platctl.datasets.matrix import Matrix
from platctl.datasets.request import resolve_name
from platctl.errors import PlatctlError, UsageError, listing
from platctl.ingest.inputs import loaded_roles, read_inputs
from platctl.ingest.options import ReadOptions
from platctl.plant.quantities import Quantity
from platctl.registry.calibration import heats_needed
from platctl.registry.records import ModelRecord, choose_model, model_records
from platctl.store.connection import Store
from platctl.store.current import read_parameters
from platctl.store.tables.datasets import dataset_load
from platctl.store.tables.plant import heat as heat_table

Changes = Mapping[str, float | str]


@dataclass(frozen=True)
class Predictions:
    """`rows` holds the keys; for each property P the columns P, P_low and P_high; `extrapolation`
    and the `extrapolated` inputs; and the inputs that were blank and so `filled`."""

    rows: pl.DataFrame
    models: list[ModelRecord]
    notes: list[str]


def predict_file(
    store: Store,
    model: StoredModel,
    path: str | Path,
    *,
    changes: Changes | None = None,
    level: float = 0.9,
    reading: ReadOptions | None = None,
) -> Predictions:
    """One row for each row of the file, in order."""
    with store.reading() as connection:
        changed = checked_changes(connection, model, changes or {})
        needed = [q for q in input_quantities(connection, model) if q.name not in changed]
        loads = select(dataset_load.c.load_id).filter_by(dataset_id=model.record.dataset_id)
        load_ids = set(connection.scalars(loads))
    inputs = read_inputs(path, needed, reading, loaded_roles(store, load_ids))
    rows = _predict(model, inputs.keys, inputs.values, changed, level)
    return Predictions(rows, [model.record], inputs.notes + _cautions(model, rows, level))


def predict_heat(
    store: Store,
    heat: str,
    *,
    model: int | str | None = None,
    dimension: float | None = None,
    changes: Changes | None = None,
    level: float = 0.9,
) -> Predictions:
    """One row for each billet of the heat, or one for the heat if it has none.

    Without `model`, each dimension's billets take that dimension's default model.
    """
    parts = []
    with store.reading() as connection:
        matrix = heat_matrix(connection, heat)
        models, notes = models_for(connection, matrix.samples, model, dimension)
        for chosen, rows in models:
            changed = checked_changes(connection, chosen, changes or {})
            keys = matrix.samples["heat", "billet", "grade", "dimension"][rows]
            parts.append(_predict(chosen, keys, matrix.inputs[rows], changed, level))
            notes += _cautions(chosen, parts[-1], level) + _averages(chosen, matrix, rows)
    return Predictions(pl.concat(parts, how="diagonal"), [m.record for m, _ in models], notes)


def heat_matrix(connection: Connection, heat: str) -> Matrix:
    heat_id = connection.scalar(select(heat_table.c.id).filter_by(name=heat.strip()))
    if heat_id is None:
        newest = connection.scalars(select(heat_table.c.name).order_by(-heat_table.c.id).limit(3))
        examples = listing(newest)
        raise PlatctlError(
            f"The store has no heat {heat}. "
            + (
                f"Type it exactly as loaded, like {examples}."
                if examples
                else "Its files name no heats: load them with --heat, or use `predict FILE`."
            )
        )
    return billet_matrix(connection, read_records(connection, [heat_id]))


def models_for(
    connection: Connection, billets: pl.DataFrame, wanted: int | str | None, dimension: float | None
) -> tuple[list[tuple[StoredModel, list[int]]], list[str]]:
    """Each model with the rows of `billets` that it is for, and a note on the rows left out.

    A heat that is not cut into billets yet takes `dimension`.
    """
    sizes = [size or dimension for size in billets["dimension"]]
    if dimension is not None and dimension not in sizes:
        known = listing(f"{size:g}" for size in dict.fromkeys(sizes) if size)
        raise PlatctlError(f"No billet here is {dimension:g} mm. Choose --dimension from {known}.")
    records = (
        [choose_model(connection, wanted)] if wanted is not None else model_records(connection)
    )
    covered = {record.dimension for record in records}
    chosen, skipped = [], []
    for size in dict.fromkeys(size for size in sizes if dimension in (None, size)):
        rows = [row for row, other in enumerate(sizes) if other == size]
        if size is None or size in covered or (wanted is not None and None in covered):
            chosen.append(
                (StoredModel.load(connection, choose_model(connection, wanted, size)), rows)
            )
        else:
            skipped.append((size, len(rows)))
    if not chosen:
        choose_model(connection, wanted, skipped[0][0])  # fails, and says why
    return chosen, [
        f"Left out {n} billets of {size:g} mm: no model fits them." for size, n in skipped
    ]


def input_quantities(connection: Connection, model: StoredModel) -> list[Quantity]:
    """The model's inputs with their physical limits, in the units that it was trained in."""
    stored = {quantity.name: quantity for quantity in read_parameters(connection).values()}
    return [
        Quantity(
            v.name,
            stored[v.name].step,
            v.unit,
            stored[v.name].low,
            stored[v.name].high,
            bool(v.levels),
        )
        for v in model.predictor.model.inputs
    ]


def checked_changes(
    connection: Connection, model: StoredModel, changes: Changes
) -> dict[str, float | str]:
    """Settings for a what-if, under their inputs' names, each possible in itself."""
    quantities, checked = input_quantities(connection, model), dict[str, float | str]()
    for typed, value in changes.items():
        position = model.input_position(connection, typed)
        quantity, levels = quantities[position], model.predictor.model.inputs[position].levels
        checked[quantity.name] = (
            resolve_name(str(value), list(levels), quantity.name)
            if levels
            else _possible(quantity, value)
        )
    return checked


def _possible(quantity: Quantity, typed: float | str) -> float:
    low = -1e300 if quantity.low is None else quantity.low
    high = 1e300 if quantity.high is None else quantity.high
    unit = quantity.unit or "its own unit"
    try:
        value = float(typed)
    except ValueError:
        raise UsageError(
            f"{quantity.name} is set to '{typed}'. Give a number in {unit}, written like 0.52."
        ) from None
    if not low <= value <= high:
        raise PlatctlError(
            f"{quantity.name} is set to {value:g}; allowed {low:g} to {high:g} in {unit}."
            " Is the unit right?"
        )
    return value


def _predict(
    model: StoredModel, keys: pl.DataFrame, values: pl.DataFrame, changed: Changes, level: float
) -> pl.DataFrame:
    columns = values.to_dict() | {name: pl.Series([v] * len(keys)) for name, v in changed.items()}
    rows = prediction_frame(model.predictor, keys, pl.DataFrame(columns), level)
    return rows.with_columns(model_id=model.record.id)


def _cautions(model: StoredModel, rows: pl.DataFrame, level: float) -> list[str]:
    notes = []
    stored, grade = model.predictor.model, model.record.grade
    widths = stored.calibration.half_widths(level)
    if unbounded := [
        v.name for v, w in zip(stored.properties, widths, strict=True) if w == float("inf")
    ]:
        notes.append(
            f"There is no finite {100 * level:g}% interval for {listing(unbounded)}: that needs"
            f" {heats_needed(level)} training heats with a result."
        )
    if grade and "grade" in rows.schema and (others := (rows["grade"] != grade).sum()):
        notes.append(f"{others} rows are not of grade {grade}, the only one that the model knows.")
    if filled := rows["filled"].is_not_null().sum():
        notes.append(
            f"{filled} rows lack inputs (see `filled`). They take the training median, and their"
            " intervals do not allow for that."
        )
    return notes


def _averages(model: StoredModel, matrix: Matrix, rows: list[int]) -> list[str]:
    means = set(matrix.marks.filter(pl.col("row").is_in(rows), ~pl.col("bound"))["parameter"])
    names = [v.name for v in model.predictor.model.inputs if v.name in means]
    if not names:
        return []
    return [f"The heat's samples differ in {listing(names)}; the prediction is for their mean."]
