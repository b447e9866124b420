"""The time of a flat table that is loaded without `time=`, in keeping with its earlier loads.

A row without a key is known by its values, its date among them. So a column stays what it was:
one that gave the time gives it again, and one that was a parameter stays one beside the time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from platctl.ingest.options import ReadOptions
from platctl.ingest.plans import date_columns
from platctl.ingest.plans.plan import Slot, detail_slot
from platctl.ingest.sheet import Sheet, find_header
from platctl.store.loads.history import PastLoad, standing


@dataclass(frozen=True)
class FoundTime:
    slot: Slot
    date_order: str | None
    stays_parameter: bool


def earlier_load(
    loads: Sequence[PastLoad], sheet: Sheet, origin: str, digest: str
) -> PastLoad | None:
    """The newest load of this file, else of a flat table with mostly these columns."""

    def closeness(load: PastLoad) -> tuple[bool, bool, bool]:
        columns = {*load.options["columns"].values()}
        is_alike = 2 * len(columns & {*sheet.headers}) > len(columns)
        return load.digest == digest, load.origin == origin, is_alike

    related = [load for load in standing(loads) if load.digest and any(closeness(load))]
    return max(related, key=lambda load: (closeness(load), load.id), default=None)


def time_of(options: dict[str, dict[str, str]]) -> tuple[str | None, str | None]:
    """The column that gave a flat load its times, and the order of day and month in it."""
    if found := options.get("found_time"):
        return found["column"], found["date_order"]
    return options["roles"].get("time"), options["reading"].get("date_order")


def found_time(
    sheet: Sheet, free: Sequence[Slot], reading: ReadOptions, earlier: PastLoad | None
) -> FoundTime | None:
    """`free` are the parameters that no option names."""
    slots = {slot.column: slot for slot in free}
    column, usual = time_of(earlier.options) if earlier else (None, None)
    header = find_header(column, [*slots]) if column else None
    parameters = earlier.options["columns"].values() if earlier else ()
    if header and date_columns.is_blank(sheet, header):
        return FoundTime(detail_slot("time", header), usual, header in parameters)
    dates = date_columns.dates_in(sheet, header, reading.date_order, usual) if header else None
    if dates and dates.doubt:
        sheet.notes.append(date_columns.passed_over(dates))
        return None
    if dates and earlier:
        order = f", read as {dates.order}" if dates.order else ""
        sheet.notes.append(f"Column {header} is the time, as in load {earlier.id}{order}.")
    elif not (dates := date_columns.best_dates(sheet, slots, reading.date_order)):
        return None
    slot = replace(detail_slot("time", dates.header), missing=slots[dates.header].missing)
    if dates.others:
        sheet.notes.append(
            f"Column {dates.header}: {date_columns.strays(dates)}. Those rows count as undated."
        )
        slot = replace(slot, missing=(*slot.missing, *dates.others))
    return FoundTime(slot, dates.order or usual, dates.header in parameters)
