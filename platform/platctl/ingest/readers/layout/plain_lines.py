"""Lines of a text file that hold one row each, and that any reader of CSV would split alike.

Most are rows of data, which polars splits far more quickly than Python, and all at once.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import polars as pl


@dataclass(slots=True)
class PlainLine:
    """`text` lacks its line break. The spaces before a cell do not count."""

    text: str
    delimiter: str
    width: int

    def __len__(self) -> int:
        return self.width


Cells = list[str] | PlainLine


def plain_line(line: str, delimiter: str, least: int) -> PlainLine | None:
    """None unless it has `least` cells or more, and quotation marks only around whole ones."""
    width = line.count(delimiter) + 1
    if '"' in line:
        quoted = "".join(_quoted_cell(delimiter).findall(line))
        if quoted.count('"') < line.count('"'):
            return None
        width -= quoted.count(delimiter)
    if width < least or len(line) > csv.field_size_limit():
        return None
    return PlainLine(line.rstrip("\r\n"), delimiter, width)


@cache
def _quoted_cell(delimiter: str) -> re.Pattern[str]:
    """One that starts with a space keeps it, and so is not plain."""
    sign = re.escape(delimiter)
    return re.compile(rf'"(?<![^{sign}]")(?! )(?:[^"\r\n]++|"")*+"(?![^{sign}\r\n])')


def first_cell(cells: Cells) -> str:
    if isinstance(cells, list):
        return cells[0]
    start = cells.text[: cells.text.index(cells.delimiter)]
    if '"' not in start:
        return start.lstrip(" ")
    return start[1:-1] if start.count('"') == 2 else split(cells)[0]


def split(cells: Cells) -> list[str]:
    if isinstance(cells, list):
        return cells
    return next(csv.reader([cells.text], delimiter=cells.delimiter, skipinitialspace=True))


def frame_of(rows: Sequence[Cells], width: int) -> pl.DataFrame:
    """Rows of this width as columns of text, each named by its position."""
    names = [str(at) for at in range(width)]
    flat = pl.Series(list(chain(*(row for row in rows if isinstance(row, list)))), dtype=pl.String)
    height = len(flat) // width
    flat = flat.gather(np.arange(len(flat)).reshape(height, width).T.ravel())
    frame = pl.DataFrame([flat.slice(at * height, height).alias(str(at)) for at in range(width)])
    if not (plain := [row for row in rows if isinstance(row, PlainLine)]):
        return frame
    delimiter = plain[0].delimiter
    # With a header of its own, no row can be taken for a byte order mark or a packed file's start.
    text = "\n".join([delimiter.join(names), *(line.text for line in plain), ""])
    parsed = pl.read_csv(
        text.encode(), separator=delimiter, schema=frame.schema, empty_string_is_null=False
    )
    if " " in text and (f"{delimiter} " in text or "\n " in text):
        parsed = parsed.select(pl.all().str.strip_chars_start(" "))
    is_plain = pl.Series([isinstance(row, PlainLine) for row in rows])
    both = pl.concat([frame, parsed], rechunk=True)
    return both if is_plain.is_sorted() else both[is_plain.rank("ordinal") - 1]
