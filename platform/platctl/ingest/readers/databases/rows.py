"""Reading a table or a query from a plant's database: streamed, and never writing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
import sqlalchemy as sa

from platctl.errors import PlatctlError, suggestion
from platctl.ingest import limits
from platctl.ingest.readers.databases.schemas import has_table, table_names
from platctl.ingest.sheet import Sheet, cell_text, new_sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress

# SQL Server allows neither WITH nor ORDER BY in a subquery, so there a query is sent as written.
AS_WRITTEN = ("mssql",)

Batch = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Selection:
    """What to read. Without `columns`, that is all of them."""

    table: str | None
    query: str | None
    columns: Sequence[str] = ()
    most: int | None = None


class SourceTable:
    """A selection on an open connection. `headers` name the cells of each row that it gives."""

    def __init__(self, connection: sa.Connection, place: str, selection: Selection) -> None:
        self.connection, self.place, self.selection = connection, place, selection
        self.as_written = bool(selection.query) and connection.dialect.name in AS_WRITTEN
        names = self._column_names()
        limits.check_columns(place, len(names))
        whole = new_sheet(place, names)
        self.headers = list(dict.fromkeys(map(whole.header, selection.columns))) or whole.headers
        self._positions = [whole.headers.index(header) for header in self.headers]
        self.columns: list[sa.ColumnClause[Any]] = [sa.column(names[i]) for i in self._positions]

    def select(self, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
        if self.selection.query:
            # As a subquery it can only read.
            return sa.select(*columns).select_from(self._text().columns().subquery("q"))
        schema, _, name = str(self.selection.table).rpartition(".")
        return sa.select(*columns).select_from(sa.table(name, schema=schema or None).alias("q"))

    def batches(self, query: sa.Select[*tuple[Any, ...]] | None = None) -> Iterator[Batch]:
        """The rows of a query from `select`, or else every row."""
        if query is not None:
            return self._stream(query)
        if not self.as_written:
            return self._stream(self.select(*self.columns).limit(self.selection.most))
        return (
            [tuple(row[i] for i in self._positions) for row in batch]
            for batch in self._stream(self._text())
        )

    def sheet(self, chunks: Iterable[pl.DataFrame], spool: Spool, progress: Progress) -> Sheet:
        sheet = new_sheet(self.place, self.headers)
        for chunk in chunks:
            numbers = pl.int_range(pl.len(), dtype=pl.Int64) + sheet.rows + 1
            sheet.chunks.append(
                spool(chunk.with_columns(row=numbers, problem=pl.lit(None, pl.String)))
            )
            sheet.rows += chunk.height
            progress(f"Reading {self.place}", sheet.rows, None)
        return sheet

    def _stream(self, query: sa.Executable) -> Iterator[Batch]:
        size = limits.rows_per_chunk(len(self.headers))
        with self.connection.execute(query, execution_options={"yield_per": size}) as result:
            yield from result.partitions(size)

    def _text(self) -> sa.TextClause:
        # A colon in the query is no parameter.
        text = str(self.selection.query).strip().rstrip(";").replace(":", r"\:")
        return sa.text(f"{text}\n")

    def _column_names(self) -> list[str]:
        if table := self.selection.table:
            schema, _, name = table.rpartition(".")
            if not has_table(self.connection, name, schema or None):
                known = table_names(self.connection, schema or None)
                raise PlatctlError(f"There is no table {table}. {suggestion(name, known)}")
        empty = self.select(sa.literal_column("*")).where(sa.false())
        with self.connection.execute(self._text() if self.as_written else empty) as result:
            return list(result.keys())


def read_selection(
    connection: sa.Connection, place: str, selection: Selection, spool: Spool, progress: Progress
) -> Sheet:
    table = SourceTable(connection, place, selection)
    return table.sheet(map(chunk_of, table.batches()), spool, progress)


def chunk_of(batch: Batch) -> pl.DataFrame:
    """The rows as a frame whose columns are named by their positions."""
    columns = enumerate(zip(*batch, strict=True))
    return pl.DataFrame([_series(str(position), cells) for position, cells in columns])


def _series(name: str, cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {float}:
        return pl.Series(name, cells, pl.Float64)
    if kinds == {int}:
        return pl.Series(name, cells, pl.Int128)
    return pl.Series(name, cells if kinds == {str} else [*map(cell_text, cells)], pl.String)
