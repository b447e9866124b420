"""Which of two models errs less, on the heats that neither trained on."""

from collections.abc import Hashable

import numpy as np
import polars as pl

from platctl.datasets.assembly.todays_samples import shares_a_heat, table_like, todays_matrix
from platctl.datasets.matrix import Matrix
from platctl.datasets.table import STRETCHES, subset
from platctl.errors import Code, PlatctlError, conflict
from platctl.numerics.by_heat import bootstrap_mean
from platctl.numerics.grades_and_time.periods import blocks
from platctl.progress import Progress
from platctl.registry.stored_model import StoredModel
from platctl.store.analyses.runs import Run, save_run
from platctl.store.connection import Connection, Store
from platctl.store.plant.current_values import last_load_id

_LEVEL = 0.95


def compare_models(
    store: Store, model: StoredModel, other: StoredModel, progress: Progress, save: bool
) -> pl.DataFrame:
    first, second = model.record, other.record
    same_steel = (first.dimension, first.condition) == (second.dimension, second.condition)
    if first.id == second.id or not same_steel:
        raise conflict(
            f"Cannot compare model {first} with {second}.",
            "Name two models of one dimension and condition.",
            "other",
        )
    with store.reading() as connection:
        # Refreshes of one training share their verification fit, which would only tie.
        stand_in = first.trained_id != second.trained_id
        errors, read = list[pl.DataFrame](), dict[Hashable, Matrix]()
        for each in model, other:
            request = each.record.request
            if (kind := (request.grade, request.since)) not in read:
                read.clear()  # of a long history, one is much memory
                read[kind] = todays_matrix(connection, request, progress)
            progress("Trying each model", len(errors), 2)
            errors.append(_unseen_errors(connection, each, read[kind], stand_in))
        settings = {"other_model_id": second.id, "last_load_id": last_load_id(connection)}
    both = errors[0].join(errors[1], on=["sample_id", "property"], maintain_order="left")
    # A bound that both predictions meet says nothing of either's error.
    both = both.filter(~pl.col("bound") | (pl.col("error") + pl.col("error_right") > 0))
    if both.is_empty():
        raise PlatctlError(
            f"Models {first.id} and {second.id} share no property on a heat that neither trained"
            " on.",
            "Load newer lab results, or train both with the same `seed=` and the same"
            " `verification=` above 0."
            if stand_in
            else "Load newer lab results.",
            code=Code.NOT_ENOUGH_DATA,
        )
    parts = both.partition_by("property")
    compared = pl.DataFrame([_compared(part, first.id, second.id) for part in parts])
    if save:
        save_run(
            store, Run(first.id, "compare", settings, {"comparison_result": compared}), progress
        )
    return compared


def _unseen_errors(
    connection: Connection, model: StoredModel, today: Matrix, stand_in: bool
) -> pl.DataFrame:
    """On a heat that the model trained on, its verification fit may stand in, if that did not."""
    errors = _errors_of_fit(connection, model, today).with_columns(stand_in=False)
    if not (stand_in and model.record.has_verification_fit):
        return errors
    verified = _errors_of_fit(connection, model.verified(connection), today)
    own = model.training_data(connection)
    learned = own.samples["sample_id"].gather(own.training.rows).implode()
    verified = verified.filter(pl.col("sample_id").is_in(learned)).with_columns(stand_in=True)
    return pl.concat([errors, verified])


def _errors_of_fit(connection: Connection, model: StoredModel, today: Matrix) -> pl.DataFrame:
    data, predictor = model.training_data(connection), model.predictor
    table = table_like(data.training, today, model.record.request)
    table = subset(table, ~shares_a_heat(data.training, data.samples, table, today.samples))
    if newer := model.newer_results(connection):
        followed = newer.table(table.inputs, table.properties)
        table = subset(table, ~shares_a_heat(followed, newer.matrix.samples, table, today.samples))
    errors = table.least_errors(predictor.values(table.x, predictor.standing_in(table)))
    keys = today.samples[table.rows].select("sample_id", heat="heat_group", time=table.times)
    return pl.concat(
        keys.with_columns(
            property=pl.lit(v.name), unit=pl.lit(v.unit, pl.String), error=column, bound=bounded
        )
        for v, column, bounded in zip(table.properties, errors.T, table.bounded.T, strict=True)
    ).drop_nans("error")


def _compared(errors: pl.DataFrame, model_id: int, other_id: int) -> dict[str, object]:
    """One property's row."""
    ours, theirs, heats = (errors[key].to_numpy() for key in ("error", "error_right", "heat"))
    stretches = blocks(errors["time"].to_numpy(), heats, STRETCHES)
    low, high = bootstrap_mean(ours - theirs, stretches, _LEVEL)
    stood_in = (errors["stand_in"] | errors["stand_in_right"]).to_numpy()
    return {
        "model_id": model_id,
        "other_model_id": other_id,
        "property": errors["property"][0],
        "heats": len(np.unique(heats)),
        "samples": len(errors),
        "mae": ours.mean(),
        "other_mae": theirs.mean(),
        "difference": ours.mean() - theirs.mean(),
        "low": low,
        "high": high,
        "unit": errors["unit"][0],
        "better_model_id": model_id if high < 0 else other_id if low > 0 else None,
        "stand_in_heats": len(np.unique(heats[stood_in])),
    }
