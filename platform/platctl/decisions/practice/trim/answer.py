"""A trim on its way to the user and the store."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from platctl.analysis.forecast.tables import input_frame
from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.decisions.practice.trim.melt import Melt, melt_of
from platctl.decisions.practice.trim.notes import notes_on
from platctl.decisions.practice.trim.other_grades import in_words, other_grades
from platctl.decisions.practice.trim.plan import Plan, Planner, retold
from platctl.decisions.practice.trim.request import TrimRequest
from platctl.decisions.practice.trim.tables import addition_rows, analysis_rows, property_rows
from platctl.notebook import as_html
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import Specs, percent
from platctl.progress import Progress
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store
from platctl.store.loads.simulated import a_source
from platctl.store.plant.specs import read_specs

_SUMMARY = pl.Schema(
    {"heat": str, "grade": str}
    | dict.fromkeys(("tonnes", "cost", "present_chance", "chance"), float)
    | {"extrapolation": bool, "note": str}
)


@dataclass(frozen=True, eq=False)
class Trim:
    """The cheapest additions for one ladle.

    Attributes:
        rows: Every addition with its `kg`, its `cost`, and the `price` of one kg. One that is not
            needed has 0 kg.
        analysis: Each element and formula by `name`, with its `present` and its `trimmed` value,
            its `minimum` and `maximum`, and whether it was `typed`.
        properties: Each property's `present` prediction, and that after the trim with its 90%
            interval, its limits and both chances. It is empty where no model judged them.
        headline: What to add and what comes of it, in words.
        chance: That one lab test meets every limit after the trim. `present_chance` is the same
            without it. Both are None where no model judged the properties.
        extrapolation: Whether the trimmed heat is slightly unlike the training heats.
    """

    rows: pl.DataFrame
    analysis: pl.DataFrame
    properties: pl.DataFrame
    headline: str
    heat: str | None
    grade: str | None
    tonnes: float
    cost: float
    present_chance: float | None
    chance: float | None
    extrapolation: bool
    model: ModelRecord | None
    simulated: bool
    notes: list[str]
    receipt: Receipt

    def _repr_html_(self) -> str:
        lines = [self.headline + " (Simulated data.)" * self.simulated, *self.notes]
        return as_html(self.rows, lines) + as_html(self.analysis, ["The analysis:"])


def trimmed(store: Store, request: TrimRequest, progress: Progress) -> Trim:
    def saved(run: Run) -> Receipt:
        return save_answers(store, [run], progress) if request.save else Receipt()

    with one_blas_thread():
        with store.reading() as connection:
            specs, simulated = read_specs(connection), bool(a_source(connection, simulated=True))
            melt, plan = melt_of(connection, specs, request), None
            planner = Planner(connection, specs, request, progress)
            try:
                blocked = (plan := planner.plan(melt)).blocked
            except InfeasibleError as error:
                blocked = error
            others = other_grades(planner, melt) if blocked else pl.DataFrame()
        record = plan.outlook.adviser.model.record if plan and plan.outlook else None
        settings, model_id = _settings(request, specs, melt, plan), record.id if record else None
        if blocked or plan is None:
            refusal = _refusal(blocked or InfeasibleError(), melt, specs, plan, others)
            settings["infeasible"] = refusal.cause
            run = Run(model_id, "trim", settings, {"trim_grade": others})
            unstored = " This answer was not stored." * bool(saved(run).failure)
            raise retold(refusal, refusal.cause, refusal.remedy + unstored)
        before = plan.forecast
        if plan.outlook and plan.mix and plan.kg.any():
            before = plan.outlook.plain(plan.composition.ladle.nothing, plan.mix.case).forecast

    notes, present = notes_on(plan, specs), None
    rows, analysis = addition_rows(plan, specs), analysis_rows(plan)
    properties = property_rows(plan, before)
    if before:
        present = float(before.chance[0])
        if plan.kg.any() and before.causes.any():
            notes.append("Untrimmed, it is unlike the training heats, so that chance is a guess.")
    flagged = bool(plan.forecast and plan.forecast.extrapolation()[0])
    figures = melt.heat, melt.grade, request.tonnes, plan.cost, present, plan.chance, flagged
    frames = {
        "ladle_trim": pl.DataFrame([(*figures, " ".join(notes) or None)], _SUMMARY, orient="row"),
        "trim_addition": rows.with_row_index("position", 1),
        "trim_analysis": analysis.with_row_index("position", 1),
        "trim_property": properties,
    }
    receipt = saved(Run(model_id, "trim", settings, frames))
    headline = _headline(plan, specs, present)
    return Trim(rows, analysis, properties, headline, *figures, record, simulated, notes, receipt)


def _settings(request: TrimRequest, specs: Specs, melt: Melt, plan: Plan | None) -> dict[str, Any]:
    settings: dict[str, Any] = {"heat": melt.heat, "grade": melt.grade, "tonnes": request.tonnes}
    settings |= {"set": {name: melt.values[name] for name in melt.typed}, "analysis": melt.values}
    settings |= {"confidence": request.confidence, "spec_version": specs.version}
    settings |= {"require": [*request.require]}
    if plan and plan.outlook and plan.forecast:
        adviser = plan.outlook.adviser
        inputs = input_frame(adviser.forecaster.model.inputs, plan.forecast.x)
        settings |= adviser.settings() | {"inputs": inputs.to_dicts()}
    return settings


def _weighed(plan: Plan, specs: Specs) -> str:
    """In full, since the limits hold for exactly these."""
    decimals, pairs = plan.composition.ladle.decimals, zip(specs.additions, plan.kg, strict=True)
    *first, last = [f"{kg:.{decimals}f} kg {name}" for name, kg in pairs if kg]
    return f"{', '.join(first)} and " * bool(first) + f"{last}, at a cost of {plan.cost:.2f}"


def _headline(plan: Plan, specs: Specs, present: float | None) -> str:
    added, passes = f"Add {_weighed(plan, specs)}." if plan.kg.any() else "", percent(plan.chance)
    kept = " The analysis is within its limits." * bool(plan.composition.targets)
    outcome = f"goes from {percent(present)} to {passes}" if added else f"is {passes}"
    judged = f"The chance to pass {outcome}." if passes else "The properties are not judged."
    return f"{added or 'Add nothing.' + kept} {judged}"


def _refusal(
    error: InfeasibleError, melt: Melt, specs: Specs, plan: Plan | None, others: pl.DataFrame
) -> InfeasibleError:
    causes = [f"{melt.label[0].upper()}{melt.label[1:]}: {error.cause}"]
    if plan and plan.kg.any():
        causes.append(f"The composition limits alone call for {_weighed(plan, specs)}.")
    causes += plan.band_notes if plan else []
    causes += [*plan.notes, *plan.outlook.trial_notes] if plan and plan.outlook else []
    remedies = [error.remedy, in_words(others) * bool(specs.grades.keys() - {melt.grade})]
    remedy = " ".join(filter(None, [*remedies, *melt.notes]))
    return retold(
        error, " ".join(causes), remedy, candidates=others["grade"], grades=others.to_dicts()
    )
