"""Users' text, where something else might take it for more than text."""

import re

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell. An apostrophe stops a spreadsheet from running it as a formula."""
    return f"'{text}" if len(text) > 1 and _FORMULA.match(text) else text
