"""Finding the table among a file's lines: its header, its units, and the lines that are no data."""

from collections.abc import Iterable
from itertools import chain, islice

import polars as pl

from platctl.errors import listing
from platctl.ingest import limits
from platctl.ingest.readers.given_table import unreadable
from platctl.ingest.readers.layout.data_rows import DataRows, Row
from platctl.ingest.readers.layout.header_lines import Heading, find_heading
from platctl.ingest.readers.layout.line_kinds import (
    filled,
    is_number,
    is_units,
    length,
    padded,
    tidy,
    units_in,
)
from platctl.ingest.readers.layout.plain_lines import Cells, frame_of, split
from platctl.ingest.sheet import Sheet, new_sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress

HEAD_LINES = 200
_DITTO = ['"', "''", "”", "“", "„", "〃", '-"-', "ditto", "Ditto", "dito", "dto.", "同上"]
_DITTO += ["»", "-//-", "idem", "Idem", "то же", "То же"]


def find_table(
    place: str,
    lines: Iterable[tuple[int, Cells]],
    spool: Spool,
    progress: Progress,
    *,
    header: bool,
    cut: bool,
) -> Sheet:
    """`cut` says that a line may end at its last filled cell, as a workbook's do."""
    lines = iter(lines)
    head = [(number, split(cells)) for number, cells in islice(lines, HEAD_LINES)]
    written = [line for line in head if filled(line[1])]
    if not written:
        raise unreadable(f"{place} is empty.", "Check the export that wrote it.", place=place)
    limits.check_columns(place, max(len(cells) for _, cells in written))
    heading = find_heading(place, written) if header else Heading()
    end = heading.lines[-1][0] if header else 0
    below = [cells for number, cells in written if number > end]
    width = _width(heading.names, below, cut)
    sheet = new_sheet(place, padded(heading.names, width))
    sheet.saved, sheet.points_may_group, sheet.commas = True, True, False
    sheet.units = {sheet.headers[at]: unit for at, unit in heading.units.items()}
    example = next((cells for cells in below if any(map(is_number, cells))), [])
    body = DataRows(sheet, [tidy(cells) for _, cells in heading.lines], example, cut)
    if header and below and is_units(*below[:2]):
        sheet.units |= units_in(below[0], sheet.headers)
        body.units, end = tidy(below[0]), written[-len(below)][0]
    rows, above = body.rows(chain(head, lines), heading.main, end), None
    while part := list(islice(rows, limits.rows_per_chunk(width))):
        above = _add_chunk(sheet, part, above, spool)
        progress(f"Reading {place}", sheet.rows, None)
    if body.passed:
        sheet.notes.append(
            f"{place}: skipped as title, header, units or totals: line {listing(body.passed)}."
        )
    return sheet


def _width(titles: list[str], below: list[list[str]], cut: bool) -> int:
    lengths = [len(cells) for cells in below]
    if cut:
        return max([length(titles), *(length(cells) for cells in below)])
    if not titles:
        return max(set(lengths), key=lengths.count)
    used = max((length(cells) for cells in below), default=0)
    return max(length(titles), min(used, len(titles)))


def _add_chunk(
    sheet: Sheet, rows: list[Row], above: pl.DataFrame | None, spool: Spool
) -> pl.DataFrame:
    """`above` is the last row of the chunk before, and that of this one is returned."""
    numbers, problems, cells = zip(*rows, strict=True)
    chunk = frame_of(cells, len(sheet.headers))
    flat = pl.concat(chunk.get_columns(), rechunk=False)
    words = flat.filter(flat.cast(pl.Float64, strict=False).is_null())
    if words.is_in(_DITTO).any():
        both = chunk if above is None else pl.concat([above, chunk])
        copied = pl.when(~pl.all().is_in(_DITTO)).then(pl.all()).forward_fill().fill_null("")
        chunk = both.select(copied).tail(chunk.height)
        sheet.findings.add("ditto marks")
    places = pl.Series("row", numbers, pl.Int64), pl.Series("problem", problems, pl.String)
    sheet.chunks.append(spool(pl.DataFrame([*places, *chunk])))
    sheet.rows += len(rows)
    sheet.commas = sheet.commas or words.str.contains(r"[,，]|\..*\.").any()
    return chunk.tail(1)
