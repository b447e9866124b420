"""The rows of a polars or pandas frame, by the rules for a Parquet file."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from platctl.errors import PlatctlError
from platctl.ingest import limits
from platctl.ingest.readers.formats.parquet import plain_cells
from platctl.ingest.readers.given_table import unreadable
from platctl.ingest.readers.layout.header_lines import heading_of_levels
from platctl.ingest.sheet import Sheet, cell_text, file_cell_text, new_sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress

# What pandas calls a column that had no header in its file.
_UNNAMED = re.compile(r"Unnamed: \d+(_level_\d+)?")


@dataclass(frozen=True, eq=False)
class FrameCells:
    """`levels` are the lines of its header. `cells` are numbers or text, named by position."""

    levels: list[list[str]]
    cells: pl.DataFrame

    def digest(self) -> str:
        numeric = [kind.is_numeric() for kind in self.cells.dtypes]
        digest = hashlib.sha256(repr((self.levels, numeric)).encode())
        for chunk in self.chunks():
            digest.update(chunk.write_csv(include_header=False).encode())
        return digest.hexdigest()

    def chunks(self) -> Iterable[pl.DataFrame]:
        return self.cells.iter_slices(limits.rows_per_chunk(self.cells.width))


class _NestedError(Exception):
    """A cell holds several values."""


def read_frame(frame: FrameCells, place: str, spool: Spool, progress: Progress) -> Sheet:
    heading = heading_of_levels(frame.levels)
    sheet = new_sheet(place, heading.names)
    sheet.units = {sheet.headers[at]: unit for at, unit in heading.units.items()}
    sheet.fill(frame.chunks(), spool, progress, frame.cells.height)
    return sheet


def frame_cells(frame: Any, place: str) -> FrameCells:
    if isinstance(frame, pl.LazyFrame):
        frame = _collected(frame, place)
    if isinstance(frame, pl.DataFrame):
        columns, read = [([cells.name], cells) for cells in frame], _polars_cells
    else:
        columns, read = _pandas_columns(frame), _pandas_cells
    if not columns:
        raise unreadable(f"{place} has no columns.", "Check the code that made it.")
    limits.check_columns(place, len(columns))
    plain = {}
    for at, (labels, cells) in enumerate(columns):
        try:
            plain[str(at)] = read(cells)
        except (_NestedError, UnicodeError, OverflowError, pa.ArrowException) as error:
            raise _unfit(place, " ".join(labels).strip(), error) from None
    levels = zip(*(labels for labels, _ in columns), strict=True)
    return FrameCells([*map(list, levels)], pl.DataFrame(plain))


def _collected(frame: pl.LazyFrame, place: str) -> pl.DataFrame:
    try:
        return frame.collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise unreadable(f"Cannot collect {place}: {cause}.", "Mend its query.") from error


def _unfit(place: str, column: str, error: Exception) -> PlatctlError:
    held, remedy = f"a value that cannot be read ({error})", "Correct it, or drop the column."
    if isinstance(error, _NestedError):
        held, remedy = "lists or records", "Give each value a column or a row, or drop the column."
    return unreadable(f"{place}: column {column} holds {held}.", remedy, place=place, column=column)


def _polars_cells(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_integer():  # Arrow has none of 128 bits
        return cells.clone()
    return _texts(cells) if cells.dtype == pl.Object else _arrow_cells(cells.to_arrow())


def _pandas_columns(frame: Any) -> list[tuple[list[str], Any]]:
    """Each column with its labels. An index counts if it has a name, and is no column already."""
    depth, columns = frame.columns.nlevels, []
    for at, label in enumerate(frame.columns):
        columns.append((_labels(label, depth), frame.iloc[:, at].array))
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    named = [(_labels(i.name, depth), i.array) for i in levels if i.name is not None]
    return [
        *(i for i in named if not any(i[0] == c[0] and i[1].equals(c[1]) for c in columns)),
        *columns,
    ]


def _labels(label: object, depth: int) -> list[str]:
    parts = label if isinstance(label, tuple) else (label,)
    texts = ["" if p != p or _UNNAMED.fullmatch(str(p)) else cell_text(p) for p in parts]
    return [" ".join(texts)] if depth == 1 else (texts + [""] * depth)[:depth]


def _pandas_cells(cells: Any) -> pl.Series:
    if cells.dtype == "category":
        codes = pl.Series(cells.codes).replace(-1, None)
        return _pandas_cells(cells.categories.array).gather(codes)
    # Arrow would force mixed cells into one type, and take a period for its serial number.
    if cells.dtype.kind != "O" or cells.dtype == "string" or cells.dtype == "str":
        with suppress(pa.ArrowTypeError, pa.ArrowNotImplementedError):
            # The copy keeps the cells as they are now, whatever becomes of the frame.
            return _arrow_cells(pa.array(cells.copy(), from_pandas=True))
    return _texts(None if blank else cell for cell, blank in zip(cells, cells.isna(), strict=True))


def _arrow_cells(cells: pa.Array | pa.ChunkedArray) -> pl.Series:
    if pa.types.is_nested(cells.type):
        raise _NestedError
    return plain_cells(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)


def _texts(cells: Iterable[Any]) -> pl.Series:
    return pl.Series([None if cell is None else _text(cell) for cell in cells], dtype=pl.String)


def _text(cell: Any) -> str:
    if isinstance(cell, Iterable) and not isinstance(cell, str | bytes):
        raise _NestedError
    if isinstance(cell, np.floating):  # so that its point is never taken to group thousands
        cell = float(str(cell))
    return file_cell_text(cell.to_pytimedelta() if hasattr(cell, "to_pytimedelta") else cell)
