"""The sheets of an Excel 97-2003 workbook."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from platctl.errors import PlatctlError
from platctl.ingest.formats.excel import shown
from platctl.ingest.formats.pages import Merges, Page
from platctl.ingest.lines import Line


def xls_pages(path: Path, place: str, encoding: str | None) -> list[Page]:
    content = path.read_bytes()
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            ragged_rows=True,
            encoding_override=encoding,
            logfile=io.StringIO(),
        )
    # xlrd lets the errors of its own arithmetic and assertions through.
    except Exception as error:
        raise PlatctlError(
            f"{place} is damaged, or has a password. Open it in Excel and save it as a plain .xlsx."
        ) from error
    return [
        Page(sheet.name, bool(sheet.visibility), partial(_lines, sheet), partial(_merges, sheet))
        for sheet in book.sheets()
    ]


def _lines(sheet: Any) -> Iterator[Line]:
    book = sheet.book
    formats = {key: entry.format_str for key, entry in book.format_map.items()}
    by_style = dict(enumerate(formats.get(style.format_key) for style in book.xf_list))
    for number, cells in enumerate(sheet.get_rows(), 1):
        yield number, [_text(cell, by_style.get(cell.xf_index), book.datemode) for cell in cells]


def _text(cell: Any, number_format: str | None, from_1904: bool) -> str:
    value = cell.value
    if cell.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code.get(value, "#N/A")
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_DATE and 0 <= value < 2_900_000:
        epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH
        value = from_excel(value, epoch, bool(is_timedelta_format(number_format or "")))
    return shown(value, number_format)


def _merges(sheet: Any) -> Merges:
    return {(top + 1, left): bottom for top, bottom, left, _ in sheet.merged_cells}
