"""Reading a table or a query from a plant's database: streamed, and never writing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl
import sqlalchemy as sa

from platctl.errors import PlatctlError, suggestion
from platctl.ingest import cursors, limits
from platctl.ingest.connecting import table_names
from platctl.ingest.sheet import Sheet, cell_text, new_sheet
from platctl.ingest.spool import Spool
from platctl.progress import Progress


@dataclass(frozen=True)
class Selection:
    """What to read. With a `start`, that is every row of each heat (`family`) that has a row
    from there on, since a mean or a retest needs the earlier rows too."""

    table: str | None
    query: str | None
    columns: Sequence[str] = ()
    family: Sequence[str] = ()
    cursor: str | None = None
    start: date | int | None = None
    most: int | None = None


def read_selection(
    connection: sa.Connection, place: str, selection: Selection, spool: Spool, progress: Progress
) -> tuple[Sheet, str | None]:
    """The rows, and the highest cursor value among them."""
    names = _column_names(connection, selection)
    limits.check_columns(place, len(names))
    whole = new_sheet(place, names)
    real = dict(zip(whole.headers, names, strict=True))
    wanted = [*selection.columns, *filter(None, [selection.cursor])]
    headers = list(dict.fromkeys(map(whole.header, wanted))) or whole.headers
    sheet, mark = new_sheet(place, headers), None
    query = _query(selection, [real[h] for h in headers], lambda c: real[whole.header(c)])
    size = limits.rows_per_chunk(len(headers))
    with connection.execute(query, execution_options={"yield_per": size}) as result:
        for rows in result.partitions(size):
            columns = list(zip(*rows, strict=True))
            if selection.cursor:
                stamps = columns[int(sheet.position(selection.cursor))]
                mark = cursors.later(mark, cursors.mark_of(selection.cursor, stamps))
            chunk = pl.DataFrame(_series(str(i), cells) for i, cells in enumerate(columns))
            numbers = pl.int_range(pl.len(), dtype=pl.Int64) + sheet.rows + 1
            sheet.chunks.append(
                spool(chunk.with_columns(row=numbers, problem=pl.lit(None, pl.String)))
            )
            sheet.rows += len(rows)
            progress(f"Reading {place}", sheet.rows, None)
    return sheet, mark


def _rows(selection: Selection, alias: str) -> sa.FromClause:
    if selection.query:
        # As a subquery it can only read. A colon in it is no parameter.
        text = selection.query.strip().rstrip(";").replace(":", r"\:")
        return sa.text(f"{text}\n").columns().subquery(alias)
    schema, _, name = str(selection.table).rpartition(".")
    return sa.table(name, schema=schema or None).alias(alias)


def _column_names(connection: sa.Connection, selection: Selection) -> list[str]:
    if selection.table:
        schema, _, name = selection.table.rpartition(".")
        if not sa.inspect(connection).has_table(name, schema or None):
            known = table_names(connection, schema or None)
            raise PlatctlError(f"There is no table {selection.table}. {suggestion(name, known)}")
    empty = sa.select(sa.text("*")).select_from(_rows(selection, "q")).where(sa.false())
    with connection.execute(empty) as result:
        return list(result.keys())


def _query(
    selection: Selection, names: list[str], real: Callable[[str], str]
) -> sa.Select[*tuple[Any, ...]]:
    columns: list[sa.ColumnClause[Any]] = [sa.column(name) for name in names]
    query = sa.select(*columns).select_from(_rows(selection, "q"))
    if selection.start is None or selection.cursor is None:
        return query.limit(selection.most)
    cursor: sa.ColumnClause[Any] = sa.column(real(selection.cursor))
    start = sa.literal(selection.start)
    recent = (cursor >= start) | cursor.is_(None)
    keys: list[sa.ColumnClause[Any]] = [sa.column(real(column)) for column in selection.family]
    touched = (
        key.in_(sa.select(key).select_from(_rows(selection, "r")).where(recent)) for key in keys
    )
    return query.where(sa.and_(*touched) | recent)


def _series(name: str, cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {float}:
        return pl.Series(name, cells, pl.Float64)
    if kinds == {int}:
        return pl.Series(name, cells, pl.Int128)
    return pl.Series(name, cells if kinds == {str} else [*map(cell_text, cells)], pl.String)
