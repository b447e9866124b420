"""A model and some steel, opened once so that many settings can be tried without the store."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from platctl.analysis.evaluation.accuracy_verdicts import Judgement
from platctl.datasets.table import Variable
from platctl.decisions.adviser import Adviser
from platctl.decisions.influence.sweep_starts import Start
from platctl.decisions.prediction.what_if import checked_value
from platctl.decisions.profiling.axes import ProfileAxis, axis_for, recorded
from platctl.decisions.profiling.groundwork import Groundwork
from platctl.decisions.profiling.notes import cautions_for, remarks_on
from platctl.decisions.profiling.setting import ProfileSetting
from platctl.decisions.profiling.steel import Steel
from platctl.decisions.requests import Changes
from platctl.errors import conflict
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.specs import Limit
from platctl.plant.spelling import resolve_name
from platctl.registry.records import ModelRecord

_MOST_DOTS = 1500


@dataclass(frozen=True, eq=False)
class Profile:
    """It never changes, so threads may share it. `at` gives a setting, and that its curves."""

    groundwork: Groundwork
    adviser: Adviser
    steel: Steel

    @property
    def model(self) -> ModelRecord:
        return self.adviser.model.record

    @property
    def label(self) -> str:
        """Such as "heat H1, billet 2" or "the typical heat of 51CrV4"."""
        return self.steel.label

    @property
    def keys(self) -> dict[str, Any]:
        """The steel's grade, heat, billet and sample_id, each None where it has none."""
        return {name: self.steel.key(name) for name in ("grade", "heat", "billet", "sample_id")}

    @property
    def has_heats(self) -> bool:
        """Whether the model's samples name their heats."""
        return self.adviser.forecaster.words.steel == "heat"

    @property
    def billets(self) -> list[str]:
        return self.steel.billets

    @property
    def grades(self) -> list[str]:
        """Those that a profile can start from, the commonest first."""
        return self.groundwork.grades()

    @property
    def for_optimize(self) -> dict[str, Any]:
        """The arguments that give `optimize` the same model and steel."""
        return self.steel.naming | {"model": self.model.id}

    @property
    def properties(self) -> list[Judgement]:
        """Each with its `output` (name and unit), its `trust`, and the `reasons` for that."""
        return self.groundwork.judgements

    @property
    def limits(self) -> dict[str, Limit]:
        """Those of the steel as it is. A setting has its own, which may be of another band."""
        return self._start.applied.on_properties(0)

    @property
    def band_parameters(self) -> frozenset[str]:
        """Those that pick the limits, such as a thickness."""
        return self.adviser.specs.band_parameters

    @property
    def prices(self) -> Mapping[str, float]:
        return self.adviser.specs.prices

    def inputs(self, property: str | None = None) -> list[Variable]:
        """The most influential first: on this property, or on all together."""
        ranked = self.groundwork.by_influence(property and self.output(property).name)
        return [self._inputs[name][1] for name in ranked]

    def input(self, typed: str) -> Variable:
        return self._input(typed, "parameter")[1]

    def output(self, typed: str) -> Variable:
        position = self.adviser.model.property_position(typed, "property")
        return self.adviser.forecaster.model.properties[position]

    def requiring(self, lowest: Mapping[str, float], highest: Mapping[str, float]) -> "Profile":
        """With these limits on properties, which replace those ends of the grade's."""
        required: dict[str, Limit] = {}
        for typed in {**lowest, **highest}:
            name = self.output(typed).name
            limit = Limit(lowest.get(typed, -math.inf), highest.get(typed, math.inf))
            required[name] = limit = required.get(name, Limit()) & limit
            if limit.low > limit.high:
                cause = f"No result can meet {limit.text(name)}."
                raise conflict(cause, "The lowest must not exceed the highest.", "require")
        return replace(self, adviser=replace(self.adviser, required=required))

    def checked(self, changes: Changes) -> dict[str, float | str]:
        """The changes under their inputs' names, each possible in itself."""
        checked = {}
        for typed, value in changes.items():
            at, variable = self._input(typed, "changes")
            checked[variable.name] = checked_value(self.groundwork.quantities[at], variable, value)
        return checked

    def at(self, changes: Changes | None = None) -> ProfileSetting:
        """The steel with these inputs set, like {"C": 0.52}."""
        return ProfileSetting(
            self.groundwork, self.adviser, self.steel, self.checked(changes or {})
        )

    def axes(
        self, parameters: Sequence[str], settings: Sequence[ProfileSetting], whole: bool = False
    ) -> list[ProfileAxis]:
        """Each reaches these settings, and the grade's surroundings or the `whole` plant's data."""
        x, steel = settings[0].x, self.steel
        start = Start(steel.label, x, {}, steel.key("grade"), steel.standing, settings[0].applied)
        return [
            axis_for(self.groundwork, start, at, [float(each.x[at]) for each in settings], whole)
            for at, _ in (self._input(name, "parameters") for name in parameters)
        ]

    def samples(self, parameters: Sequence[str]) -> tuple[Floats, Mask]:
        """(samples, parameters) of training samples, thinned if many, and which are the grade's."""
        columns = [recorded(self.groundwork, self._input(n, "parameters")[0]) for n in parameters]
        own = self.groundwork.starts.in_grade(self.steel.key("grade"))
        rows = np.column_stack([*columns, own])
        rows = np.unique(rows[~np.isnan(rows).any(axis=1)], axis=0)
        rows = np.random.default_rng(0).permutation(rows)[:_MOST_DOTS]
        return rows[:, :-1], rows[:, -1] > 0

    def cautions(self, setting: ProfileSetting) -> list[str]:
        """What the figures leave out, or why they are less sure than they read."""
        return cautions_for(self.groundwork, self.adviser, self.steel, setting)

    def remarks(self, setting: ProfileSetting) -> list[str]:
        """What the start is, and how it was taken."""
        return remarks_on(self.adviser, self.steel, setting)

    @cached_property
    def _start(self) -> ProfileSetting:
        return self.at()

    @cached_property
    def _inputs(self) -> dict[str, tuple[int, Variable]]:
        return {v.name: (at, v) for at, v in enumerate(self.adviser.forecaster.model.inputs)}

    def _input(self, typed: str, argument: str) -> tuple[int, Variable]:
        kind = f"input of model {self.model.id} named"
        return self._inputs[resolve_name(typed, self._inputs, kind, argument)]
