"""The rows of a table or a query in a plant's database, streamed in batches."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import polars as pl
import sqlalchemy as sa

from platctl.store.sources import checksums
from platctl.store.sources.addresses import Address
from platctl.store.sources.connecting import connected
from platctl.store.sources.drivers import abandon_rows, stopper
from platctl.store.sources.table_names import check_table
from platctl.store.waiting import awaited

# SQL Server allows neither WITH nor ORDER BY in a subquery, so there a query is sent as written.
AS_WRITTEN = ("mssql",)
_KEYS_PER_LIST = 1000
_MOST_KEYS = {"mssql": 2000}
_MOST_KEYS_ELSEWHERE = 20_000

# Some rows, column by column, with the driver's own values.
Batch = list[Sequence[Any]]
Rows = Sequence[Sequence[Any]]


@contextmanager
def source_table(
    address: Address, table: str | None, query: str | None, waiting: Callable[[], None]
) -> Iterator["SourceTable"]:
    """`waiting` is called while the database is busy. If it raises, the database is stopped."""
    with connected(address) as connection, ExitStack() as results, ThreadPoolExecutor(1) as thread:
        stop = stopper(connection)

        def run(step: Callable[[], Any]) -> Any:
            return awaited(thread.submit(step), waiting, stop) if stop else step()

        try:
            if table:
                check_table(connection, table)
            yield SourceTable(connection, table, query, run, results)
        except BaseException:
            abandon_rows(connection)
            raise


@dataclass
class SourceTable:
    """`run` takes a step that may be slow, and `results` closes what is left open."""

    connection: sa.Connection
    table: str | None
    query: str | None
    run: Callable[[Callable[[], Any]], Any]
    results: ExitStack

    @cached_property
    def names(self) -> list[str]:
        """Of all its columns."""
        empty = self._select(sa.literal_column("*")).where(sa.false())
        statement = self._text if self._as_written else empty
        with self.run(partial(self.connection.execute, statement)) as result:
            return list(result.keys())

    def choose(self, columns: Sequence[int], batch_size: int) -> None:
        """Before any rows are read: the positions of the columns that they are to have."""
        self._columns, self._batch_size = columns, batch_size
        self._cells: list[sa.ColumnClause[Any]] = [sa.column(self.names[at]) for at in columns]

    def batches(self, most: int | None = None) -> Iterator[Batch]:
        return map(by_column, self._rows(None, most))

    def with_checksums(
        self, keys: Sequence[int], among: Rows | None
    ) -> Iterator[tuple[Batch, pl.Series]]:
        """At least the rows whose `keys`, which count within those chosen, are `among` these."""
        condition = None if among is None else self._among(keys, among)
        if self._checksum is None:
            return ((by_column(rows), checksums.of_rows(rows)) for rows in self._rows(condition))
        query = self._select(*self._cells, self._checksum)
        batches = self._stream(query if condition is None else query.where(condition))
        return ((b[:-1], pl.Series("checksum", b[-1], pl.Int64)) for b in map(by_column, batches))

    def tallies(self, keys: Sequence[int]) -> Iterator[tuple[Rows, pl.DataFrame]]:
        """Keys as the source spells them, and for each its rows' `checksum` and `row_count`."""
        if self._checksum is None:
            yield from (_tallied(rows, keys) for rows in self._rows(None))
            return
        for rows in self._stream(self._census(keys, self._checksum)):
            sums = [(int(row[-2]), row[-1]) for row in rows]
            tally = pl.DataFrame(sums, ["checksum", "row_count"], orient="row")
            yield [row[:-2] for row in rows], tally

    @property
    def _as_written(self) -> bool:
        return bool(self.query) and self.connection.dialect.name in AS_WRITTEN

    @property
    def _text(self) -> sa.TextClause:
        # A colon in the query is no parameter.
        return sa.text(str(self.query).strip().rstrip(";").replace(":", r"\:") + "\n")

    @cached_property
    def _checksum(self) -> sa.ColumnElement[int] | None:
        return None if self._as_written else checksums.in_database(self.connection, self._cells)

    def _select(self, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
        if self.query:
            # As a subquery it can only read.
            return sa.select(*columns).select_from(self._text.columns().subquery("q"))
        schema, _, name = str(self.table).rpartition(".")
        return sa.select(*columns).select_from(sa.table(name, schema=schema or None).alias("q"))

    def _rows(
        self, where: sa.ColumnElement[bool] | None, most: int | None = None
    ) -> Iterator[Rows]:
        if self._as_written:
            whole = self._stream(self._text)
            return ([tuple(row[at] for at in self._columns) for row in rows] for rows in whole)
        query = self._select(*self._cells).limit(most)
        return self._stream(query if where is None else query.where(where))

    def _census(self, keys: Sequence[int], checksum: sa.ColumnElement[int]) -> sa.Executable:
        is_sqlite = self.connection.dialect.name == "sqlite"
        named = (self._cells[key].label(f"key_{n}") for n, key in enumerate(keys))
        rows = self._select(*named, checksum.label("checksum"))
        # Without an offset, SQLite would sort whole rows, and take their checksums afterwards.
        *parts, checksum = (rows.offset(0) if is_sqlite else rows).subquery("r").c
        query = sa.select(*parts, sa.func.sum(checksum), sa.func.count()).group_by(*parts)
        # A collation may hold h1 and H1 for one key. Their checksums keep them apart.
        if is_sqlite:
            return query.group_by(*(part.collate("BINARY") for part in parts))
        return query.group_by(checksums.in_database(self.connection, parts))

    def _among(self, keys: Sequence[int], among: Rows) -> sa.ColumnElement[bool] | None:
        """A condition that the rows with these keys meet, unless it would be too long."""
        spellings = [{key[part] for key in among} for part in range(len(keys))]
        most = _MOST_KEYS.get(self.connection.dialect.name, _MOST_KEYS_ELSEWHERE)
        if sum(map(len, spellings)) > most:
            return None
        return sa.and_(*map(_is_among, (self._cells[key] for key in keys), spellings))

    def _stream(self, query: sa.Executable) -> Iterator[Rows]:
        size = self._batch_size
        execute = partial(self.connection.execute, query, execution_options={"yield_per": size})
        fetch = partial(self.results.enter_context(self.run(execute)).fetchmany, size)
        while rows := self.run(fetch):
            yield rows


def by_column(rows: Rows) -> Batch:
    return list(zip(*rows, strict=True))


def _tallied(rows: Rows, keys: Sequence[int]) -> tuple[Rows, pl.DataFrame]:
    numbers: dict[tuple[Any, ...], int] = {}
    spelled = zip(*([row[key] for row in rows] for key in keys), strict=True)
    key = pl.Series("key", [numbers.setdefault(key, len(numbers)) for key in spelled])
    by_key = pl.DataFrame([key, checksums.of_rows(rows)]).group_by("key")
    tally = by_key.agg(pl.sum("checksum"), row_count=pl.len().cast(pl.Int64))
    return list(numbers), tally.sort("key")


def _is_among(column: sa.ColumnClause[Any], spellings: set[Any]) -> sa.ColumnElement[bool]:
    stated = [spelling for spelling in spellings if spelling is not None]
    # Without a type of ours, the server reads each value as one of the column's own.
    lists = (
        sa.bindparam(None, stated[start : start + _KEYS_PER_LIST], sa.types.NullType(), True)
        for start in range(0, len(stated), _KEYS_PER_LIST)
    )
    blank = column.is_(None) if None in spellings else sa.false()
    return sa.or_(blank, *map(column.in_, lists))
