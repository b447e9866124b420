"""Checking a model against the lab results that came after its dataset."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl

from platctl.analysis.evaluation.dead_sensors import dead_sensors, readings_by_heat
from platctl.analysis.evaluation.drift import drift, moved_constants, moved_inputs
from platctl.analysis.evaluation.error_tests import LEAST_HEATS
from platctl.analysis.forecast.constant_inputs import constants_of
from platctl.datasets.assembly.todays_samples import shares_a_heat
from platctl.datasets.matrix import days
from platctl.datasets.table import stacked, subset
from platctl.decisions.monitoring.later_tests import later_tests
from platctl.decisions.monitoring.untested_heats import stuck_sensors
from platctl.errors import listing
from platctl.mentions import call
from platctl.notebook import as_html
from platctl.numerics.grades_and_time.periods import are_dated
from platctl.numerics.grades_and_time.timeline import first_day
from platctl.numerics.threads import one_blas_thread
from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.analyses.runs import Run, save_run
from platctl.store.connection import Connection, Store
from platctl.store.models.datasets import dataset_facts
from platctl.store.plant.current_values import last_load_id
from platctl.store.state import read_state


@dataclass(frozen=True, eq=False)
class Drift:
    """How a model fares on later heats. A table has no columns where there was nothing to check.

    Attributes:
        model: The model that was checked.
        heats: How many were judged: those with results that are new to the model, of grades that
            it knows.
        results: Each property's bias, error and coverage, with the columns of the `drift_checks`
            view; then a row for each dead sensor.
        inputs: How far each input has moved from its training values.
        dead: The inputs that have turned blank or stuck, as in the `dead_sensor` table.
        dated: Whether the model's heats have times, so that campaigns are allowed for.
        has_level: Whether the model has a level, which `refresh` can update.
        unseen_grades: Those of the later heats that the model never saw.
        older_heats: How many are left out, since they are dated before the model's first heat.
    """

    model: ModelRecord
    heats: int
    results: pl.DataFrame
    inputs: pl.DataFrame
    dead: pl.DataFrame
    dated: bool
    has_level: bool
    unseen_grades: list[str]
    older_heats: int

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
            known = " of known grades" * bool(self.unseen_grades)
            return [
                f"Not judged: {self.heats} heats{known} have results that are new to the model,"
                f" and a check needs {LEAST_HEATS}."
            ]
        found = list(map(_dead_sensor_text, self.dead.to_dicts()))
        first = self.alarms.drop_nulls("property").unique(
            "property", keep="first", maintain_order=True
        )
        shifted = (pl.col("drift") == "bias") & (pl.col("scope") != "grade") & self.has_level
        follow = f"follow the new level with {call('refresh', model=self.model.id)}"
        for rows, remedy in (
            (first.filter(shifted), follow),
            (first.remove(shifted), "train anew"),
        ):
            if causes := listing(map(_drift_text, rows.to_dicts())):
                found.append(f"Drift in {causes}. Find the cause. If it will last, {remedy}.")
        return found

    @property
    def notes(self) -> list[str]:
        """What the check leaves out."""
        found = []
        if self.older_heats:
            found.append(
                f"The check leaves out {counted(self.older_heats, 'heat')} dated before the model's"
                " first heat, since older heats say nothing of today's plant."
            )
        if self.unseen_grades:
            found.append(
                f"The model knows no heat of {listing(self.unseen_grades)}, so those heats are not"
                " judged. Train anew to learn from them."
            )
        if self.heats >= LEAST_HEATS and not self.dated:
            found.append(
                "The model's heats have no times, so the check assumes independent heats."
                " Campaigns can then raise a false alarm."
            )
        return found

    def _repr_html_(self) -> str:
        return as_html(self.results, [*self.findings, *self.notes])


def check_drift(store: Store, stored: StoredModel, progress: Progress, save: bool) -> Drift:
    record, model = stored.record, stored.predictor.model
    with store.reading() as connection:
        data, frozen = stored.training_data(connection), stored.screened(connection)
        old = stacked(data.training, data.verification)
        tested, today = (
            (old, frozen)
            if _holds_all_results(connection, record)
            else later_tests(connection, record.request, old, frozen, progress)
        )
        progress("Comparing with the model's dataset", 0, None)
        constants = constants_of(frozen, stored.reasons(connection), model.learned_splits)
        settings = {"last_load_id": last_load_id(connection)}
        is_new = ~shares_a_heat(old, data.samples, tested, today.samples)
        start = first_day(days(frozen.samples["time"])[old.rows], old.heats)
        # By the recorded times: a table's own may place an undated heat before all others.
        is_older = is_new & (days(today.samples["time"])[tested.rows] < start)
        older = len(np.unique(tested.heats[is_older]))
        later, tested = subset(tested, is_new & ~is_older), subset(tested, ~is_older)
        stuck = stuck_sensors(connection, record, today, tested, later.rows, start)
        learned, fresh = data.training, later
        if newer := stored.newer_results(connection):  # a sensor stays dead through a refresh
            followed = newer.table(model.inputs, model.properties)
            known = shares_a_heat(followed, newer.matrix.samples, later, today.samples)
            learned, fresh = stacked(learned, followed), subset(later, ~known)
    unseen, dated = model.unseen(fresh.grades), are_dated(learned.times, learned.heats)
    heats, nothing = len(np.unique(fresh.heats[~unseen])), pl.DataFrame()
    about = dated, model.level is not None, np.unique(fresh.grades[unseen]).tolist(), older
    if not len(later.rows) and stuck.is_empty():
        return Drift(record, 0, nothing, nothing, nothing, *about)
    progress("Checking the later heats", 0, None)
    errors, moved, frames = pl.DataFrame(schema={"property": str}), nothing, {}
    if len(fresh.rows):
        with one_blas_thread():
            whole = stored.predictor.completed(fresh)
            errors = drift(stored.predictor, learned, whole, today.samples[fresh.rows])
            moved = moved_inputs(data.training, fresh)
        moved = pl.concat([moved_constants(constants, today, fresh.rows), moved])
        frames = {"drift_result": errors, "drift_input": moved}
    dead = dead_sensors(
        later.inputs,
        readings_by_heat(frozen, old.rows, later.inputs),
        readings_by_heat(today, later.rows, later.inputs),
    )
    dead = pl.concat([dead, stuck]).unique("parameter", keep="first", maintain_order=True)
    if save:
        save_run(store, Run(record.id, "drift", settings, frames | {"dead_sensor": dead}), progress)
    alarms = dead.select(
        "heats", "samples", "unit", scope=pl.lit("input"), part="parameter", drift="fault"
    )
    results = pl.concat([errors, alarms], how="diagonal_relaxed")
    return Drift(record, heats, results, moved, dead, *about)


def _holds_all_results(connection: Connection, record: ModelRecord) -> bool:
    """Whether the model's dataset is still what the store would give, which saves assembling it."""
    if record.request.until or record.is_of_older_method or read_state(connection).exclusion:
        return False
    seen = dataset_facts(connection, record.dataset_id, "last_load_id")["last_load_id"]
    return bool(seen == last_load_id(connection))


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
