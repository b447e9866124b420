"""A model's inputs from a program's rows. A faulty value is refused, and never taken for a blank.

Plain values are taken as they are, which is quick. Any other goes through a file's own reader.
"""

import math
import re
import reprlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from numbers import Real
from typing import Any

import polars as pl

from platctl.errors import Code, UsageError
from platctl.ingest.notation.durations import find_durations
from platctl.ingest.notation.numbers import Survey
from platctl.ingest.notation.times import date_order, parse_times
from platctl.ingest.parsing.cells import FAULTY, CellReader
from platctl.ingest.parsing.column_checks import may_be_fraction, percent_tally, settle_percent
from platctl.ingest.parsing.model_inputs import Inputs, slot_values
from platctl.ingest.parsing.row_keys import PLACE, RowKeys, lacking, refusal
from platctl.ingest.plans.plan import KEYS, Plan, Slot
from platctl.ingest.sheet import NO_VALUE, cell_text, texts
from platctl.plant.units import CLOCKS, spelled

NumberedRows = Mapping[int, Mapping[str, Any]]  # by their place in the request, from 1
Cells = list[Any]  # each a number, a text or None

_PLAIN_TEXT = re.compile(r"[0-9A-Za-z]([0-9A-Za-z_+/ -]*[0-9A-Za-z])?")
_PLAIN_TIME = re.compile(r"20\d\d-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?Z?)?", re.ASCII)
_OR_NULL = "or null where it is not known."


def read_rows(rows: NumberedRows, keys: RowKeys) -> Inputs:
    """The values alone. `read_labels` gives the rest."""
    names = {quantity.name for quantity in keys.wanted.needed}
    slots = [slot for slot in keys.slots if not slot.is_detail]
    needed = [keys.typed[slot.column] for slot in slots if slot.quantity.name in names]
    for number, row in rows.items():
        if absent := [key for key in needed if key not in row]:
            raise lacking(number, absent, [keys.typed[h] for h in keys.unread])
        for header, (label, proper) in keys.misspelled.items():
            if (key := keys.typed[header]) in row and not (proper and keys.typed[proper] in row):
                cause, meant = f"there is no key {header}", proper or label
                remedy = f"Did you mean {meant}? If not, leave it out."
                raise refusal(number, key, cause, remedy, Code.COLUMN_CONFLICT)
    columns, notes = _columns(rows, keys, slots)
    return Inputs(pl.DataFrame(), pl.DataFrame(columns), [*keys.notes, *notes], [], [])


def read_labels(rows: NumberedRows, keys: RowKeys) -> Inputs:
    """The rows' keys and times, by which their models are chosen."""
    columns = [pl.Series("row", list(rows), pl.Int64)]
    for label, headers in keys.labels.items():
        parts = [_texts(_cells(rows, keys.typed[h]), key=label in KEYS) for h in headers]
        joined = pl.select(pl.concat_str(parts, separator="/")).to_series() if parts[1:] else None
        columns.append((parts[0] if joined is None else joined).alias(label))
    sizes, notes = _columns(rows, keys, [slot for slot in keys.slots if slot.is_detail])
    times = [_times(rows, keys, keys.typed[keys.time])] if keys.time else []
    return Inputs(pl.DataFrame([*columns, *sizes]), pl.DataFrame(), notes, times, [])


def _cells(rows: NumberedRows, key: str) -> Cells:
    return [_cell(number, key, row.get(key)) for number, row in rows.items()]


def _cell(number: int, key: str, cell: Any) -> Any:
    if isinstance(cell, str):
        if "\0" not in cell and cell == cell.encode(errors="replace").decode():
            return cell
    elif cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return None
    elif isinstance(cell, float | Real) and not isinstance(cell, bool):
        if -1e300 < cell < 1e300:  # type: ignore[operator]
            return cell
    elif hasattr(cell, "isoformat"):
        return cell_text(cell)
    shown = str(cell).lower() if isinstance(cell, bool) else reprlib.repr(cell)
    raise refusal(number, key, f"{key} is {shown}", f"Give one number or text, {_OR_NULL}")


def _texts(cells: Cells, *, key: bool = False) -> pl.Series:
    written = [None if cell is None else cell_text(cell) for cell in cells]
    column = pl.Series(written, dtype=pl.String)
    return column if _are_plain_texts(written) else texts(column, key=key)


def _are_plain_texts(cells: Cells) -> bool:
    return all(
        isinstance(cell, str) and _PLAIN_TEXT.fullmatch(cell) and cell.upper() not in NO_VALUE
        for cell in set(cells) - {None}
    )


def _is_plain(slot: Slot, cells: Cells) -> bool:
    """Whether a file's reader would leave these cells as they are."""
    if slot.quantity.is_text:
        return _are_plain_texts(cells) and not any(marker in cells for marker in slot.missing)
    if slot.unit and (slot.conversion() != (1, 0) or spelled(slot.unit) in CLOCKS):
        return False
    low, high = slot.limits
    least = max(low, 1) if may_be_fraction(slot) else low
    stated = [cell for cell in cells if cell is not None]
    if not all(not isinstance(cell, str) and least <= cell <= high for cell in stated):
        return False
    return not any(_number(marker) in stated for marker in slot.missing)


def _number(marker: str) -> float | None:
    with suppress(ValueError):
        return float(marker.replace(",", "."))
    return None


def _columns(
    rows: NumberedRows, keys: RowKeys, slots: Sequence[Slot]
) -> tuple[list[pl.Series], list[str]]:
    columns, others = dict[str, pl.Series](), dict[str, Cells]()
    for slot in slots:
        name, cells = slot.quantity.name, _cells(rows, keys.typed[slot.column])
        if not _is_plain(slot, cells):
            others[slot.column] = cells
        elif slot.quantity.is_text:
            columns[name] = pl.Series(name, cells, pl.String)
        else:
            columns[name] = _numbers(name, cells)
    read, notes = _as_in_a_file(rows, keys, others) if others else ([], [])
    columns |= {column.name: column for column in read}
    return [columns[slot.quantity.name] for slot in slots], notes


def _numbers(name: str, cells: Cells) -> pl.Series:
    return pl.Series(name, [None if cell is None else float(cell) for cell in cells], pl.Float64)


def _as_in_a_file(
    rows: NumberedRows, keys: RowKeys, columns: dict[str, Cells]
) -> tuple[list[pl.Series], list[str]]:
    sheet, parts = keys.blank_sheet(), [pl.Series("row", list(rows), pl.Int64)]
    for header, cells in columns.items():
        if any(isinstance(cell, str) for cell in cells):
            parts.append(pl.Series(sheet.position(header), map(cell_text, cells), pl.String))
        else:
            parts.append(_numbers(sheet.position(header), cells))
    chunk = pl.DataFrame(parts).with_columns(problem=pl.lit(None, pl.String))
    sheet.chunks, sheet.rows = [lambda *_: chunk], len(rows)
    find_durations(sheet)
    keys = keys.given(sheet) if sheet.durations | sheet.times_of_day else keys
    slots = [slot for slot in keys.slots if slot.column in columns]
    plan = Plan(PLACE, PLACE, "sample", {}, slots, keys.wanted.reading, flat=True)
    lines, found = CellReader(plan, Survey([sheet])).read(0, chunk)
    for number, index, problem in found.filter(FAULTY).sort("row")["row", "slot", "problem"].rows():
        raise _faulty(rows, number, keys.typed[slots[index].column], problem)
    for slot in slots:
        _refuse_blank_words(rows, keys.typed[slot.column], slot)
    settle_percent(plan, [percent_tally(found)])
    return slot_values(slots, lines, found), sheet.notes


def _refuse_blank_words(rows: NumberedRows, key: str, slot: Slot) -> None:
    """A person writes "n/a" on purpose. A program's "NaN" or "None" is more often an accident."""
    for number, row in {}.items() if slot.quantity.is_text else rows.items():
        word = cell.strip() if isinstance(cell := row.get(key), str) else ""
        if word and word.upper() in NO_VALUE and word not in slot.missing:
            raise _faulty(rows, number, key, "not a number")


def _faulty(rows: NumberedRows, number: int, key: str, problem: str) -> UsageError:
    cause = f"{key} is {reprlib.repr(rows[number][key])}; {problem}"
    remedy = "Is the unit right? Give a possible value," if "must lie" in problem else "Correct it,"
    return refusal(number, key, cause, f"{remedy} or give null where it is not known.")


def _times(rows: NumberedRows, keys: RowKeys, key: str) -> pl.Series:
    cells, wanted = _cells(rows, key), keys.wanted
    if all(_PLAIN_TIME.fullmatch(str(cell)) for cell in cells if cell is not None):
        with suppress(ValueError):
            times = [cell and datetime.fromisoformat(cell.removesuffix("Z")) for cell in cells]
            return pl.Series("time", times, pl.Datetime("us"))
    written = _texts(cells)
    try:
        order = wanted.reading.date_order or date_order(PLACE, key, [written])
    except UsageError as error:
        if not (order := wanted.roles.date_order or ""):
            remedy = "Write dates like 2026-03-05."
            raise UsageError(
                error.cause, remedy, code=error.code, argument="rows", key=key
            ) from None
    parsed = parse_times(written, order)
    for number, text, time in zip(rows, written, parsed, strict=True):
        if text is not None and time is None:
            raise _faulty(rows, number, key, "not a time like 2026-03-05T14:30")
    return parsed
