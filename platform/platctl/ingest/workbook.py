"""The lines of an Excel sheet, with each cell's full precision."""

import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook

from platctl.errors import PlatctlError, UsageError, listing, suggestion
from platctl.ingest import limits
from platctl.ingest.layout import HEAD_LINES, Line, holds_table, tabulate
from platctl.ingest.options import ReadOptions
from platctl.ingest.sheet import TYPED, Sheet, cell_text
from platctl.ingest.spool import Spool
from platctl.progress import Progress

_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')


def read_workbook(
    path: Path, place: str, reading: ReadOptions, spool: Spool, progress: Progress
) -> Sheet:
    with _pages(path, place) as pages:
        page = _choose(place, pages, reading.sheet)
        sheet = tabulate(place, _lines(page), spool, progress, header=reading.header, cut=True)
    sheet.page = page.title
    sheet.notes.insert(0, f"Sheet: {page.title}.")
    return sheet


def table_titles(path: Path) -> list[str]:
    with _pages(path, path.name) as pages:
        return [page.title for page in _tables(pages)]


@contextmanager
def _pages(path: Path, place: str) -> Iterator[list[Any]]:
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            _check_unpacked_size(place, ZipFile(file))
            yield load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets
    except (
        BadZipFile,
        LookupError,
        OSError,
        SyntaxError,
        ValueError,
        TypeError,
        zlib.error,
    ) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise PlatctlError(
            f"{place} is damaged, or is no .xlsx workbook. Open it in Excel and save it again."
        ) from error


def _tables(pages: list[Any]) -> list[Any]:
    """The sheets that hold a table, else the first."""
    return [page for page in pages if holds_table([*islice(_lines(page), HEAD_LINES)])] or pages[:1]


def _check_unpacked_size(place: str, archive: ZipFile) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size > limits.UNPACKED_WORKBOOK_BYTES:
        raise PlatctlError(
            f"{place} unpacks to {size / 1024**3:.1f} GiB, and the limit is"
            f" {limits.UNPACKED_WORKBOOK_BYTES / 1024**3:g} GiB. Export it as CSV, or in parts."
        )


def _choose(place: str, pages: list[Any], wanted: str | None) -> Any:
    by_title = {page.title: page for page in pages}
    if wanted is not None:
        if wanted not in by_title:
            raise PlatctlError(f"{place} has no sheet {wanted}. {suggestion(wanted, by_title)}")
        return by_title[wanted]
    tables = _tables(pages)
    if len(tables) > 1:
        raise UsageError(
            f"{place} has tables on several sheets: {listing(page.title for page in tables)}."
            " Choose one with --sheet (in a mapping, sheet)."
        )
    return tables[0]


def _lines(page: Any) -> Iterator[Line]:
    # Some programs write a wrong size into the sheet, which would cut it short.
    page.reset_dimensions()
    for number, cells in enumerate(page.iter_rows(), 1):
        line = [_text(cell) for cell in cells]
        while line and not line[-1]:
            line.pop()
        yield number, line


def _text(cell: Any) -> str:
    value = cell.value
    if type(value) in (int, float) and (shown := cell.number_format or "General") != "General":
        if "%" in _LITERALS.sub("", shown):
            return f"{TYPED}{value * 100:.15g}%"
        if not shown.strip("0") and value == int(value):
            return f"{int(value):0{len(shown)}d}"
    return cell_text(value)
