"""Lines of a text file that have nothing in them but cells and delimiters.

Most are rows of data, which polars splits far more quickly, and all at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl


@dataclass(slots=True)
class PlainLine:
    """`text` has no line break and no quotation mark. The spaces before a cell do not count."""

    text: str
    delimiter: str

    def __len__(self) -> int:
        return self.text.count(self.delimiter) + 1


Cells = list[str] | PlainLine


def first_cell(cells: Cells) -> str:
    if isinstance(cells, PlainLine):
        return cells.text.partition(cells.delimiter)[0].lstrip(" ")
    return cells[0]


def split(cells: Cells) -> list[str]:
    if isinstance(cells, PlainLine):
        return [cell.lstrip(" ") for cell in cells.text.split(cells.delimiter)]
    return cells


def frame_of(rows: Sequence[Cells], width: int) -> pl.DataFrame:
    """Rows of this width as columns of text, each named by its position."""
    names = [str(at) for at in range(width)]
    plain = [row for row in rows if isinstance(row, PlainLine)]
    others = [row for row in rows if isinstance(row, list)]
    columns = zip(*others, strict=True) if others else [()] * width
    frame = pl.DataFrame(
        [pl.Series(name, cells, pl.String) for name, cells in zip(names, columns, strict=True)]
    )
    if not plain:
        return frame
    delimiter = plain[0].delimiter
    # With a header of its own, no row can be taken for a byte order mark or a packed file's start.
    text = "\n".join([delimiter.join(names), *(line.text for line in plain), ""])
    parsed = pl.read_csv(
        text.encode(),
        separator=delimiter,
        quote_char=None,
        schema=frame.schema,
        empty_string_is_null=False,
    )
    if " " in text and (f"{delimiter} " in text or "\n " in text):
        parsed = parsed.select(pl.all().str.strip_chars_start(" "))
    is_plain = pl.Series([isinstance(row, PlainLine) for row in rows])
    both = pl.concat([frame, parsed], rechunk=True)
    return both if is_plain.is_sorted() else both[is_plain.rank("ordinal") - 1]
