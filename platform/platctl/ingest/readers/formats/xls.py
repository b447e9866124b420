"""The sheets of an Excel 97-2003 workbook."""

import io
from collections.abc import Iterator
from functools import partial
from struct import unpack_from
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from platctl.ingest.readers.formats.pages import Merges, Page, excel_text
from platctl.ingest.readers.given_table import unreadable
from platctl.ingest.readers.layout.line_kinds import UNCALCULATED, Line

# The kinds of record FORMULA, EOF and RECALCID.
_FORMULA, _END, _CALCULATED = 0x06, 0x0A, 0x1C1
_NO_RESULT = (0, 0xFFFF_0000_0000_0003)
# A cell's sheet, line and column.
_Place = tuple[int, int, int]


def xls_pages(content: bytes, place: str, encoding: str | None) -> list[Page]:
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            ragged_rows=True,
            on_demand=True,
            encoding_override=encoding,
            logfile=io.StringIO(),
        )
        sheets = book.sheets()
        pending = _uncalculated(book) if book.biff_version >= 50 else set()
    # xlrd lets the errors of its own arithmetic and assertions through.
    except Exception as error:
        remedy = "Open it in Excel and save it as a plain .xlsx."
        raise unreadable(f"{place} is damaged, or has a password.", remedy, place=place) from error
    return [
        Page(s.name, bool(s.visibility), partial(_lines, s, pending), partial(_merges, s))
        for s in sheets
    ]


def _uncalculated(book: Any) -> set[_Place]:
    """Programs write an empty text or 0 as the result of every formula, and xlrd shows results
    alone. Excel leaves a record of having calculated."""
    places = set()
    for sheet, at in [(-1, book.base), *enumerate(book._sh_abs_posn)]:
        kind = None
        while kind != _END:
            kind, size = unpack_from("<HH", book.mem, at)
            if kind == _FORMULA:
                row, column, _, result = unpack_from("<HHHQ", book.mem, at + 4)
                places.add((sheet, row + 1, column))
            if kind == _CALCULATED or (kind == _FORMULA and result not in _NO_RESULT):
                return set()
            at += 4 + size
    return places


def _lines(sheet: Any, pending: set[_Place]) -> Iterator[Line]:
    book = sheet.book
    formats = {key: entry.format_str for key, entry in book.format_map.items()}
    by_style = dict(enumerate(formats.get(style.format_key) for style in book.xf_list))
    for number, cells in enumerate(sheet.get_rows(), 1):
        line = [_text(cell, by_style.get(cell.xf_index), book.datemode) for cell in cells]
        if pending:
            line = [
                UNCALCULATED if (sheet.number, number, at) in pending else text
                for at, text in enumerate(line)
            ]
        yield number, line


def _text(cell: Any, number_format: str | None, from_1904: bool) -> str:
    value = cell.value
    if cell.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code.get(value, "#N/A")
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_DATE and 0 <= value < 2_900_000:
        epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH
        value = from_excel(value, epoch, bool(is_timedelta_format(number_format or "")))
    return excel_text(value, number_format)


def _merges(sheet: Any) -> Merges:
    return {(top + 1, left): bottom for top, bottom, left, _ in sheet.merged_cells}
