"""What was said about the last table like this one, so that nobody has to say it again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from platctl.errors import listing
from platctl.ingest.load_table import ReadTable
from platctl.ingest.options import ReadOptions
from platctl.ingest.plans.column_roles import markers_of, told_unit
from platctl.ingest.plans.found_time import earlier_load
from platctl.ingest.preview.choices import LABELS, NAMING, ColumnChoice, TableChoices
from platctl.ingest.sheet import Sheet, find_header
from platctl.store.loads.history import PastLoad


def recalled(
    choices: TableChoices, read: ReadTable, loads: Sequence[PastLoad]
) -> tuple[TableChoices, list[str]]:
    """The choices with those of that load beneath them, and notes that say so."""
    sheet, own = read.sheet, replace(choices, recall=False)
    load = earlier_load(loads, sheet, read.origin, read.digest)
    if not choices.recall or not load:
        return own, []
    options, reading = load.options, ReadOptions(**load.options["reading"])
    then = columns_of(options)
    now = {header: found for header in then if (found := find_header(header, sheet.headers))}
    # Without headers all tables have the same names, and a column more or less shifts the rest.
    is_shifted = not reading.header and {*then} != {*sheet.headers}
    if 2 * len(now) <= len(then) or (is_shifted and load.digest != read.digest):
        return own, []
    names = {header: name for name, header in options["columns"].items()}
    for_columns = replace(reading, missing=[m for m in reading.missing if m.rpartition("=")[0]])
    columns = {}
    for old, header in now.items():
        name = names.get(old, next(iter(then[old]), old))
        choice = _choice(sheet, header, name, then[old], for_columns)
        if choice != ColumnChoice():
            columns[header] = choice
    for_all = [marker for marker in reading.missing if marker not in for_columns.missing]
    size = options["roles"].get("dimension")
    size = size if isinstance(size, int | float) else None
    notes = [f"The columns are filled in as in load {load.id} ({load.source})."]
    if size and not choices.dimension:
        notes.append(f"All its rows had the dimension {size:g} mm. Check that these have too.")
    if lacking := [
        header for header in then if header not in now and "ignored" not in then[header]
    ]:
        notes.append(f"This file lacks its columns {listing(lacking)}. Were they renamed?")
    merged = replace(
        choices.reading,
        decimal=choices.reading.decimal or reading.decimal,
        date_order=choices.reading.date_order or reading.date_order,
        missing=choices.reading.missing or for_all,
    )
    columns |= choices.columns
    return replace(own, columns=columns, dimension=choices.dimension or size, reading=merged), notes


def columns_of(options: dict[str, Any]) -> dict[str, list[str]]:
    """By header, the roles that a flat load was told. A heat's columns come first, in order."""
    roles, keys, stored = options["roles"], options["keys"], options["columns"].values()
    headers = [*{*stored, *options["named"], *(h for each in keys.values() for h in each)}]
    told = defaultdict[str, list[str]](list)
    for label in LABELS:
        given = roles.get(label)
        several = given if isinstance(given, list) else []
        for typed in [given] if isinstance(given, str) else several:
            told[find_header(typed, headers) or typed].append(label)
    for role, argument in NAMING.items():
        for typed in roles.get(argument, options.get(argument, ())):
            if header := find_header(typed, headers) or find_header(
                typed.partition("=")[2], headers
            ):
                told[header] = [role]
    for typed in roles["ignore"]:
        told[find_header(typed, headers) or typed] = ["ignored"]
    found = [options["found_time"]["column"]] if "found_time" in options else []
    others = (*(header for each in keys.values() for header in each), *found, *stored)
    return told | {header: [] for header in others if header not in told}


def _choice(
    sheet: Sheet, header: str, name: str, roles: list[str], reading: ReadOptions
) -> ColumnChoice:
    role = next(iter(roles), None)
    # A unit that stands in this file's own row of units may not be last time's.
    unit = None if header in sheet.units else told_unit(sheet, header, name, reading)
    return ColumnChoice(
        role,
        name if role in NAMING and "=" not in name else None,
        unit or None,
        missing=tuple(filter(None, markers_of(sheet, header, name, reading))),
        also=roles[1:],
    )
