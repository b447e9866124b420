"""The lines of a text file, split into cells."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from platctl.errors import PlatctlError
from platctl.ingest.layout import HEAD_LINES, Line, tabulate
from platctl.ingest.options import ReadOptions
from platctl.ingest.sheet import Sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# Of encodings that read equally well, the first counts: °C in cp1252 is also a Chinese character.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "cp1250", "gb18030", "cp932", "cp949"]
# The comma comes last: it may be a decimal mark.
_DELIMITERS = ["\t", ";", "|", ","]
_SPACES = ["  ", " "]


def read_delimited(
    path: Path, place: str, reading: ReadOptions, spool: Spool, progress: Progress
) -> Sheet:
    encoding = reading.encoding or _encoding(path, place)
    try:
        name = codecs.lookup(encoding).name
        with path.open(encoding="utf-8-sig" if name == "utf-8" else name, newline="") as file:
            head = list(islice(file, HEAD_LINES))
            delimiter = _delimiter(head)
            lines = _split(place, chain(head, file), delimiter)
            sheet = tabulate(place, lines, spool, progress, header=reading.header, cut=False)
    except (LookupError, UnicodeError) as error:
        raise PlatctlError(
            f"{place} cannot be read as {encoding}. Name its encoding with --encoding (in a"
            " mapping, encoding), such as utf-8, cp1252 or gb18030."
        ) from error
    sheet.semicolons = delimiter == ";"
    sheet.commas = sheet.commas or delimiter != ","
    sheet.notes.insert(0, f"Encoding: {name}.")
    return sheet


def _encoding(path: Path, place: str) -> str:
    from charset_normalizer import from_bytes

    # Tables read like no language: all encodings that decode are ranked, and many tie.
    ranked = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=10)
    best = min(ranked, key=_rank, default=None)
    if best is None:
        raise PlatctlError(
            f"{place} is not text in a usual encoding. Save it as CSV, .xlsx or Parquet, or name"
            " its encoding with --encoding."
        )
    return min(best.could_be_from_charset, key=_ENCODINGS.index)


def _rank(match: "CharsetMatch") -> tuple[bool, float, int]:
    place = min(map(_ENCODINGS.index, match.could_be_from_charset))
    return place > 0, match.chaos, place


def _delimiter(head: list[str]) -> str:
    """The delimiter that splits most lines into the same number of cells."""
    if head and (told := re.fullmatch(r"sep=(.)\r?\n?", head[0])):
        return told[1]
    lines = [line for line in head if line.strip()]
    even = {delimiter: _even_lines(lines, delimiter) for delimiter in _DELIMITERS + _SPACES}
    sign, spaces = max(_DELIMITERS, key=even.__getitem__), max(_SPACES, key=even.__getitem__)
    # Spaces also occur within cells, so they must do clearly better.
    clearly = even[spaces] == len(lines) or even[spaces] > len(lines) / 2 > even[sign]
    return spaces if even[spaces] > even[sign] and clearly else sign


def _even_lines(lines: list[str], delimiter: str) -> int:
    widths: Counter[int] = Counter()
    with suppress(PlatctlError):
        for _, cells in _split("", lines, delimiter):
            widths[len(cells)] += len(cells) > 1
    return max(widths.values(), default=0)


def _split(place: str, lines: Iterable[str], delimiter: str) -> Iterator[Line]:
    if delimiter in _SPACES:
        lines = (line.strip() + "\n" for line in lines)
    if delimiter == "  ":
        lines, delimiter = (re.sub(r"\s{2,}(?=\S)", "\t", line) for line in lines), "\t"
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, [] if number == 1 and cells[:1] == ["sep="] else cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise PlatctlError(
            f"{place} row {number}: a quotation mark is not closed where its cell ends, or the"
            f" cell is too long ({error}). Mend that line, or export the file again."
        ) from error
