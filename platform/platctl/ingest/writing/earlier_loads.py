"""What earlier loads mean for a new one: whose values it may change, and in which units."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from platctl.errors import Code, PlatctlError, UsageError, suggestion
from platctl.ingest.plans.plan import CATALOGUE, KEYS, Plan, Slot
from platctl.plant.quantities import Quantity, Step
from platctl.plant.units import conversion, converts, spelled
from platctl.store.connection import Connection
from platctl.store.loads.history import PastLoad, past_loads, standing
from platctl.store.plant.quantities import has_values, stored_quantities

Definitions = Mapping[tuple[str, str], Quantity]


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
        return self.last.cursor if self.last else None

    def rekeyed(self, plan: Plan) -> bool:
        keys = {key: list(columns) for key, columns in plan.keys.items()}
        last = self.last.options["keys"] if self.last else keys
        return {key: columns for key, columns in last.items() if key in KEYS} != keys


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


def with_stored_quantities(
    connection: Connection | None, plan: Plan, past: Past, stored_units: Mapping[str, str]
) -> Plan:
    """The plan, with each of the plant's own quantities in the unit and type that the store has."""
    stored = _with_stated_units(stored_quantities(connection) if connection else {}, stored_units)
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
            raise UsageError(
                f"`stored_units=`: the store has no {name}.",
                suggestion(name, keys),
                code=Code.UNKNOWN_NAME,
                argument="stored_units",
                candidates=keys,
            )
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
        return new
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


def _settings(options: dict[str, Any]) -> str:
    effects = ("redefined", "former_names")
    return json.dumps({k: v for k, v in options.items() if k not in effects}, sort_keys=True)
