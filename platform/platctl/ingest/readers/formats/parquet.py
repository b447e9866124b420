"""The rows of a Parquet file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import polars as pl
import pyarrow as pa
from pyarrow import parquet

from platctl.ingest import limits
from platctl.ingest.readers.given_table import unreadable
from platctl.ingest.sheet import Sheet, file_cell_text, new_sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress


def read_parquet(file: BinaryIO, place: str, spool: Spool, progress: Progress) -> Sheet:
    with _unless_damaged(place):
        table = parquet.ParquetFile(file, pre_buffer=False, coerce_int96_timestamp_unit="us")
        names = table.schema_arrow.names
    limits.check_columns(place, len(names))

    def chunks() -> Iterator[pl.DataFrame]:
        with _unless_damaged(place):
            for batch in table.iter_batches(limits.rows_per_chunk(len(names))):
                yield pl.DataFrame(
                    plain_cells(cells).alias(str(i)) for i, cells in enumerate(batch)
                )

    sheet = new_sheet(place, names)
    sheet.fill(chunks(), spool, progress, table.metadata.num_rows)
    return sheet


@contextmanager
def _unless_damaged(place: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, OverflowError) as error:
        cause = f"{place} is damaged, or is no Parquet file."
        raise unreadable(cause, "Export it again.", place=place) from error


def plain_cells(cells: pa.Array) -> pl.Series:
    """Numbers, or else text. Only types that polars and Python both hold may reach them."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return plain_cells(cells.dictionary_decode())
    if pa.types.is_timestamp(kind):
        in_utc = cells.cast(pa.timestamp("us"), safe=False)
        return pl.Series(in_utc.cast(pa.string())).str.strip_suffix(".000000")
    if pa.types.is_date(kind) or kind in (pa.string(), pa.large_string()):
        return pl.Series(cells.cast(pa.large_string()))
    if pa.types.is_integer(kind):
        return pl.Series(cells)
    if kind == pa.float64():
        return pl.Series(cells).fill_nan(None)
    if pa.types.is_floating(kind):
        # By way of its shortest text, 0.512 stays 0.512 and does not become 0.51200002.
        return pl.Series(cells.cast(pa.float32())).fill_nan(None).cast(pl.String).cast(pl.Float64)
    if kind in (pa.duration("ns"), pa.time64("ns")):
        coarse = pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
        cells = cells.cast(coarse, safe=False)
    return pl.Series([file_cell_text(cell) for cell in cells.to_pylist()], dtype=pl.String)
