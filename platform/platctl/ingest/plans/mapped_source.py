"""From a mapping's source to its plan and its sheets."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from platctl.errors import PlatctlError
from platctl.ingest.notation.headers import header_unit
from platctl.ingest.options import ReadOptions
from platctl.ingest.plans.mapping_file import Column, Mapping, Source, invalid_mapping, read_mapping
from platctl.ingest.plans.plan import KEYS, MAPPED, Plan, Slot, detail_slot, new_quantity
from platctl.ingest.readers.databases.changed_heats import Changes, read_changes
from platctl.ingest.readers.databases.rows import Selection, read_selection
from platctl.ingest.readers.files import matching_files, read_file
from platctl.ingest.readers.given_table import given_table
from platctl.ingest.readers.layout.only_samples import keep_only_samples
from platctl.ingest.sheet import Sheet, tidy_header
from platctl.ingest.spool import Spool
from platctl.plant.quantities import Step
from platctl.plant.units import CLOCKS, stored_unit
from platctl.progress import Progress
from platctl.store.sources.addresses import address_of, expand, holds_password, query_to_keep


def plan_of(source: Source, mapping: Mapping) -> Plan:
    slots = [_slot(source, name, column, None) for name, column in source.parameters.items()]
    for name, column in source.properties.items():
        slot = _slot(source, name, column, Step.LAB)
        fewest = _readings_needed(source, name, column, mapping)
        slots.append(replace(slot, at_least=max(slot.at_least, fewest)))
    keys = {key: getattr(source, key) for key in KEYS if getattr(source, key)}
    settings = source.model_dump(mode="json", exclude={"url", "overlap"}, exclude_defaults=True)
    if source.query:
        settings["query"] = query_to_keep(source.query)
    # Another database makes the cursor worthless. Its label holds no password.
    settings["database"] = source.url and address_of(source.url, Path()).label
    reading = source.model_dump(include={"decimal", "date_order", "encoding", "sheet", "header"})
    return Plan(
        source.name,
        f"{MAPPED}{source.name}",
        source.level,
        keys,
        [*slots, *_details(source)],
        ReadOptions(**reading),
        {"keys": keys, "source": settings},
        tag=source.tag,
        value=source.value,
        time=source.time,
        cursor=source.cursor,
        where=source.where,
        simulated=mapping.simulated,
    )


def label_columns(plan: Plan) -> list[str]:
    """The columns that the plan reads for something other than numbers."""
    texts = [s for s in plan.slots if s.quantity.is_text and (s.is_detail or not plan.tag)]
    return [
        *(column for columns in plan.keys.values() for column in columns),
        *filter(None, [plan.tag, plan.time]),
        *plan.where,
        *(slot.column for slot in texts if slot.constant is None),
    ]


def read_source(
    source: Source,
    plan: Plan,
    folder: Path,
    known: pl.DataFrame | None,
    overlap_start: float | None,
    spool: Spool,
    progress: Progress,
) -> tuple[list[Sheet], Changes | None]:
    """The source's sheets. With a cursor, heats whose `known` tallies still hold are not read."""
    numbers = [s.column for s in plan.slots if s.constant is None and (s.is_detail or not plan.tag)]
    columns = [*label_columns(plan), *numbers, *filter(None, [plan.value, plan.cursor])]
    if source.url is None:
        sheets = [
            read_file(given_table(path, place), plan.reading, spool, progress)
            for path, place in matching_files(folder, expand(str(source.path)))
        ]
        for sheet in sheets:
            for column in columns:
                sheet.header(column)
            keep_only_samples(sheet, plan.keys, columns)
        return sheets, None
    address, changes = address_of(source.url, folder), None
    selection = Selection(source.name, address, source.table, source.query, columns)
    if cursor := source.cursor:
        family = source.heat or source.sample
        changes = read_changes(selection, family, cursor, known, overlap_start, spool, progress)
    sheet = changes.sheet if changes else read_selection(selection, spool, progress)
    if holds_password(source.url):
        sheet.notes.append("The mapping holds a password. Write ${NAME}, and set NAME instead.")
    return [sheet], changes


def with_written_units(plan: Plan, sheets: list[Sheet]) -> Plan:
    """Where the mapping gives no unit, the one in a header or a row of units counts."""
    slots = []
    for slot in plan.slots:
        if not (slot.unit or slot.quantity.is_text or slot.constant or plan.tag):
            in_header = header_unit(slot.column, slot.quantity)
            units = {s.units.get(s.header(slot.column)) or in_header for s in sheets}
            # A file whose column of durations is empty shows no notation.
            units -= {None} if units & set(CLOCKS) else set()
            if len(units) > 1:
                raise invalid_mapping(
                    f"The files give different units for {slot.column}.",
                    "Map them as two sources.",
                    column=slot.column,
                )
            unit = units.pop()
            quantity = replace(slot.quantity, unit=slot.quantity.unit or stored_unit(unit))
            slot = replace(slot, unit=unit, quantity=quantity, unit_in_file=True)
        slots.append(slot)
    return replace(plan, slots=slots)


def _slot(source: Source, name: str, column: Column, step: Step | None) -> Slot:
    given = column.step or source.step
    quantity = new_quantity(name, step or (Step.OTHER if given == Step.LAB else given), column.unit)
    if column.text and quantity.description:
        raise invalid_mapping(f"{name} is a built-in number.", "Give the text another name.")
    quantity = replace(
        quantity,
        is_text=column.text,
        low=quantity.low if column.low is None else column.low,
        high=quantity.high if column.high is None else column.high,
    )
    slot = Slot(
        quantity,
        column.column.strip() if source.tag else tidy_header(column.column),
        column.unit,
        (*source.missing, *column.missing),
        source.blank if column.blank is None else column.blank,
        source.reduction(column),
        column.at_least or source.at_least,
    )
    slot.conversion()
    return slot


def _details(source: Source) -> Iterator[Slot]:
    for name in ("grade", "dimension", "condition"):
        if detail := getattr(source, name):
            constant = None if detail.column else str(detail.value)
            slot = detail_slot(name, detail.column or name, detail.unit)
            yield replace(slot, missing=tuple(source.missing), constant=constant)
    if source.void:
        yield detail_slot("void", source.void)
    # The time of a reading is not the time at which its heat was cast.
    readings = source.tag or any(map(source.reduction, source.parameters.values()))
    if source.time and (source.level == "sample" or (source.level == "heat" and not readings)):
        yield detail_slot("time", source.time)


def _readings_needed(source: Source, name: str, result: Column, mapping: Mapping) -> int:
    """One reading must never be both an input and the property that it is to predict."""

    def place(of: Source, column: Column) -> object:
        return of.url, of.table, of.query, of.path, of.sheet, of.where, column.column.casefold()

    needed = 1
    for other in mapping.source:
        for parameter, column in other.parameters.items():
            if place(other, column) != place(source, result):
                continue
            if {other.reduction(column), source.reduction(result)} != {"first", "last"}:
                raise invalid_mapping(
                    f"The parameter {parameter} and the property {name} share readings of"
                    f" {column.column}.",
                    "Reduce one by first and the other by last, or drop one.",
                    column=column.column,
                )
            needed = 2
    return needed


def files_read_by(mapping: Path) -> list[Path]:
    """A fault in the mapping or in one of its sources is left for the load to tell."""
    files = []
    with suppress(PlatctlError):
        for source in read_mapping(mapping).source:
            with suppress(PlatctlError):
                found = matching_files(mapping.parent, expand(source.path)) if source.path else []
                files += [file for file, _ in found]
    return files
