"""Finding the heats that have changed in a database, and reading those alone.

A census sums a checksum of every row by `family`: the heat, or the sample where a source names no
heat. A family whose sum differs from that of the last load is read whole, since a mean or a retest
needs its earlier rows too. So no change can hide behind a cursor, whatever the cursor holds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
import sqlalchemy as sa

from platctl.ingest.readers.databases import checksums, cursors
from platctl.ingest.readers.databases.rows import Batch, SourceTable, chunk_of
from platctl.ingest.sheet import Sheet, new_sheet, texts
from platctl.ingest.spool import Spool
from platctl.progress import Progress
from platctl.store.loads.tallies import TALLY

# So many unchanged cells of the overlap are read too. They settle the notation of numbers and
# dates, and keep a few bad cells from passing for a bad column.
_CONTEXT_CELLS = 50_000
_KEYS_PER_LIST = 1000
_MOST_KEYS = {"mssql": 2000}
_MOST_KEYS_ELSEWHERE = 20_000


@dataclass(frozen=True)
class Changes:
    """`tallies` are those of the families in the sheet; the `unread` ones have not changed.
    `mark` is the highest cursor value in the sheet."""

    sheet: Sheet
    tallies: pl.DataFrame
    unread: pl.DataFrame
    mark: str | None


@dataclass
class Census:
    table: SourceTable
    family: Sequence[str]
    cursor: str
    spool: Spool
    progress: Progress

    def __post_init__(self) -> None:
        header = new_sheet(self.table.place, self.table.headers)
        self._keys = [int(header.position(column)) for column in self.family]
        self._cursor = header.position(self.cursor)
        self._checksum = checksums.in_database(self.table, self.table.columns)

    def read(self, known: pl.DataFrame | None, overlap_start: float | None) -> Changes:
        """The families that differ from the `known` tallies. With none known, that is all."""
        if known is None or known.is_empty():
            return self._read(None, None, TALLY.to_frame())
        counted, raw_keys = self._count()
        found = _by_family(counted)
        same = known.join(found, on=["family", "checksum", "row_count"], how="semi")
        recent = same.filter(pl.col("last_cursor") >= pl.lit(overlap_start, pl.Float64))
        cells = pl.col("row_count").cum_sum() * len(self.table.headers)
        context = recent.sort("last_cursor", "family", descending=True).filter(
            cells <= _CONTEXT_CELLS
        )
        unread = same.join(context, on="family", how="anti")
        wanted = found.join(unread, on="family", how="anti")
        positions = counted["family"].is_in(wanted["family"].implode()).arg_true()
        keys = [raw_keys[position] for position in positions]
        changes = self._read(wanted["family"], self._among(keys), unread)
        if wanted.join(changes.tallies, on=wanted.columns, how="anti").is_empty():
            return changes
        # The source has changed since the census, or does not find its rows by their own keys.
        return self._read(None, None, TALLY.to_frame())

    def _count(self) -> tuple[pl.DataFrame, list[Sequence[Any]]]:
        """A tally for each key as the source spells it, and those keys."""
        tallies, raw_keys = [TALLY.to_frame().drop("last_cursor")], list[Sequence[Any]]()
        counted = 0
        checksum = self._checksum
        for keys, tally in self._count_here() if checksum is None else self._count_there(checksum):
            tallies.append(tally.select(_families(chunk_of(keys)), "checksum", "row_count"))
            raw_keys += keys
            counted += int(tally["row_count"].sum())
            self.progress(f"Looking for changes in {self.table.place}", counted, None)
        return pl.concat(tallies), raw_keys

    def _count_there(self, checksum: sa.ColumnElement[int]) -> Iterator[tuple[Batch, pl.DataFrame]]:
        named = (self.table.columns[key].label(f"key_{n}") for n, key in enumerate(self._keys))
        rows = self.table.select(*named, checksum.label("checksum"))
        if self.table.connection.dialect.name == "sqlite":
            # Else it would sort whole rows, and take their checksums afterwards.
            rows = rows.offset(0)
        *keys, checksum = rows.subquery("r").c
        query = sa.select(*keys, sa.func.sum(checksum), sa.func.count()).group_by(*keys)
        # A collation may hold h1 and H1 for one key. Their checksums keep them apart.
        if self.table.connection.dialect.name == "sqlite":
            query = query.group_by(*(key.collate("BINARY") for key in keys))
        else:
            query = query.group_by(checksums.in_database(self.table, keys))
        for batch in self.table.batches(query):
            sums = [(int(row[-2]), row[-1]) for row in batch]
            tally = pl.DataFrame(sums, ["checksum", "row_count"], orient="row")
            yield [row[:-2] for row in batch], tally

    def _count_here(self) -> Iterator[tuple[Batch, pl.DataFrame]]:
        for batch in self.table.batches():
            numbers: dict[tuple[Any, ...], int] = {}
            keys = zip(*([row[key] for row in batch] for key in self._keys), strict=True)
            key = pl.Series("key", [numbers.setdefault(key, len(numbers)) for key in keys])
            rows = pl.DataFrame([key, checksums.of_rows(batch)])
            tally = rows.group_by("key").agg(pl.sum("checksum"), row_count=pl.len().cast(pl.Int64))
            yield list(numbers), tally.sort("key")

    def _among(self, keys: Batch) -> sa.ColumnElement[bool] | None:
        """A condition that the rows with these keys meet, unless it would be too long."""
        spellings = [{key[part] for key in keys} for part in range(len(self._keys))]
        most = _MOST_KEYS.get(self.table.connection.dialect.name, _MOST_KEYS_ELSEWHERE)
        if self.table.as_written or sum(map(len, spellings)) > most:
            return None
        columns = [self.table.columns[position] for position in self._keys]
        return sa.and_(*map(_is_among, columns, spellings))

    def _read(
        self, families: pl.Series | None, among: sa.ColumnElement[bool] | None, unread: pl.DataFrame
    ) -> Changes:
        tallies, stamps = [TALLY.to_frame()], list[pl.Series]()

        def chunks() -> Iterator[pl.DataFrame]:
            for chunk, sums in self._checksummed(among):
                rows = chunk.select(
                    _families(chunk[[str(key) for key in self._keys]]),
                    checksum=sums,
                    row_count=pl.lit(1, pl.Int64),
                    last_cursor=cursors.positions(chunk[self._cursor]),
                )
                if families is not None:
                    wanted = rows["family"].is_in(families.implode())
                    chunk, rows = chunk.filter(wanted), rows.filter(wanted)
                if chunk.height:
                    tallies.append(_by_family(rows))
                    stamps.append(cursors.highest(chunk[self._cursor]))
                    yield chunk

        sheet = self.table.sheet(chunks(), self.spool, self.progress)
        if left := unread["row_count"].sum():
            sheet.notes.append(f"Rows that were checked, and have not changed: {left:,}.")
        mark = cursors.mark_of(self.cursor, stamps)
        return Changes(sheet, _by_family(pl.concat(tallies)), unread, mark)

    def _checksummed(
        self, among: sa.ColumnElement[bool] | None
    ) -> Iterator[tuple[pl.DataFrame, pl.Series]]:
        table, query = self.table, None
        if not table.as_written:
            query = table.select(*table.columns)
            query = query if self._checksum is None else query.add_columns(self._checksum)
            query = query if among is None else query.where(among)
        for batch in table.batches(query):
            chunk = chunk_of(batch)
            if self._checksum is None:
                yield chunk, checksums.of_rows(batch)
            else:
                sums = chunk.drop_in_place(chunk.columns[-1])
                yield chunk, sums.cast(pl.Int64)


def _families(keys: pl.DataFrame) -> pl.Series:
    """Rows that lack their key are one family, without a name."""
    name = pl.concat_str([texts(part, key=True) for part in keys], separator="/")
    return keys.select(family=name.fill_null("")).to_series()


def _by_family(tallies: pl.DataFrame) -> pl.DataFrame:
    newest = [pl.max("last_cursor")] if "last_cursor" in tallies.columns else []
    return tallies.group_by("family").agg(pl.sum("checksum", "row_count"), *newest)


def _is_among(column: sa.ColumnClause[Any], spellings: set[Any]) -> sa.ColumnElement[bool]:
    stated = [spelling for spelling in spellings if spelling is not None]
    # Without a type of ours, the server reads each value as one of the column's own.
    lists = (
        sa.bindparam(None, stated[start : start + _KEYS_PER_LIST], sa.types.NullType(), True)
        for start in range(0, len(stated), _KEYS_PER_LIST)
    )
    blank = column.is_(None) if None in spellings else sa.false()
    return sa.or_(blank, *map(column.in_, lists))
