"""What to tell beside a trim: what it takes for granted, and what it could not judge."""

from collections import defaultdict

import numpy as np

from platctl.decisions.cautions import cautions
from platctl.decisions.practice.trim.composition import chief_element
from platctl.decisions.practice.trim.melt import symbol_of
from platctl.decisions.practice.trim.plan import Plan
from platctl.errors import listing
from platctl.plant.names import is_chemistry
from platctl.plant.specs import Specs

_ON_THE_LIMIT = 0.02  # of what was added, which a recovery easily misses by
_WORTH_A_WORD = 0.0005  # mass %


def notes_on(plan: Plan, specs: Specs) -> list[str]:
    return [
        *plan.melt.notes,
        *plan.composition.notes,
        *plan.band_notes,
        *plan.notes,
        *_on_the_model(plan),
        *_on_additions(plan, specs),
        *_on_limits(plan),
        *_on_recorded_numbers(plan),
        *_on_idle_values(plan, specs),
    ]


def _on_the_model(plan: Plan) -> list[str]:
    if plan.outlook is None or plan.forecast is None:
        return []
    adviser, doubts = plan.outlook.adviser, plan.limits.doubts()
    notes = [note for note in cautions(adviser, plan.limits, plan.forecast) if note not in doubts]
    notes += plan.outlook.trial_notes
    inputs, steel = adviser.forecaster.model.inputs, adviser.forecaster.words.steel
    blank = [v for v, value in zip(inputs, plan.forecast.x[0], strict=True) if np.isnan(value)]
    if elements := [v.name for v in blank if is_chemistry(v.name, v.step)]:
        notes.append(f"There is no analysis of {listing(elements)}, so like {steel}s stand in.")
    if later := [v.name for v in blank if v.name not in elements]:
        notes.append(
            f"The later steps scatter as in like {steel}s: {listing(later, 4)}. Give what is"
            " already decided, such as the size, with `changes=`."
        )
    if causes := plan.forecast.extrapolated(inputs)[0]:
        notes.append(
            f"After the trim it is unlike the training {steel}s in {causes}, so its chance is less"
            " sure than it reads."
        )
    return notes


def _on_additions(plan: Plan, specs: Specs) -> list[str]:
    melt, ladle, notes = plan.melt, plan.composition.ladle, []
    analysed = {symbol_of(melt.parameters[name]) for name in melt.values}
    unused = {n: e for n, a in specs.additions.items() if (e := chief_element(a)) not in analysed}
    if plan.kg.any() and (unused := {n: e for n, e in unused.items() if e != "Fe"}):
        elements = listing(dict.fromkeys(unused.values()))
        notes.append(f"Without an analysis of {elements}, the trim cannot use {listing(unused)}.")
    brought = defaultdict[str, float](float)
    for addition, kg in zip(specs.additions.values(), plan.kg, strict=True):
        for element in addition.composition.keys() - {"Fe"}:
            brought[element] += addition.recovered(element) * kg / (ladle.weight + plan.kg.sum())
    judged = analysed
    if plan.outlook:
        inputs = {variable.name for variable in plan.outlook.adviser.forecaster.model.inputs}
        judged = {symbol_of(melt.parameters[name]) for name in inputs & melt.values.keys()}
    unjudged = sorted(e for e, share in brought.items() if share >= _WORTH_A_WORD)
    if each := [f"{brought[e]:.2g}% {e}" for e in unjudged if e not in judged]:
        why = "whose effect the chance leaves out" if plan.outlook else "which has no analysis"
        notes.append(f"The additions bring {listing(each)}, {why}.")
    return notes


def _on_limits(plan: Plan) -> list[str]:
    ladle = plan.composition.ladle
    before, after = ladle.values(ladle.nothing), ladle.values(plan.kg)
    close = [
        target.name
        for target in plan.composition.targets
        if target.room(after) < _ON_THE_LIMIT * abs(target.value(after) - target.value(before))
    ]
    if not plan.kg.any():
        return []
    given = "The figures take the analysis, the weight and the recoveries as exact."
    risk = f" {listing(close)} will lie right at a limit, so sample again after the trim."
    return [given + risk * bool(close)]


def _on_recorded_numbers(plan: Plan) -> list[str]:
    ladle, targets = plan.composition.ladle, plan.composition.targets
    fixed = [each.name for each in targets if not each.formula and each.name not in ladle.names]
    return [
        f"The limit on {listing(fixed)} is on a recorded number, which does not follow the"
        " additions. If it is made of elements, define it under [formulas]."
    ] * bool(fixed and plan.kg.any())


def _on_idle_values(plan: Plan, specs: Specs) -> list[str]:
    used = {*plan.composition.ladle.names, *specs.band_parameters, *specs.limited_parameters()}
    if plan.outlook:
        adviser = plan.outlook.adviser
        used |= {*adviser.constants, *(v.name for v in adviser.forecaster.model.inputs)}
    idle = [name for name in plan.melt.typed if name not in used]
    return [f"No limit and no model takes {listing(idle)}, so it plays no part."] * bool(idle)
