"""The heats that a proposal is about, as the plant really made and tested them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from platctl.analysis.practice.savings.levels import Level, pass_rate
from platctl.datasets.request import NO_CONDITION
from platctl.datasets.steels import band_values, steels_of
from platctl.decisions.practice.proposals.stored_proposal import StoredProposal
from platctl.decisions.quality.history.notes import heat_names
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.specs.applied import AppliedLimits
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import known_means
from platctl.plant.bands import Band
from platctl.plant.specs import Limit, Specs
from platctl.plant.spelling import grade_spelled
from platctl.plant.steel_limits import OwnLimit, OwnLimits
from platctl.store.analyses.plant_trials import read_assignments
from platctl.store.connection import Connection
from platctl.store.plant.specs import read_specs


@dataclass(frozen=True, eq=False)
class Tests:
    """For each row: whether any limit `judged` it, whether it `failed` one, and how many standard
    deviations it lies inside the nearest."""

    judged: Mask
    failed: Mask
    margins: Floats
    places: Integers

    def rate(self, heats: Mask, crowding: float = 1.0) -> Level:
        rows = self.judged & heats[self.places]
        return pass_rate(~self.failed[rows], self.margins[rows], self.places[rows], crowding)


@dataclass(frozen=True, eq=False)
class ProposalSteel:
    """Heats are numbered in time order, after those without a time.

    Attributes:
        places: The number of each row's heat.
        heats: `name`, `heat` and `time` of each, and whether it was made `in_trial`.
        limits: The proposal's, on the properties that the store has results of.
        others: The rows of the grade's heats in other dimensions, conditions or bands.
    """

    history: PlantHistory
    places: Integers
    heats: pl.DataFrame
    limits: dict[Measure, Limit]
    others: PlantHistory

    @cached_property
    def parameters(self) -> dict[str, Measure]:
        return {each.name: each for each in self.history.parameters}

    def unit_of(self, parameter: str) -> str | None:
        return self.parameters[parameter].unit if parameter in self.parameters else None

    def heat_means(self, values: Floats) -> Floats:
        return known_means(values, self.places, len(self.heats))

    def made(self, names: pl.Series | list[str]) -> Floats:
        """(heats, parameters), NaN where one is not recorded."""
        found = np.full((len(self.heats), len(names)), np.nan)
        for at, name in enumerate(names):
            if name in self.parameters:
                found[:, at] = self.heat_means(self.history.values(self.parameters[name]))
        return found

    @cached_property
    def tests_of(self) -> dict[Measure, Tests]:
        return {measure: self._judged(measure, limit) for measure, limit in self.limits.items()}

    @cached_property
    def tests(self) -> Tests:
        """By all limits together. A test that lacks a property is judged by the others."""
        each, none = self.tests_of.values(), np.zeros(len(self.places), dtype=bool)
        margins = np.fmin.reduce([np.full(len(none), np.nan), *(own.margins for own in each)])
        return Tests(
            np.any([none, *(own.judged for own in each)], axis=0),
            np.any([none, *(own.failed for own in each)], axis=0),
            margins,
            self.places,
        )

    def _judged(self, measure: Measure, limit: Limit) -> Tests:
        history, face = self.history, self.history.face_values(measure)
        own = OwnLimits([OwnLimit({Band(): limit})], np.zeros(len(history), np.intp))
        passes, fails = own.judged(history.values(measure), *history.bounds(measure))
        spread = (np.nanstd(face) if (~np.isnan(face)).any() else 0) or 1
        margins = np.minimum(face - limit.low, limit.high - face) / spread
        return Tests(passes | fails, fails, margins, self.places)


def steel_of(
    connection: Connection, history: PlantHistory, proposal: StoredProposal
) -> ProposalSteel:
    """Of its grade, its model's dimension and test condition, and the band of its limits."""
    model, wanted = proposal.model, [pl.lit(True)]
    if proposal.grade is not None:
        known = history.samples["grade"].drop_nulls().unique().to_list()
        wanted.append(pl.col("grade") == grade_spelled(proposal.grade, known))
    of_grade = history.where(pl.all_horizontal(wanted))
    if model.dimension is not None:
        wanted.append(pl.col("dimension") == model.dimension)
    tested = history.samples.filter("tested")["condition"].fill_null(NO_CONDITION)
    if tested.n_unique() > 1:
        is_own = pl.col("condition").fill_null(NO_CONDITION) == model.tested_in
        wanted.append(is_own | ~pl.col("tested"))
    kept = pl.all_horizontal(wanted)
    own = replace(history.where(kept), retests=history.retests.filter(kept))
    promised = proposal.limits
    limits = {each: promised[each.name] for each in history.properties if each.name in promised}
    if proposal.band and len(own):
        specs = read_specs(connection, proposal.settings["spec_version"])
        own = own.where(_bands(own, specs, proposal).eq_missing(proposal.band).to_numpy())

    rows = own.samples.with_columns(name=heat_names(own.samples))
    heats = rows.group_by("heat_group").agg(pl.first("name", "heat"), pl.min("time", "row"))
    heats = heats.sort("time", "row").with_row_index("place")
    places = rows.join(heats, "heat_group", "left", maintain_order="left")["place"]
    numbers = places.to_numpy().astype(np.int64)
    assigned = read_assignments(connection).filter("standing")["heat"].to_list()
    in_trial = pl.col("heat").is_in(assigned).fill_null(False)
    heats = heats.select("name", "heat", "time", in_trial=in_trial)
    others = of_grade.where(~np.isin(of_grade.heats, own.heats))
    return ProposalSteel(own, numbers, heats, limits, others)


def _bands(history: PlantHistory, specs: Specs, proposal: StoredProposal) -> pl.Series:
    values, model = band_values(specs, history.whole, history.rows), proposal.model
    steels = steels_of(specs, history.samples, values, model.tested_in, model.dimension)
    return AppliedLimits(specs, steels, sorted(proposal.predictions["property"])).bands()
