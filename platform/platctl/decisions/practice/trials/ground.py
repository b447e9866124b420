"""What a trial starts from: heats like those of its steel, their limits, and what may be set."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.analysis.forecast.pass_chance import bounds_of
from platctl.analysis.forecast.predictions import model_inputs
from platctl.analysis.optimization.aims import Aims, Credit
from platctl.analysis.optimization.levers import Evidence, ideals
from platctl.analysis.optimization.practice import practice_of
from platctl.analysis.optimization.survivors import with_failed_heats
from platctl.analysis.practice.trials.safe_runs import Field
from platctl.datasets.matrix import Matrix, numbers
from platctl.decisions.adviser import Adviser
from platctl.decisions.influence.rankings import stored_ranking
from platctl.decisions.optimization.bands import in_its_band
from platctl.decisions.optimization.freedom import evidence_for
from platctl.decisions.optimization.limits import all_limits
from platctl.decisions.optimization.rules import Rules
from platctl.decisions.optimization.start import Start, start_of
from platctl.decisions.optimization.varied import LEFT_OUT, varied_inputs
from platctl.decisions.practice.proposals.stored_proposal import StoredProposal
from platctl.decisions.practice.trials.bonds import kept_orders, refuse_derived
from platctl.decisions.practice.trials.factors import Factor, factor_of
from platctl.decisions.practice.trials.followers import Followers
from platctl.decisions.requests import OptimizeRequest
from platctl.errors import Code, PlatctlError, conflict, listing
from platctl.numerics.arrays import Floats
from platctl.numerics.by_heat import heat_means
from platctl.plant.formula_reader import parse_constraint
from platctl.plant.specs import Limit
from platctl.progress import Progress
from platctl.registry.trial_steel import is_recorded
from platctl.store.connection import Connection

_BASE_HEATS = 32


@dataclass(frozen=True, eq=False)
class Ground:
    start: Start
    dataset: Matrix
    factors: list[Factor]
    field: Field
    limits: dict[str, Limit]
    evidence: Evidence
    followers: Followers
    remarks: list[str]

    @property
    def names(self) -> list[str]:
        return [factor.name for factor in self.factors]

    def partners(self, connection: Connection) -> list[list[str]]:
        """For each factor, what the records cannot tell from it, and the trial leaves in place."""
        model = self.start.adviser.model
        fates, ranked = model.fates(connection), stored_ranking(connection, model, "swing")
        found = []
        for factor in self.factors:
            texts = ranked.filter(parameter=factor.name)["partners"].drop_nulls()
            names = {name for text in texts for name in text.split(", ")}
            names |= set(() if factor.is_input else fates[factor.name].partners)
            moving = {*self.names, *self.followers.by_formula(factor.name, self.names)}
            found.append(sorted(names - moving))
        return found

    def base_heats(self, middle: Floats) -> pl.DataFrame:
        """Every parameter of some like heats, as if they had been aimed at the trial's middle."""
        aims = self.field.aims
        rows = aims.forecaster.past.table.rows[aims.practice.rows[:_BASE_HEATS]]
        heats = self.dataset.inputs[rows].to_dict()
        for factor, aim in zip(self.factors, middle.tolist(), strict=True):
            misses = factor.misses[:_BASE_HEATS]
            landed = aim + misses - misses.mean()
            shift = np.nan_to_num(landed - numbers(heats[factor.name]))
            for name, slope in self.followers.slopes(factor.name, self.names).items():
                heats[name] = heats[name] + slope * shift * is_recorded(name, numbers(heats[name]))
            heats[factor.name] = pl.Series(landed)
        return pl.DataFrame(heats)

    def noise(self, middle: Floats) -> Floats:
        """(properties,): how far a heat's mean result will stray, given the inputs that stay. The
        analysis goes by the planned settings, so a miss of the aim is noise too."""
        aims, aimed = self.field.aims, middle[self.field.modelled]
        x, calibration = aims.scenarios(0, aimed[None])[0], aims.forecaster.model.calibration
        hit = x.copy()
        hit[:, aims.varied] = aimed
        found = aims.predictor.unchecked().predict(x)
        errors = [
            heat_means(own[known], calibration.heats[known]).std() if known.any() else np.nan
            for own in calibration.residuals.T
            for known in [~np.isnan(own)]
        ]
        missed = (found.value - aims.predictor.values(hit)).std(axis=0)
        return np.asarray(np.hypot(errors * np.sqrt((found.scale**2).mean(axis=0)), missed))


def _start_of(
    connection: Connection, search: OptimizeRequest, proposal: StoredProposal | None
) -> Start:
    """A proposal for a sample without a heat knows it only by its inputs."""
    start = start_of(connection, search)
    if proposal is None or proposal.heat is not None:
        return start
    inputs: dict[str, object] = next(iter(proposal.settings.get("inputs", ())), {})
    values = pl.DataFrame({name: [value] for name, value in inputs.items() if value is not None})
    if not values.width:
        return start
    limits = start.adviser.limits(start.keys, values)
    return replace(start, values=values, label=proposal.settings["start"], limits=limits)


def ground_of(
    connection: Connection,
    search: OptimizeRequest,
    proposal: StoredProposal | None,
    progress: Progress,
) -> Ground:
    start = _start_of(connection, search, proposal)
    adviser, forecaster = start.adviser, start.adviser.forecaster
    dataset = adviser.model.screened(connection)
    recorded = [c.name for c in dataset.inputs if c.dtype.is_numeric() and c.count()]
    varied = varied_inputs(connection, start, search, recorded)
    followers = Followers.of(connection, adviser.model)
    refuse_derived(varied, followers)
    inputs = [each for each in varied if each.position != LEFT_OUT]
    if banded := {v.name for v in varied if v not in inputs} & adviser.specs.band_parameters:
        cause = f"The limits depend on {listing(banded)}, which is no input of the model."
        raise conflict(cause, "Name it with `keep=` in `platctl.train()`.", "vary")
    start = in_its_band(connection, start, inputs)
    limits = all_limits(start, search.confidence, has_goal=True)
    evidence = evidence_for(connection, adviser, progress)

    # A named heat only picks the recipe: the trial's heats are new ones, and scatter as usual.
    like = model_inputs(forecaster.model.inputs, start.values, len(start.keys))[0]
    columns = np.array([each.position for each in inputs], dtype=np.int64)
    matters = evidence.matters(np.ones(len(adviser.properties), dtype=bool))
    practice = practice_of(forecaster.past, start.grade, like, columns, matters, start.within)
    stated = {at: each.scatter for at, each in enumerate(inputs) if each.scatter is not None}
    practice = with_failed_heats(practice, forecaster).with_scatter(stated)
    aims = Aims(forecaster, np.full((1, len(like)), np.nan), start.grade, practice, progress)
    names, bounds = [each.name for each in varied], bounds_of(forecaster.model.properties, limits)
    if inputs:
        established = np.array([evidence.established(column, names) for column in columns])
        aims.credit = Credit(established, ideals(bounds, np.zeros(len(bounds))))

    factors = [factor_of(start, aims, dataset, v, exact=proposal is not None) for v in varied]
    inherited = proposal.settings.get("constraints", ()) if proposal else ()
    kept = [
        text
        for text in inherited
        if set(parse_constraint(text, adviser.specs.formulas, recorded).names) & set(names)
    ]
    rules = Rules.of(connection, start, varied, [*search.constraints, *kept])
    learned = forecaster.past.table.rows[(forecaster.past.keys["split"] == "training").to_numpy()]
    if orders := kept_orders(dataset, dataset.inputs[learned], names, followers):
        rules = Rules([*rules.constraints, *orders], dataset.inputs[recorded])
    field = Field(
        aims,
        [factor.levels for factor in factors],
        np.array([factor.today for factor in factors]),
        np.flatnonzero([factor.is_input for factor in factors]),
        {(at, f.name): f.misses[aims.donors] for at, f in enumerate(factors) if not f.is_input},
        rules.for_scenarios(replace(start, values=pl.DataFrame()), aims),
        bounds,
    )
    remarks = start.notes if start.made else []  # the typical sample's are not about like heats
    if orders:
        texts = listing(order.text for order in orders)
        remarks = [*remarks, f"The training samples have {texts}, so the runs keep to that."]
    return Ground(start, dataset, factors, field, limits, evidence, followers, remarks)


def judged_properties(adviser: Adviser, typed: list[str]) -> list[int]:
    """Their positions in the model. A trial is refused where the model has no skill for any."""
    asked = sorted({adviser.model.property_position(name, "properties") for name in typed})
    asked = asked or list(range(len(adviser.properties)))
    if all(adviser.properties[at] in adviser.unskilled for at in asked):
        names = [adviser.properties[at] for at in asked]
        raise PlatctlError(
            f"Model {adviser.model.record.id} is no better than the mean for {listing(names)}, so"
            " it has no influence to test, and cannot tell which settings are safe.",
            f"Train on more {adviser.forecaster.words.steel}s or other inputs.",
            code=Code.NO_SKILL,
            properties=names,
        )
    return asked
