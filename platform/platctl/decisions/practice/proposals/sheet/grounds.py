"""All that the page's sentences are drawn from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from platctl.analysis.optimization.levers import Evidence
from platctl.decisions.adviser import Adviser
from platctl.decisions.influence.rankings import stored_ranking
from platctl.decisions.optimization.freedom import evidence_for
from platctl.decisions.practice.proposals.in_practice import InPractice, in_practice
from platctl.decisions.practice.proposals.refutations import refutations
from platctl.decisions.practice.proposals.steel import ProposalSteel, steel_of
from platctl.decisions.practice.proposals.stored_proposal import StoredProposal, read_proposal
from platctl.decisions.practice.trials.overview import related_trials
from platctl.decisions.quality.history.reading import read_history
from platctl.errors import PlatctlError
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.specs import Specs
from platctl.plant.verdict_of_trial import Verdict
from platctl.progress import Progress
from platctl.registry.default_model import Chooser, Scope
from platctl.registry.records import model_records
from platctl.store.analyses.plant_trials import read_trials, verdicts_in_force
from platctl.store.connection import Connection
from platctl.store.plant.specs import read_specs

_CHIEF = 0.5  # of the largest effect


@dataclass(frozen=True, eq=False)
class Grounds:
    """`specs_then` are those that the search had, and the adviser has today's. Its model
    `is_replaced` where another now answers for this steel."""

    proposal: StoredProposal
    adviser: Adviser
    steel: ProposalSteel
    evidence: Evidence
    slopes: pl.DataFrame
    metrics: pl.DataFrame
    specs_then: Specs
    is_replaced: bool
    is_only_model: bool
    adopted: list[InPractice]
    refutations: list[str]
    verdicts: pl.DataFrame
    all_trials: pl.DataFrame
    trial_names: list[str]

    @cached_property
    def made(self) -> Floats:
        """(heats, moves)"""
        return self.steel.made(self.proposal.moves["parameter"])

    @cached_property
    def apart(self) -> Floats:
        """How far each heat lies from the new aims, in units of their scatter. Inf if not known."""
        moves = self.proposal.moves if len(self.proposal.moves) else self.proposal.values
        made = self.steel.made(moves["parameter"])
        if not len(made):
            return np.zeros(0)
        spread = pl.DataFrame(made, orient="row").fill_nan(None).std().to_numpy()[0]
        scatter = moves["scatter"].fill_null(0).to_numpy()
        unit = np.where(scatter > 0, scatter, np.nan_to_num(spread.astype(float)) / 4).clip(1e-12)
        distance = np.sqrt((((made - moves["value"].to_numpy()) / unit) ** 2).mean(axis=1))
        return np.where(np.isnan(distance), np.inf, distance)

    @cached_property
    def is_tested(self) -> Mask:
        tested = self.steel.history.samples["tested"].to_numpy()
        return np.bincount(self.steel.places, tested, len(self.steel.heats)) > 0

    @property
    def concerned(self) -> list[str]:
        """In the model's order."""
        return [name for name in self.adviser.properties if name in self.proposal.concerned]

    @cached_property
    def deciding(self) -> str:
        """The property that is likeliest to fail, or else a goal."""
        chances = dict(self.proposal.predictions.drop_nulls("chance")["property", "chance"].rows())
        return min(self.concerned, key=lambda name: chances.get(name, 1.0))

    @cached_property
    def chief(self) -> list[str]:
        """The moves that do most to that property. Where that is not known, all."""
        moves = self.proposal.moves.join(
            self.slopes.filter(property=self.deciding), "parameter", "left", suffix="_ranked"
        )
        size = (
            pl.col("slope") / pl.col("slope_per") * (pl.col("value") - pl.col("start_value"))
        ).abs()
        chief = moves.filter((size >= _CHIEF * size.max()).fill_null(True))
        return sorted(chief["parameter"], key=self.position)

    @cached_property
    def confirmed(self) -> pl.DataFrame:
        """The trials' verdicts that confirm a move's effect on that property."""
        moved = pl.col("parameter").is_in(self.proposal.moves["parameter"].to_list())
        return self.verdicts.filter(moved, property=self.deciding, verdict=Verdict.CONFIRMED.value)

    @property
    def untried(self) -> list[str]:
        """The chief moves whose effect no trial on this grade has confirmed."""
        tried = self.confirmed.filter(self._is_own_grade)["parameter"]
        return [name for name in self.chief if name not in tried]

    @property
    def trials(self) -> pl.DataFrame:
        return self.all_trials.filter(self._is_own_grade)

    @property
    def _is_own_grade(self) -> pl.Expr:
        return pl.col("grade").eq_missing(pl.lit(self.proposal.grade, pl.String))

    def unit_of(self, name: str) -> str | None:
        model = self.adviser.forecaster.model
        return next(each.unit for each in (*model.inputs, *model.properties) if each.name == name)

    def position(self, parameter: str) -> int:
        return [each.name for each in self.adviser.forecaster.model.inputs].index(parameter)


def grounds_of(connection: Connection, run_id: int, rank: int, progress: Progress) -> Grounds:
    proposal = read_proposal(connection, run_id, rank)
    adviser, version = (
        Adviser.load(connection, proposal.model, ()),
        proposal.settings["spec_version"],
    )
    return Grounds(
        proposal,
        adviser,
        steel_of(connection, read_history(connection, progress), proposal),
        evidence_for(connection, adviser, progress),
        stored_ranking(connection, adviser.model, "swing"),
        adviser.model.metrics(connection),
        read_specs(connection, version) if version else Specs(),
        _is_replaced(connection, proposal),
        len(model_records(connection)) == 1,
        [each for each in in_practice(connection) if each.proposal.is_for_steel_of(proposal)],
        refutations(connection, proposal),
        verdicts_in_force(connection, proposal.model.id),
        related_trials(connection, parameters=proposal.moves["parameter"].to_list()),
        read_trials(connection)["name"].to_list(),
    )


def _is_replaced(connection: Connection, proposal: StoredProposal) -> bool:
    model = proposal.model
    steel = Scope(model.dimension, model.tested_in, proposal.grade)
    try:
        return Chooser(connection, None, Scope()).choose(steel).id > model.id
    except PlatctlError:  # none is the default
        return False
