"""Telling the rows of data from the other lines below a table's header."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from platctl.errors import PlatctlError
from platctl.ingest.notation.headers import header_unit
from platctl.ingest.readers.given_table import unreadable
from platctl.ingest.readers.layout.line_kinds import (
    UNCALCULATED,
    Line,
    filled,
    has_digit,
    has_value,
    is_key,
    is_number,
    is_units,
    padded,
    tidy,
    units_in,
)
from platctl.ingest.readers.layout.plain_lines import Cells, first_cell, split
from platctl.ingest.readers.layout.summary_rows import SUMMARY, TOTAL
from platctl.ingest.sheet import Sheet, tidy_header

_MOST_WAITING = 20
_SUMMARY, _TOTAL = re.compile(SUMMARY), re.compile(TOTAL)
_TALLY = re.compile(r"\d+ [^\W\d]{4,}")

# A line's number, why it is unusable, and its cells.
Row = tuple[int, str | None, Cells]


@dataclass
class DataRows:
    """Tells data from the other lines below a heading, where further tables may be stacked.

    `example` is a row of data, and `units` the latest row of units.
    """

    sheet: Sheet
    heading: list[list[str]]
    example: list[str]
    cut: bool
    units: list[str] = field(default_factory=list)
    passed: list[int] = field(default_factory=list)

    def rows(self, lines: Iterable[tuple[int, Cells]], main: int, end: int) -> Iterator[Row]:
        titles, width = {cell for line in self.heading for cell in line}, len(self.sheet.headers)
        # What the lines of words after a blank one are shows only in the line that follows them.
        waiting: list[Line] = []
        after_blank = after_heading = after_row = False
        for number, line in lines:
            # Nearly all lines are rows that follow a row, and start with a key or a number.
            if (
                after_row
                and len(line) == width
                and is_key(key := first_cell(line))
                and key not in titles
            ):
                yield number, None, line
                continue
            cells = split(line)
            first = next((c for c in map(str.strip, cells) if c and c != UNCALCULATED), None)
            after_row = False
            if number == main:
                continue
            if number <= end or first is None or self._is_remark(first, cells):
                self._skip(number, listed=first is not None)
                after_blank = number > end
            elif tidy_header(first) in titles and self._repeats(number, cells):
                waiting = self._without_title(waiting)
                self._skip(number)
                after_heading = True
            elif any(map(is_number, cells)):
                if waiting:
                    self._refuse_other_table(*waiting[-1])
                    yield from (self._row(*each) for each in waiting)
                    waiting = []
                yield (number, None, line) if len(cells) == width else self._row(number, cells)
                after_blank, after_heading, after_row = False, False, True
            elif self._is_units(cells, after_heading):
                self._change_units(number, cells)
            elif after_blank and len(waiting) < _MOST_WAITING:
                waiting.append((number, cells))
            else:
                yield from (self._row(*each) for each in (*waiting, (number, cells)))
                waiting, after_blank, after_heading = [], False, False
        yield from (self._row(*each) for each in waiting)

    def _row(self, number: int, cells: list[str]) -> Row:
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
        if _TOTAL.fullmatch(first):
            is_total = all(has_value([c]) or _TALLY.fullmatch(c) for c in filled(cells)[1:])
            self.sheet.findings |= {"summaries"} if is_total else set()
            return is_total
        if len(cells) < len(self.sheet.headers) and not self.cut:
            is_title = len(cells) == 1 and (" " in first or not has_digit(first))
            return is_title or bool(_SUMMARY.fullmatch(first))
        return first.startswith("```")

    def _repeats(self, number: int, cells: list[str]) -> bool:
        words = tidy(cells)
        shared = max(len(set(filled(words)) & set(line)) for line in self.heading)
        has_key = words[0] and any(line[0] == words[0] for line in self.heading)
        renames = has_key and len(words) > 1 and not (has_value(words) or is_units(words))
        if words not in self.heading and (renames or shared > max(1, len(words) / 2)):
            raise self._other_table(number)
        return words in self.heading

    def _without_title(self, lines: list[Line]) -> list[Line]:
        """The lines of words above a repeated header, less the title of its table."""
        for number, cells in lines[-1:]:
            units = {header_unit(cell) for cell in filled(cells)} - {None}
            if self.sheet.units and units - set(self.sheet.units.values()):
                raise self._other_table(number)
            if len(filled(cells)) == 1:
                self._skip(number)
                self.sheet.findings.add("titles")
                return lines[:-1]
        return lines

    def _refuse_other_table(self, number: int, cells: list[str]) -> None:
        """A header has a word of its own wherever the table has numbers."""
        pairs = zip(padded(cells, len(self.example)), self.example, strict=True)
        words = [cell for cell, under in pairs if is_number(under)]
        if 1 < len(words) == len(set(filled(words))) and not (
            has_value(words) or has_digit(cells[0])
        ):
            raise self._other_table(number)

    def _other_table(self, number: int) -> PlatctlError:
        return unreadable(
            f"{self.sheet.place} row {number} starts a table with other columns or units, or in"
            " another order.",
            "Save each table as a file of its own.",
            place=self.sheet.place,
            row=number,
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
