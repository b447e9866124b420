"""Reading a file of any kind, or a frame, as a sheet."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from platctl.ingest.notation.durations import find_durations
from platctl.ingest.options import ReadOptions
from platctl.ingest.readers.formats.delimited import read_delimited
from platctl.ingest.readers.formats.pages import Page, read_page, tables
from platctl.ingest.readers.formats.text import decoded, encoding_of
from platctl.ingest.readers.given_table import GivenTable, given_table, unreadable
from platctl.ingest.sheet import Sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress, shielded, silent

# How each kind of file starts, less any zero bytes. Systems give all kinds the name .xls.
_SIGNATURES = {
    "xls": rb"\xd0\xcf\x11\xe0|\x09[\x02\x04\x08]?[\x04\x06\x08\x10]",
    "xlsx": rb"PK\x03\x04",
    "parquet": rb"PAR1",
    "xml": rb"\W*<(?!html)(?!.*<html).*<(\w+:)?Workbook\b",
    "html": rb"\W*(MIME-Version:|<(head|meta|style)[\s>]|(?=<).*<(!doctype html|html|table)[\s>])",
}
_BY_SUFFIX = {".xlsx": "xlsx", ".xlsm": "xlsx", ".parquet": "parquet"}


def read_file(
    given: GivenTable | Path, reading: ReadOptions, spool: Spool, progress: Progress = silent
) -> Sheet:
    table = given_table(given)
    if isinstance(table.content, Path | bytes):
        with shielded(progress) as report, table.open() as file:
            sheet = _read(file, _kind(file, table.suffix), table.name, reading, spool, report)
    else:
        from platctl.ingest.readers.formats.frames import read_frame

        sheet = read_frame(table.content, table.name, spool, progress)
    find_durations(sheet)
    return sheet


def table_titles(path: Path) -> list[str]:
    """The sheets that hold a table. A file without sheets has one table, whose title is empty."""
    table = given_table(path)
    with table.open() as file:
        if (kind := _kind(file, table.suffix)) in ("text", "parquet"):
            return [""]
        encoding = encoding_of(file, table.name) if kind == "html" else None
        with _pages(file, kind, table.name, encoding) as pages:
            return [page.title for page in tables(table.name, pages)]


def matching_files(folder: Path, pattern: str) -> list[tuple[Path, str]]:
    """Each file, and its name as the pattern has it."""
    pattern = str(Path(pattern).expanduser())
    exact = (folder / pattern).is_file()
    names = [pattern] if exact else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    # Excel keeps a lock file, ~$NAME, beside a workbook that is open.
    paths = [Path(name) for name in sorted(names) if not Path(name).name.startswith("~$")]
    if not (paths := [path for path in paths if (folder / path).is_file()]):
        raise unreadable(f"No file matches {folder / pattern}.", "Check the path.")
    return [(folder / path, path.as_posix()) for path in paths]


def _kind(file: BinaryIO, suffix: str) -> str:
    start = file.read(4096).replace(b"\0", b"")
    file.seek(0)
    kinds = (kind for kind, signs in _SIGNATURES.items() if re.match(signs, start, re.I | re.S))
    return next(kinds, _BY_SUFFIX.get(suffix, "text"))


def _read(
    file: BinaryIO, kind: str, place: str, reading: ReadOptions, spool: Spool, progress: Progress
) -> Sheet:
    if kind == "parquet":
        from platctl.ingest.readers.formats.parquet import read_parquet

        return read_parquet(file, place, spool, progress)
    is_text = kind in ("text", "html")
    encoding = reading.encoding or (encoding_of(file, place) if is_text else None)
    if kind == "text":
        with decoded(file, place, str(encoding)) as text:
            sheet = read_delimited(text, place, reading, spool, progress)
    else:
        with _pages(file, kind, place, encoding, progress) as pages:
            sheet = read_page(pages, place, reading, spool, progress)
    if is_text:
        sheet.notes.insert(0, f"Encoding: {encoding}.")
        if not reading.encoding and not str(encoding).startswith(("ascii", "utf", "cp1252")):
            sheet.findings.add(str(encoding))
    return sheet


@contextmanager
def _pages(
    file: BinaryIO, kind: str, place: str, encoding: str | None, progress: Progress = silent
) -> Iterator[list[Page]]:
    # A text file need not wait for the libraries behind these.
    from platctl.ingest.readers.formats import markup, xls, xlsx

    if kind == "xlsx":
        with xlsx.xlsx_pages(file, place, progress) as pages:
            yield pages
    elif kind == "xls":
        yield xls.xls_pages(file.read(), place, encoding)
    elif kind == "xml":
        yield markup.spreadsheet_pages(file.read(), place)
    else:
        with decoded(file, place, str(encoding)) as text:
            pages = markup.web_pages(text.read(), place)
        yield pages
