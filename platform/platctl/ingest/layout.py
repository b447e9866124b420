"""Finding the table among a file's lines: its header, its units, and the lines that are no data."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import polars as pl

from platctl.errors import PlatctlError, listing
from platctl.ingest import limits
from platctl.ingest.heading import Heading, find_heading
from platctl.ingest.lines import (
    UNCALCULATED,
    Line,
    filled,
    has_digit,
    has_value,
    is_key,
    is_number,
    is_units,
    length,
    padded,
    tidy,
    units_in,
)
from platctl.ingest.sheet import Sheet, new_sheet, tidy_header
from platctl.ingest.spool import Spool
from platctl.ingest.summaries import SUMMARY
from platctl.progress import Progress

HEAD_LINES = 200
_SUMMARY = re.compile(SUMMARY)
_TALLY = re.compile(r"\d+ [^\W\d]{4,}")
_DITTO = ['"', "''", "”", "“", "„", "〃", '-"-', "ditto", "Ditto", "dito", "dto.", "同上"]

# A line's number, why it is unusable, and its cells.
_Row = tuple[int, str | None, list[str]]


def tabulate(
    place: str, lines: Iterable[Line], spool: Spool, progress: Progress, *, header: bool, cut: bool
) -> Sheet:
    """`cut` says that a line may end at its last filled cell, as a workbook's do."""
    lines = iter(lines)
    head = list(islice(lines, HEAD_LINES))
    written = [line for line in head if filled(line[1])]
    if not written:
        raise PlatctlError(f"{place} is empty. Check the export that wrote it.")
    limits.check_columns(place, max(len(cells) for _, cells in written))
    heading = find_heading(place, written) if header else Heading()
    end = heading.lines[-1][0] if header else 0
    below = [cells for number, cells in written if number > end]
    width = _width(heading.names, below, cut)
    sheet = new_sheet(place, padded(heading.names, width))
    sheet.saved, sheet.commas = True, False
    sheet.units = {sheet.headers[at]: unit for at, unit in heading.units.items()}
    example = next((cells for cells in below if any(map(is_number, cells))), [])
    body = _Body(sheet, [tidy(cells) for _, cells in heading.lines], example, cut)
    if header and below and is_units(*below[:2]):
        sheet.units |= units_in(below[0], sheet.headers)
        body.units, end = tidy(below[0]), written[-len(below)][0]
    rows, above = body.rows(chain(head, lines), heading.main, end), None
    while part := list(islice(rows, limits.rows_per_chunk(width))):
        above = _add_chunk(sheet, part, above, spool)
        progress(f"Reading {place}", sheet.rows, None)
    if body.passed:
        sheet.notes.append(
            f"{place}: skipped as title, header, units or totals: line {listing(body.passed)}."
        )
    return sheet


def _width(titles: list[str], below: list[list[str]], cut: bool) -> int:
    lengths = [len(cells) for cells in below]
    if cut:
        return max([length(titles), *(length(cells) for cells in below)])
    if not titles:
        return max(set(lengths), key=lengths.count)
    used = max((length(cells) for cells in below), default=0)
    return max(length(titles), min(used, len(titles)))


@dataclass
class _Body:
    """Tells data from the other lines below a heading, where further tables may be stacked.

    `example` is a row of data, and `units` the latest row of units.
    """

    sheet: Sheet
    heading: list[list[str]]
    example: list[str]
    cut: bool
    units: list[str] = field(default_factory=list)
    passed: list[int] = field(default_factory=list)

    def rows(self, lines: Iterable[Line], main: int, end: int) -> Iterator[_Row]:
        titles, width = {cell for line in self.heading for cell in line}, len(self.sheet.headers)
        # What the lines of words after a blank one are shows only in the line that follows them.
        waiting: list[Line] = []
        after_blank = after_heading = after_row = False
        for number, cells in lines:
            # Nearly all lines are rows that follow a row, and start with a key or a number.
            if after_row and len(cells) == width and is_key(cells[0]) and cells[0] not in titles:
                yield number, None, cells
                continue
            first = next((c for c in map(str.strip, cells) if c and c != UNCALCULATED), None)
            after_row = False
            if number == main:
                continue
            if number <= end or first is None or self._is_remark(first, cells):
                self._skip(number, listed=first is not None)
                after_blank = number > end
            elif tidy_header(first) in titles and self._repeats(number, cells):
                if waiting and len(filled(waiting[-1][1])) == 1:
                    self._skip(waiting.pop()[0])
                    self.sheet.findings.add("titles")
                self._skip(number)
                after_heading = True
            elif any(map(is_number, cells)):
                if waiting:
                    self._refuse_other_table(*waiting[-1])
                    yield from (self._row(*line) for line in waiting)
                    waiting = []
                yield self._row(number, cells)
                after_blank, after_heading, after_row = False, False, True
            elif self._is_units(cells, after_heading):
                self._change_units(number, cells)
            elif after_blank and len(waiting) < HEAD_LINES:
                waiting.append((number, cells))
            else:
                yield from (self._row(*line) for line in (*waiting, (number, cells)))
                waiting, after_blank, after_heading = [], False, False
        yield from (self._row(*line) for line in waiting)

    def _row(self, number: int, cells: list[str]) -> _Row:
        width = len(self.sheet.headers)
        if len(cells) == width:
            return number, None, cells
        if filled(cells[width:]) or (len(cells) < width and not self.cut):
            return number, f"the row has {len(cells)} cells, and the table {width}", [""] * width
        return number, None, padded(cells, width)

    def _skip(self, number: int, *, listed: bool = True) -> None:
        self.sheet.lines_skipped += 1
        self.passed += [number] if listed else []

    def _is_remark(self, first: str, cells: list[str]) -> bool:
        if _SUMMARY.fullmatch(first):
            is_summary = all(has_value([c]) or _TALLY.fullmatch(c) for c in filled(cells)[1:])
            self.sheet.findings |= {"summaries"} if is_summary else set()
            return is_summary
        if len(cells) < len(self.sheet.headers) and not self.cut:
            return len(cells) == 1 and (" " in first or not has_digit(first))
        return first.startswith("```")

    def _repeats(self, number: int, cells: list[str]) -> bool:
        words = tidy(cells)
        shared = max(len(set(filled(words)) & set(line)) for line in self.heading)
        if words not in self.heading and shared > max(1, len(words) / 2):
            raise self._other_table(number)
        return words in self.heading

    def _refuse_other_table(self, number: int, cells: list[str]) -> None:
        """A header has a word of its own wherever the table has numbers."""
        pairs = zip(padded(cells, len(self.example)), self.example, strict=True)
        words = [cell for cell, under in pairs if is_number(under)]
        if 1 < len(words) == len(set(filled(words))) and not (
            has_value(words) or has_digit(cells[0])
        ):
            raise self._other_table(number)

    def _other_table(self, number: int) -> PlatctlError:
        return PlatctlError(
            f"{self.sheet.place} row {number} starts a table with other columns, or in another"
            " order. Save each table as a file of its own."
        )

    def _is_units(self, cells: list[str], after_heading: bool) -> bool:
        if not self.heading or not self.example:
            return False
        width = len(self.example)
        trios = zip(
            padded(tidy(cells), width), padded(self.units, width), self.example, strict=True
        )
        keyless = all(cell in ("", old) for cell, old, under in trios if not is_number(under))
        if after_heading and keyless and self.units and not has_value(cells):
            return True
        return (after_heading or keyless) and is_units(cells, self.example)

    def _change_units(self, number: int, cells: list[str]) -> None:
        sheet = self.sheet
        self._skip(number)
        if tidy(cells) != self.units:
            self.units = tidy(cells)
            earlier = next(reversed(sheet.later_units.values()), {})
            units = earlier | units_in(cells, sheet.headers)
            sheet.later_units[number] = {h: u for h, u in units.items() if u != sheet.units.get(h)}
            sheet.notes.append(f"{sheet.place}: the units in line {number} count from there on.")
            sheet.findings.add("later units")


def _add_chunk(
    sheet: Sheet, rows: list[_Row], above: pl.DataFrame | None, spool: Spool
) -> pl.DataFrame:
    """`above` is the last row of the chunk before, and that of this one is returned."""
    numbers, problems, cells = zip(*rows, strict=True)
    flat, width = pl.Series(list(chain.from_iterable(cells)), dtype=pl.String), len(sheet.headers)
    chunk = pl.DataFrame(flat.gather_every(width, at).alias(str(at)) for at in range(width))
    words = flat.filter(flat.cast(pl.Float64, strict=False).is_null())
    if words.is_in(_DITTO).any():
        both = chunk if above is None else pl.concat([above, chunk])
        copied = pl.when(~pl.all().is_in(_DITTO)).then(pl.all()).forward_fill().fill_null("")
        chunk = both.select(copied).tail(chunk.height)
        sheet.findings.add("ditto marks")
    places = pl.Series("row", numbers, pl.Int64), pl.Series("problem", problems, pl.String)
    sheet.chunks.append(spool(pl.DataFrame([*places, *chunk])))
    sheet.rows += len(rows)
    sheet.commas = sheet.commas or words.str.contains(r"[,，]|\..*\.").any()
    return chunk.tail(1)
