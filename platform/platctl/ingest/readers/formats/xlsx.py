"""The sheets of an .xlsx workbook."""

import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from lxml import etree
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import coordinate_to_tuple

from platctl.errors import PlatctlError
from platctl.ingest import limits
from platctl.ingest.readers.formats.excel_cells import shown
from platctl.ingest.readers.formats.pages import Merges, Page
from platctl.ingest.readers.layout.line_kinds import UNCALCULATED, Line

_DAMAGE = (BadZipFile, LookupError, OSError, SyntaxError, ValueError, TypeError, zlib.error)


@contextmanager
def xlsx_pages(file: BinaryIO, place: str) -> Iterator[list[Page]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            reader: Any = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
            reader.archive = _Unstyled(file)
            _check_unpacked_size(place, reader.archive)
            reader.read()
            settings = reader.archive.read(reader.parser.workbook_part_name)
            stale = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
            sheets = [_Worksheet(cells, stale) for cells in reader.wb.worksheets]
            yield [
                Page(s.cells.title, s.cells.sheet_state != "visible", s.lines, s.merges)
                for s in sheets
            ]
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise PlatctlError(
            f"{place} is damaged, or is no .xlsx workbook. Open it in Excel and save it again."
        ) from error


class _Unstyled(ZipFile):
    """Of the styles, this gives number formats alone. openpyxl refuses looks that Excel takes."""

    def read(self, name: str | ZipInfo, pwd: bytes | None = None) -> bytes:
        content = super().read(name, pwd)
        if name != "xl/styles.xml":
            return content
        styles = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
        styles[:] = styles.findall("{*}numFmts") + styles.findall("{*}cellXfs")
        for style in styles.findall("{*}cellXfs/{*}xf"):
            number_format = style.get("numFmtId", "0")
            style.clear()
            style.set("numFmtId", number_format)
        return bytes(etree.tostring(styles))


@dataclass
class _Worksheet:
    """`stale` says that the program that wrote the workbook left its formulas to Excel."""

    cells: Any
    stale: bool

    def lines(self) -> Iterator[Line]:
        # Some programs write a wrong size into the sheet, which would cut it short.
        self.cells.reset_dimensions()
        for number, cells in enumerate(self.cells.iter_rows(), 1):
            line = ["" if c.value is None else shown(c.value, c.number_format) for c in cells]
            for at in self._unseen[1].get(number, ()):
                line += [""] * (at + 1 - len(line))
                line[at] = UNCALCULATED
            yield number, line

    def merges(self) -> Merges:
        return self._unseen[0]

    @cached_property
    def _unseen(self) -> tuple[Merges, dict[int, list[int]]]:
        """What openpyxl's streaming passes over: merged cells, and by line the columns whose
        formulas have no result. Some programs write 0 as the result of every formula."""
        merges: Merges = {}
        blank: dict[int, list[int]] = {}
        zero: dict[int, list[int]] = {}
        calculated, number = not self.stale, 0
        with self.cells._get_source() as source:
            tags = "{*}row", "{*}mergeCell"
            for _, node in etree.iterparse(source, tag=tags, resolve_entities=False):
                if corners := node.get("ref"):
                    (top, left), *_, (bottom, _) = map(coordinate_to_tuple, corners.split(":") * 2)
                    merges[top, left - 1] = bottom
                    continue
                number = int(float(node.get("r", number + 1)))
                for at, result in _formulas(node):
                    if result in (None, "0"):
                        (zero if result else blank).setdefault(number, []).append(at)
                    else:
                        calculated = True
                node.clear()
        return merges, blank if calculated else blank | zero


def _formulas(row: Any) -> Iterator[tuple[int, str | None]]:
    """The column and the result of each formula. Only a text result can be empty."""
    for cell in (formula.getparent() for formula in row.iter("{*}f")):
        at = coordinate_to_tuple(cell.get("r"))[1] - 1 if cell.get("r") else row.index(cell)
        result = cell.findtext("{*}is/{*}t") or cell.findtext("{*}v")
        yield at, result if cell.get("t") == "str" else result or None


def _check_unpacked_size(place: str, archive: ZipFile) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size > limits.UNPACKED_WORKBOOK_BYTES:
        raise PlatctlError(
            f"{place} unpacks to {size / 1024**3:.1f} GiB, and the limit is"
            f" {limits.UNPACKED_WORKBOOK_BYTES / 1024**3:g} GiB. Export it as CSV, or in parts."
        )
