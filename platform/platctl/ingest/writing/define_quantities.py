"""The plant's own parameters and properties: their units, types and steps, from load to load."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from platctl.errors import Code, PlatctlError, UsageError, listing, unknown_name
from platctl.ingest.plans.plan import Plan, Slot
from platctl.ingest.writing.earlier_loads import OvertakenError, Past
from platctl.plant.catalogue import CATALOGUE
from platctl.plant.quantities import Quantity, Step
from platctl.plant.units import conversion, converts, spelled
from platctl.store.connection import Connection
from platctl.store.loads.history import PastLoad, standing
from platctl.store.plant.quantities import define, has_values, set_steps, stored_quantities

Definitions = Mapping[tuple[str, str], Quantity]


@dataclass(frozen=True)
class Seen:
    """The store as it was when the source was read, and the plan as it was `given`."""

    past: Past
    quantities: Definitions
    given: Plan


def with_stored_quantities(
    connection: Connection | None, seen: Seen, stored_units: Mapping[str, str]
) -> Plan:
    """The plan, with each of the plant's own quantities in the unit and type that the store has."""
    plan, past, stored = seen.given, seen.past, _with_stated_units(seen.quantities, stored_units)
    if connection is None:
        return plan
    slots = []
    for slot in plan.slots:
        name = slot.quantity.name
        if not slot.is_detail and name not in CATALOGUE:
            other = stored.get(("property" if slot.kind == "parameter" else "parameter", name))
            if other and has_values(connection, other, past.own):
                raise PlatctlError(
                    f"{plan.name}: {name} cannot be a {slot.kind}, since the store has it in the"
                    " other role.",
                    "Give it that role, or another name.",
                    code=Code.COLUMN_CONFLICT,
                    column=slot.column,
                )
            if (old := stored.get((slot.kind, name))) and old != slot.quantity:
                slot = replace(slot, quantity=_reconcile(connection, plan, slot, old, past))
        slots.append(slot)
    return replace(plan, slots=slots)


def _with_stated_units(stored: Definitions, units: Mapping[str, str]) -> Definitions:
    """The store's quantities, with the units that the user states for those that have none."""
    stated, keys = dict(stored), {key[1]: key for key in stored}
    for name, unit in units.items():
        if name not in keys:
            cause = f"`stored_units=`: the store has no {name}."
            raise unknown_name(cause, name, keys, usage=True, argument="stored_units")
        old = stored[keys[name]]
        if old.is_text or name in CATALOGUE or old.unit not in (None, spelled(unit)):
            kept = "as text" if old.is_text else f"in {old.unit}" if old.unit else "without a unit"
            raise UsageError(
                f"{name} is stored {kept}, and that cannot change.",
                "Drop `stored_units=`.",
                code=Code.COLUMN_CONFLICT,
                argument="stored_units",
            )
        stated[keys[name]] = replace(old, unit=spelled(unit))
    return stated


def _reconcile(
    connection: Connection, plan: Plan, slot: Slot, old: Quantity, past: Past
) -> Quantity:
    new = slot.quantity
    # A file that is read again replaces all its values, so they bind nothing. Those of its kin
    # still bind their unit.
    replaced = past.own if past.redo else frozenset()
    if old.unit and _converts(new, old):
        replaced &= {load.id for load in past.loads if load.origin in past.origins}
    free = not has_values(connection, old, replaced)
    # A database may have dropped rows whose values the store keeps in the old unit.
    if free and (plan.flat or not _converts(new, old) or not has_values(connection, old)):
        is_set = new.step == Step.OTHER and old.name in steps_given(standing(past.loads))
        return replace(new, step=old.step) if is_set else new
    factor, offset = conversion(new.unit, old.unit) if _converts(new, old) else (1, 0)
    low, high = (
        None if limit is None else limit * factor + offset for limit in (new.low, new.high)
    )
    return replace(
        old,
        step=old.step if new.step == Step.OTHER else new.step,
        unit=None if old.is_text else old.unit or new.unit,
        low=old.low if low is None and not free else low,
        high=old.high if high is None and not free else high,
    )


def _converts(new: Quantity, old: Quantity) -> bool:
    return new.is_text == old.is_text and converts(new.unit, old.unit)


def define_new(
    connection: Connection, plan: Plan, seen: Definitions, notes: list[str]
) -> list[Quantity]:
    """Store the plant's own quantities, and return the definitions that this displaces."""
    stored, displaced, added = stored_quantities(connection), [], []
    for slot in plan.slots:
        key = slot.kind, slot.quantity.name
        old = stored.get(key)
        if slot.is_detail or slot.quantity.name in CATALOGUE or old == slot.quantity:
            continue
        if old != seen.get(key):
            raise OvertakenError
        define(connection, slot.quantity)
        displaced += [old] if old else []
        added += [] if old else [slot.quantity.name]
    if added and not plan.flat:
        notes.append(f"Not in the catalogue, so added as new: {listing(added)}.")
    return displaced


def apply_steps(
    connection: Connection, plan: Plan, seen: Definitions, notes: list[str]
) -> dict[str, Step]:
    """Give parameters the steps that the user names, and return those that this displaces."""
    steps = plan.options.get("steps", {})
    former = set_steps(connection, steps)
    for step in Step:
        if names := [name for name in former if steps[name] == step]:
            notes.append(f"Given the step {step}: {listing(names)}.")
    if any(("parameter", name) in seen for name in former):
        notes.append("Models keep the steps that they were trained with. Train again to see these.")
    return former


def steps_given(loads: Sequence[PastLoad]) -> dict[str, Step]:
    """By parameter, the step that the last of these loads to name one gave it."""
    return {name: step for load in loads for name, step in load.options.get("steps", {}).items()}
