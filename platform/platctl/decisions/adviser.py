"""What predicting, explaining and optimising share: a model, its past heats and the limits."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.evaluation.skill import skilled_properties
from platctl.analysis.forecast import comparable_heats, predictions
from platctl.analysis.forecast.comparable_heats import Past
from platctl.analysis.forecast.constant_inputs import (
    Constants,
    Names,
    constants_of,
    departures,
)
from platctl.analysis.forecast.predictions import Forecast, Forecaster
from platctl.analysis.forecast.tables import input_records, long_frame, verdict_frame
from platctl.analysis.forecast.tested_steel import TestedSteel
from platctl.datasets.dataset import split_tables
from platctl.datasets.matrix import Matrix, days, encode
from platctl.datasets.steels import steels_of
from platctl.datasets.table import stacked
from platctl.decisions.practice.trials.findings import refutations
from platctl.decisions.specs.applied import AppliedLimits
from platctl.decisions.tested_heats import tested_steel
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.specs import Limit, Limits, Specs, required_limits
from platctl.progress import Progress, silent
from platctl.registry.offsets import UNSEEN, Standing
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.memory import Memory
from platctl.store.plant.specs import read_specs
from platctl.store.state import read_state


@dataclass(frozen=True)
class Adviser:
    model: StoredModel
    forecaster: Forecaster
    specs: Specs
    required: Limits  # stated ad hoc, under the model's names
    unskilled: list[str]  # the properties for which the model is no better than the mean
    constants: Constants
    tested: TestedSteel | None = None  # see `with_results`
    withdrawals: Sequence[str] = ()
    refuted: Sequence[tuple[str, str]] = ()  # a parameter, and what a trial found of it

    @staticmethod
    def load(connection: Connection, record: ModelRecord, require: Iterable[str]) -> "Adviser":
        """Its parts are shared with whoever else asks this store about the model."""
        state = read_state(connection)
        learned = _LEARNED.get(connection, record.identity, lambda: _learned(connection, record))
        specs = _SPECS.get(connection, (state.specs, state.load), lambda: read_specs(connection))
        model, tried = replace(learned.model, record=record), (record.identity, state.trial_verdict)
        return replace(
            learned,
            model=model,
            specs=specs,
            required=_required(model, require),
            withdrawals=_WITHDRAWALS.get(
                connection, (record.identity, state.load), lambda: model.withdrawals(connection)
            ),
            refuted=_REFUTED.get(connection, tried, lambda: refutations(connection, record.id))
            if state.trial_verdict
            else (),
        )

    @property
    def properties(self) -> list[str]:
        return [variable.name for variable in self.forecaster.model.properties]

    @property
    def blind(self) -> list[str]:
        """The properties of which the inputs tell nothing: neither the mean, nor the far misses."""
        tailed = {self.properties[tail.output] for tail in self.forecaster.model.tails}
        return [name for name in self.unskilled if name not in tailed]

    def on_refuted(self, changed: Collection[str]) -> list[str]:
        """A warning for each effect of these parameters that a plant trial has refuted."""
        return [
            f"{finding} Do not rely on what the model says of a change in {name}."
            for name, finding in self.refuted
            if name in changed
        ]

    def limits(self, keys: pl.DataFrame, values: Mapping[str, Any] | pl.DataFrame) -> AppliedLimits:
        """Of the rows with these keys and parameters, in the model's condition. A row that states
        no dimension has the model's. For stored rows, take the values from `band_values`."""
        record = self.model.record
        steels = steels_of(self.specs, keys, values, record.tested_in, record.dimension)
        return AppliedLimits(self.specs, steels, self.properties, self.required)

    def inside(
        self,
        limits: AppliedLimits,
        results: Floats,
        above: Floats | float = np.nan,
        below: Floats | float = np.nan,
    ) -> Floats:
        """(rows, properties): how far each result lies inside its limits, in units of the model's
        error for the typical heat. Below 0 it fails. It is inf without a result or a limit, and
        where the verdict hangs on an unknown band. A result known only to lie `above` or `below`
        a number is inf too, unless that proves a failure."""
        low, high = np.moveaxis(limits.bounds, -1, 0)
        above, below = (np.broadcast_to(each, low.shape) for each in (above, below))
        failing = np.fmax(
            np.where(above >= high, np.nextafter(above, np.inf), np.nan),
            np.where(below <= low, np.nextafter(below, -np.inf), np.nan),
        )
        value, grades = np.where(np.isnan(results), failing, results), limits.steels.grades
        scales = {grade: self.forecaster.typical(grade).scale for grade in set(grades)}
        inside = np.minimum(value - low, high - value) / [scales[grade] for grade in grades]
        for at, own in enumerate(limits.properties.values()):
            passes, fails = own.judged(results[:, at], above[:, at], below[:, at])
            inside[passes, at] = inside[passes, at].clip(0)  # it may lie a last bit beyond
            inside[~(passes | fails), at] = np.nan
        return np.where(np.isnan(inside), np.inf, inside)

    def with_results(self, connection: Connection, keys: pl.DataFrame) -> "Adviser":
        """One whose `standing` is for a further test of these rows' heats, given their results."""
        return replace(self, tested=tested_steel(connection, self.model, self.forecaster, keys))

    def standing(
        self, values: pl.DataFrame, keys: pl.DataFrame, measured: Floats | None = None
    ) -> Standing:
        """What the rows' `grade` and `time` add, where the keys have those.

        Rows that may be stored tests themselves come with what they `measured`, or NaN, so that
        no result predicts itself.
        """
        x = predictions.model_inputs(self.forecaster.model.inputs, values, len(keys))
        times = days(keys["time"]) if "time" in keys.columns else None
        if self.tested:
            return self.tested.standing(x, keys, grades_of(keys), times, measured)
        return self.forecaster.standing(x, grades_of(keys), times)

    def forecast(
        self,
        values: pl.DataFrame,
        limits: AppliedLimits,
        standing: Standing,
        level: float = 0.9,
        progress: Progress = silent,
        rivals: Integers | None = None,
    ) -> Forecast:
        model, grades = self.forecaster.model, limits.steels.grades
        x = predictions.model_inputs(model.inputs, values, len(grades))
        found = self.forecaster.forecast(
            x, grades, limits.bounds, level, progress, standing, rivals
        )
        causes = found.causes | predictions.unseen_texts(model.inputs, values, x)
        return replace(found, causes=causes, departures=self.departures(values, grades))

    def departures(self, values: pl.DataFrame, grades: Sequence[str | None]) -> Names:
        """For each row, what it has of another value than all the training heats had."""
        found = departures(self.constants, values, len(grades))
        found[self.unseen(grades)] |= {"grade"}
        return found

    def unseen(self, grades: Sequence[str | None]) -> Mask:
        """Which of these grades are none of those that the model learned from."""
        if known := self.forecaster.model.grades:
            return np.asarray(known.codes(grades) == UNSEEN)
        learned = self.forecaster.past.training["grade"].drop_nulls().str.to_lowercase()
        is_known = pl.Series(grades, dtype=pl.String).str.to_lowercase().is_in(learned.implode())
        return np.asarray(~is_known.fill_null(True).to_numpy() & (len(learned) > 0))

    def trained_on(self, heats: pl.Series) -> pl.Series:
        """Which of these heats the model has learned from, in training or in a refresh."""
        trained, refresh = self.forecaster.past.training_heats, self.forecaster.model.refresh
        newer = frozenset(refresh.names if refresh and heats.null_count() < len(heats) else ())
        found = [None if h is None else h in trained or h in newer for h in heats.to_list()]
        return pl.Series(heats.name, found, pl.Boolean)

    def checked_beside_inputs(self) -> set[str]:
        """Those that flag a row or pick its limits, though the model does not take them."""
        limited = self.specs.limited_parameters() | self.specs.band_parameters
        return (limited | self.constants.keys()) - {v.name for v in self.forecaster.model.inputs}

    def settings(self) -> dict[str, Any]:
        """What every stored answer records."""
        return {
            "spec_version": self.specs.version,
            "require": [limit.text(name) for name, limit in self.required.items()],
            "seed": comparable_heats.SEED,
        }

    def results(self, keys: pl.DataFrame, found: Forecast) -> dict[str, pl.DataFrame]:
        """A forecast as the store keeps it."""
        model = self.forecaster.model
        named = [column.alias("source_row") if column.name == "row" else column for column in keys]
        rows = pl.DataFrame([*named, *verdict_frame(model, found), input_records(model, found.x)])
        return {
            "predicted_row": rows.with_row_index("position", 1),
            "prediction": long_frame(model, found),
        }


_LEARNED, _SPECS, _WITHDRAWALS = Memory[Adviser](8), Memory[Specs](2), Memory[list[str]](8)
_REFUTED = Memory[list[tuple[str, str]]](8)


def _learned(connection: Connection, record: ModelRecord) -> Adviser:
    """One without limits: what is settled when a model is registered."""
    model = StoredModel.load(connection, record)
    screened = model.screened(connection)
    better = skilled_properties(model.metrics(connection))
    return Adviser(
        model,
        Forecaster(model.predictor, _past(model, screened)),
        Specs(),
        {},
        [v.name for v in model.predictor.model.properties if v.name not in better],
        constants_of(screened, model.reasons(connection), model.predictor.model.learned_splits),
    )


def grades_of(keys: pl.DataFrame) -> list[str | None]:
    return keys["grade"].to_list() if "grade" in keys.columns else [None] * len(keys)


def _required(model: StoredModel, texts: Iterable[str]) -> dict[str, Limit]:
    known = model.predictor.model.properties
    return required_limits(texts, lambda name: known[model.property_position(name, "require")].name)


def _past(stored: StoredModel, matrix: Matrix) -> Past:
    model = stored.predictor.model
    table = stacked(*split_tables(matrix, model.inputs, model.properties))
    recorded = encode(matrix.inputs, model.inputs, len(matrix.samples))[table.rows] == table.x
    keys = matrix.samples["sample_id", "heat", "billet", "sample", "grade", "split"][table.rows]
    keys = keys.with_columns(pl.col("split").replace(model.learned_splits, "training"))
    return Past(table, recorded, keys)
