"""A model's inputs from a file or a frame, read by the same rules as a file that is loaded."""

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from platctl.errors import UsageError, listing
from platctl.ingest.notation.durations import WHICH_CLOCK
from platctl.ingest.notation.numbers import Survey
from platctl.ingest.notation.times import date_order, parse_times
from platctl.ingest.options import ReadOptions
from platctl.ingest.parsing.cells import FAULTY, CellReader
from platctl.ingest.parsing.column_checks import percent_tally, settle_percent, which_clock
from platctl.ingest.parsing.input_columns import (
    LoadedRoles,
    dimension_slot,
    input_slots,
    key_columns,
    time_column,
)
from platctl.ingest.plans import column_roles
from platctl.ingest.plans.found_time import time_of
from platctl.ingest.plans.plan import KEYS, Plan, Slot
from platctl.ingest.readers.files import read_file
from platctl.ingest.readers.given_table import GivenTable, given_table, unreadable
from platctl.ingest.readers.layout.only_samples import keep_only_samples
from platctl.ingest.sheet import Sheet, texts
from platctl.ingest.spool import Spool, spooling
from platctl.plant.quantities import Quantity
from platctl.plant.text import counted
from platctl.progress import Progress, silent
from platctl.store.connection import Store
from platctl.store.loads.history import past_loads

_NOTES_SHOWN = 10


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
        sheet = read_sheet(given, reading, spool, progress)
        return inputs_in(sheet, quantities, reading, roles, optional, progress)


def read_sheet(
    given: GivenTable | Path | str, reading: ReadOptions, spool: Spool, progress: Progress
) -> Sheet:
    sheet = read_file(table := given_table(given), reading, spool, progress)
    if not sheet.rows:
        raise unreadable(f"{table} has a header but no rows.", "Check the export.")
    return sheet


def inputs_in(
    sheet: Sheet,
    quantities: Sequence[Quantity],
    reading: ReadOptions,
    roles: LoadedRoles,
    optional: Collection[str],
    progress: Progress,
    timed: bool = True,
) -> Inputs:
    """The sheet stays as it is, for the next model. Its times are read only if it is `timed`."""
    sheet = Sheet(**{name: copy(part) for name, part in vars(sheet).items()})
    column_roles.check_columns_named(
        sheet, reading, ["dimension", *optional, *(q.name for q in quantities)]
    )
    keys = key_columns(sheet, roles)
    sizes = [dimension_slot(sheet, header, reading, roles) for header in keys.pop("dimension", ())]
    slots = [*input_slots(sheet, quantities, reading, roles, optional), *sizes]
    keep_only_samples(sheet, {k: keys[k] for k in KEYS if k in keys}, _wanted(sheet, slots))
    times, time_notes = _times(sheet, reading, roles, slots) if timed else ([], [])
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
    columns = slot_values(slots, rows, cells)
    count = len(slots) - len(sizes)
    values, dimensions = columns[:count], columns[count:]
    return Inputs(key_frame.hstack(dimensions), pl.DataFrame(values), notes, times, time_notes)


def _wanted(sheet: Sheet, slots: list[Slot]) -> list[str]:
    """A second column of an input's name may belong to a second table."""
    columns = [slot.column for slot in slots]
    return [*columns, *(twin for twin, original in sheet.twins.items() if original in columns)]


def _times(
    sheet: Sheet, reading: ReadOptions, roles: LoadedRoles, slots: list[Slot]
) -> tuple[list[pl.Series], list[str]]:
    """The column of times if there is one, and notes. No fault in it stops a prediction."""
    if not (header := time_column(sheet, roles, slots)):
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


def slot_values(slots: list[Slot], rows: pl.DataFrame, cells: pl.DataFrame) -> list[pl.Series]:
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
