"""The lines that name a table's columns. A name may run over several, or stand under a group's."""

import re
from collections import Counter
from dataclasses import dataclass, field

from platctl.errors import Code, PlatctlError
from platctl.ingest.notation.headers import built_in, header_unit
from platctl.ingest.readers.layout.line_kinds import (
    Line,
    filled,
    has_digit,
    has_value,
    is_number,
    is_units,
    length,
    padded,
    units_in,
)
from platctl.ingest.sheet import tidy_header
from platctl.plant.results import result_name
from platctl.plant.units import converts, is_unit

_MOST_LINES_ABOVE = 2
_LABELS = ("heat", "billet", "sample", "grade", "dimension", "condition", "void")


@dataclass
class Heading:
    """`main` is the number of the fullest of its `lines`. `units` are by column, from groups."""

    main: int = 0
    lines: list[Line] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    units: dict[int, str] = field(default_factory=dict)


def find_heading(place: str, lines: list[Line]) -> Heading:
    """`lines` are a file's first that are not blank."""
    main = top = bottom = _fullest(place, lines)
    while _continues(lines, bottom):
        bottom += 1
    heading = Heading(lines[main][0], names=lines[bottom][1])
    for index in range(bottom - 1, main - 1, -1):
        _put_above(heading, lines[index][1], needed=True)
    rows = [cells for _, cells in lines[bottom + 1 :]]
    while top > max(0, main - _MOST_LINES_ABOVE) and _may_lead(lines[top - 1], lines[top]):
        top -= 1
        _put_above(heading, lines[top][1], needed=_fills_gap(lines[top][1], heading.names, rows))
    heading.lines = lines[top : bottom + 1]
    return heading


def heading_of_levels(levels: list[list[str]]) -> Heading:
    """The heading of a frame, whose lines are known. Each column repeats its group's title."""
    units: dict[int, str] = {}
    if len(levels) > 1 and is_units(levels[-1]):
        *levels, last = levels
        units = units_in(last, range(len(last)))
    heading = Heading(names=levels[-1], units=units)
    for titles in reversed(levels[:-1]):
        goes_on = zip(titles, ["", *titles], heading.names, ["", *heading.names], strict=False)
        upper = ["" if title == left and a and b else title for title, left, a, b in goes_on]
        _put_above(heading, upper, needed=True)
    return heading


def _fullest(place: str, lines: list[Line]) -> int:
    """The fullest line of words above the first line of data."""
    counts = [len(filled(cells)) for _, cells in lines]
    span = max(counts)
    wide = [i for i, count in enumerate(counts) if count == span or count > max(2, span / 2)]
    data = next((i for i in wide if has_value(lines[i][1])), None)
    if data is None:
        return wide[0]
    above = [i for i in range(data) if counts[i] > min(1, span - 1) and not has_value(lines[i][1])]
    if above := [i for i in above if i == above[0] or not is_units(lines[i][1])]:
        # Of equally full lines the first counts, unless a blank line parts it from the table.
        return max(above, key=lambda i: (len(set(filled(lines[i][1]))), lines[i][0] - i, -i))
    cells = lines[data][1]
    below = lines[data + 1][1] if data + 1 < len(lines) else []
    # A word that recurs among the values is a marker for a missing one, and no column's name.
    markers = {cell for _, other in lines[data + 1 :] if other != cells for cell in filled(other)}
    pairs = zip(map(str.strip, cells), below, strict=False)
    if any(is_number(b) and not has_value([a]) for a, b in pairs if a and a not in markers):
        return data
    raise PlatctlError(
        f"{place} row {lines[data][0]} holds values, and no line above it names the columns.",
        "Add a header, or give `header=False` (in a mapping, header = false).",
        code=Code.UNCLEAR_NOTATION,
        argument="header",
        place=place,
        row=lines[data][0],
    )


def _continues(lines: list[Line], index: int) -> bool:
    """Whether the next line has more of the names, and is no row whose values are still to come."""
    if index + 2 >= len(lines):
        return False
    cells = lines[index + 1][1]
    rows = [row for _, row in lines[index + 2 :] if any(map(is_number, row))]
    if not rows or has_value(cells) or is_units(cells, lines[index + 2][1]):
        return False
    columns = zip(*(padded(row, len(cells)) for row in rows), strict=True)
    words = [(c.strip(), filled(col)) for c, col in zip(cells, columns, strict=True) if c.strip()]
    over_numbers = [word for word, column in words if any(map(is_number, column))]
    is_key = any(has_digit(w) and w not in over_numbers and column for w, column in words)
    is_marker = any(word in column for word, column in words)
    # A lone word in the first column is the title of a section.
    is_name = length(cells) > 1 and any(char.isalpha() for char in "".join(over_numbers))
    return is_name and not is_key and not is_marker and not _is_pending(lines[index][1], cells)


def _is_pending(names: list[str], cells: list[str]) -> bool:
    """A key without digits, and words such as `open` in place of the catalogue's numbers."""
    pairs = zip(names[1:], map(str.strip, cells[1:]), strict=False)
    under = [word for name, word in pairs if word and built_in(name) and _unit_below(name, word)]
    words = filled(cells[1:])
    is_repeated = bool(under) and len(words) > 1 and len(set(words)) == 1
    return (
        bool(cells[0].strip()) and (is_repeated or len(under) > 1) and not any(map(is_unit, under))
    )


def _may_lead(line: Line, below: Line) -> bool:
    """Whether a line is no title, and no remark such as `Date:` and a date."""
    words = filled(line[1])
    is_remark = any(word.endswith(":") or word[0].isdigit() for word in words)
    return line[0] + 1 == below[0] and length(line[1]) > 1 and not is_remark


def _fills_gap(upper: list[str], names: list[str], rows: list[list[str]]) -> bool:
    names = padded(names, len(upper))
    gaps = [at for at, word in enumerate(upper) if word.strip() and not names[at].strip()]
    # A first column without a name may only count the rows.
    if [row[0] for row in rows[:2]] in (["0", "1"], ["1", "2"]) and not _stands_alone(upper[0]):
        gaps = [at for at in gaps if at]
    return any(filled(row[at : at + 1]) for row in rows for at in gaps)


def _put_above(heading: Heading, upper: list[str], *, needed: bool) -> None:
    """A line that is not `needed` to name all columns only tells equal names apart."""
    width = max(len(upper), len(heading.names))
    upper, lower = ([*map(tidy_header, padded(cells, width))] for cells in (upper, heading.names))
    titles = list(upper)
    for at in range(1, width):
        if not upper[at] and lower[at] and lower[at - 1]:
            titles[at] = titles[at - 1]
    sizes, uses = Counter(titles), Counter(lower)
    heading.names = list(lower)
    for at, (title, name) in enumerate(zip(titles, lower, strict=True)):
        if not title or title == name:
            continue
        is_twin = bool(name) and uses[name] > 1 and (needed or not _stands_alone(name))
        if is_twin and len({t for t, n in zip(titles, lower, strict=True) if n == name}) > 1:
            heading.names[at] = f"{title} {name}"
        elif needed:
            heading.names[at] = _joined(title, name, is_group=sizes[title] > upper.count(title))
        first = lower[titles.index(title)]
        if heading.names[at] == title:
            unit = _unit_below(title, name)
        else:
            unit = _shared_unit(title, name, first, prefixed=heading.names[at] != name)
        if unit:
            heading.units.setdefault(at, unit)


def _joined(title: str, name: str, *, is_group: bool) -> str:
    if _stands_alone(name):
        return name
    if not name or (not is_group and _stands_alone(title)):
        return title
    is_quantity = built_in(title) or header_unit(title) or result_name(title)
    if is_group and (not is_quantity or result_name(name)):
        return name
    return f"{title} {name}"


def _unit_below(title: str, word: str) -> str | None:
    """One short word below a name from the catalogue is a remark, or else its unit."""
    is_short = 0 < len(word) <= 10 and " " not in word
    return header_unit(f"{title} ({word})", built_in(title)) if is_short else None


def _shared_unit(title: str, name: str, first: str, *, prefixed: bool) -> str | None:
    """The unit in a group's title. Its end is not marked, so it holds only for like columns."""
    unit, quantity, leader = header_unit(title), built_in(name), built_in(first)
    if not unit or header_unit(name) or re.search(r"\d ?°", title):
        return None
    if quantity is None:
        return unit if prefixed else None
    alike = quantity.step == (leader or quantity).step
    return unit if alike and converts(unit, quantity.unit) else None


def _stands_alone(name: str) -> bool:
    return name.casefold() in _LABELS or built_in(name) is not None
