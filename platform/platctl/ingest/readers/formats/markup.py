"""The tables of a web page or of an XML spreadsheet. Systems export both under the name .xls."""

import email
import email.policy
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from lxml import etree, html

from platctl.ingest import limits
from platctl.ingest.readers.formats.pages import Merges, Page, excel_text, is_duration
from platctl.ingest.readers.given_table import unreadable
from platctl.ingest.readers.layout.line_kinds import UNCALCULATED, Line, is_number

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
# A cell's text, its column (from 0) if it states one, and the columns and the lines that it covers.
_Cell = tuple[str, int | None, int, int]


def spreadsheet_pages(content: bytes, place: str) -> list[Page]:
    """An XML Spreadsheet 2003, which states its own encoding."""
    try:
        book = etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities=False))
        formats = {
            found.getparent().get(f"{_SS}ID"): found.get(f"{_SS}Format")
            for found in book.iter(f"{_SS}NumberFormat")
        }
        return [
            _page(
                sheet.get(f"{_SS}Name", ""),
                _spreadsheet_rows(sheet, formats),
                hidden="Hidden" in sheet.findtext("{*}WorksheetOptions/{*}Visible", ""),
            )
            for sheet in book.iter(f"{_SS}Worksheet")
        ]
    except (SyntaxError, ValueError) as error:
        raise unreadable(
            f"{place} is damaged: {error}.", "Export it again.", place=place
        ) from error


def web_pages(text: str, place: str) -> list[Page]:
    """Tables that begin with the same row are the parts of one, as in a report of many pages."""
    if text.lstrip()[:4].upper() == "MIME":
        parts = email.message_from_string(text.lstrip(), policy=email.policy.default).walk()
        text = "".join(p.get_content() for p in parts if p.get_content_type() == "text/html")
    if len(re.findall(r"(?i)<table\b", text)) > len(re.findall(r"(?i)</table\b", text)):
        raise unreadable(
            f"{place} ends within a table, so it was cut short.", "Export it again.", place=place
        )
    document = etree.fromstring(f"{text}<p>".encode(), html.HTMLParser(encoding="utf-8"))
    etree.strip_elements(document, "script", "style", with_tail=False)
    for gap in document.iter("br", "p", "div"):
        gap.tail = f" {gap.tail or ''}"
    # 10<sup>3</sup> is not 103.
    for power in document.iter("sup"):
        power.text = f"^{power.text or ''}"
    tables: defaultdict[tuple[_Cell, ...], list[list[_Cell]]] = defaultdict(list)
    above: list[list[_Cell]] = []
    for table in document.xpath("//table[not(.//table)]"):
        if rows := [[*map(_web_cell, row.xpath("td|th"))] for row in table.iter("tr")]:
            above = above if above and _continues(above[-1], rows[0]) else tables[tuple(rows[0])]
            above += rows
    return [
        _page(f"Table {number}" if len(tables) > 1 else "", enumerate(rows, 1), hidden=False)
        for number, rows in enumerate(tables.values(), 1)
    ]


def _continues(last: list[_Cell], first: list[_Cell]) -> bool:
    """Whether a table has no header, and starts with a row like the last of the table before."""
    pairs = zip(last, first, strict=False)
    return len(last) == len(first) and any(is_number(a[0]) and is_number(b[0]) for a, b in pairs)


def _web_cell(cell: Any) -> _Cell:
    spans = (cell.get(name, "").strip() for name in ("colspan", "rowspan"))
    across, down = (max(1, int(span)) if span.isdecimal() else 1 for span in spans)
    return " ".join(cell.text_content().split()), None, across, down


def _spreadsheet_rows(sheet: Any, formats: dict[str, str]) -> Iterator[tuple[int, list[_Cell]]]:
    number = 0
    for row in sheet.iter(f"{_SS}Row"):
        number = int(row.get(f"{_SS}Index", number + 1))
        yield number, [_spreadsheet_cell(cell, formats) for cell in row.iter(f"{_SS}Cell")]
        number += int(row.get(f"{_SS}Span", 0))


def _spreadsheet_cell(cell: Any, formats: dict[str, str]) -> _Cell:
    data = cell.find(f"{_SS}Data")
    text = "" if data is None else "".join(data.itertext())
    kind = None if data is None else data.get(f"{_SS}Type")
    number_format = formats.get(cell.get(f"{_SS}StyleID"), "").replace("Percent", "0%")
    if cell.get(f"{_SS}Formula") and not text and kind != "String":
        text = UNCALCULATED
    elif kind == "Number" and re.fullmatch(r"-?\d*\.?\d+([eE][-+]?\d+)?", text):
        text = excel_text(int(text) if text.isdecimal() else float(text), number_format)
    elif kind == "DateTime" and text:
        moment = datetime.fromisoformat(text).replace(tzinfo=None)
        text = excel_text(moment, "h:mm" if is_duration(moment) else None)
    at, across, down = (int(cell.get(_SS + n, 0)) for n in ("Index", "MergeAcross", "MergeDown"))
    return text, at - 1 if at else None, across + 1, down + 1


def _page(title: str, rows: Iterable[tuple[int, list[_Cell]]], *, hidden: bool) -> Page:
    """Put each cell in its column. It moves past those that cells from above reach into."""
    lines: list[Line] = []
    merges: Merges = {}
    covered_until: dict[int, int] = {}
    for number, cells in rows:
        line: list[str] = []
        for text, at, across, down in cells:
            if at is None:
                at = len(line)
                while covered_until.get(at, 0) >= number:
                    at += 1
            limits.check_columns(f"Row {number}", at + across)
            line += [""] * (at - len(line)) + [text] + [""] * (across - 1)
            if down > 1:
                merges[number, at] = number + down - 1
                covered_until |= dict.fromkeys(range(at, at + across), number + down - 1)
        lines.append((number, line))
    return Page(title, hidden, lambda: ((n, [*cells]) for n, cells in lines), lambda: merges)
