"""Users' text, where something else might take it for more than text."""

import re
from collections.abc import Container

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell. An apostrophe stops a spreadsheet from running it as a formula."""
    return f"'{text}" if len(text) > 1 and _FORMULA.match(text) else text


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, with a number after it if a column has that name already."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
