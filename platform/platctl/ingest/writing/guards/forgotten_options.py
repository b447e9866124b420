"""Stopping a flat file that lacks an option with which its columns were loaded before."""

from typing import Any

from platctl.errors import Code, UsageError, listing
from platctl.ingest.plans.found_time import time_of
from platctl.ingest.plans.plan import Plan, Slot
from platctl.ingest.writing.earlier_loads import Past
from platctl.mentions import Argument
from platctl.plant.units import conversion
from platctl.store.loads.history import PastLoad, standing


def refuse_forgotten_options(plan: Plan, past: Past, *, replace: bool) -> None:
    """Else ksi would lie beside MPa, or a result would come back as an input that predicts it."""
    for slot in plan.slots:
        if slot.column in plan.options.get("categories", ()) and not slot.quantity.is_text:
            raise UsageError(
                f"{plan.name}: the store has {slot.quantity.name} as a number, so it cannot be a"
                " category.",
                f"Load the earlier files again with {Argument('categories', slot.column)} first,"
                f" or give {Argument('categories', f'NAME={slot.column}')}.",
                code=Code.COLUMN_CONFLICT,
                argument="categories",
                column=slot.column,
            )
    if past.redo:
        if past.last and "steps" in plan.options and not replace:
            _check_repeated(plan, past.last)
        return
    newest = {
        header: (load, role)
        for load in standing(past.loads)
        if load.digest
        for header, role in _roles(load).items()
    }
    for slot in plan.slots:
        if slot.constant is None and slot.column in newest:
            load, role = newest[slot.column]
            _check_role(plan, slot, load, role)
            _check_unit(plan, slot, load, role)


def _check_repeated(plan: Plan, load: PastLoad) -> None:
    """Whoever adds steps to a loaded file does not mean to have it read in another way."""
    if dropped := sorted(_stated(load.options) - _stated(plan.options)):
        mentions = (Argument(name, False if name == "header" else None) for name in dropped)
        raise UsageError(
            f"{plan.name} was read with {listing(mentions)} in load {load.id}.",
            "Repeat that load's options beside the steps, or give `replace=True` to drop them.",
            code=Code.CONFLICTING_ARGUMENTS,
            argument=dropped[0],
        )


def _stated(options: dict[str, Any]) -> set[str]:
    given = options["roles"] | options["reading"] | {"categories": options.get("categories")}
    return {name for name, value in given.items() if bool(value) != (name == "header")}


def _roles(load: PastLoad) -> dict[str, str | None]:
    """By header, the key or the quantity that a column gave. None for an ignored one."""
    options, (time, _) = load.options, time_of(load.options)
    return {
        **dict.fromkeys(options.get("named", ())),
        **({time: "time"} if time else {}),
        **{header: key for key, headers in options["keys"].items() for header in headers},
        **{header: name for name, header in options["columns"].items()},
    }


def _check_role(plan: Plan, slot: Slot, load: PastLoad, role: str | None) -> None:
    header = slot.column
    is_found = plan.time_is_found and header == plan.time
    is_found = is_found and header not in plan.options["columns"].values()
    if (
        (slot.is_detail and not is_found)
        or header in plan.options["named"]
        or role == slot.quantity.name
    ):
        return
    if header in load.options.get("named", ()) or role in load.options["keys"]:
        before = f"was loaded as {role}" if role else "was ignored"
        argument = "properties" if slot.kind == "property" else "parameters"
        named = f"{slot.quantity.name}={header}"
        if is_found:
            argument, named = "time", header
        raise UsageError(
            f"{plan.name}: column {header} {before} in load {load.id} ({load.source}), and no"
            " option names it now.",
            f"Repeat that load's options, or give {Argument(argument, named)}.",
            code=Code.COLUMN_CONFLICT,
            argument=argument,
            column=header,
            load_id=load.id,
        )


def _check_unit(plan: Plan, slot: Slot, load: PastLoad, role: str | None) -> None:
    unit, stored = load.options["units"].get(role), slot.quantity.unit
    if slot.unit or role != slot.quantity.name or conversion(unit, stored) == (1, 0):
        return
    raise slot.which_unit(
        f"{plan.name}: column {slot.column} was in {unit} in load {load.id} ({load.source}), and"
        " has no unit now.",
        f"Give {slot.in_unit(unit)}, or {slot.in_unit(stored)}.",
        [unit, stored],
    )
