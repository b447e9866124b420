"""A workbook's bytes. It is made in memory, so no temporary file ever holds the plant's data."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any

import xlsxwriter

from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.report.workbook.about import Line, Origin, glossary, opening
from platctl.report.workbook.cells import TEXT, Styles, held_text, width_of, write_column
from platctl.report.workbook.headers import Header, headers_of
from platctl.report.workbook.worksheet import Worksheet
from platctl.store.queries import DAY_COLUMNS, with_times

_ABOUT = "About"
_LONGEST_TAB = 28  # Excel's 31, less the room for a number
_NOT_IN_A_TAB = re.compile(r"[\[\]:*?/\\'\x00-\x1f\ud800-\udfff\ufffe-\U0010ffff]|_(?=x\w{4}_)")
_HEADER = {"bold": True, "bg_color": "#E8EDF2", "bottom": 1}
_OVER_FIGURES = {"align": "right", "indent": 2}  # clear of the filter's button
_FILTER_BUTTON = 5
_NAMES_WIDTH, _SENTENCES_WIDTH = 28, 110


def workbook(
    sheets: Sequence[Worksheet],
    facts: Mapping[str, object],
    notes: Sequence[str],
    origin: Origin,
    progress: Progress,
) -> bytes:
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True, "use_zip64": True})
    styles: Styles = cache(lambda form: book.add_format({"num_format": form}))
    changes: list[str] = []
    words: list[Line] = []
    for name, sheet in zip(_tab_names(sheets), sheets, strict=True):
        tab, headers = book.add_worksheet(name), headers_of(sheet, origin.units)
        for at, header in enumerate(headers):
            progress(f"Writing the sheet {name}", at, len(headers))
            values: Sequence[object] = sheet.values(at)
            if sheet.from_query or header.name.endswith(DAY_COLUMNS):
                values = with_times(header.name, values)
            tab.write_string(0, at, held_text(header.name), _header_style(book, header, values))
            width, changed = write_column(tab, at, values, header.is_share, styles)
            named = width_of(header.name + header.suffix) + _FILTER_BUTTON
            tab.set_column(at, at, max(width + 2, named))
            changes += [
                f"In the column {header.name} of {name}, {counted(count, 'value')}"
                f" {'was' if count == 1 else 'were'} {how}."
                for how, count in changed.items()
            ]
        _arrange(tab, len(sheet.rows), len(headers))
        words += glossary(name, sheet, headers, origin.units)
    _write_about(book, [*opening(facts, origin, [*notes, *changes]), *words])
    progress("Packing the workbook", 0, None)
    book.close()
    return content.getvalue()


def _tab_names(sheets: Sequence[Worksheet]) -> Iterator[str]:
    taken = {_ABOUT.casefold(), "history"}  # Excel keeps the second for itself
    for sheet in sheets:
        stem = (
            " ".join(_NOT_IN_A_TAB.sub(" ", sheet.name).split())[:_LONGEST_TAB].strip() or "Table"
        )
        name, number = stem, 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem[: _LONGEST_TAB + 2 - len(str(number))]} {number}"
        taken.add(name.casefold())
        yield name


def _header_style(book: Any, header: Header, values: Sequence[object]) -> Any:
    """The unit is in the format: a person sees "Rm (MPa)", and a program reads "Rm"."""
    shown = " ".join(held_text(header.suffix).split())[:100].replace('"', "″")
    style = _HEADER | {"num_format": f'@" {shown}"' if shown else TEXT}
    is_text = isinstance(next((each for each in values if each is not None), ""), str | list)
    return book.add_format(style if is_text else style | _OVER_FIGURES)


def _arrange(tab: Any, rows: int, columns: int) -> None:
    tab.freeze_panes(1, 0)
    tab.repeat_rows(0)
    tab.set_landscape()
    tab.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    if columns:
        tab.autofilter(0, 0, rows, columns - 1)


def _write_about(book: Any, lines: Sequence[Line]) -> None:
    tab, row = book.add_worksheet(_ABOUT), 0
    plain = {"text_wrap": True, "valign": "top", "align": "left"}
    heading, text = book.add_format(_HEADER), book.add_format(plain | {"num_format": TEXT})
    moment = book.add_format(plain | {"num_format": "yyyy-mm-dd hh:mm:ss"})
    tab.set_column(0, 0, _NAMES_WIDTH)
    tab.set_column(1, 1, _SENTENCES_WIDTH)
    tab.hide_gridlines(2)
    tab.set_landscape()
    tab.fit_to_pages(1, 0)
    for name, said in lines:
        row += said is None and row > 0
        if name:
            tab.write_string(row, 0, held_text(name), heading if said is None else text)
        if said is None:
            tab.write_blank(row, 1, None, heading)
        elif isinstance(said, datetime) and not said.tzinfo:
            tab.write_datetime(row, 1, said, moment)
        else:
            tab.write_string(row, 1, held_text(str(said)), text)
        row += 1
