"""Values as Excel's cells: each keeps its type, and a text is never taken for anything else."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from platctl.plant.text import listed

# A style for a number format.
Styles = Callable[[str], Any]

TEXT = "@"
_TRUTH = '"TRUE";"TRUE";"FALSE"'  # without it, LibreOffice shows some as 1 and 0
_MOST_LETTERS = 32_767
_FIRST_DAY = datetime(1900, 3, 1)  # before it, Excel counts a leap day that never was
_TYPED_DIGITS = 7
_WIDEST = 60
_CUT = f"cut after {_MOST_LETTERS:,} characters, and marked with “…”"
_LONG = "written as text, since Excel keeps only 15 digits of a number"
_EARLY = "written as text, since Excel has no dates before March 1900"
_INFINITE = "left blank, since Excel has no infinity"


class _Exact(float):
    """XlsxWriter would write 16 digits, and a float may need 17."""

    __slots__ = ()

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper()


def write_column(
    tab: Any, position: int, given: Sequence[object], is_share: bool, styles: Styles
) -> tuple[int, Counter[str]]:
    """Write below the header. Returns the width, and how many values Excel could not hold."""
    changed = Counter[str]()
    values = [_held(value, changed) for value in given]
    floats = [value for value in set(values) if isinstance(value, float)]
    shown = _percent if is_share else _digits(floats)
    stamp = _stamp([value for value in values if isinstance(value, datetime)])
    texts, width = set[str](), 0
    for row, value in enumerate(values, 1):
        if isinstance(value, str):
            tab.write_string(row, position, value, styles(TEXT))
            texts.add(value)
        elif isinstance(value, bool):
            tab.write_boolean(row, position, value, styles(_TRUTH))
            width = max(width, len("FALSE"))
        elif isinstance(value, float) or (is_share and isinstance(value, int)):
            form = shown(value)
            tab.write_number(row, position, _Exact(value), styles(form))
            width = max(width, len(form) + len(f"{value:.0f}"[:16]) + 1)
        elif isinstance(value, int):
            tab.write_number(row, position, value, styles("0"))
            width = max(width, len(str(value)))
        elif value is not None:
            form = stamp if isinstance(value, datetime) else "[h]:mm:ss"
            tab.write_datetime(row, position, value, styles(form))
            width = max(width, len(form))
    return max([width, *map(width_of, texts)]), changed


def width_of(text: str) -> int:
    """In digits, of which a Chinese character takes two."""
    start = text[:_WIDEST]
    wide = 0 if start.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in start)
    return min(len(start) + wide, _WIDEST)


def held_text(text: str) -> str:
    """Excel counts in UTF-16, and no file can hold half a character."""
    units = text.encode("utf-16-le", "replace")
    if len(units) > 2 * _MOST_LETTERS:
        return units[: 2 * _MOST_LETTERS - 2].decode("utf-16-le", "ignore") + "…"
    return units.decode("utf-16-le")


def _held(value: object, changed: Counter[str]) -> object:
    """The value, or the nearest to it that a cell can hold."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | timedelta):
        return value
    if isinstance(value, Decimal):
        value = int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, float):
        if math.isinf(value):
            changed[_INFINITE] += 1
        return value if math.isfinite(value) else None
    if isinstance(value, int):
        if abs(value) < 10**15:
            return value
        changed[_LONG] += 1
    elif isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
        if moment >= _FIRST_DAY:
            return moment
        changed[_EARLY] += 1
    elif isinstance(value, time):
        return value.replace(tzinfo=None)
    text = listed(value)
    held = held_text(text)
    if len(held) < len(text):
        changed[_CUT] += 1
    return held


def _digits(values: Sequence[float]) -> Callable[[float], str]:
    """Numbers as short as typed ones show whole. Others show four digits of the largest, and at
    least three of their own."""
    if all(float(f"{value:.{_TYPED_DIGITS}g}") == value for value in values):
        return lambda _: "General"
    least = max(3 - _magnitude(max(map(abs, values))), 1)

    def form(value: float) -> str:
        if value and not 1e-7 <= abs(value) < 1e15:
            return "0.00E+00"
        return "0." + "0" * min(max(least, 2 - _magnitude(value) if value else 0), 9)

    return form


def _percent(share: float) -> str:
    """A chance near 0 or 1 gets the digits that keep it from looking sure."""
    gap = min(abs(share), abs(1 - share))
    return "0." + "0" * min(max(-2 - _magnitude(gap), 1), 5) + "%"


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _stamp(moments: Sequence[datetime]) -> str:
    if any(moment.second for moment in moments):
        return "yyyy-mm-dd hh:mm:ss"
    return "yyyy-mm-dd hh:mm" if any(each.time() != time() for each in moments) else "yyyy-mm-dd"
