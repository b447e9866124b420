"""Everything that reaches the terminal. Users' text is printed as text, never as markup."""

import csv
import json
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Any, TextIO

import typer

import platctl
from platctl_cli import layout
from platctl_cli.kept import KEPT
from platctl_cli.wording import in_own_words

if TYPE_CHECKING:
    import polars as pl
    import rich.progress

# Escape sequences and direction overrides in a header or a heat number must not steer a terminal.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_NARROWEST_TERMINAL = 20
_open_bars: "list[rich.progress.Progress]" = []

number = platctl.significant


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def width(stream: TextIO) -> int | None:
    """COLUMNS, else the terminal's width. A log or a pipe has none."""
    stated = os.environ.get("COLUMNS", "")
    try:
        columns = (stated.isdecimal() and int(stated)) or os.get_terminal_size(stream.fileno())[0]
    except (OSError, ValueError):
        return None
    return max(columns, _NARROWEST_TERMINAL) if columns else None


def is_narrower_than(columns: int) -> bool:
    return (width(sys.stdout) or columns) < columns


def say(text: str = "", style: str = "", *, form: Format = Format.TABLE) -> None:
    """A line of a command's answer. Beside a csv or json table, it goes to standard error."""
    _keep(text)
    _prose(text, style, sys.stdout if form == Format.TABLE else sys.stderr)


def relay(message: str, style: str = "", *, form: Format = Format.TABLE) -> None:
    """Say one of the library's messages, with flags and commands where it speaks of Python."""
    say(in_own_words(message), style, form=form)


def note(text: str, style: str = "") -> None:
    """A message about the work, on standard error."""
    _keep(text := in_own_words(text))
    _prose(text, style, sys.stderr)


def legend(*terms: str | tuple[str, str]) -> None:
    """What those of the words mean that are platctl's own. A pair is a header and its term."""
    pairs = [(term, term) if isinstance(term, str) else term for term in dict.fromkeys(terms)]
    meanings = [
        f"{shown}: {platctl.TERMS[term]}." for shown, term in pairs if term in platctl.TERMS
    ]
    for meaning in meanings:
        _prose(f"  {meaning}", "dim", sys.stdout)


def warn(text: str) -> None:
    note(f"Warning: {text}", "yellow")


def error(text: str) -> None:
    note(f"Error: {text}", "red")


def answer(frame: "pl.DataFrame", form: Format, name: str = "", **labels: Any) -> None:
    """Hand over the command's one table, at full precision and whatever the format.

    As csv or json it is printed here, and for people it is the command's to lay out. It is the
    first sheet of --save. `labels` are those of a `platctl.Worksheet`, such as `units`.
    """
    if form != Format.TABLE:
        _for_programs(frame.columns, frame.iter_rows(), form)
    if kept := KEPT.get():
        kept.answer = platctl.Worksheet(name, frame, **labels)


def answer_rows(
    columns: Sequence[str], values: Iterable[Sequence[object]], form: Format, **labels: Any
) -> Iterator[Sequence[object]]:
    """As `answer`, for rows that may be too many to hold. Returns those that are not printed."""
    remaining = iter(values)
    if kept := KEPT.get():
        held = list(islice(remaining, platctl.WORKSHEET_ROWS + 1))
        kept.answer, remaining = platctl.Worksheet("", held, columns, **labels), iter(held)
        kept.answer.check()
    if form != Format.TABLE:
        _for_programs(columns, remaining, form)
    return remaining


def beside(name: str, frame: "pl.DataFrame | None", **labels: Any) -> None:
    """Hand over a further table, which --save puts on a sheet of its own unless it is empty."""
    if (kept := KEPT.get()) and frame is not None and len(frame):
        kept.beside.append(platctl.Worksheet(name, frame, **labels))


def fact(name: str, value: object) -> None:
    """What the answer rests on, for the last sheet of --save."""
    if kept := KEPT.get():
        kept.facts[name] = value


def table(frame: "pl.DataFrame", *, title: str = "") -> None:
    rows(frame.columns, frame.iter_rows(), title=title)


def with_messages(frame: "pl.DataFrame", *names: str) -> "pl.DataFrame":
    """The frame with the library's messages in these columns worded as `relay` does."""
    for name in set(names) & set(frame.columns):
        texts = [text for text in frame[name].drop_nulls().unique() if "`" in text]
        if texts:
            frame = frame.with_columns(frame[name].replace(texts, list(map(in_own_words, texts))))
    return frame


def without_blank_columns(frame: "pl.DataFrame") -> "pl.DataFrame":
    return frame[[column.name for column in frame if column.count()]] if len(frame) else frame


def without_unset_flags(frame: "pl.DataFrame", *names: str) -> "pl.DataFrame":
    """The frame without those of these columns that say no in every row."""
    return frame.drop(name for name in names if name in frame.schema and not frame[name].any())


def rows(
    columns: Sequence[str],
    values: Iterable[Sequence[object]],
    *,
    title: str = "",
    keys: int | None = None,
    together: int = 0,
    whole: bool = False,
) -> None:
    """A table for people leaves out its blank columns, unless it must be `whole`.

    `keys` is how many leading columns it repeats when it goes on in a further block, and
    `together` how many must stand in the first.
    """
    cells = list(zip(*values, strict=True)) or [()] * len(columns)
    shown = list(map(_column, columns, cells))
    if not whole and any(any(column.cells) for column in shown):
        fixed = max(keys or 0, together)
        shown[fixed:] = [column for column in shown[fixed:] if any(column.cells)]
    if title:
        _prose(title, "bold", sys.stdout)
    for line in layout.table(shown, width(sys.stdout), keys, together):
        write(*line)


def interval(value: float | None, low: float | None, high: float | None) -> str:
    """A value with its bounds, all to the digit that the interval's width makes worth reading."""
    if value is None:
        return ""
    if low is None or high is None or not 0 < high - low < math.inf:
        return number(value)
    decimals = platctl.interval_decimals(low, high)
    return f"{value:.{decimals}f} ({low:.{decimals}f} to {high:.{decimals}f})"


def command_line(text: str, indent: str = "  ", style: str = "") -> None:
    """A command to copy: where it is too long, a backslash carries it on."""
    if sys.platform == "win32":  # whose two shells have no sign for that in common
        write(indent + _printable(text), style)
        return
    most, lines = width(sys.stdout) or sys.maxsize, [indent]
    for part in re.findall(r"""(?:-\S+ (?!-))?(?:'[^']*'|"[^"]*"|\S)+""", _printable(text)):
        if lines[-1].strip() and layout.width_of(lines[-1] + part) + 2 > most:
            lines[-1:] = [lines[-1] + "\\", indent + "  "]
        lines[-1] += part + " "
    _prose("\n".join(lines).rstrip(), style, sys.stdout)


@contextmanager
def progress() -> Iterator[platctl.Progress]:
    """A bar on a terminal; elsewhere, such as in a scheduler's log, nothing."""
    if not sys.stderr.isatty():
        yield lambda task, done, total: None
        return
    from rich import progress as bars
    from rich.console import Console

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )

    def report(task: str, done: int, total: int | None) -> None:
        task = _printable(task)
        if not display.tasks or display.tasks[0].description != task:
            for old in display.task_ids:
                display.remove_task(old)
            display.add_task(task, total=total)
        display.update(display.task_ids[0], completed=done, total=total)
        if not _open_bars:
            _open_bars.append(display)
            display.start()

    try:
        yield report
    finally:
        _clear_bar()


def write(text: str, style: str = "", stream: TextIO | None = None) -> None:
    """Lines that are laid out already, and printable."""
    _clear_bar()
    stream = stream or sys.stdout
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    if style and stream.isatty() and not is_plain:
        codes = ";".join(str(_STYLES[word]) for word in style.split())
        typer.echo(f"\x1b[{codes}m{text}\x1b[0m", err=stream is sys.stderr)
    else:
        print(text, file=stream, flush=True)


def _for_programs(columns: Sequence[str], values: Iterable[Sequence[object]], form: Format) -> None:
    if form == Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        cell = _csv_on_a_terminal if sys.stdout.isatty() else platctl.csv_cell
        writer.writerow(map(cell, columns))
        writer.writerows(map(cell, row) for row in values)
    else:
        records = [dict(zip(columns, map(_finite, row), strict=True)) for row in values]
        print(json.dumps(records, indent=1, ensure_ascii=False, default=str))


def _keep(text: str) -> None:
    if (kept := KEPT.get()) and text.strip():
        kept.notes.append(text.strip())


def _clear_bar() -> None:
    """Until the next report, or a line would be printed into it."""
    while _open_bars:
        _open_bars.pop().stop()


def _prose(text: str, style: str, stream: TextIO) -> None:
    most = width(stream)
    for paragraph in _printable(text).split("\n"):
        margin = len(paragraph) - len(paragraph.lstrip(" "))
        indent = " " * min(margin + 2, 8) if margin else ""
        if paragraph.lstrip().startswith("-- "):  # a comment in SQL must stay one
            indent = "-- "
        write("\n".join(layout.wrapped(paragraph, most, indent)), style, stream)


def _column(name: str, values: Sequence[object]) -> layout.Column:
    is_numeric = not {int, float}.isdisjoint(map(type, values))
    return layout.Column.of(_cell(name), list(map(_cell, values)), is_numeric)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return number(value) if math.isfinite(value) else ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return "" if value is None else _printable(str(value)).replace("\n", " ")


def _csv_on_a_terminal(value: object) -> object:
    return _printable(cell) if isinstance(cell := platctl.csv_cell(value), str) else cell


def _finite(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _printable(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
