"""What earlier loads mean for a new one: whose values it may change, and in which units."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from platctl.errors import PlatctlError
from platctl.ingest.plan import CATALOGUE, Plan, Slot
from platctl.plant.quantities import Quantity, Step
from platctl.plant.units import conversion
from platctl.store.loads import PastLoad, past_loads, standing
from platctl.store.quantities import has_values, stored_quantities


@dataclass(frozen=True)
class Past:
    """`origins` are the names under which this source was loaded, and `last` its newest load.

    `own` loads are those whose values it may take back. A `redo` reads the same file, or the same
    source of a mapping, with other options.
    """

    loads: Sequence[PastLoad]
    origins: frozenset[str]
    own: frozenset[int]
    last: PastLoad | None
    redo: bool

    @property
    def cursor(self) -> str | None:
        """Any undo voids it: what the undo took out may be something that this source has too."""
        if self.last is None or self.redo:
            return None
        undone = any(past.undoes and past.id > self.last.id for past in self.loads)
        return None if undone else self.last.cursor


def past_of(connection: Connection | None, plan: Plan, digest: str | None = None) -> Past:
    loads = past_loads(connection) if connection else []
    newest = {past.origin: past for past in standing(loads)}
    copies = [past for past in newest.values() if digest and past.digest == digest]
    last = max(copies, key=lambda past: past.id, default=newest.get(plan.origin))
    redo = bool(
        last and last.digest == digest and _settings(last.options) != _settings(plan.options)
    )
    origins = {plan.origin, *(str(past.origin) for past in copies)}
    # Flat files with the same columns are taken for exports of one table.
    tables = [plan.options, *(past.options for past in copies)] if plan.flat else []
    kin = [set(options["columns"]) for options in tables]
    own = {
        past.id
        for past in loads
        if past.origin in origins or (past.digest and set(past.options.get("columns", ())) in kin)
    }
    return Past(loads, frozenset(origins), frozenset(own), last, redo)


def with_stored_quantities(connection: Connection | None, plan: Plan, past: Past) -> Plan:
    """The plan, with each of the plant's own quantities in the unit and type that the store has."""
    if connection is None:
        return plan
    stored = stored_quantities(connection)
    # A file that is read again replaces all its values, so they bind nothing.
    replaced = past.own if past.redo else frozenset()
    slots = []
    for slot in plan.slots:
        name = slot.quantity.name
        if not slot.is_detail and name not in CATALOGUE:
            other = stored.get(("property" if slot.kind == "parameter" else "parameter", name))
            if other and has_values(connection, other, past.own):
                raise PlatctlError(
                    f"{plan.name}: {name} cannot be a {slot.kind}, since the store has it in the"
                    " other role. Give it that role, or another name."
                )
            if (old := stored.get((slot.kind, name))) and old != slot.quantity:
                slot = replace(slot, quantity=_reconcile(connection, plan, slot, old, replaced))
        slots.append(slot)
    return replace(plan, slots=slots)


def _reconcile(
    connection: Connection, plan: Plan, slot: Slot, old: Quantity, replaced: Collection[int]
) -> Quantity:
    new = slot.quantity
    free = not has_values(connection, old, replaced)
    # A database may have dropped rows whose values the store keeps in the old unit.
    if free and (plan.flat or not _converts(new, old) or not has_values(connection, old)):
        return new
    factor, offset = conversion(new.unit, old.unit) if _converts(new, old) else (1, 0)
    low, high = (
        None if limit is None else limit * factor + offset for limit in (new.low, new.high)
    )
    return replace(
        old,
        step=old.step if new.step == Step.OTHER else new.step,
        unit=old.unit or new.unit,
        low=old.low if low is None and not free else low,
        high=old.high if high is None and not free else high,
    )


def _converts(new: Quantity, old: Quantity) -> bool:
    try:
        conversion(new.unit, old.unit)
    except PlatctlError:
        return False
    return new.is_text == old.is_text


def _settings(options: dict[str, Any]) -> str:
    return json.dumps({k: v for k, v in options.items() if k != "redefined"}, sort_keys=True)
