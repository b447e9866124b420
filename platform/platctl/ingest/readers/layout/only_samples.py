"""What shows in a saved table only once its keys and its wanted columns are known."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from platctl.ingest.readers.given_table import unreadable
from platctl.ingest.readers.layout.line_kinds import UNCALCULATED
from platctl.ingest.readers.layout.summary_rows import skip_summaries
from platctl.ingest.sheet import Sheet, texts


def keep_only_samples(
    sheet: Sheet, keys: Mapping[str, Sequence[str]], wanted: Collection[str]
) -> None:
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
    named = [header for header in sheet.headers if header not in sheet.unnamed]
    for at in range(1, len(named)) if sheet.twins else ():
        left, right = named[:at], named[at:]
        key = _repeated_key(sheet, heat, left, right)
        mixed = key and any(h in wanted for h in left) and any(h in wanted for h in right)
        if mixed and _differ(sheet, str(key), right[0]):
            raise unreadable(
                f"{sheet.place}: two tables stand side by side, since column"
                f" {sheet.headers.index(right[0]) + 1} is another {key} with other cells.",
                "Put one below the other, or on a sheet of its own. If they are one table, give"
                " each column a name of its own.",
                place=sheet.place,
                column=right[0],
            )


def _repeated_key(sheet: Sheet, heat: list[str], left: list[str], right: list[str]) -> str | None:
    """The column whose part the first on the right plays, if a second table starts there."""
    repeats = [sheet.twins.get(header) for header in right[: len(left)]]
    if repeats[0] in heat:
        return repeats[0]
    after_gap = sheet.headers[sheet.headers.index(right[0]) - 1] in sheet.unnamed
    same_start, same_rest = repeats[0] == left[0], len(left) > 1 and repeats[1:] == left[1:]
    is_table = after_gap and (same_start or (same_rest and len(left) > 2))
    return left[0] if is_table or (same_start and same_rest and len(right) == len(left)) else None


def _differ(sheet: Sheet, original: str, twin: str) -> bool:
    for both in zip(sheet.column(original), sheet.column(twin), strict=True):
        left, right = (texts(cells, key=True) for cells in both)
        if (right.is_not_null() & right.ne_missing(left)).any():
            return True
    return False


def _refuse_uncalculated(sheet: Sheet, wanted: Collection[str]) -> None:
    columns = {str(at): header for at, header in enumerate(sheet.headers) if header in wanted}
    for chunk in (piece() for piece in sheet.chunks):
        cells = chunk.unpivot(list(columns), index="row").filter(pl.col("value") == UNCALCULATED)
        for row, position, _ in cells.head(1).rows():
            raise unreadable(
                f"{sheet.place} row {row}: {columns[position]} holds formulas that were never"
                " calculated.",
                "Open the file in Excel and save it, then load it again.",
                place=sheet.place,
                row=row,
                column=columns[position],
            )
