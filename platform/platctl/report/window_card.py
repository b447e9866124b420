"""A window as a card for the control room: one page, with no script and nothing to fetch."""

from datetime import UTC, datetime
from decimal import Decimal
from importlib.metadata import version
from itertools import accumulate
from typing import Any

from platctl.decisions.practice.window.answer import Window
from platctl.mentions import reworded
from platctl.plant.specs import percent
from platctl.report.templating import templates

# The letters of small print that fit beside six ranges, and those of warnings beside large figures.
_SMALL_PRINT, _FEW_WARNINGS, _FEW_RANGES = 1500, 300, 3


def card_of(window: Window) -> str:
    notes = [*map(_worded, window.notes)]
    warned = len(" ".join([window.limits, *window.shortfalls, *window.warnings]))
    fitting = sum(letters <= _SMALL_PRINT - 1.5 * warned for letters in accumulate(map(len, notes)))
    page = templates(worded=_worded).get_template("window/card.html")
    return page.render(
        window=window,
        is_full=len(window.rows) > _FEW_RANGES or warned > _FEW_WARNINGS,
        notes=notes[:fitting],
        more=len(notes) - fitting,
        chance=percent,
        ranges=[row | _written(row) for row in window.rows.to_dicts()],
        record=window.record.to_dicts(),
        written=datetime.now(UTC),
        version=version("platctl"),
    )


def _written(row: dict[str, Any]) -> dict[str, str]:
    """A range's figures, in full and all with the same decimals."""
    figures = {name: Decimal(f"{row[name]:.12g}") for name in ("low", "aim", "high")}
    places = max(len(f"{figure:f}".partition(".")[2]) for figure in figures.values())
    return {name: f"{row[name]:.{places}f}" for name in figures}


def _worded(message: str) -> str:
    return reworded(message, lambda argument: f"--{argument.name}", lambda function, _: function)
