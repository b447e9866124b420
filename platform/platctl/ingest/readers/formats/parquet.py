"""The rows of a Parquet file."""

from pathlib import Path

import polars as pl
import pyarrow as pa
from pyarrow import parquet

from platctl.errors import PlatctlError
from platctl.ingest import limits
from platctl.ingest.sheet import Sheet, file_cell_text, new_sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress


def read_parquet(path: Path, place: str, spool: Spool, progress: Progress) -> Sheet:
    try:
        with parquet.ParquetFile(path, pre_buffer=False, coerce_int96_timestamp_unit="us") as file:
            names = file.schema_arrow.names
            limits.check_columns(place, len(names))
            sheet = new_sheet(place, names)
            for batch in file.iter_batches(limits.rows_per_chunk(len(names))):
                cells = pl.DataFrame(_plain(cells).alias(str(i)) for i, cells in enumerate(batch))
                rows = pl.int_range(pl.len(), dtype=pl.Int64) + sheet.rows + 1
                chunk = cells.with_columns(row=rows, problem=pl.lit(None, pl.String))
                sheet.chunks.append(spool(chunk))
                sheet.rows += chunk.height
                progress(f"Reading {place}", sheet.rows, file.metadata.num_rows)
    except (pa.ArrowException, OSError, OverflowError) as error:
        raise PlatctlError(
            f"{place} is damaged, or is no Parquet file. Export it again."
        ) from error
    return sheet


def _plain(cells: pa.Array) -> pl.Series:
    """Numbers, or else text. Only types that polars and Python both hold may reach them."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return _plain(cells.dictionary_decode())
    if pa.types.is_timestamp(kind):
        in_utc = cells.cast(pa.timestamp("us"), safe=False)
        return pl.Series(in_utc.cast(pa.string())).str.strip_suffix(".000000")
    if pa.types.is_date(kind) or kind in (pa.string(), pa.large_string()):
        return pl.Series(cells.cast(pa.large_string()))
    if pa.types.is_integer(kind) or kind == pa.float64():
        return pl.Series(cells)
    if pa.types.is_floating(kind):
        # By way of its shortest text, 0.512 stays 0.512 and does not become 0.51200002.
        return pl.Series(cells.cast(pa.float32())).cast(pl.String).cast(pl.Float64)
    if kind in (pa.duration("ns"), pa.time64("ns")):
        coarse = pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
        cells = cells.cast(coarse, safe=False)
    return pl.Series([file_cell_text(cell) for cell in cells.to_pylist()], dtype=pl.String)
