"""How far a source has been read, and where the next reading starts."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal

from platctl.errors import PlatctlError

OVERLAP_DAYS = 7
OVERLAP_COUNT = 10_000
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def mark_of(column: str, values: Iterable[object]) -> str | None:
    """The highest cursor value, as text. A time in the future counts for nothing: one mistyped
    year would otherwise hide every later row."""
    distinct = {value for value in values if value not in (None, "")}
    numbers = [value for value in distinct if isinstance(value, int | float | Decimal)]
    if numbers and len(numbers) == len(distinct):
        return str(max(numbers))
    times = [_time(column, value) for value in distinct]
    latest = max((t for t in times if t < datetime.now() + timedelta(days=1)), default=None)
    return latest.isoformat(" ") if latest else None


def later(one: str | None, other: str | None) -> str | None:
    marks = [mark for mark in (one, other) if mark]
    if len({bool(_ISO_DAY.match(mark)) for mark in marks}) > 1:
        return other
    return max(marks, key=lambda m: m if _ISO_DAY.match(m) else Decimal(m), default=None)


def start_of(mark: str, overlap: float | None) -> date | int:
    """A time goes back to a midnight, which compares rightly with dates and with ISO text."""
    if _ISO_DAY.match(mark):
        days = OVERLAP_DAYS if overlap is None else overlap
        return (datetime.fromisoformat(mark) - timedelta(days=days)).date()
    number = int(Decimal(mark))
    if overlap is None and number > 1e9:
        # A count so large may be a clock's, in seconds or a fraction of them, or 20240131235959.
        return number - max(number // 2000, OVERLAP_DAYS * 86_400)
    return number - int(OVERLAP_COUNT if overlap is None else overlap)


def _time(column: str, value: object) -> datetime:
    try:
        if _ISO_DAY.match(str(value)):
            return datetime.fromisoformat(str(value)).replace(tzinfo=None)
    except ValueError:
        pass
    raise PlatctlError(
        f"The cursor {column} holds {value!r}, which the database cannot put in order of time."
        " Use a column of timestamps, of ISO dates or of rising numbers, or drop `cursor`."
    )
