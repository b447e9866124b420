"""Finding the heats that have changed in a database, and reading those alone.

A census sums a checksum of every row by `family`: the heat, or the sample where a source names no
heat. A family whose sum differs from that of the last load is read whole, since a mean or a retest
needs its earlier rows too. So no change can hide behind a cursor, whatever the cursor holds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from platctl.ingest.readers.databases import cursors
from platctl.ingest.readers.databases.rows import Selection, chunk_of, opened
from platctl.ingest.sheet import Sheet, new_sheet, texts
from platctl.ingest.spool import Spool
from platctl.progress import Progress, shielded
from platctl.store.loads.tallies import TALLY
from platctl.store.sources.source_table import Rows, SourceTable, by_column

# So many unchanged cells of the overlap are read too. They settle the notation of numbers and
# dates, and keep a few bad cells from passing for a bad column.
_CONTEXT_CELLS = 50_000


@dataclass(frozen=True)
class Changes:
    """`tallies` are those of the families in the sheet; the `unread` ones have not changed.
    `mark` is the highest cursor value in the sheet."""

    sheet: Sheet
    tallies: pl.DataFrame
    unread: pl.DataFrame
    mark: str | None


def read_changes(
    selection: Selection,
    family: Sequence[str],
    cursor: str,
    known: pl.DataFrame | None,
    overlap_start: float | None,
    spool: Spool,
    progress: Progress,
) -> Changes:
    """The families that differ from the `known` tallies. With none known, that is all."""
    with shielded(progress) as report, opened(selection, report) as (table, header):
        keys = [int(header.position(column)) for column in family]
        census = _Census(table, header, keys, cursor, spool, report)
        if known is None or known.is_empty():
            return census.read_all()
        return census.read_changed(known, overlap_start)


@dataclass(frozen=True)
class _Census:
    """`header` is the table's empty sheet, and `keys` are the positions of a family's columns."""

    table: SourceTable
    header: Sheet
    keys: list[int]
    cursor: str
    spool: Spool
    progress: Progress

    def read_all(self) -> Changes:
        return self._read(None, None, TALLY.to_frame())

    def read_changed(self, known: pl.DataFrame, overlap_start: float | None) -> Changes:
        counted, raw_keys = self._count()
        found = _by_family(counted)
        same = known.join(found, on=["family", "checksum", "row_count"], how="semi")
        recent = same.filter(pl.col("last_cursor") >= pl.lit(overlap_start, pl.Float64))
        cells = pl.col("row_count").cum_sum() * len(self.header.headers)
        context = recent.sort("last_cursor", "family", descending=True).filter(
            cells <= _CONTEXT_CELLS
        )
        unread = same.join(context, on="family", how="anti")
        wanted = found.join(unread, on="family", how="anti")
        positions = counted["family"].is_in(wanted["family"].implode()).arg_true()
        changes = self._read(wanted["family"], [raw_keys[at] for at in positions], unread)
        if wanted.join(changes.tallies, on=wanted.columns, how="anti").is_empty():
            return changes
        # The source has changed since the census, or does not find its rows by their own keys.
        return self.read_all()

    def _count(self) -> tuple[pl.DataFrame, Rows]:
        """A tally for each key as the source spells it, and those keys."""
        tallies, raw_keys = [TALLY.to_frame().drop("last_cursor")], list[Sequence[object]]()
        counted = 0
        for keys, tally in self.table.tallies(self.keys):
            families = _families(chunk_of(by_column(keys)))
            tallies.append(tally.select(families, "checksum", "row_count"))
            raw_keys += keys
            counted += int(tally["row_count"].sum())
            self.progress(f"Looking for changes in {self.header.place}", counted, None)
        return pl.concat(tallies), raw_keys

    def _read(self, families: pl.Series | None, keys: Rows | None, unread: pl.DataFrame) -> Changes:
        tallies, stamps = [TALLY.to_frame()], list[pl.Series]()
        sheet = new_sheet(self.header.place, self.header.headers)
        cursor = sheet.position(self.cursor)

        def chunks() -> Iterator[pl.DataFrame]:
            for batch, sums in self.table.with_checksums(self.keys, keys):
                chunk = chunk_of(batch)
                rows = chunk.select(
                    _families(chunk[[str(key) for key in self.keys]]),
                    checksum=sums,
                    row_count=pl.lit(1, pl.Int64),
                    last_cursor=cursors.positions(chunk[cursor]),
                )
                if families is not None:
                    wanted = rows["family"].is_in(families.implode())
                    chunk, rows = chunk.filter(wanted), rows.filter(wanted)
                if chunk.height:
                    tallies.append(_by_family(rows))
                    stamps.append(cursors.highest(chunk[cursor]))
                    yield chunk

        sheet.fill(chunks(), self.spool, self.progress, None)
        if left := unread["row_count"].sum():
            sheet.notes.append(f"Rows that were checked, and have not changed: {left:,}.")
        mark = cursors.mark_of(self.cursor, stamps)
        return Changes(sheet, _by_family(pl.concat(tallies)), unread, mark)


def _families(keys: pl.DataFrame) -> pl.Series:
    """Rows that lack their key are one family, without a name."""
    name = pl.concat_str([texts(part, key=True) for part in keys], separator="/")
    return keys.select(family=name.fill_null("")).to_series()


def _by_family(tallies: pl.DataFrame) -> pl.DataFrame:
    newest = [pl.max("last_cursor")] if "last_cursor" in tallies.columns else []
    return tallies.group_by("family").agg(pl.sum("checksum", "row_count"), *newest)
