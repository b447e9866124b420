"""A table of cells as its source holds them: no type is guessed while reading."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import polars as pl

from platctl.errors import unknown_name
from platctl.ingest.spool import Piece, Spool
from platctl.plant.text import unused_name
from platctl.progress import Progress

# Leads the text of a cell that its source holds as a number, whose point is a decimal point
# whatever the text cells around it use.
TYPED = "\ue000"
_PADDING = " \t\r\n\xa0\u3000\u200b\ufeff\x00"
_PLAIN_KEY = r"^[A-Za-z_-]*[0-9][A-Za-z0-9_/-]*$"
_NO_TEXT = ["", "NULL", "\\N", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"]
NO_VALUE = [*_NO_TEXT, "N/A", "NA", "N.A.", "NAN", "NONE", "-", "--", "---", "–", "—", "?", "/"]


@dataclass
class Sheet:
    """Each chunk has `row` (the line, from 1), `problem` (why the row is unusable) and one column
    per header, named by its position, of text or of the source's own numbers."""

    place: str
    headers: list[str]
    chunks: list[Piece] = field(default_factory=list)
    rows: int = 0
    units: dict[str, str] = field(default_factory=dict)
    unnamed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    lines_skipped: int = 0
    # True where 1.234 may well be a thousand and more: in text that no commas delimit.
    points_may_group: bool = False
    # False where it is known that no cell holds a comma.
    commas: bool = True
    # The sheet of a workbook, and all that it has.
    page: str = ""
    pages: list[str] = field(default_factory=list)
    # True for text files and workbooks, in which people and spreadsheets have had a hand.
    saved: bool = False
    # For each column that repeats an earlier one's header, that header.
    twins: dict[str, str] = field(default_factory=dict)
    # By the line from which they count, the units that differ from `units`.
    later_units: dict[int, dict[str, str]] = field(default_factory=dict)
    durations: set[str] = field(default_factory=set)
    times_of_day: set[str] = field(default_factory=set)
    # What was not taken as it stands. A load records it, since it decides which rows there are.
    findings: set[str] = field(default_factory=set)

    def fill(
        self, chunks: Iterable[pl.DataFrame], spool: Spool, progress: Progress, total: int | None
    ) -> None:
        """Take the rows of a source that has no lines. They count from 1."""
        for chunk in chunks:
            rows = pl.int_range(pl.len(), dtype=pl.Int64) + self.rows + 1
            self.chunks.append(spool(chunk.with_columns(row=rows, problem=pl.lit(None, pl.String))))
            self.rows += chunk.height
            progress(f"Reading {self.place}", self.rows, total)

    def header(self, typed: str, argument: str | None = None) -> str:
        """The header that a user means, in this `argument`."""
        if (found := find_header(typed, self.headers)) is not None:
            return found
        cause, place = f"{self.place} has no column {typed}.", self.place
        raise unknown_name(cause, typed, self.headers, argument=argument, place=place, column=typed)

    def column(self, typed: str) -> Iterator[pl.Series]:
        """A column's cells, chunk by chunk."""
        position = self.position(typed)
        return (chunk(position)[position] for chunk in self.chunks)

    def position(self, typed: str) -> str:
        return str(self.headers.index(self.header(typed)))


def find_header(typed: str, headers: Sequence[str]) -> str | None:
    """An exact match, else the only one in another case, else a headerless column's number."""
    typed = tidy_header(typed)
    if typed in headers:
        return typed
    alike = [h for h in headers if h.casefold() in (typed.casefold(), f"column_{typed}")]
    return alike[0] if len(alike) == 1 else None


def tidy_header(text: str) -> str:
    text = unicodedata.normalize("NFC", text).replace(TYPED, "").replace("\x00", "")
    return " ".join(text.strip(_PADDING).split())


def new_sheet(place: str, written: Sequence[str]) -> Sheet:
    """An empty sheet, in which every column has a name of its own."""
    sheet = Sheet(place, [])
    given = [tidy_header(text) for text in written]
    taken, seen = set(given), set()
    for number, header in enumerate(given, 1):
        is_first = header and header not in seen
        name = header if is_first else unused_name(header or f"column_{number}", taken)
        if not header:
            sheet.unnamed.append(name)
        elif name != header:
            sheet.twins[name] = header
            sheet.notes.append(f"{place}: column {number} is also called {header}; it is {name}.")
        seen.add(header)
        taken.add(name)
        sheet.headers.append(name)
    return sheet


def cell_text(value: object) -> str:
    """The text of a cell from a database or a workbook."""
    match value:
        case None:
            return ""
        case float() | Decimal():
            whole = abs(float(value)) < 1e18 and value == int(value)
            return str(int(value)) if whole else f"{TYPED}{float(value)!r}"
        case datetime() if value.tzinfo and 1 < value.year < 9999:
            return str(value.astimezone(UTC).replace(tzinfo=None))
        case timedelta() if value.days >= 0:
            hours, rest = divmod(value, timedelta(hours=1))
            return f"{hours}{str(rest)[1:]}"
        case bytes():
            # MySQL's BIT(1) is one byte.
            return str(value[0]) if value in (b"\0", b"\1") else value.decode(errors="replace")
        case _:
            return str(value)


def file_cell_text(value: object) -> str:
    """A file's own type for a duration is marked. A database may use it for a time of day."""
    return TYPED * isinstance(value, timedelta) + cell_text(value)


def trimmed(cells: pl.Expr) -> pl.Expr:
    return cells.str.strip_chars(_PADDING)


def texts(cells: pl.Series, *, key: bool = False) -> pl.Series:
    """Cells as trimmed text, null where blank. As a key, 123.0 is 123 and N/A is blank."""
    if cells.dtype == pl.String and cells.str.contains(_PLAIN_KEY).all():
        return cells
    text = pl.first().cast(pl.String).str.replace_all(f"[{TYPED}\\x00]", "")
    text = trimmed(text).str.replace_all("\xa0", " ").str.normalize("NFC")
    if key:
        # Exports write ="00123" so that Excel keeps the zeros.
        text = text.str.replace(r'^="(.*)"$', "${1}")
    if key or cells.dtype.is_float():
        text = text.str.replace(r"^(-?[0-9]+)[.,]00?$", "${1}")
    blank = NO_VALUE if key or cells.dtype.is_float() else _NO_TEXT
    tidy = cells.to_frame().select(text)
    stated = pl.when(~pl.first().str.to_uppercase().is_in(blank)).then(pl.first())
    return tidy.select(stated).to_series()
