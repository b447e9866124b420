"""Everything that reaches the terminal. Users' text is printed as text, never as markup."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING

from platctl.plant.text import spreadsheet_text
from platctl.progress import Progress
from platctl_cli.wording import in_own_words

if TYPE_CHECKING:
    import polars as pl
    from rich.console import Console

# Escape sequences and direction overrides in a header or a heat number must not steer a terminal.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def say(text: str = "", style: str = "", *, form: Format = Format.TABLE) -> None:
    """A line of a command's answer. Beside a csv or json table, it goes to standard error."""
    _console(stderr=form != Format.TABLE).print(
        _printable(in_own_words(text)), style=style, soft_wrap=True
    )


def note(text: str, style: str = "") -> None:
    """A line about the work, on standard error."""
    _console(stderr=True).print(_printable(in_own_words(text)), style=style, soft_wrap=True)


def warn(text: str) -> None:
    note(f"Warning: {text}", "yellow")


def error(text: str) -> None:
    note(f"Error: {text}", "red")


def table(frame: "pl.DataFrame", form: Format = Format.TABLE, title: str = "") -> None:
    rows(frame.columns, frame.iter_rows(), form, title)


def rows(
    columns: Sequence[str],
    values: Iterable[Sequence[object]],
    form: Format = Format.TABLE,
    title: str = "",
) -> None:
    if form == Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(_csv_cell(name) for name in columns)
        writer.writerows([_csv_cell(value) for value in row] for row in values)
    elif form == Format.JSON:
        records = [dict(zip(columns, map(_finite, row), strict=True)) for row in values]
        print(json.dumps(records, indent=1, ensure_ascii=False, default=str))
    else:
        _draw(columns, list(values), title)


def number(value: float, digits: int = 4) -> str:
    """So many significant digits, and every digit before the point."""
    return f"{value:.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def interval(value: float | None, low: float | None, high: float | None) -> str:
    """A value with its bounds, all to the digit that the interval's width makes worth reading."""
    if value is None:
        return ""
    if low is None or high is None or not 0 < high - low < math.inf:
        return number(value)
    # Three digits of the value, but at least one of the width and at most two.
    least = -math.floor(math.log10(high - low))
    wanted = 2 - math.floor(math.log10(max(abs(low), abs(high))))
    decimals = min(max(min(wanted, least + 1), least, 0), 6)
    return f"{value:.{decimals}f} ({low:.{decimals}f} to {high:.{decimals}f})"


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere, such as in a scheduler's log, nothing."""
    from rich import progress as bars

    console = _console(stderr=True)
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )

    def report(task: str, done: int, total: int | None) -> None:
        task = _printable(task)
        if not display.tasks or display.tasks[0].description != task:
            for old in display.task_ids:
                display.remove_task(old)
            display.add_task(task, total=total)
        display.update(display.task_ids[0], completed=done, total=total)

    with display:
        yield report


def _draw(columns: Sequence[str], values: list[Sequence[object]], title: str) -> None:
    """Align the columns. No cell is ever cut or folded: a number cut short is a wrong number."""
    from rich.cells import cell_len

    cells = [[_cell(value).replace("\n", " ") for value in row] for row in [columns, *values]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(type(row[i]) in (int, float) for row in values) for i in range(len(columns))]

    def line(row: list[str]) -> str:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        parts = zip(row, gaps, numeric, strict=True)
        return "  ".join(gap + cell if right else cell + gap for cell, gap, right in parts).rstrip()

    if title:
        say(title, "bold")
    say(line(cells[0]), "cyan")
    say(line(["─" * width for width in widths]), "dim")
    for row in cells[1:]:
        print(line(row))


def _cell(value: object) -> str:
    match _finite(value):
        case None:
            return ""
        case bool(flag):
            return "yes" if flag else "no"
        case float(amount):
            return number(amount)
        case datetime() as moment:
            return moment.isoformat(" ", "seconds")
        case other:
            return _printable(str(other))


def _csv_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return spreadsheet_text(_printable(value) if sys.stdout.isatty() else value)
    return _finite(value)


def _finite(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _printable(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _console(*, stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)
