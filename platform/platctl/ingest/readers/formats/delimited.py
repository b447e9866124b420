"""The lines of a text file, split into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TextIO

from platctl.errors import PlatctlError
from platctl.ingest.options import ReadOptions
from platctl.ingest.readers.given_table import unreadable
from platctl.ingest.readers.layout.find_table import HEAD_LINES, find_table
from platctl.ingest.readers.layout.line_kinds import is_number
from platctl.ingest.readers.layout.plain_lines import Cells, PlainLine
from platctl.ingest.sheet import Sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress

# The comma comes last: it may be a decimal mark.
_DELIMITERS = ["\t", ";", "|", ","]
_SPACES = ["  ", " "]


def read_delimited(
    file: TextIO, place: str, reading: ReadOptions, spool: Spool, progress: Progress
) -> Sheet:
    head = list(islice(file, HEAD_LINES))
    delimiter = _delimiter(head)
    lines = _split(place, chain(head, file), delimiter)
    sheet = find_table(place, lines, spool, progress, header=reading.header, cut=False)
    sheet.points_may_group = delimiter != ","
    return sheet


def _delimiter(head: list[str]) -> str:
    """The delimiter that splits most lines into the same number of cells."""
    if head and (told := re.fullmatch(r"sep=(.)\r?\n?", head[0])):
        return told[1]
    lines = [line for line in head if line.strip()]
    even = {delimiter: _even_lines(lines, delimiter) for delimiter in _DELIMITERS + _SPACES}
    sign, spaces = max(_DELIMITERS, key=even.__getitem__), max(_SPACES, key=even.__getitem__)
    # Spaces also occur within cells, so they must do clearly better.
    clearly = even[spaces] == len(lines) or even[spaces] > len(lines) / 2 > even[sign]
    return spaces if even[spaces] > even[sign] and clearly else sign


def _even_lines(lines: list[str], delimiter: str) -> int:
    widths: Counter[int] = Counter()
    with suppress(PlatctlError):
        for _, cells in _split("", lines, delimiter, wary=False):
            widths[len(cells)] += len(cells) > 1
    return max(widths.values(), default=0)


def _split(
    place: str, lines: Iterable[str], delimiter: str, wary: bool = True
) -> Iterator[tuple[int, Cells]]:
    may_be_plain = delimiter in _DELIMITERS
    if delimiter in _SPACES:
        lines = (line.strip() + "\n" for line in lines)
    if delimiter == "  ":
        lines, delimiter = (re.sub(r"\s{2,}(?=\S)", "\t", line) for line in lines), "\t"
    lines, number, width = iter(lines), 1, 0
    try:
        for start in lines:
            cells: Cells
            written = [start]
            if may_be_plain and number > 1 and (text := _plain_text(start, delimiter)):
                cells = PlainLine(text, delimiter)
            else:
                cells = _read_row(written, lines, delimiter)
                if wary and '"' in start and _swallows(written, len(cells), width, delimiter):
                    raise csv.Error("it takes in the cells after it")
                if number == 1 and cells[:1] == ["sep="]:
                    cells, width = [], len(cells) if len(cells) > 1 else 0
            yield number, cells
            number, width = number + len(written), count if (count := len(cells)) > 1 else width
    except csv.Error as error:
        raise unreadable(
            f"{place} row {number}: a quotation mark stands alone, or is not closed where its cell"
            f" ends ({error}).",
            "If it is a ditto mark, write the value in its place; else mend that line, or export"
            " the file again.",
            place=place,
            row=number,
        ) from error


def _plain_text(line: str, delimiter: str) -> str | None:
    """A line of several cells, without its end and without quotation marks that change nothing."""
    if delimiter not in line or len(line) > csv.field_size_limit():
        return None
    if '"' in line:
        sign = re.escape(delimiter)
        needless = rf'"(?<![^{sign}]")(?! )[^"{sign}\r\n]*"(?![^{sign}\r\n])'
        if 2 * len(re.findall(needless, line)) < line.count('"'):
            return None
        line = line.replace('"', "")
    return line.rstrip("\r\n")


def _read_row(written: list[str], later: Iterator[str], delimiter: str) -> list[str]:
    """The row that starts with the line `written`, to which its further lines are added."""

    def lines() -> Iterator[str]:
        yield written[0]
        for line in later:
            written.append(line)
            yield line

    return next(csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True))


def _swallows(written: list[str], cells: int, width: int, delimiter: str) -> bool:
    """Whether a stray quotation mark has made one cell of several, or one row of several."""
    if len(written) == 1 and cells >= width:
        return False
    first, *later = ([cell.strip() for cell in line.split(delimiter)] for line in written)
    if len(first) < max(width, 2):
        return False
    if not later:
        return first.count('"') > 1 and len(first) == width
    rows = [row for row in later if len(row) >= width]
    return bool(rows) and ('"' in first or (width > 2 and any(map(is_number, rows[0][:-1]))))
