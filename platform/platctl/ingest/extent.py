"""What shows in a saved table only once its keys and its wanted columns are known."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from platctl.errors import PlatctlError
from platctl.ingest.lines import UNCALCULATED
from platctl.ingest.sheet import Sheet, texts
from platctl.ingest.summaries import skip_summaries


def confine(sheet: Sheet, keys: Mapping[str, Sequence[str]], wanted: Collection[str]) -> None:
    """Leave only samples in the sheet, or stop. `keys` are by role, the heat's first."""
    if not sheet.saved or not sheet.rows:
        return
    key_headers = [sheet.header(column) for columns in keys.values() for column in columns]
    skip_summaries(sheet, key_headers)
    headers = {sheet.header(column) for column in wanted}
    _refuse_side_by_side(sheet, key_headers[:1] if "heat" in keys else [], headers)
    if sheet.page:
        _refuse_uncalculated(sheet, headers)


def _refuse_side_by_side(sheet: Sheet, heat: list[str], wanted: Collection[str]) -> None:
    """A second table repeats the heat's header, or else starts as the first does."""
    named = [header for header in sheet.headers if header not in sheet.unnamed]
    for twin, original in sheet.twins.items():
        at = sheet.headers.index(twin)
        left, right = (
            [h for h in p if h in named] for p in (sheet.headers[:at], sheet.headers[at:])
        )
        repeats_all = len(left) > 1 and [sheet.twins.get(h) for h in right[: len(left)]] == left
        after_gap = original == named[0] and sheet.headers[at - 1] in sheet.unnamed
        mixed = any(h in wanted for h in left) and any(h in wanted for h in right)
        starts_table = original in heat or repeats_all or after_gap
        if starts_table and mixed and _differ(sheet, original, twin):
            raise PlatctlError(
                f"{sheet.place}: two tables stand side by side, since column {at + 1} is another"
                f" {original} with other cells. Put one below the other, or on a sheet of its own."
                " If they are one table, rename that column."
            )


def _differ(sheet: Sheet, original: str, twin: str) -> bool:
    for chunk in (piece() for piece in sheet.chunks):
        left, right = (texts(chunk[sheet.position(h)], key=True) for h in (original, twin))
        if (right.is_not_null() & right.ne_missing(left)).any():
            return True
    return False


def _refuse_uncalculated(sheet: Sheet, wanted: Collection[str]) -> None:
    columns = {str(at): header for at, header in enumerate(sheet.headers) if header in wanted}
    for chunk in (piece() for piece in sheet.chunks):
        cells = chunk.unpivot(list(columns), index="row").filter(pl.col("value") == UNCALCULATED)
        for row, position, _ in cells.head(1).rows():
            raise PlatctlError(
                f"{sheet.place} row {row}: {columns[position]} holds formulas that were never"
                " calculated. Open the file in Excel and save it, then load it again."
            )
