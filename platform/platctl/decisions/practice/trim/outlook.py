"""What the model expects of a melt, and the mix that brings its properties to the confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS
from platctl.analysis.forecast.pass_chance import bounds_of
from platctl.analysis.forecast.predictions import Forecast, marked_names, model_inputs
from platctl.analysis.optimization.levers import Evidence
from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.analysis.practice.trim.case import Case
from platctl.analysis.practice.trim.ladle import Ladle
from platctl.analysis.practice.trim.search import Mix, TrimSearch, inputs_after, worst
from platctl.decisions.adviser import Adviser
from platctl.decisions.optimization.freedom import evidence_for
from platctl.decisions.optimization.limits import check_skill
from platctl.decisions.optimization.start import one_model
from platctl.decisions.practice.refutations import refutation_notes, refutations_of
from platctl.decisions.practice.trim.composition import Composed
from platctl.decisions.practice.trim.melt import Melt
from platctl.decisions.practice.trim.open_bands import OpenBand
from platctl.decisions.practice.trim.request import TrimRequest
from platctl.errors import Code, PlatctlError, listing
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Limit, Specs, percent
from platctl.plant.spelling import resolve_name
from platctl.progress import Progress
from platctl.store.analyses.plant_trials import verdicts_in_force
from platctl.store.connection import Connection
from platctl.store.memory import Memory

_EVIDENCE = Memory[Evidence](8)
_ALONE = "so this trim is for the composition alone, and says nothing of the properties."


def adviser_for(
    connection: Connection, specs: Specs, melt: Melt, request: TrimRequest
) -> tuple[Adviser | None, list[str]]:
    """None, with the reason as a note, where no model can or need judge the properties."""
    spec = specs.of(melt.grade)
    if request.condition is not None:  # it only picks a model, while a dimension also picks limits
        replace(request, dimension=None).chooser(connection)
    if not (request.require or spec.properties or spec.conditions):
        return None, [f"{melt.grade} has no limits on properties, {_ALONE}"]
    try:
        chooser, notes = request.chooser(connection), list[str]()
        if melt.billets is None or request.dimension is not None:
            record = chooser.choose(replace(chooser.given, grade=melt.grade))
        else:
            billets = melt.billets.select("heat", "dimension", grade=pl.lit(melt.grade, pl.String))
            record, _, notes = one_model(chooser, billets, melt.label)
        adviser = Adviser.load(connection, record, request.require)
        if adviser.unseen([melt.grade])[0]:
            raise PlatctlError(
                f"Model {record.id} learned from no heat of {melt.grade}.",
                "Train again once some heats of it have results.",
                code=Code.NO_MODEL,
                argument="model",
            )
    except PlatctlError as error:
        if error.code != Code.NO_MODEL or request.require or request.model is not None:
            raise
        return None, [f"{error.cause.removesuffix('.')}, {_ALONE}"]
    check_skill(adviser)
    if not (request.require or {*adviser.properties} & {*spec.properties_in(record.tested_in)}):
        return None, [f"Model {record.id} predicts nothing that {melt.grade} limits, {_ALONE}"]
    return adviser, notes


def _evidence(connection: Connection, adviser: Adviser, progress: Progress) -> Evidence:
    """A refusal asks for it once for each grade, and only a trial changes it."""
    record = adviser.model.record
    key = record.identity, tuple(verdicts_in_force(connection, record.id).rows())
    return _EVIDENCE.get(connection, key, lambda: evidence_for(connection, adviser, progress))


@dataclass(frozen=True, eq=False)
class Goal:
    """The limits of one band that the melt may be in."""

    band: OpenBand
    limits: dict[str, Limit]


@dataclass(frozen=True, eq=False)
class Outcome:
    """The cheapest mix that will do. Where it is `blocked`, that for the composition alone."""

    mix: Mix
    notes: list[str]
    blocked: InfeasibleError | None = None


class Outlook:
    """Every input that is not known in the ladle scatters as in like heats."""

    def __init__(
        self,
        connection: Connection,
        adviser: Adviser,
        melt: Melt,
        ladle: Ladle,
        goals: Sequence[Goal],
    ) -> None:
        self.adviser, self.melt, self.ladle, self.goals = adviser, melt, ladle, goals
        model, values = adviser.forecaster.model, dict[str, Any](melt.values)
        for variable in model.inputs:
            if variable.levels and (name := variable.name) in melt.typed:
                values[name] = resolve_name(values[name], variable.levels, name, "changes")
        self.x = np.asarray(model_inputs(model.inputs, pl.DataFrame([values]), 1)[0])
        bounds = [bounds_of(model.properties, goal.limits) for goal in goals]
        # An input that is not known scatters around its usual value, which needs no correction.
        refuted = refutations_of(connection, adviser, np.hstack(bounds))
        refuted = [each for each in refuted if not np.isnan(self.x[each.column])]
        self.trial_notes = refutation_notes(adviser, refuted)
        self._cases = [
            Case(goal.band.forecaster, melt.grade, own, refuted)
            for goal, own in zip(goals, bounds, strict=True)
        ]

    def plain(self, kg: Floats, case: int) -> Mix:
        """As `predict` gives it for that analysis, unless a trial has refuted the model."""
        x = inputs_after(self.adviser.forecaster, self.ladle, self.x, kg)
        found = self._with_departures(self._cases[case].forecast(x), kg)
        return Mix(kg, found, supported=not found.causes.any(), case=case)

    def band_notes(self, mix: Mix) -> list[str]:
        """Empty where the bands are not judged one by one."""
        if not (texts := [goal.band.text for goal in self.goals if goal.band.text]):
            return []
        return [
            "The band is not settled, so each is judged with its own limits and its own"
            f" {self.adviser.forecaster.words.steel}s: {'; '.join(texts)}. The figures are for the"
            f" riskiest, {texts[mix.case]}. Any other band is not judged, since that needs"
            f" {FEWEST_HEATS} training {self.adviser.forecaster.words.heat}s."
        ]

    def outcome(
        self,
        connection: Connection,
        plain: Composed,
        confidence: float,
        progress: Progress,
        *,
        widely: bool,
    ) -> Outcome:
        forced = worst([self.plain(plain.kg, case) for case in range(len(self._cases))])
        if forced.will_do(confidence):
            return Outcome(forced, self.band_notes(forced))
        forecaster, grade = self.adviser.forecaster, self.melt.grade
        evidence = _evidence(connection, self.adviser, progress)
        search = TrimSearch(forecaster, self.ladle, plain.targets, self.x, self._cases, evidence)
        found = search.best(confidence, progress, widely=widely) or forced
        if found.will_do(confidence):
            wider = f"No analysis like those of {grade} will do, so this draws on other grades."
            notes = [wider] * (not found.like_its_grade) + self._reasons(search, plain.kg, found.kg)
            found = replace(found, forecast=self._with_departures(found.forecast, found.kg))
            return Outcome(found, self.band_notes(found) + notes)
        error = self._blocked(search, found, confidence) if found.supported else self._unlike(found)
        return Outcome(forced, self.band_notes(found), error)

    def _with_departures(self, found: Forecast, kg: Floats) -> Forecast:
        """Dilution alone takes no element away from the one value that it had in training."""
        after = zip(self.ladle.names, self.ladle.after(kg).tolist(), strict=True)
        values = self.melt.values | {n: v for n, v in after if v > self.melt.values.get(n, v)}
        departures = self.adviser.departures(pl.DataFrame([values]), [self.melt.grade])
        return replace(found, departures=departures)

    def _reasons(self, search: TrimSearch, plain: Floats, kg: Floats) -> list[str]:
        """Why more goes in than the composition limits call for."""
        forced = plain if search.forced is None else search.forced
        first, second, last = (self.ladle.values(each) for each in (plain, forced, kg))
        is_raised = search.forced is not None
        notes, heat = [], self.adviser.forecaster.words.steel
        if names := [floor.name for floor in search.floors if not floor.holds(first)] * is_raised:
            notes.append(
                f"The model knows no {heat} with so little {listing(names)}, so that is raised at"
                " least into its training range."
            )
        if names := [n for n in search.moving if last[n] > 1.001 * second[n]]:
            notes.append(
                f"It is the model that calls for more {listing(names)}. It shows what went together"
                " in the records, which need not be cause and effect. Only a trial can tell."
            )
        return notes

    def _blocked(self, search: TrimSearch, best: Mix, confidence: float) -> InfeasibleError:
        chances = dict(zip(self.adviser.properties, best.forecast.chances[0], strict=True))
        limits = self.goals[best.case].limits
        ranked = sorted(limits, key=chances.__getitem__)
        weak = [name for name in ranked if chances[name] < confidence] or ranked[:2]
        blocking = [limits[name].text(name) for name in weak]
        cause = (
            f"No trim inside the limits and the model's data passes with {100 * confidence:g}%"
            f" probability. The best chance is {percent(best.chance)}, because of"
            f" {' and '.join(blocking)}."
        )
        if idle := [name for name in search.moving if name not in search.levers]:
            cause += f" The effect of {listing(idle)} is not established, so it earns no credit."
        bought = compress(self.ladle.names, self.ladle.chief.sum(axis=0))
        if unknown := [name for name in bought if name not in search.columns]:
            cause += f" The model does not take {listing(unknown)}."
        if search.residuals:
            cause += f" Nobody adds {listing(search.residuals)} to this steel."
        remedy = "Fix a later step with `changes=`, such as the size or the cooling."
        if (enough := np.floor(100 * best.chance - 0.5) / 100) >= 0.5:
            remedy = f"Lower `confidence=` to {enough:g}, or f{remedy[1:]}"
        if blind := [name for name in weak if name in self.adviser.blind]:
            cause += (
                f" Model {self.adviser.model.record.id} has no skill for {listing(blind)}: it is no"
                " better than the mean, so it cannot tell what an addition would do."
            )
            remedy = f"Train on more {self.adviser.forecaster.words.steel}s or other inputs."
        if not self.adviser.specs.additions:
            cause += " No additions are specified."
        return InfeasibleError(
            cause, remedy, argument="require", blocking=blocking, best_chance=best.chance
        )

    def _unlike(self, best: Mix) -> InfeasibleError:
        forecaster = self.adviser.forecaster
        causes = marked_names(forecaster.model.inputs, best.forecast.causes)[0]
        return InfeasibleError(
            f"No trim makes it like the training {forecaster.words.steel}s"
            + f", because of {causes}" * bool(causes)
            + ", so the model cannot tell whether it would pass.",
            "Check the analysis and its units.",
            argument="changes",
        )
