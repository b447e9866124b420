"""The sheets of an .xlsx workbook."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile

from lxml import etree
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import coordinate_to_tuple
from openpyxl.utils.datetime import from_excel

from platctl.ingest import limits
from platctl.ingest.readers.formats.pages import Merges, Page, excel_text, reported
from platctl.ingest.readers.given_table import check_size, unreadable
from platctl.ingest.readers.layout.line_kinds import UNCALCULATED, Line
from platctl.progress import Progress

_DAMAGE = (BadZipFile, LookupError, OSError, SyntaxError, ValueError, TypeError, zlib.error)
_STYLES = "xl/styles.xml"
# By a style's number: its number format, and whether that shows a date or a time.
_Formats = dict[int, tuple[str, bool]]


@contextmanager
def xlsx_pages(file: BinaryIO, place: str, progress: Progress) -> Iterator[list[Page]]:
    """openpyxl sees the cells alone. It warns of, or refuses, much else that Excel takes."""
    try:
        reader: Any = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
        size = sum(member.file_size for member in reader.archive.infolist())
        remedy = "Export it as CSV, or in parts."
        check_size(place, "unpacks to", size, limits.UNPACKED_WORKBOOK_BYTES, remedy)
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        reader.read_worksheets()
        settings = reader.archive.read(reader.parser.workbook_part_name)
        stale = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
        formats = _number_formats(reader.archive)
        sheets = [_Worksheet(c, formats, stale, place, progress) for c in reader.wb.worksheets]
        yield [
            Page(s.cells.title, s.cells.sheet_state != "visible", s.lines, s.merges) for s in sheets
        ]
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno:
            raise
        cause = f"{place} is damaged, or is no .xlsx workbook."
        raise unreadable(cause, "Open it in Excel and save it again.", place=place) from error


def _number_formats(archive: ZipFile) -> _Formats:
    if _STYLES not in archive.namelist():
        return {}
    styles = etree.fromstring(archive.read(_STYLES), etree.XMLParser(resolve_entities=False))
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    known = {**BUILTIN_FORMATS, **{int(f.get("numFmtId")): f.get("formatCode") for f in own}}
    used = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return dict(
        enumerate((code, is_date_format(code)) for code in (known.get(n, "") for n in used))
    )


@dataclass
class _Worksheet:
    """`stale` says that the program that wrote the workbook left its formulas to Excel."""

    cells: Any
    formats: _Formats
    stale: bool
    place: str
    progress: Progress

    def lines(self) -> Iterator[Line]:
        _, uncalculated, last = self._unseen
        # Some programs write a wrong size into the sheet, which would cut it short.
        self.cells.reset_dimensions()
        for number, cells in enumerate(islice(self.cells.iter_rows(), last), 1):
            line = ["" if cell.value is None else self._text(cell) for cell in cells]
            for at in uncalculated.get(number, ()):
                line += [""] * (at + 1 - len(line))
                line[at] = UNCALCULATED
            yield number, line

    def _text(self, cell: Any) -> str:
        value, (code, is_date) = cell.value, self.formats.get(cell._style_id, ("", False))
        if is_date and cell.data_type == "n":
            try:
                value = from_excel(value, self.cells.parent.epoch, bool(is_timedelta_format(code)))
            except (OverflowError, ValueError):
                return "#VALUE!"
        return excel_text(value, code)

    def merges(self) -> Merges:
        return self._unseen[0]

    @cached_property
    def _unseen(self) -> tuple[Merges, dict[int, list[int]], int]:
        """What openpyxl's streaming passes over: merged cells, by line the columns whose formulas
        have no result, and the last line. Some programs write 0 as the result of every formula."""
        merges: Merges = {}
        blank: dict[int, list[int]] = {}
        zero: dict[int, list[int]] = {}
        calculated, number, last = not self.stale, 0, 0
        with self.cells._get_source() as source:
            nodes = etree.iterparse(source, tag=("{*}row", "{*}mergeCell"), resolve_entities=False)
            for _, node in reported(nodes, f"Opening {self.place}", self.progress):
                if corners := node.get("ref"):
                    (top, left), *_, (bottom, _) = map(coordinate_to_tuple, corners.split(":") * 2)
                    merges[top, left - 1] = bottom
                    continue
                number = int(float(node.get("r", number + 1)))
                last = max(last, number)
                for at, result in _formulas(node):
                    if result in (None, "0"):
                        (zero if result else blank).setdefault(number, []).append(at)
                    else:
                        calculated = True
                node.clear()
        return merges, blank if calculated else blank | zero, last


def _formulas(row: Any) -> Iterator[tuple[int, str | None]]:
    """The column and the result of each formula. Only a text result can be empty."""
    for cell in (formula.getparent() for formula in row.iter("{*}f")):
        at = coordinate_to_tuple(cell.get("r"))[1] - 1 if cell.get("r") else row.index(cell)
        result = cell.findtext("{*}is/{*}t") or cell.findtext("{*}v")
        yield at, result if cell.get("t") == "str" else result or None
