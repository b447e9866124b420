"""How counts, numbers and samples read in a sentence, and keeping users' text as text."""

import math
import re
from collections.abc import Container, Mapping
from typing import Any

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell. An apostrophe stops a spreadsheet from running it as a formula."""
    return f"'{text}" if len(text) > 1 and _FORMULA.match(text) else text


def csv_cell(value: object) -> object:
    """Any value of a table, for a CSV writer."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | list):
        return spreadsheet_text(listed(value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def listed(value: object) -> str:
    """As a text for one cell: a list is its parts, and bytes are only counted."""
    if isinstance(value, list | tuple):
        return ", ".join(listed(each) for each in value if each is not None)
    return f"({len(value)} bytes)" if isinstance(value, bytes) else str(value)


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, with a number after it if a column has that name already."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def counted(count: int, noun: str) -> str:
    """Such as "1 heat" or "1,200 heats"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def significant(value: float, digits: int = 4) -> str:
    """At most so many significant digits, and every digit before the point, as a table has it."""
    return f"{value:.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value + 0.0:.{digits}g}"


def number(value: float | None, digits: int = 3) -> str:
    """So many significant digits, and every digit before the point."""
    if value is None or not math.isfinite(value):
        return "–"
    if not 1e-3 <= abs(value) < 1e12:
        return f"{value + 0.0:.{digits - 1}g}".replace("-", "−")
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0)
    return f"{value:.{decimals}f}".replace("-", "−")


def difference_unit(unit: str | None) -> str | None:
    """Of a shift or a scatter in a sentence, where "by 2%" would be read as a fiftieth."""
    return "percentage points" if unit == "%" else unit


def interval_decimals(low: float, high: float) -> int:
    """The decimals worth reading: three digits of the value, but one or two of the width."""
    least = -math.floor(math.log10(high - low))
    wanted = 2 - math.floor(math.log10(max(abs(low), abs(high))))
    return min(max(min(wanted, least + 1), least, 0), 6)


def limit_range(minimum: float | None, maximum: float | None) -> str:
    """Such as "1100–1300" or "≥ 9", and empty without a limit."""
    if minimum is None:
        return "" if maximum is None else f"≤ {maximum:g}"
    if maximum is None:
        return f"≥ {minimum:g}"
    return f"{minimum:g}{' to ' if minimum < 0 else '–'}{maximum:g}"


def per_step(row: Mapping[str, Any]) -> str:
    """The step that a ranking's row gives its slope for: "per 0.01%" or "per 10 K"."""
    unit = row["slope_per_unit"] or ""
    step = f"{row['slope_per']:.12f}".rstrip("0").rstrip(".")
    return f"per {step}{' ' * (unit not in ('', '%'))}{unit}"


def sample_name(sample: Mapping[str, Any]) -> str:
    """What the plant knows a sample by: its heat, else its own key, else its row in the file."""
    if sample["heat"]:
        return f"heat {sample['heat']}"
    return f"sample {sample['sample']}" if sample["sample"] else f"row {sample['source_row']}"
