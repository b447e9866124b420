"""Reading a file of any kind as a sheet."""

import glob
import hashlib
from pathlib import Path

import polars as pl

from platctl.errors import PlatctlError
from platctl.ingest import limits
from platctl.ingest.delimited import read_delimited
from platctl.ingest.options import ReadOptions
from platctl.ingest.sheet import Sheet, cell_text, new_sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress, silent

DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")


def read_file(
    path: Path, reading: ReadOptions, spool: Spool, progress: Progress = silent, place: str = ""
) -> Sheet:
    place = place or path.name
    _check(path)
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == b"\xd0\xcf\x11\xe0":
        raise PlatctlError(
            f"{place} is an old .xls workbook, or has a password. Save it as a plain .xlsx or CSV."
        )
    if signature == b"PK\x03\x04" or path.suffix.lower() in (".xlsx", ".xlsm"):
        from platctl.ingest.workbook import read_workbook

        return read_workbook(path, place, reading, spool, progress)
    if signature == b"PAR1" or path.suffix.lower() == ".parquet":
        return _read_parquet(path, place, spool, progress)
    return read_delimited(path, place, reading, spool, progress)


def matching_files(folder: Path, pattern: str) -> list[tuple[Path, str]]:
    """Each file, and its name as the pattern has it."""
    pattern = str(Path(pattern).expanduser())
    exact = (folder / pattern).is_file()
    names = [pattern] if exact else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    # Excel keeps a lock file, ~$NAME, beside a workbook that is open.
    paths = [Path(name) for name in sorted(names) if not Path(name).name.startswith("~$")]
    if not (paths := [path for path in paths if (folder / path).is_file()]):
        raise PlatctlError(f"No file matches {folder / pattern}. Check the path.")
    return [(folder / path, path.as_posix()) for path in paths]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check(path: Path) -> None:
    # The message must not repeat a URL, which may hold a password.
    if len(path.parts) > 1 and len(path.parts[0]) > 2 and path.parts[0].endswith(":"):
        raise PlatctlError("That is a URL, not a file. Draft a mapping with `platctl init URL`.")
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise PlatctlError(f"{path} {cause}. Check the path.")
    # Opening and closing a SQLite file would drop this process's locks on it.
    if path.suffix.lower() in DATABASE_SUFFIXES:
        raise PlatctlError(f"{path} is a database. Draft a mapping with `platctl init {path}`.")
    size = path.stat().st_size
    if size > limits.FILE_BYTES:
        raise PlatctlError(
            f"{path} holds {size / 1024**3:.1f} GiB, and the limit is"
            f" {limits.FILE_BYTES / 1024**3:g} GiB. Export it in parts, or map its database."
        )
    if size == 0:
        raise PlatctlError(f"{path} is empty. Check the export that wrote it.")


def _read_parquet(path: Path, place: str, spool: Spool, progress: Progress) -> Sheet:
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path, pre_buffer=False) as file:
            names = file.schema_arrow.names
            limits.check_columns(place, len(names))
            sheet = new_sheet(place, names)
            for batch in file.iter_batches(limits.rows_per_chunk(len(names))):
                cells = pl.DataFrame(_plain(pl.Series(str(i), c)) for i, c in enumerate(batch))
                rows = pl.int_range(pl.len(), dtype=pl.Int64) + sheet.rows + 1
                chunk = cells.with_columns(row=rows, problem=pl.lit(None, pl.String))
                sheet.chunks.append(spool(chunk))
                sheet.rows += chunk.height
                progress(f"Reading {place}", sheet.rows, file.metadata.num_rows)
    except (ArrowException, OSError) as error:
        raise PlatctlError(
            f"{place} is damaged, or is no Parquet file. Export it again."
        ) from error
    return sheet


def _plain(column: pl.Series) -> pl.Series:
    if column.dtype in (pl.Float64, pl.String) or column.dtype.is_integer():
        return column
    if column.dtype == pl.Float32:
        # By way of its shortest text, 0.512 stays 0.512 and does not become 0.51200002.
        return column.cast(pl.String).cast(pl.Float64)
    return pl.Series(column.name, [cell_text(cell) for cell in column.to_list()], pl.String)
