"""A table or a query of a plant's database, as a sheet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from platctl.ingest import limits
from platctl.ingest.sheet import Sheet, cell_text, new_sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress, shielded
from platctl.store.sources.addresses import Address
from platctl.store.sources.source_table import Batch, SourceTable, source_table


@dataclass(frozen=True)
class Selection:
    """What to read, and the `place` that messages call it. Without `columns`, all are read."""

    place: str
    address: Address
    table: str | None
    query: str | None = None
    columns: Sequence[str] = ()


def read_selection(
    selection: Selection, spool: Spool, progress: Progress, most: int | None = None
) -> Sheet:
    with shielded(progress) as report, opened(selection, report) as (table, sheet):
        sheet.fill(map(chunk_of, table.batches(most)), spool, report, None)
    return sheet


@contextmanager
def opened(selection: Selection, progress: Progress) -> Iterator[tuple[SourceTable, Sheet]]:
    """The table, and an empty sheet with the columns that it gives."""
    place, waiting = selection.place, partial(progress, f"Waiting for {selection.place}", 0, None)
    with source_table(selection.address, selection.table, selection.query, waiting) as table:
        limits.check_columns(place, len(table.names))
        whole = new_sheet(place, table.names)
        headers = list(dict.fromkeys(map(whole.header, selection.columns))) or whole.headers
        table.choose([*map(whole.headers.index, headers)], limits.rows_per_chunk(len(headers)))
        yield table, new_sheet(place, headers)


def chunk_of(batch: Batch) -> pl.DataFrame:
    """The rows as a frame whose columns are named by their positions."""
    return pl.DataFrame([_series(str(at), cells) for at, cells in enumerate(batch)])


def _series(name: str, cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {float}:
        return pl.Series(name, cells, pl.Float64)
    if kinds == {int}:
        return pl.Series(name, cells, pl.Int128)
    return pl.Series(name, cells if kinds == {str} else [*map(cell_text, cells)], pl.String)
