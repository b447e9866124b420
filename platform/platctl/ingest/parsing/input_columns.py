"""Which column holds each of a model's inputs and keys, and in which unit."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from platctl.errors import Code, PlatctlError, suggestion
from platctl.ingest.notation.headers import header_unit, label_header, stored_names
from platctl.ingest.options import ReadOptions
from platctl.ingest.plans import column_roles
from platctl.ingest.plans.plan import KEYS, Slot
from platctl.ingest.sheet import Sheet, find_header
from platctl.plant.names import storable
from platctl.plant.quantities import Quantity
from platctl.plant.units import CLOCKS, OPEN_CLOCK, spelled

_TIME_COLUMNS = ("cast_at", "time", "tested_at")  # as the store's views call them


@dataclass(frozen=True)
class LoadedRoles:
    """How the flat files behind a model were read: their key columns by role, and by quantity
    the header, the unit and the markers for a missing value."""

    keys: Mapping[str, Sequence[str]] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    missing: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The columns that gave any source's grades and times, the most trusted first.
    grades: Sequence[str] = ()
    times: Sequence[str] = ()
    date_order: str | None = None


def input_slots(
    sheet: Sheet,
    quantities: Sequence[Quantity],
    reading: ReadOptions,
    roles: LoadedRoles,
    optional: Collection[str],
) -> list[Slot]:
    names = [quantity.name for quantity in quantities]
    by_name = {}
    if not all(name in sheet.headers or roles.columns.get(name) in sheet.headers for name in names):
        by_name = {storable(n): h for h, (n, _) in stored_names(sheet.headers, names).items()}
    slots, absent = [], []
    for quantity in quantities:
        name = quantity.name
        as_loaded = roles.columns.get(name)
        header = next((h for h in (as_loaded, name) if h in sheet.headers), by_name.get(name))
        if header is None:
            absent += [] if name in optional else [name]
            continue
        slot = Slot(
            quantity,
            header,
            column_roles.unit_of(sheet, header, quantity, reading, evident=header == as_loaded),
            column_roles.markers_of(sheet, header, name, reading),
            unit_in_file=not column_roles.told_unit(sheet, header, name, reading),
        )
        slots.append(_as_loaded(sheet, slot, roles) if header == as_loaded else slot)
    if absent:
        spare = set(sheet.headers) - {slot.column for slot in slots}
        nearest = suggestion(absent[0], sorted(spare))
        remedy = nearest if nearest.endswith("?") else "Add it; its cells may be blank."
        if len(absent) > 1:
            remedy = "Add a column for each; its cells may be blank."
            remedy += f" As for {absent[0]}: {nearest}" * nearest.endswith("?")
        raise PlatctlError(
            f"{sheet.place} has no column for {', '.join(absent)}, which the model needs.",
            remedy,
            code=Code.COLUMN_CONFLICT,
            candidates=sorted(spare),
            place=sheet.place,
            column=absent[0],
            absent=absent,
        )
    return slots


def dimension_slot(sheet: Sheet, header: str, reading: ReadOptions, roles: LoadedRoles) -> Slot:
    loaded = header in roles.keys.get("dimension", ())
    slot = column_roles.detail_of(sheet, header, "dimension", reading, evident=loaded)
    return _as_loaded(sheet, slot, roles) if loaded else slot


def _as_loaded(sheet: Sheet, slot: Slot, roles: LoadedRoles) -> Slot:
    """A column under the training file's header has that file's unit and markers too."""
    name = slot.quantity.name
    slot = replace(slot, missing=(*slot.missing, *roles.missing.get(name, ())))
    # Plain numbers in a column that was loaded as h:mm are in minutes, as the model has them.
    is_clock = spelled(roles.units.get(name, "")) in CLOCKS
    if is_clock and slot.column not in sheet.durations | sheet.times_of_day:
        return slot
    # The header is the same, so a unit that overrode it then does so again.
    in_header = slot.unit_in_file and slot.column not in sheet.units
    if (in_header or slot.unit in (None, OPEN_CLOCK)) and name in roles.units:
        slot = replace(slot, unit=roles.units[name], unit_in_file=False)
        if slot.conversion() != (1, 0) and slot.unit != header_unit(slot.column):
            sheet.notes.append(
                f"{slot.column} is read in {slot.unit}, as when it was loaded; `units=` overrides"
                " it."
            )
    return slot


def key_columns(sheet: Sheet, roles: LoadedRoles) -> dict[str, list[str]]:
    keys = {}
    for label in (*KEYS, "grade", "condition", "dimension"):
        loaded = [find_header(column, sheet.headers) for column in roles.keys.get(label, ())]
        if loaded and all(loaded):
            keys[label] = list(map(str, loaded))
        elif header := label_header(label, sheet.headers):
            keys[label] = [header]
    if "grade" not in keys and (header := _first_header(sheet, roles.grades)):
        keys["grade"] = [header]
    return keys


def time_column(sheet: Sheet, roles: LoadedRoles, slots: Iterable[Slot]) -> str | None:
    taken = {*(slot.column for slot in slots), *roles.columns.values()}
    usual = (name for name in _TIME_COLUMNS if find_header(name, sheet.headers) not in taken)
    return _first_header(sheet, (*roles.times, *usual))


def _first_header(sheet: Sheet, names: Iterable[str]) -> str | None:
    return next(filter(None, (find_header(name, sheet.headers) for name in names)), None)
