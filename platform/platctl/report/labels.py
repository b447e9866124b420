"""How names and numbers read, on the page and in a figure."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from platctl.datasets.table import Variable
from platctl.plant.text import number, per_step
from platctl.store.models.searches import Trial

Row = Mapping[str, Any]

# XML cannot hold most of these, and a direction override would reorder the numbers beside a name.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def short(text: str, most: int = 28) -> str:
    """A name that fits so many columns. The middle goes, since long names often differ last."""
    text = printable(text)
    widths = _widths(text)
    if sum(widths) <= most:
        return text
    head, tail = (sum(n < most / 2 for n in accumulate(side)) for side in (widths, widths[::-1]))
    return f"{text[:head]}…{text[-tail:]}"


def wrapped(text: str, columns: int) -> str:
    text = printable(text)
    return textwrap.fill(text, columns * len(text) // sum(_widths(text)))


def _widths(text: str) -> list[int]:
    return [2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text]


def with_unit(text: str, unit: str | None) -> str:
    return text if unit in (None, "", text) else f"{text} ({short(str(unit), 20)})"


def axis_label(variable: Variable, most: int = 28) -> str:
    return with_unit(short(variable.name, most), variable.unit)


def spaced(code: str) -> str:
    """One of our own codes, such as a step or a verdict, as words."""
    return code.replace("_", " ")


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def with_interval(row: Row) -> str:
    """An influence with its bounds."""
    value, low, high = (
        f"{row[key]:.1%}"
        if row["method"] in ("sobol", "failures") and row[key] is not None
        else number(row[key])
        for key in ("value", "low", "high")
    )
    if row["low"] is None:
        return value
    return f"{value} ({low} to {'unbounded' if row['high'] is None else high})"


def slope_text(row: Row) -> str:
    """Empty for an influence without a slope, or without evidence."""
    if row.get("slope") is None or row["verdict"] == "no_evidence":
        return ""
    return f"{'+' * (row['slope'] > 0)}{number(row['slope'])} {short(per_step(row), 24)}"


def settings_line(settings: Row) -> str:
    return ", ".join(
        f"{spaced(name)} {value:.4g}" if isinstance(value, float) else f"{spaced(name)} {value}"
        for name, value in settings.items()
    )


def trial_line(trial: Trial, trials: Sequence[Trial]) -> str:
    """A trial's settings, without those that all trials share."""
    own = trial.settings
    varied = (name for name in own if any(t.settings.get(name) != own[name] for t in trials))
    return settings_line({name: own[name] for name in varied})
