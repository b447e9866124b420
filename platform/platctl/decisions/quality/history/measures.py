"""Finding the property, parameter or formula that a user names."""

import re

import numpy as np

from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.errors import Code, PlatctlError, unknown_name
from platctl.mentions import Argument
from platctl.plant.formula_reader import parse_formula, placed
from platctl.plant.formulas import BUILT_IN, formula_name
from platctl.plant.quantities import Step
from platctl.plant.spelling import resolve_name, spelled

_ARITHMETIC = re.compile(r"[-+*/^('\"]")


def property_named(history: PlantHistory, typed: str, argument: str) -> Measure:
    known = {each.name: each for each in history.properties}
    if not known:
        raise PlatctlError(
            "The store holds no lab results.",
            "Load some with `platctl.ingest_file()`.",
            code=Code.NOT_ENOUGH_DATA,
        )
    return known[resolve_name(typed, known, "measured property", argument)]


def measure_named(history: PlantHistory, typed: str, argument: str) -> Measure:
    """A property, else a named formula, else a parameter, else a formula that is written out.

    An exact spelling comes first, since a lab's A and an element may differ in case alone.
    """
    known = {each.name: each for each in (*history.parameters, *history.properties)}
    found = known.get(spelled(typed, known) or "") if typed not in known else known[typed]
    name = formula_name(typed, history.specs.formulas)
    if name and not (found and found.kind == "property"):
        computed = _named_formula(history, name)
        return computed if _is_recorded(history, computed) else found or computed
    if found:
        return found
    if spelled(typed, history.whole.inputs.columns) in history.whole.inputs.columns:
        raise PlatctlError(
            f"{typed} holds texts, not numbers.",
            "Choose a property or a numeric parameter.",
            code=Code.BAD_VALUES,
            argument=argument,
        )
    if not _ARITHMETIC.search(typed):
        names = [*known, *(each.name for each in computed_formulas(history))]
        cause = f"There is no recorded property, parameter or formula {typed}."
        raise unknown_name(cause, typed, names, argument=argument)
    with placed(Argument(argument, typed)):
        formula = parse_formula(typed, history.specs.formulas, history.specs.parameters)
    return Measure(typed.strip(), "formula", None, Step.OTHER, formula)


def limited_composition(history: PlantHistory) -> list[Measure]:
    """The recorded elements and formulas that some grade's composition limits."""
    recorded = {each.name: each for each in history.parameters}
    limited = []
    for name in history.specs.limited_names():
        computed = history.specs.formula(name) and _named_formula(history, name)
        limited += [
            computed if computed and _is_recorded(history, computed) else recorded.get(name)
        ]
    return [each for each in limited if each]


def computed_formulas(history: PlantHistory) -> list[Measure]:
    """The plant's own and the built-in formulas whose parameters are recorded."""
    names = dict.fromkeys([*history.specs.formulas, *BUILT_IN])
    computed = (_named_formula(history, name) for name in names)
    return [each for each in computed if _is_recorded(history, each)]


def _named_formula(history: PlantHistory, name: str) -> Measure:
    is_built_in = name not in history.specs.formulas
    unit, step = ("%", Step.COMPOSITION) if is_built_in else (None, Step.OTHER)
    return Measure(name, "formula", unit, step, history.specs.formula(name))


def _is_recorded(history: PlantHistory, computed: Measure) -> bool:
    values = history.values(computed)
    return bool(np.isfinite(values).any())
