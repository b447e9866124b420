"""Settings that stand in for what was recorded: what if carbon were 0.52?"""

from dataclasses import replace
from functools import partial

from platctl.datasets.table import Variable
from platctl.decisions.adviser import Adviser
from platctl.decisions.requests import Changes
from platctl.errors import Code, PlatctlError, UsageError
from platctl.plant.quantities import Quantity
from platctl.plant.spelling import resolve_name, spelled
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.memory import Memory
from platctl.store.plant.current_values import read_parameters
from platctl.store.state import read_state

_PARAMETERS = Memory[dict[int, Quantity]](2)


def input_quantities(connection: Connection, model: StoredModel) -> list[Quantity]:
    """The model's inputs with their physical limits, in the units that it was trained in."""
    stored = stored_parameters(connection)
    return [
        replace(stored[v.name], unit=v.unit, is_text=bool(v.levels))
        for v in model.predictor.model.inputs
    ]


def stored_parameters(connection: Connection) -> dict[str, Quantity]:
    read = partial(read_parameters, connection)
    known = _PARAMETERS.get(connection, read_state(connection).load, read)
    return {quantity.name: quantity for quantity in known.values()}


def checked_changes(connection: Connection, adviser: Adviser, changes: Changes | None) -> Changes:
    """The settings under their parameters' names, each possible in itself. One that a band is
    on can be set though it is no input, and then moves the limits alone."""
    if not changes:
        return {}
    model, stored = adviser.model, stored_parameters(connection)
    quantities, checked = input_quantities(connection, model), dict[str, float | str]()
    beside = adviser.specs.band_parameters & stored.keys() - {q.name for q in quantities}
    for typed, value in changes.items():
        if (name := spelled(typed, stored) or "") in beside:
            checked[name] = (
                str(value) if stored[name].is_text else possible_value(stored[name], value)
            )
            continue
        position = model.input_position(connection, typed, "changes")
        variable = model.predictor.model.inputs[position]
        checked[variable.name] = checked_value(quantities[position], variable, value)
    return checked


def checked_value(quantity: Quantity, variable: Variable, typed: float | str) -> float | str:
    if variable.levels:
        return resolve_name(str(typed), variable.levels, quantity.name, "changes")
    return possible_value(quantity, typed)


def possible_value(quantity: Quantity, typed: float | str) -> float:
    low = -1e300 if quantity.low is None else quantity.low
    high = 1e300 if quantity.high is None else quantity.high
    unit = quantity.unit or "its own unit"
    try:
        value = float(str(typed))  # as a text, so that True is no 1
    except ValueError:
        raise UsageError(
            f"{quantity.name} is set to '{typed}'.",
            f"Give a number in {unit}, written like 0.52.",
            code=Code.INVALID_ARGUMENT,
            argument="changes",
            parameter=quantity.name,
        ) from None
    if not low <= value <= high:
        raise PlatctlError(
            f"{quantity.name} is set to {value:g}; allowed {low:g} to {high:g} in {unit}.",
            "Is the unit right?",
            code=Code.BAD_VALUES,
            argument="changes",
            parameter=quantity.name,
        )
    return value
