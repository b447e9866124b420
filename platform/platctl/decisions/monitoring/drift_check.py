"""Checking a model against the lab results that came after its dataset."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl

from platctl.analysis.evaluation.dead_sensors import dead_sensors, readings_by_heat
from platctl.analysis.evaluation.drift import LEAST_HEATS, drift, moved_constants, moved_inputs
from platctl.analysis.forecast.constant_inputs import constants_of
from platctl.datasets.assembly.todays_samples import already_in, current_table
from platctl.datasets.table import subset
from platctl.decisions.monitoring.untested_heats import stuck_sensors
from platctl.errors import listing
from platctl.notebook import as_html
from platctl.progress import Progress
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.analyses.runs import Run, save_run
from platctl.store.connection import Store
from platctl.store.plant.current_values import last_load_id


@dataclass(frozen=True, eq=False)
class Drift:
    """How a model fares on later heats. A table has no columns where there was nothing to check.

    Attributes:
        model: The model that was checked.
        heats: How many have results that came after its dataset.
        results: Each property's bias, error and coverage, with the columns of the `drift_checks`
            view; then a row for each dead sensor.
        inputs: How far each input has moved from its training values.
        dead: The inputs that have turned blank or stuck, as in the `dead_sensor` table.
    """

    model: ModelRecord
    heats: int
    results: pl.DataFrame
    inputs: pl.DataFrame
    dead: pl.DataFrame

    @property
    def alarms(self) -> pl.DataFrame:
        """The `results` that show drift or a dead sensor."""
        return self.results.drop_nulls("drift") if self.results.width else self.results

    @property
    def verdict(self) -> Literal["alarm", "not_judged", "no_drift"]:
        """It is `not_judged` where there is no alarm, but too few heats to tell."""
        if len(self.alarms):
            return "alarm"
        return "not_judged" if self.heats < LEAST_HEATS else "no_drift"

    @property
    def findings(self) -> list[str]:
        """The verdict in words, with what to do about it."""
        if self.verdict == "no_drift":
            return [f"No drift found in {self.heats:,} later heats."]
        if self.verdict == "not_judged":
            return [
                f"Not judged: {self.heats} heats have results that came after the model's dataset,"
                f" and a check needs {LEAST_HEATS}."
            ]
        found = list(map(_dead_sensor_text, self.dead.to_dicts()))
        first = self.alarms.drop_nulls("property").unique(
            "property", keep="first", maintain_order=True
        )
        if causes := listing(map(_drift_text, first.to_dicts())):
            found.append(f"Drift in {causes}. Find the cause, then train anew.")
        return found

    def _repr_html_(self) -> str:
        return as_html(self.results, self.findings)


def check_drift(store: Store, model: StoredModel, progress: Progress) -> Drift:
    record = model.record
    with store.reading() as connection:
        data, frozen = model.training_data(connection), model.screened(connection)
        tested, today = current_table(connection, record.request, data.training, progress)
        progress("Comparing with the model's dataset", 0, None)
        constants = constants_of(
            frozen, model.reasons(connection), model.predictor.model.learned_splits
        )
        settings = {"last_load_id": last_load_id(connection)}
        learned, later = list(filter(None, (data.training, data.verification))), tested
        for old in learned:
            later = subset(later, ~already_in(old, data.samples, later, today.samples))
        stuck = stuck_sensors(connection, record, today, tested, later.rows)
    if not len(later.rows) and stuck.is_empty():
        return Drift(record, 0, pl.DataFrame(), pl.DataFrame(), pl.DataFrame())
    progress("Checking the later heats", 0, None)
    errors, moved, frames = pl.DataFrame(schema={"property": str}), pl.DataFrame(), {}
    if len(later.rows):
        errors = drift(model.predictor, model.predictor.completed(later), today.samples[later.rows])
        moved = pl.concat(
            [moved_constants(constants, today, later.rows), moved_inputs(data.training, later)]
        )
        frames = {"drift_result": errors, "drift_input": moved}
    dead = dead_sensors(
        later.inputs,
        readings_by_heat(frozen, np.concatenate([old.rows for old in learned]), later.inputs),
        readings_by_heat(today, later.rows, later.inputs),
    )
    dead = pl.concat([dead, stuck]).unique("parameter", keep="first", maintain_order=True)
    save_run(store, Run(record.id, "drift", settings, frames | {"dead_sensor": dead}), progress)
    alarms = dead.select(
        "heats", "samples", "unit", scope=pl.lit("input"), part="parameter", drift="fault"
    )
    results = pl.concat([errors, alarms], how="diagonal_relaxed")
    return Drift(record, len(np.unique(later.heats)), results, moved, dead)


def _dead_sensor_text(row: dict[str, Any]) -> str:
    value, unit = row["value"], row["unit"] or ""
    reading = "blank" if value is None else f"stuck at {value:g} {unit}".strip()
    return (
        f"Dead sensor: {row['parameter']} is {reading} in the newest {row['heats']:,} heats. Check"
        " the sensor and its export."
    )


def _drift_text(row: dict[str, Any]) -> str:
    unit = f" {row['unit']}" if row["unit"] else ""
    what = (
        f"results lie {row['bias']:+.3g}{unit} from the predictions"
        if row["drift"] == "bias"
        else f"the error is {row['mae']:.3g}{unit}, not {row['expected_mae']:.3g}"
    )
    return f"{row['property']} ({row['part']}: {what})"
