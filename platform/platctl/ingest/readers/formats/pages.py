"""The sheets of a workbook, or the tables of a web page, whatever the file's format."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import TypeVar

from platctl.errors import Code, UsageError, listing, unknown_name
from platctl.ingest.options import ReadOptions
from platctl.ingest.readers.given_table import unreadable
from platctl.ingest.readers.layout.find_table import HEAD_LINES, find_table
from platctl.ingest.readers.layout.line_kinds import Line, filled, is_number
from platctl.ingest.sheet import TYPED, Sheet, file_cell_text
from platctl.ingest.spool import Spool
from platctl.progress import Progress, silent

# By the line and the column (from 0) at which a merged cell starts, the line at which it ends.
Merges = dict[tuple[int, int], int]
_Item = TypeVar("_Item")
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
# Excel counts its first 59 days from here.
_DAY_ZERO = datetime(1899, 12, 31)


@dataclass(frozen=True)
class Page:
    title: str
    hidden: bool
    lines: Callable[[], Iterable[Line]]
    merges: Callable[[], Merges]


def read_page(
    pages: Sequence[Page], place: str, reading: ReadOptions, spool: Spool, progress: Progress
) -> Sheet:
    page, findings = _choose(place, pages, reading.sheet), set[str]()
    lines = _unmerged(reported(page.lines(), f"Reading {place}", progress), page.merges(), findings)
    sheet = find_table(place, lines, spool, silent, header=reading.header, cut=True)
    sheet.findings |= findings
    sheet.page, sheet.pages = page.title, [each.title for each in pages if each.title]
    if page.title:
        sheet.notes.insert(0, f"Sheet: {page.title}.")
    return sheet


def reported(lines: Iterable[_Item], task: str, progress: Progress) -> Iterator[_Item]:
    """A workbook is so slow to read that a whole chunk would be too long a silence."""
    for done, line in enumerate(lines):
        if done % 200 == 0:
            progress(task, done, None)
        yield line


def tables(place: str, pages: Sequence[Page]) -> Sequence[Page]:
    """The visible pages that hold a table, else the first."""
    shown = [page for page in pages if not page.hidden]
    if found := [page for page in shown if _holds_table(page)]:
        return found
    if hidden := [page.title for page in pages if page.hidden and _holds_table(page)]:
        raise _which_sheet(
            place, "no table but on hidden sheets", hidden, "If one holds the data, name it"
        )
    if not shown:
        raise unreadable(f"{place} holds no table.", "Export it as .xlsx or CSV.", place=place)
    return shown[:1]


def excel_text(value: object, number_format: str | None) -> str:
    """The text of a cell: its full precision, and what its number format adds."""
    if not number_format or number_format == "General":
        return file_cell_text(value)
    signs = _LITERALS.sub("", number_format)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in signs:
            return f"{TYPED}{value * 100:.15g}%"
        if not number_format.strip("0") and value == int(value):
            return f"{int(value):0{len(number_format)}d}"
    # The format h:mm shows 26 hours as 2:00, and readers make that a day in January 1900.
    if isinstance(value, datetime) and is_duration(value) and not re.search("[dDyY]", signs):
        value = value - _DAY_ZERO if value.date() > _DAY_ZERO.date() else value.time()
    return file_cell_text(value)


def is_duration(moment: datetime) -> bool:
    return moment < _DAY_ZERO + timedelta(days=60)


def _holds_table(page: Page) -> bool:
    wide = [cells for _, cells in islice(page.lines(), HEAD_LINES) if len(filled(cells)) > 1]
    return any(is_number(cell) for cells in wide[1:] for cell in cells)


def _choose(place: str, pages: Sequence[Page], wanted: str | None) -> Page:
    by_title = {page.title: page for page in pages if page.title}
    if wanted is not None:
        if wanted not in by_title:
            cause = f"{place} has no sheet {wanted}."
            raise unknown_name(cause, wanted, by_title, argument="sheet", place=place)
        return by_title[wanted]
    found = tables(place, pages)
    if len(found) > 1:
        raise _which_sheet(
            place, "tables on several sheets", [p.title for p in found], "Choose one"
        )
    return found[0]


def _which_sheet(place: str, has: str, titles: list[str], remedy: str) -> UsageError:
    return UsageError(
        f"{place} has {has}: {listing(titles)}.",
        f"{remedy} with `sheet=` (in a mapping, sheet).",
        code=Code.AMBIGUOUS,
        argument="sheet",
        candidates=titles,
        place=place,
    )


def _unmerged(lines: Iterable[Line], merges: Merges, findings: set[str]) -> Iterator[Line]:
    """A cell that is merged downwards counts for each line that has numbers of its own."""
    starts = {number for number, _ in merges}
    spans: dict[int, tuple[int, str]] = {}
    for number, cells in lines:
        spans = {at: span for at, span in spans.items() if span[0] >= number}
        if spans and any(map(is_number, cells)):
            cells += [""] * (max(spans) + 1 - len(cells))
            for at, (_, text) in spans.items():
                cells[at] = text
            findings.add("merged cells")
        if number in starts:
            ends = ((at, merges.get((number, at), 0), text) for at, text in enumerate(cells))
            spans |= {at: (end, text) for at, end, text in ends if end > number and text}
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells
