"""The tests of a trial's heats, brought to one value for each run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import model_inputs
from platctl.datasets.matrix import numbers
from platctl.decisions.practice.trials.heat_states import State
from platctl.decisions.practice.trials.stored_trial import PlantTrial
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.registry.predictor import Predictor
from platctl.registry.trial_steel import COUNTED, TrialSteel, is_recorded


@dataclass(frozen=True, eq=False)
class TrialHeats:
    """A result is (runs,), with NaN where a run has none."""

    tests: PlantHistory
    heats: list[str | None]  # of each run, where it may count

    @classmethod
    def of(cls, history: PlantHistory, trial: PlantTrial) -> Self:
        """Only tests in the model's condition and dimension count."""
        counting = pl.when(state=State.TESTED.value).then("heat")
        heats, model = trial.heats.select(counting).to_series(), trial.model
        wanted = pl.col("tested") & pl.col("heat").is_in(heats.drop_nulls().implode())
        wanted &= pl.col("condition").eq_missing(model.condition)
        if model.dimension is not None:
            wanted &= pl.col("dimension").fill_null(model.dimension) == model.dimension
        return cls(history.where(wanted), heats.to_list())

    @cached_property
    def _runs(self) -> Integers:
        return np.array([self.heats.index(h) for h in self.tests.samples["heat"]], dtype=np.int64)

    def means(self, values: Floats, among: Mask | bool = True) -> Floats:
        known = ~np.isnan(values) & among
        counts = np.bincount(self._runs[known], minlength=len(self.heats))
        sums = np.bincount(self._runs[known], values[known], minlength=len(self.heats))
        return np.asarray(sums / np.where(counts > 0, counts, np.nan))

    def parameter(self, name: str) -> Floats:
        inputs = self.tests.inputs
        if name not in inputs.schema or not inputs[name].dtype.is_numeric():
            return np.full(len(self.heats), np.nan)
        values = numbers(inputs[name])
        return self.means(values, is_recorded(name, values))

    def results(self, name: str, predicted: Floats) -> tuple[Floats, Floats, Integers]:
        """Each heat's mean result, the mean of what was `predicted` for the same tests, and the
        side on which that result is only a bound: 1 for a heat with a test such as >1200."""
        measure = next((each for each in self.tests.properties if each.name == name), None)
        if measure is None:
            blank = np.full(len(self.heats), np.nan)
            return blank, blank, np.zeros(len(blank), dtype=np.int64)
        values = self.tests.face_values(measure)
        above, below = (~np.isnan(self.means(own)) for own in self.tests.bounds(measure))
        means = np.where(above & below, np.nan, self.means(values))
        return means, self.means(predicted, ~np.isnan(values)), 1 * above - below

    def steel(
        self,
        planned: TrialSteel,
        means: Mapping[str, Floats],
        changes: Mapping[str, Mapping[str, float]],
    ) -> TrialSteel:
        """The tests behind these `means`. A blank input is that of a base heat, moved to the
        test's run by each varied parameter's `changes`."""
        counted: list[tuple[int, str, int]] = []
        for each in self.tests.properties:
            if each.name in means:
                known = ~np.isnan(self.tests.face_values(each) + means[each.name][self._runs])
                rows = np.flatnonzero(known).tolist()
                counted += [(at + 1, each.name, int(self._runs[at]) + 1) for at in rows]
        if not counted:
            return planned
        base = planned.inputs[np.arange(len(self.tests)) % len(planned.inputs)]
        steel = replace(planned, inputs=base, counted=pl.DataFrame(counted, COUNTED, orient="row"))
        columns = {column.name: column for column in base if column.count()}
        for parameter, own in changes.items():
            for name in own.keys() & columns.keys():
                shares = (steel.heights(parameter) - 0.5) * is_recorded(name, numbers(base[name]))
                columns[name] = columns[name] + pl.Series(own[name] * shares)
        for column in self.tests.inputs:
            if column.count():
                columns[column.name] = column.fill_null(columns.get(column.name, column))
        return replace(steel, inputs=pl.DataFrame(columns))

    def predicted(self, predictor: Predictor, held: set[str]) -> dict[str, Floats]:
        """By property and for each test, from the inputs that are not `held` at their mean."""
        inputs, outputs = predictor.model.inputs, predictor.model.properties
        if not len(self.tests):
            return {output.name: np.zeros(0) for output in outputs}
        x = model_inputs(inputs, self.tests.inputs, len(self.tests))
        for variable, column in zip(inputs, x.T, strict=True):
            blank = np.isnan(column)
            usual = variable.fill if variable.levels or blank.all() else column[~blank].mean()
            column[blank | (variable.name in held)] = usual
        values = predictor.from_inputs(x)[0]
        return {output.name: column for output, column in zip(outputs, values.T, strict=True)}
