"""Trying models on lab results that they did not learn from."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from platctl.analysis.evaluation import drift as drifting
from platctl.analysis.evaluation.dead_sensors import dead_sensors, readings_by_heat
from platctl.analysis.forecast.constant_inputs import constants_of
from platctl.datasets.assembly.todays_samples import (
    already_in,
    current_table,
    shares_a_heat,
    subset,
)
from platctl.datasets.matrix import Matrix
from platctl.datasets.table import Table
from platctl.decisions.monitoring.untested_heats import stuck_sensors
from platctl.errors import PlatctlError, UsageError
from platctl.numerics.by_heat import bootstrap_mean
from platctl.progress import Progress, silent
from platctl.registry.stored_model import StoredModel, TrainingData
from platctl.store.analyses.runs import Run, save_run
from platctl.store.connection import Connection, Store
from platctl.store.plant.current_values import last_load_id

LEAST_HEATS = drifting.LEAST_HEATS


@dataclass(frozen=True)
class Drift:
    heats: int  # with results that came after the model's dataset
    results: pl.DataFrame  # the columns of the `drift_checks` view
    inputs: pl.DataFrame
    dead: pl.DataFrame  # the columns of the `dead_sensor` table

    @property
    def alarms(self) -> pl.DataFrame:
        return self.results.drop_nulls("drift") if self.results.width else self.results


def drift(store: Store, model: StoredModel, progress: Progress = silent) -> Drift:
    """Compare the model with the lab results that came after its dataset, and store the check."""
    with store.reading() as connection:
        data, tested, today = _today(connection, model, progress)
        frozen = model.screened(connection)
        constants = constants_of(frozen, model.reasons(connection))
        settings = {"last_load_id": last_load_id(connection)}
        learned, table = list(filter(None, (data.training, data.verification))), tested
        for old in learned:
            table = subset(table, ~already_in(old, data.samples, table, today.samples))
        stuck = stuck_sensors(connection, model.record, today, tested, table.rows)
    if not len(table.rows) and stuck.is_empty():
        return Drift(0, pl.DataFrame(), pl.DataFrame(), pl.DataFrame())
    errors, moved, frames = pl.DataFrame(schema={"property": str}), pl.DataFrame(), {}
    if len(table.rows):
        errors = drifting.drift(model.predictor, table, today.samples[table.rows])
        moved = drifting.moved_inputs(data.training, table)
        moved = pl.concat([drifting.moved_constants(constants, today, table.rows), moved])
        frames = {"drift_result": errors, "drift_input": moved}
    dead = dead_sensors(
        table.inputs,
        readings_by_heat(frozen, np.concatenate([old.rows for old in learned]), table.inputs),
        readings_by_heat(today, table.rows, table.inputs),
    )
    dead = pl.concat([dead, stuck]).unique("parameter", keep="first", maintain_order=True)
    frames["dead_sensor"] = dead
    save_run(store, Run(model.record.id, "drift", settings, frames), progress)
    alarms = dead.select(
        "heats", "samples", "unit", scope=pl.lit("input"), part="parameter", drift="fault"
    )
    results = pl.concat([errors, alarms], how="diagonal_relaxed")
    return Drift(len(np.unique(table.heats)), results, moved, dead)


def compare(
    store: Store, model: StoredModel, other: StoredModel, progress: Progress = silent
) -> pl.DataFrame:
    """Both models' errors on the heats that neither trained on, and store the comparison.

    `difference` is the first one's error minus the other's, with a 95% interval by heat.
    """
    first, second = model.record, other.record
    if first.id == second.id or (first.dimension, first.condition) != (
        second.dimension,
        second.condition,
    ):
        raise UsageError(
            f"Cannot compare model {first} with {second}. Name two models of one dimension and"
            " condition."
        )
    with store.reading() as connection:
        errors = [_unseen_errors(connection, each, progress) for each in (model, other)]
        settings = {"other_model_id": second.id, "last_load_id": last_load_id(connection)}
    both = errors[0].join(errors[1], on=["sample_id", "property"], maintain_order="left")
    if both.is_empty():
        raise PlatctlError(
            f"Models {first.id} and {second.id} share no property on a heat that neither trained"
            " on. Load newer lab results, or train both with the same --seed and --verification."
        )
    rows = []
    for (name, unit), part in both.partition_by("property", "unit", as_dict=True).items():
        ours, theirs, heats = (part[key].to_numpy() for key in ("error", "error_right", "heat"))
        low, high = bootstrap_mean(ours - theirs, heats, 0.95)
        rows.append(
            {
                "model_id": first.id,
                "other_model_id": second.id,
                "property": name,
                "heats": len(np.unique(heats)),
                "samples": len(part),
                "mae": ours.mean(),
                "other_mae": theirs.mean(),
                "difference": ours.mean() - theirs.mean(),
                "low": low,
                "high": high,
                "unit": unit,
                "better_model_id": first.id if high < 0 else second.id if low > 0 else None,
            }
        )
    compared = pl.DataFrame(rows)
    save_run(store, Run(first.id, "compare", settings, {"comparison_result": compared}), progress)
    return compared


def _today(
    connection: Connection, model: StoredModel, progress: Progress
) -> tuple[TrainingData, Table, Matrix]:
    data = model.training_data(connection)
    request = model.record.request
    return data, *current_table(connection, request, data.training, progress)


def _unseen_errors(connection: Connection, model: StoredModel, progress: Progress) -> pl.DataFrame:
    data, table, today = _today(connection, model, progress)
    table = subset(table, ~shares_a_heat(data.training, data.samples, table, today.samples))
    errors = abs(table.y - model.predictor.values(table.x)) if len(table.x) else table.y
    keys = today.samples[table.rows].select("sample_id", heat="heat_group")
    return pl.concat(
        keys.with_columns(property=pl.lit(v.name), unit=pl.lit(v.unit, pl.String), error=column)
        for v, column in zip(table.properties, errors.T, strict=True)
    ).drop_nans("error")
