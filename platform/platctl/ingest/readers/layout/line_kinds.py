"""What the cells of one line look like, before anything is known about its table."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from platctl.ingest.notation.headers import built_in
from platctl.ingest.sheet import NO_VALUE, TYPED, tidy_header
from platctl.plant.units import is_unit

# A line's number, from 1, and its cells.
Line = tuple[int, list[str]]
_Column = TypeVar("_Column", str, int)

# Stands for a workbook's formula that has no result.
UNCALCULATED = "\ue001"
_NUMBER = re.compile(rf"{TYPED}?[<>≤≥]? ?[-+−]?[.,]?\d[\d.,\s']*([eE][-+]?\d+)? ?%?|{UNCALCULATED}")
_KEY = re.compile(rf"{TYPED}?[^\W\d]*[-.]?\d[\w.,:-]*")


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell]


def length(cells: Sequence[str]) -> int:
    """The position of the last filled cell."""
    return next((end for end in range(len(cells), 0, -1) if tidy_header(cells[end - 1])), 0)


def tidy(cells: Sequence[str]) -> list[str]:
    return [tidy_header(cell) for cell in cells[: length(cells)]]


def padded(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * width)[:width]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def is_key(cell: str) -> bool:
    """Whether a cell is one word with a digit, as heat numbers and numbers are."""
    return bool(_KEY.fullmatch(cell))


def has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def has_value(cells: Iterable[str]) -> bool:
    # Na is sodium, and a dash may stand in a row of units.
    return any(is_number(cell) or (cell in NO_VALUE and len(cell) > 2) for cell in filled(cells))


def is_units(cells: Sequence[str], below: Sequence[str] = ()) -> bool:
    """Most cells are units, or one stands over a number and the rest are words like pcs or code."""
    stated = [cell for cell in filled(cells) if cell not in NO_VALUE and cell != "[-]"]
    if any(map(is_number, stated)) or (is_key(cells[0]) and not is_unit(cells[0])):
        return False
    # A lone capital, such as A or N, is as likely a grade or a marker.
    units = [
        cell
        for cell in stated
        if (is_unit(cell.strip("[]() ")) and not (len(cell) == 1 and cell.isupper()))
        or cell[0] + cell[-1] in ("[]", "()")
    ]
    # Beside Rm or Mn, HB is a column's name.
    if not units or any(len(c) > 1 and c not in units and built_in(c) for c in stated):
        return False
    pairs = zip(map(str.strip, cells), below, strict=False)
    over_number = any(len(cell) > 1 and is_unit(cell) and is_number(under) for cell, under in pairs)
    return over_number or 2 * len(units) >= len(stated)


def units_in(cells: Iterable[str], headers: Iterable[_Column]) -> dict[_Column, str]:
    units = (cell.strip("[]() ") for cell in map(tidy_header, cells))
    return {header: u for header, u in zip(headers, units, strict=False) if u not in NO_VALUE}
