"""Will it pass? Predictions for a file's rows, a stored heat, or every heat that awaits the lab."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl
from sqlalchemy import Connection, select

from platctl.api.advising import Adviser
from platctl.api.models import StoredModel
from platctl.api.scoring import (
    Predictions,
    Scored,
    answer,
    over_samples,
    riskiest,
    score,
    similar_heats,
)
from platctl.api.subjects import (
    Changes,
    averaged,
    checked_changes,
    heat_records,
    input_quantities,
    inputs_of,
    models_for,
    own_samples,
    pending_records,
)
from platctl.datasets.assembly import billet_matrix
from platctl.datasets.matrix import Matrix
from platctl.errors import PlatctlError
from platctl.ingest.options import ReadOptions
from platctl.progress import Progress, silent
from platctl.registry.records import ModelRecord, choose_model, model_records
from platctl.store.connection import Store
from platctl.store.tables.datasets import dataset_load

__all__ = ["Predictions", "heat_matrix", "predict_file", "predict_heat", "predict_pending"]

_KEYS = ("heat", "billet", "grade", "dimension")


def predict_file(
    store: Store,
    model: StoredModel,
    path: str | Path,
    *,
    changes: Changes | None = None,
    require: Sequence[str] = (),
    level: float = 0.9,
    reading: ReadOptions | None = None,
    progress: Progress = silent,
) -> Predictions:
    """One row for each row of the file, in order. `require` holds limits like "Rm>=1100"."""
    from platctl.ingest.inputs import loaded_roles, read_inputs  # a stored heat needs no reader

    with store.reading() as connection:
        adviser = Adviser.load(connection, model, require)
        changed = checked_changes(connection, model, changes or {})
        needed = [q for q in input_quantities(connection, model) if q.name not in changed]
        loads = select(dataset_load.c.load_id).filter_by(dataset_id=model.record.dataset_id)
        load_ids = set(connection.scalars(loads))
    inputs = read_inputs(path, needed, reading, loaded_roles(store, load_ids))
    _check_dimension(model.record, inputs.keys, path)
    scored = score(adviser, inputs.keys, inputs.values, changed, level, progress)
    return answer(store, [scored], inputs.notes, level, {"file": str(path)})


def predict_heat(
    store: Store,
    heat: str,
    *,
    model: int | str | None = None,
    dimension: float | None = None,
    changes: Changes | None = None,
    require: Sequence[str] = (),
    level: float = 0.9,
) -> Predictions:
    """One row for each billet of the heat, or one for the heat if it has none.

    Without `model`, each dimension's billets take that dimension's default model.
    """
    parts = []
    with store.reading() as connection:
        records = heat_records(connection, heat)
        matrix = billet_matrix(connection, records)
        models, notes = models_for(connection, matrix.samples, model, dimension)
        for chosen, rows in models:
            adviser = Adviser.load(connection, chosen, require)
            changed = checked_changes(connection, chosen, changes or {})
            keys = matrix.samples.select(_KEYS)[rows]
            parts.append(score(adviser, keys, inputs_of(matrix, rows), changed, level))
            if names := averaged(chosen, matrix, rows):
                parts[-1] = over_samples(parts[-1], own_samples(connection, records), names, level)
        part, row = riskiest(parts)[0]
        parts[part] = replace(parts[part], similar=similar_heats(connection, parts[part], row))
    found = answer(store, parts, notes, level, {"heat": heat.strip()})
    return replace(found, similar=parts[part].similar)


def predict_pending(
    store: Store,
    *,
    model: int | str | None = None,
    dimension: float | None = None,
    require: Sequence[str] = (),
    level: float = 0.9,
    progress: Progress = silent,
) -> Predictions:
    """One row for each heat that awaits the lab: its riskiest billet. The riskiest heat is first.

    A heat of no known dimension is tried in each that has a model. One that no model fits comes
    last, without figures.
    """
    with store.reading() as connection:
        waiting = pending_records(connection)
        matrix = billet_matrix(connection, waiting, progress)
        samples = None if matrix.marks["bound"].all() else own_samples(connection, waiting)
        records = _default_models(connection, model, dimension, matrix.samples["dimension"])
        advisers = [
            Adviser.load(connection, StoredModel.load(connection, r), require) for r in records
        ]
    billets = matrix.samples.select(*_KEYS, billets=pl.col("billet").count().over("heat"))
    billets = billets.with_row_index().filter(_fits(dimension))
    parts = []
    for adviser in advisers:
        size = adviser.model.record.dimension
        own = billets.filter(_fits(size) if size or model else pl.col("dimension").is_null())
        if rows := own["index"].to_list():
            keys = own.drop("index").with_columns(pl.col("dimension").fill_null(pl.lit(size)))
            parts.append(score(adviser, keys, inputs_of(matrix, rows), {}, level, progress))
            if samples and (names := averaged(adviser.model, matrix, rows)):
                parts[-1] = over_samples(parts[-1], samples, names, level)
    worst = riskiest(parts)
    notes = _unfitted(billets, parts)
    kept = [[row for part, row in worst if part == number] for number in range(len(parts))]
    parts = [part.take(rows) for part, rows in zip(parts, kept, strict=True) if rows]
    found = answer(store, parts, notes, level, {"pending": True})
    frames = [found.rows, billets.drop("index").with_columns(billet=None, chance=None)]
    every = pl.concat(filter(lambda frame: frame.width, frames), how="diagonal_relaxed")
    every = every.unique("heat", keep="first", maintain_order=True)
    return replace(found, rows=every.sort("chance", nulls_last=True, maintain_order=True))


def heat_matrix(connection: Connection, heat: str) -> Matrix:
    return billet_matrix(connection, heat_records(connection, heat))


def _check_dimension(record: ModelRecord, keys: pl.DataFrame, path: str | Path) -> None:
    if record.dimension is None or "dimension" not in keys.schema:
        return
    if len(others := keys.filter(pl.col("dimension") != record.dimension)):
        raise PlatctlError(
            f"{path} row {others['row'][0]}: the dimension is {others['dimension'][0]:g} mm, but"
            f" model {record.id} is for {record.dimension:g} mm. Predict each dimension's rows from"
            " a file of their own, with --dimension."
        )


def _default_models(
    connection: Connection, wanted: int | str | None, dimension: float | None, sizes: pl.Series
) -> list[ModelRecord]:
    covered = dict.fromkeys(record.dimension for record in model_records(connection))
    if wanted is not None or dimension is not None or len(covered) < 2:
        return [choose_model(connection, wanted, dimension)]
    needed = [size for size in covered if size and (size in sizes or sizes.has_nulls())]
    return [choose_model(connection, None, size) for size in needed]


def _fits(dimension: float | None) -> pl.Expr:
    return (pl.col("dimension") == dimension).fill_null(True) if dimension else pl.lit(True)


def _unfitted(billets: pl.DataFrame, parts: list[Scored]) -> list[str]:
    fitted = {size for part in parts for size in part.keys["dimension"]}
    left = billets.drop_nulls("dimension").group_by("dimension").agg(pl.col("heat").n_unique())
    return [
        f"No model fits the {size:g} mm billets of {heats} heats, so those are not scored."
        for size, heats in left.sort("dimension").iter_rows()
        if size not in fitted
    ]
