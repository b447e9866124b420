"""The grades that a heat could still become, when no trim makes it the one that was meant."""

from contextlib import suppress
from dataclasses import replace

import polars as pl

from platctl.decisions.practice.trim.melt import Melt
from platctl.decisions.practice.trim.plan import Plan, Planner
from platctl.errors import PlatctlError, listing
from platctl.plant.specs import percent

_MOST_JUDGED = 3  # by the model, since a ladle is waiting
_SHORT = "for its composition alone, since no trim reaches the confidence"
_UNLIKE = "unlike the training heats, so its properties are not judged"
_GRADES = pl.Schema({"grade": str, "cost": float, "chance": float, "note": str})


def other_grades(planner: Planner, melt: Melt) -> pl.DataFrame:
    """Those whose composition is within reach. First come those that also pass, cheapest first."""
    planner = replace(planner, request=replace(planner.request, require=()), widely=False)
    plans = []
    for at, (grade, spec) in enumerate(planner.specs.grades.items()):
        planner.progress("Trying other grades", at, len(planner.specs.grades))
        if grade != melt.grade and spec.composition:
            with suppress(PlatctlError):
                plans.append(planner.with_model(replace(melt, grade=grade), None))
    plans.sort(key=lambda plan: plan.cost)
    for at, plan in enumerate(plans[:_MOST_JUDGED]):
        with suppress(PlatctlError):
            plans[at] = planner.plan(plan.melt)
    plans.sort(key=lambda plan: (bool(plan.blocked), plan.chance is None, plan.cost))
    return pl.DataFrame([*map(_row, plans)], _GRADES, orient="row")


def _row(plan: Plan) -> tuple[str | None, float, float | None, str | None]:
    chance, note = plan.chance, None
    if plan.forecast is None:
        note = "its properties are not judged"
    elif plan.forecast.extrapolation()[0] and plan.blocked:
        chance, note = None, _UNLIKE
    elif plan.blocked:
        note = _SHORT
    return plan.melt.grade, plan.cost, chance, note


def in_words(grades: pl.DataFrame) -> str:
    each = {False: list[str](), True: list[str]()}
    for grade, cost, chance, note in grades.rows():
        passes = f", chance {percent(chance)}" if chance is not None else ", properties not judged"
        each[note in (_SHORT, _UNLIKE)].append(f"{grade} (cost {cost:.2f}{passes})")
    sentences = [f"It could still become {listing(each[False])}."] * bool(each[False])
    sentences += [f"Only the composition can be met for {listing(each[True])}."] * bool(each[True])
    if not sentences:
        return "No other grade's composition is within reach."
    return " ".join(sentences) + " Give `grade=` for that trim." * bool(each[False])
