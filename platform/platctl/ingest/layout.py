"""Finding the table among a file's lines: its header, its units, and the lines that are no data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import polars as pl

from platctl.errors import PlatctlError, listing
from platctl.ingest import limits
from platctl.ingest.sheet import NO_VALUE, TYPED, Sheet, new_sheet, tidy_header
from platctl.ingest.spool import Spool
from platctl.plant.units import is_unit
from platctl.progress import Progress

# A line's number, from 1, and its cells.
Line = tuple[int, list[str]]

HEAD_LINES = 200
_NUMBER = re.compile(rf"{TYPED}?[<>≤≥]? ?[-+−]?[.,]?\d[\d.,\s']*([eE][-+]?\d+)? ?%?")
_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|summe|gesamt|average|avg|mean|mittelwert|min(imum)?|max(imum)?"
    r"|std?\.? ?dev|standard deviation|median|count|anzahl|合计|总计|小计|平均值?)"
    r"( of \d+( \w+)?| \(.*\))? ?:?",
    re.IGNORECASE,
)
_TALLY = re.compile(r"\d+ [^\W\d]{4,}")


def tabulate(
    place: str, lines: Iterable[Line], spool: Spool, progress: Progress, *, header: bool, cut: bool
) -> Sheet:
    """`cut` says that a line may end at its last filled cell, as a workbook's do."""
    lines = iter(lines)
    head = list(islice(lines, HEAD_LINES))
    filled = [line for line in head if _filled(line[1])]
    if not filled:
        raise PlatctlError(f"{place} is empty. Check the export that wrote it.")
    limits.check_columns(place, max(len(cells) for _, cells in filled))
    top, titles = filled[_header_index(place, filled)] if header else (0, [])
    below = [cells for number, cells in filled if number > top]
    width = _width(titles, below, cut)
    sheet = new_sheet(place, (titles + [""] * width)[:width])
    repeats = [_tidy(titles)]
    if header and below and (_is_units(below[0]) or _has_unit_over_number(*below[:2])):
        repeats.append(_tidy(below[0]))
        units = (cell.strip("[]() ") for cell in map(tidy_header, below[0]))
        sheet.units = {
            h: unit for h, unit in zip(sheet.headers, units, strict=False) if unit not in NO_VALUE
        }
    rows = _data(sheet, chain(head, lines), top, repeats, cut)
    sheet.commas = False
    while part := list(islice(rows, limits.rows_per_chunk(width))):
        if not sheet.rows and _ends_in_sums([cells for _, _, cells in part]):
            sheet.lines_skipped += 1
            sheet.notes.append(f"{place}: line {part.pop()[0]} is skipped: it sums those above it.")
        _add_chunk(sheet, part, spool)
        progress(f"Reading {place}", sheet.rows, None)
    return sheet


def holds_table(head: list[Line]) -> bool:
    wide = [cells for _, cells in head if len(_filled(cells)) > 1]
    return len(wide) > 1 and any(_is_number(cell) for cells in wide[1:] for cell in cells)


def _header_index(place: str, lines: list[Line]) -> int:
    """The fullest line of words above the first line of data."""
    counts = [len(_filled(cells)) for _, cells in lines]
    span = max(counts)
    wide = [i for i, count in enumerate(counts) if count == span or count > max(2, span / 2)]
    data = next((i for i in wide if _has_value(lines[i][1])), None)
    if data is None:
        return wide[0]
    above = [i for i in range(data) if counts[i] > min(1, span - 1) and not _has_value(lines[i][1])]
    if above := [i for i in above if i == above[0] or not _is_units(lines[i][1])]:
        # Of equally full lines the first counts, unless a blank line parts it from the table.
        return max(above, key=lambda i: (len(set(_filled(lines[i][1]))), lines[i][0] - i, -i))
    cells = lines[data][1]
    below = lines[data + 1][1] if data + 1 < len(lines) else []
    # A word that recurs among the values is a marker for a missing one, and no column's name.
    markers = {cell for _, other in lines[data + 1 :] if other != cells for cell in _filled(other)}
    pairs = zip(map(str.strip, cells), below, strict=False)
    if any(_is_number(b) and not _has_value([a]) for a, b in pairs if a and a not in markers):
        return data
    raise PlatctlError(
        f"{place} row {lines[data][0]} holds values, and no line above it names the columns."
        " Add a header, or give --no-header (in a mapping, header = false)."
    )


def _width(titles: list[str], below: list[list[str]], cut: bool) -> int:
    lengths = [len(cells) for cells in below]
    if cut:
        return max([_length(titles), *(_length(cells) for cells in below)])
    if not titles:
        return max(set(lengths), key=lengths.count)
    used = max((_length(cells) for cells in below), default=0)
    return max(_length(titles), min(used, len(titles)))


def _data(
    sheet: Sheet, lines: Iterable[Line], top: int, repeats: list[list[str]], cut: bool
) -> Iterator[tuple[int, str | None, list[str]]]:
    width = len(sheet.headers)
    titles = {cell for cells in repeats for cell in cells}
    passed = []
    for number, cells in lines:
        first = next((cell for cell in map(str.strip, cells) if cell), None)
        if number == top:
            continue
        if number < top or first is None or _is_remark(first, cells, width, cut):
            sheet.lines_skipped += 1
            passed += [number] if first else []
        elif tidy_header(first) in titles and _repeats(sheet, number, cells, repeats):
            sheet.lines_skipped += 1
            passed.append(number)
        elif len(cells) == width:
            yield number, None, cells
        elif _filled(cells[width:]) or (len(cells) < width and not cut):
            yield number, f"the row has {len(cells)} cells, and the table {width}", [""] * width
        else:
            yield number, None, (cells + [""] * width)[:width]
    if passed:
        sheet.notes.append(
            f"{sheet.place}: skipped as title, header, units or totals: line {listing(passed)}."
        )


def _is_remark(first: str, cells: list[str], width: int, cut: bool) -> bool:
    if _SUMMARY.fullmatch(first):
        return all(_has_value([cell]) or _TALLY.fullmatch(cell) for cell in _filled(cells)[1:])
    if len(cells) < width and not cut:
        return len(cells) == 1 and (" " in first or not any(map(str.isdigit, first)))
    return first.startswith("```")


def _ends_in_sums(rows: list[list[str]]) -> bool:
    """Whether the last row has no label, and each of its cells is the sum of its column."""
    filled = [at for at, cell in enumerate(rows[-1]) if cell.strip()]
    if len(rows) < 3 or len(filled) < 2 or not all(row[0].strip() for row in rows[:-1]):
        return False
    for at in filled:
        cells = pl.Series([row[at] for row in rows]).str.strip_chars(f" {TYPED}")
        values = cells.str.replace(",", ".").cast(pl.Float64, strict=False)
        total, parts = values[-1], values[:-1].drop_nulls()
        if not at or not total or len(parts) < 2 or abs(parts.sum() / total - 1) > 1e-3:
            return False
    return True


def _repeats(sheet: Sheet, number: int, cells: list[str], repeats: list[list[str]]) -> bool:
    tidy = _tidy(cells)
    if tidy not in repeats and len(set(_filled(tidy)) & set(repeats[0])) > max(1, len(tidy) / 2):
        raise PlatctlError(
            f"{sheet.place} row {number} starts a table with other columns, or in another order."
            " Save each table as a file of its own."
        )
    return tidy in repeats


def _is_units(cells: list[str]) -> bool:
    stated = [cell for cell in _filled(cells) if cell not in NO_VALUE and cell != "[-]"]
    # A lone letter, such as A or N, is as likely a grade or a marker.
    units = [
        cell
        for cell in stated
        if (is_unit(cell.strip("[]() ")) and not (len(cell) == 1 and cell.isupper()))
        or cell[0] + cell[-1] in ("[]", "()")
    ]
    return bool(units) and 2 * len(units) >= len(stated) and not any(map(_is_number, stated))


def _has_unit_over_number(cells: list[str], below: Sequence[str] = ()) -> bool:
    """A row of units in which most words are the plant's own, such as pcs or code."""
    pairs = zip(map(str.strip, cells), below, strict=False)
    found = any(len(cell) > 1 and is_unit(cell) and _is_number(under) for cell, under in pairs)
    return found and not any(map(_is_number, cells))


def _add_chunk(sheet: Sheet, rows: list[tuple[int, str | None, list[str]]], spool: Spool) -> None:
    numbers, problems, cells = zip(*rows, strict=True)
    flat, width = pl.Series(list(chain.from_iterable(cells)), dtype=pl.String), len(sheet.headers)
    columns = (flat.gather_every(width, column).alias(str(column)) for column in range(width))
    places = pl.Series("row", numbers, pl.Int64), pl.Series("problem", problems, pl.String)
    sheet.chunks.append(spool(pl.DataFrame([*places, *columns])))
    sheet.rows += len(rows)
    sheet.commas = sheet.commas or flat.str.contains(r"[,，]|\..*\.").any()


def _length(cells: list[str]) -> int:
    """The position of the last filled cell."""
    return next((end for end in range(len(cells), 0, -1) if tidy_header(cells[end - 1])), 0)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell]


def _tidy(cells: list[str]) -> list[str]:
    return [tidy_header(cell) for cell in cells[: _length(cells)]]


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def _has_value(cells: list[str]) -> bool:
    # Na is sodium, and a dash may stand in a row of units.
    return any(_is_number(cell) or (cell in NO_VALUE and len(cell) > 2) for cell in _filled(cells))
