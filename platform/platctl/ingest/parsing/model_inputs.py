"""A model's inputs from a file or a frame, read by the same rules as a file that is loaded."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from platctl.errors import Code, PlatctlError, UsageError, listing, suggestion
from platctl.ingest.notation.durations import WHICH_CLOCK
from platctl.ingest.notation.headers import header_unit, label_header, stored_names
from platctl.ingest.notation.numbers import Survey
from platctl.ingest.notation.times import date_order, parse_times
from platctl.ingest.options import ReadOptions
from platctl.ingest.parsing.cells import FAULTY, CellReader
from platctl.ingest.parsing.column_checks import percent_tally, settle_percent, which_clock
from platctl.ingest.plans import column_roles
from platctl.ingest.plans.found_time import time_of
from platctl.ingest.plans.plan import KEYS, Plan, Slot
from platctl.ingest.readers.files import read_file
from platctl.ingest.readers.given_table import GivenTable, given_table, unreadable
from platctl.ingest.readers.layout.only_samples import keep_only_samples
from platctl.ingest.sheet import Sheet, find_header, texts
from platctl.ingest.spool import spooling
from platctl.plant.names import storable
from platctl.plant.quantities import Quantity
from platctl.plant.text import counted
from platctl.plant.units import CLOCKS, OPEN_CLOCK, spelled
from platctl.progress import Progress, silent
from platctl.store.connection import Store
from platctl.store.loads.history import past_loads

_NOTES_SHOWN = 10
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


@dataclass(frozen=True)
class Inputs:
    """`keys` and `values` have one row for each row of data, in the file's order.

    `keys` holds `row`, and those of heat, billet, sample, grade, condition and dimension (in mm)
    that the file has.
    """

    keys: pl.DataFrame
    values: pl.DataFrame
    notes: list[str]
    times: list[pl.Series]  # the column `time`, if the file has one
    time_notes: list[str]  # on times that could not be read


def loaded_roles(store: Store, load_ids: Collection[int]) -> LoadedRoles:
    """Where the loads differ, the newest counts."""
    with store.reading() as connection:
        loads = past_loads(connection)
    options = [past.options for past in loads if past.id in load_ids]
    # A file that was loaded again may have given its times, and no value.
    files = {past.digest for past in loads if past.id in load_ids} - {None}
    timed = [past.options for past in loads if past.id in load_ids or past.digest in files]
    keys: dict[str, Sequence[str]] = {}
    columns, units, missing = dict[str, str](), {}, {}
    for given in options:
        keys |= given.get("keys", {})
        if condition := given.get("roles", {}).get("condition"):
            keys["condition"] = [condition]
        columns |= given.get("columns", {})
        for name in (*given.get("columns", ()), *given.get("keys", {}).keys() & {"dimension"}):
            units[name] = given["units"].get(name)
            missing[name] = given["missing"].get(name, ())
    units = {name: unit for name, unit in units.items() if unit}
    return LoadedRoles(keys, columns, units, missing, *_grades_and_times(timed[::-1]))


def _grades_and_times(options: list[Any]) -> tuple[list[str], list[str], str | None]:
    """A heat's time comes before a sample's, as in training. A billet's counts for nothing."""
    columns = (time_of(given) for given in options if "roles" in given)
    flat: list[Any] = [{"time": time, "date_order": order} for time, order in columns]
    mapped = [given["source"] for given in options if "source" in given]
    grades = [source["grade"].get("column") for source in mapped if "grade" in source]
    of_heats = [
        source for source in mapped if not {"billet", "sample", "properties", "tag"} & {*source}
    ]
    of_samples = [source for source in mapped if "properties" in source]
    timed = [source for source in (*of_heats, *flat, *of_samples) if source.get("time")]
    order = next(filter(None, (source.get("date_order") for source in timed)), None)
    return list(filter(None, grades)), [source["time"] for source in timed], order


def read_inputs(
    given: GivenTable | Path | str,
    quantities: Sequence[Quantity],
    reading: ReadOptions | None = None,
    roles: LoadedRoles | None = None,
    optional: Collection[str] = (),
    progress: Progress = silent,
) -> Inputs:
    """The quantities named in `optional` are read only if the file has them."""
    reading, roles = reading or ReadOptions(), roles or LoadedRoles()
    with spooling() as spool:
        sheet = read_file(table := given_table(given), reading, spool, progress)
        if not sheet.rows:
            raise unreadable(f"{table} has a header but no rows.", "Check the export.")
        column_roles.check_columns_named(
            sheet, reading, ["dimension", *optional, *(q.name for q in quantities)]
        )
        keys = _key_columns(sheet, roles)
        sizes = [_dimension(sheet, header, reading, roles) for header in keys.pop("dimension", ())]
        slots = [*_slots(sheet, quantities, reading, roles, optional), *sizes]
        keep_only_samples(sheet, {k: keys[k] for k in KEYS if k in keys}, _wanted(sheet, slots))
        times, time_notes = _times(sheet, reading, roles, {slot.column for slot in slots})
        survey = Survey([sheet], [header for headers in keys.values() for header in headers])
        plan = Plan(sheet.place, sheet.place, "sample", {}, slots, reading, flat=True)
        reader, parts = CellReader(plan, survey), list[tuple[pl.DataFrame, ...]]()
        for chunk in (piece() for piece in sheet.chunks):
            parts.append((_keys(sheet, keys, chunk), *reader.read(0, chunk)))
            progress(f"Checking {sheet.place}", len(parts), len(sheet.chunks))
    key_frame, rows, cells = map(pl.concat, zip(*parts, strict=True))
    settle_percent(plan, [percent_tally(cells)])
    for row, index, raw in cells.filter(problem=WHICH_CLOCK)["row", "slot", "raw"].head(1).rows():
        raise which_clock(f"{sheet.place} row {row}", slots[index], raw)
    notes = [*sheet.notes, *_faults(sheet, slots, rows, cells)]
    columns = _values(slots, rows, cells)
    count = len(slots) - len(sizes)
    values, dimensions = columns[:count], columns[count:]
    return Inputs(key_frame.hstack(dimensions), pl.DataFrame(values), notes, times, time_notes)


def _wanted(sheet: Sheet, slots: list[Slot]) -> list[str]:
    """A second column of an input's name may belong to a second table."""
    columns = [slot.column for slot in slots]
    return [*columns, *(twin for twin, original in sheet.twins.items() if original in columns)]


def _slots(
    sheet: Sheet,
    quantities: Sequence[Quantity],
    reading: ReadOptions,
    roles: LoadedRoles,
    optional: Collection[str],
) -> list[Slot]:
    names = [quantity.name for quantity in quantities]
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


def _dimension(sheet: Sheet, header: str, reading: ReadOptions, roles: LoadedRoles) -> Slot:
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


def _key_columns(sheet: Sheet, roles: LoadedRoles) -> dict[str, list[str]]:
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


def _first_header(sheet: Sheet, names: Iterable[str]) -> str | None:
    return next(filter(None, (find_header(name, sheet.headers) for name in names)), None)


def _times(
    sheet: Sheet, reading: ReadOptions, roles: LoadedRoles, taken: set[str]
) -> tuple[list[pl.Series], list[str]]:
    """The column of times if there is one, and notes. No fault in it stops a prediction."""
    taken = taken | {*roles.columns.values()}
    usual = (name for name in _TIME_COLUMNS if find_header(name, sheet.headers) not in taken)
    if not (header := _first_header(sheet, (*roles.times, *usual))):
        return [], []
    cells = pl.concat([texts(part) for part in sheet.column(header)])
    try:
        order = reading.date_order or date_order(sheet.place, header, [cells])
    except UsageError as error:
        if not (order := roles.date_order or ""):
            return [], [f"{error.cause} The rows count as undated, unless you give `date_order=`."]
    times = parse_times(cells, order)
    unread = cells.filter(times.is_null()).drop_nulls()
    return [times], [
        f"{sheet.place}: {header} is no date in {counted(len(unread), 'row')}, such as {example}."
        " Those count as undated."
        for example in unread.head(1)
    ]


def _keys(sheet: Sheet, keys: dict[str, list[str]], chunk: pl.DataFrame) -> pl.DataFrame:
    parts = {
        label: [texts(chunk[sheet.position(header)], key=label in KEYS) for header in headers]
        for label, headers in keys.items()
    }
    return chunk.select("row", **{k: pl.concat_str(p, separator="/") for k, p in parts.items()})


def _values(slots: list[Slot], rows: pl.DataFrame, cells: pl.DataFrame) -> list[pl.Series]:
    below = pl.col("qualifier").eq_missing("<")
    cells = cells.with_columns(pl.when(below).then(pl.col("value") / 2).otherwise("value"))
    cells = cells.sort("slot", "row")
    return [
        cells["text_value" if slot.quantity.is_text else "value"]
        .slice(index * rows.height, rows.height)
        .alias(slot.quantity.name)
        for index, slot in enumerate(slots)
    ]


def _faults(sheet: Sheet, slots: list[Slot], rows: pl.DataFrame, cells: pl.DataFrame) -> list[str]:
    found = pl.concat([rows.filter(FAULTY)["row", "problem"], cells.filter(FAULTY)], how="diagonal")
    notes, shown = [], found.sort("row", "slot").head(_NOTES_SHOWN)
    for row, slot, raw, problem in shown["row", "slot", "raw", "problem"].rows():
        cell = "" if slot is None else f"{slots[slot].column} is {raw}; "
        notes.append(f"{sheet.place} row {row}: {cell}{problem}. It counts as blank.")
    if found.height > _NOTES_SHOWN:
        columns = [slots[index].column for index in found["slot"].drop_nulls().unique().sort()]
        notes.append(f"In all {found.height:,} cells count as blank, in {listing(columns)}.")
    return notes
