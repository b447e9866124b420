"""Fitting prose and tables to a width. Nothing is dropped, and a number is never cut or folded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, zip_longest

# A line, and its style.
Line = tuple[str, str]

_GAP = 2
_NARROWEST_TEXT = 16
_WORD = re.compile(r" *\S+")
_WORD_OR_QUOTED_COMMAND = re.compile(r" *(?:\S*`[^`]*`\S*|\S+)")
_NUMBER_OR_LETTER = re.compile(r"[-+−]?\d(?:[.,]?\d){0,24}(?:e[-+]?\d+)?%?|.")
# Such as a time, or a value with its interval and its chance.
_FIGURE = re.compile(r"[-+−<>\d.,:%*()e ]+(?: to [-+−<>\d.,%*†‡()e ]+)?")


def width_of(text: str) -> int:
    """In the terminal's columns, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def wrapped(text: str, width: int | None, indent: str = "") -> list[str]:
    """The lines of a paragraph. `indent` begins each but the first."""
    if width is None or width_of(text) <= width:
        return [text]
    lines = [""]
    for piece in _pieces(text, width - len(indent)):
        if lines[-1] and width_of(lines[-1] + piece) > width:
            lines.append(indent + piece.lstrip())
        else:
            lines[-1] += piece
    return lines


def _pieces(text: str, width: int) -> Iterator[str]:
    """The largest parts that fit a line, each with the spaces before it."""
    for phrase in _WORD_OR_QUOTED_COMMAND.findall(text):
        for word in [phrase] if width_of(phrase.strip()) <= width else _WORD.findall(phrase):
            yield from (
                [word] if width_of(word.strip()) <= width else _NUMBER_OR_LETTER.findall(word)
            )


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[str]
    is_numeric: bool
    width: int

    @staticmethod
    def of(name: str, cells: Sequence[str], is_numeric: bool) -> "Column":
        return Column(name, cells, is_numeric, max(map(width_of, [name, *set(cells)])))

    def narrowest(self, most: int) -> "Column":
        """As narrow as it still reads well. Only a word that is wider than `most` is parted."""
        whole = [min(most, width_of(word)) for word in self.name.split()]
        for cell in set(self.cells):
            size = width_of(cell)
            if self.is_numeric or size <= _NARROWEST_TEXT or _FIGURE.fullmatch(cell):
                whole.append(size)
            else:
                longest = max(map(width_of, cell.split()), default=0)
                whole.append(max(_NARROWEST_TEXT, min(most, longest)))
        return replace(self, width=max(whole, default=0))

    def padded(self, text: str) -> str:
        gap = " " * (self.width - width_of(text))
        return gap + text if self.is_numeric else text + gap


def table(
    columns: Sequence[Column], width: int | None, keys: int | None, together: int = 0
) -> Iterator[Line]:
    """A table that is too wide wraps its text, and then goes on in blocks.

    Each block repeats the first `keys` columns: by default, as many as tell the rows apart.
    Rather than part the first `together` columns, it lists each row by itself.
    """
    if width is None or _span(columns) <= width:
        return _block(columns)
    narrow = [column.narrowest(width // 2) for column in columns]
    widest = {id(narrowed): column.width for narrowed, column in zip(narrow, columns, strict=True)}
    if _span(narrow) <= width:
        return _block(_widened(narrow, widest, width))
    blocks = _blocks(narrow, width, keys)
    is_parted = together > 0 and not any(each is narrow[together - 1] for each in blocks[0])
    if len(columns[0].cells) == 1 or is_parted or any(_span(block) > width for block in blocks):
        return _named_values(columns, width)
    first, *further = (_widened(block, widest, width) for block in blocks)
    repeated = sum(a is b for a, b in zip(blocks[0], blocks[-1], strict=False))
    drawn = (chain([("", "")], _block(_with_cells(block, repeated))) for block in further)
    return chain(_block(first), *drawn)


def _with_cells(block: list[Column], keys: int) -> list[Column]:
    """Without the rows that would only repeat their keys."""
    filled = [any(row) for row in zip(*(column.cells for column in block[keys:]), strict=True)]
    return [replace(column, cells=list(compress(column.cells, filled))) for column in block]


def _span(columns: Sequence[Column]) -> int:
    return sum(column.width + _GAP for column in columns) - _GAP


def _blocks(columns: list[Column], width: int, keys: int | None) -> list[list[Column]]:
    count = _key_count(columns, width // 2) if keys is None else keys
    numbers = [] if count else [str(row + 1) for row in range(len(columns[0].cells))]
    repeated = columns[:count] or [Column.of("#", numbers, True)]
    blocks = [repeated + columns[count : count + 1]]
    for column in columns[count + 1 :]:
        if _span([*blocks[-1], column]) > width:
            blocks.append(list(repeated))
        blocks[-1].append(column)
    return blocks


def _key_count(columns: list[Column], width: int) -> int:
    """How many leading columns tell the rows apart within this width; 0 if they cannot."""
    for count in range(1, len(columns)):
        if _span(columns[:count]) > width:
            break
        names = set(zip(*(column.cells for column in columns[:count]), strict=True))
        if len(names) == len(columns[0].cells):
            return count
    return 0


def _widened(columns: list[Column], widest: dict[int, int], width: int) -> list[Column]:
    """The spare room goes to the columns that lack only a little, and evenly to the others."""
    spare, extra = width - _span(columns), {}
    wants = {at: widest.get(id(c), c.width) - c.width for at, c in enumerate(columns)}
    for served, at in enumerate(sorted(wants, key=wants.__getitem__)):
        is_met = wants[at] <= min(spare, _NARROWEST_TEXT // 2)
        extra[at] = wants[at] if is_met else min(wants[at], spare // (len(wants) - served))
        spare -= extra[at]
    return [replace(column, width=column.width + extra[at]) for at, column in enumerate(columns)]


def _block(columns: Sequence[Column]) -> Iterator[Line]:
    def lines(texts: Sequence[str]) -> Iterator[str]:
        parts = (wrapped(text, c.width) for c, text in zip(columns, texts, strict=True))
        for line in zip_longest(*parts, fillvalue=""):
            yield gap.join(map(Column.padded, columns, line)).rstrip()

    gap = " " * _GAP
    yield from ((line, "cyan") for line in lines([column.name for column in columns]))
    yield gap.join("─" * column.width for column in columns).rstrip(), "dim"
    # Each distinct text is measured once. One that is too wide has no entry.
    fitted = [{t: c.padded(t) for t in set(c.cells) if width_of(t) <= c.width} for c in columns]
    body = []
    for row in zip(*(column.cells for column in columns), strict=True):
        try:
            body.append(gap.join(map(dict.__getitem__, fitted, row)).rstrip())
        except KeyError:
            body += lines(row)
    if body:
        yield "\n".join(body), ""


def _named_values(columns: Sequence[Column], width: int) -> Iterator[Line]:
    """Each row as lines of name and value."""
    names = Column.of("", [column.name for column in columns], False)
    names = replace(names, width=min(names.width, width // 3))
    indent = " " * (names.width + _GAP)
    for row, cells in enumerate(zip(*(column.cells for column in columns), strict=True)):
        if row:
            yield "", ""
        for name, cell in zip(names.cells, cells, strict=True):
            *above, last = wrapped(name, names.width)
            text = names.padded(last) + " " * _GAP
            first, *rest = wrapped(cell.strip(), width - len(indent))
            lines = [*above, (text + first).rstrip(), *(indent + line for line in rest)]
            yield "\n".join(lines), ""
