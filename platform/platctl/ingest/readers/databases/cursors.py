"""A source's cursor column: how old each row is, and which rows are the recent ones."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

import polars as pl

from platctl.errors import Code, PlatctlError
from platctl.ingest.sheet import texts

DAY = 86_400
HALF_A_YEAR = 180 * DAY
OVERLAP_DAYS = 7
OVERLAP_COUNT = 10_000
_ISO_DAY = r"^\d{4}-\d\d-\d\d"
_EPOCH = datetime(1970, 1, 1)


def positions(cells: pl.Series) -> pl.Series:
    """Cursor values as numbers, a time in seconds. A time that cannot be true has none."""
    if cells.dtype != pl.String:
        return cells.cast(pl.Float64).fill_nan(None)
    text = pl.first()
    day = text.str.head(10).str.to_date("%Y-%m-%d", strict=False).dt.epoch("s")
    clock = text.str.slice(11, 8).str.to_time("%H:%M:%S", strict=False).cast(pl.Int64) // 10**9
    position = pl.coalesce(plausible(day + clock.fill_null(0)), text.cast(pl.Float64, strict=False))
    return texts(cells).to_frame().select(position.fill_nan(None)).to_series()


def plausible(seconds: pl.Expr) -> pl.Expr:
    """One mistyped year, or a database's date for none, would pass for the newest or oldest row."""
    tomorrow = datetime.now(UTC).timestamp() + 2 * DAY
    return pl.when(seconds.is_between(DAY, tomorrow)).then(seconds)


def highest(cells: pl.Series) -> pl.Series:
    """The highest value as text, or where none has a position, the first one."""
    top = positions(cells).arg_max()
    return texts(cells if top is None else cells.slice(top, 1)).drop_nulls().head(1)


def mark_of(column: str, tops: Iterable[pl.Series]) -> str | None:
    """The highest of the `highest` values."""
    mark = highest(pl.concat([pl.Series([], dtype=pl.String), *tops]))
    if mark.is_empty():
        return None
    text, position = str(mark.item()), positions(mark).item()
    if is_time(text):
        return position and (_EPOCH + timedelta(seconds=position)).isoformat(" ")
    if position is None:
        raise PlatctlError(
            f"The cursor {column} holds {text!r}, which cannot be put in order of time.",
            "Use a column of timestamps, of ISO dates or of rising numbers, or drop `cursor`.",
            code=Code.INVALID_MAPPING,
            column=column,
        )
    return text


def is_time(mark: str | None) -> bool:
    return bool(mark and re.match(_ISO_DAY, mark))


def start_of(mark: str | None, overlap: float | None) -> float | None:
    """The position at which the overlap begins. For a time that is a midnight."""
    if mark is None or (position := positions(pl.Series([mark])).item()) is None:
        return None
    if is_time(mark):
        return float((position - (OVERLAP_DAYS if overlap is None else overlap) * DAY) // DAY * DAY)
    if overlap is None and position > 1e9:
        # A count so large may be a clock's, in seconds or a fraction of them, or 20240131235959.
        return float(position - max(position // 2000, OVERLAP_DAYS * DAY))
    return float(position - (OVERLAP_COUNT if overlap is None else overlap))
