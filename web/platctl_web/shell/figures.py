"""How numbers and times read on a page. static/js/figures.js does the same in the browser."""

import math
from datetime import date, datetime, time
from decimal import Decimal

import platctl

BLANK = "–"


def number(value: float | None, digits: int = 4) -> str:
    """So many significant digits, and every digit before the point."""
    if value is None or not math.isfinite(value):
        return BLANK
    text = platctl.significant(value, digits)
    # Hydrogen is 0.000077 %, which nobody in a plant writes as 7.7e-05.
    return _with_minus(f"{Decimal(text):f}" if abs(value) >= 1e-6 else text)


def signed(value: float | None, digits: int = 3) -> str:
    return "+" * (value is not None and value > 0) + number(value, digits)


def within(value: float | None, low: float | None, high: float | None) -> str:
    """A value, to the digit that its interval's width makes worth reading."""
    if value is None or low is None or high is None or not 0 < high - low < math.inf:
        return number(value)
    decimals = platctl.interval_decimals(low, high)
    return _with_minus(f"{round(value, decimals) + 0.0:.{decimals}f}")


def span(low: float | None, high: float | None) -> str:
    if low is None or high is None or not math.isfinite(high - low):
        return BLANK
    return f"{within(low, low, high)} to {within(high, low, high)}"


def chance(share: float | None) -> str:
    """Never 0% or 100%: no model is that sure."""
    if share is None or math.isnan(share):
        return BLANK
    return platctl.percent(share)


def share(value: float | None) -> str:
    return BLANK if value is None or math.isnan(value) else _with_minus(f"{value:.0%}")


def when(moment: date | None) -> str:
    """A plant's own time, which has no zone. Midnight is taken for a day without a time."""
    if isinstance(moment, datetime) and moment.time() != time():
        return f"{moment:%Y-%m-%d %H:%M}"
    return BLANK if moment is None else f"{moment:%Y-%m-%d}"


def stamp(moment: datetime | None) -> str:
    """The time of one of the store's own records."""
    return BLANK if moment is None else f"{moment:%Y-%m-%d %H:%M} UTC"


def cell(value: object) -> str:
    """Any value of a frame. Whole numbers have no separators, since many are IDs."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return number(value)
    if isinstance(value, date):
        return when(value)
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return BLANK if value is None else str(value)


def _with_minus(text: str) -> str:
    return "−" + text[1:] if text.startswith("-") else text
