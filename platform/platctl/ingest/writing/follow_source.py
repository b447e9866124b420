"""Taking a mapping's source into the store, so that the store holds what the source holds."""

import polars as pl

from platctl.errors import listing
from platctl.ingest.read_ahead import one_ahead
from platctl.ingest.readers.databases import cursors
from platctl.ingest.writing.differences import Writer
from platctl.ingest.writing.earlier_loads import OvertakenError
from platctl.ingest.writing.guards.duplicate_files import refuse_unexplained_rows
from platctl.ingest.writing.guards.mass_losses import refuse_lost_rows, refuse_lost_values
from platctl.ingest.writing.guards.reused_heats import refuse_reused_heats
from platctl.ingest.writing.longer_keys import lengthen_names
from platctl.ingest.writing.lost_rows.fates import (
    IS_CUT,
    IS_DOUBTFUL,
    IS_KEPT,
    LEAVES,
    PARTLY_IN_DOUBT,
    Evidence,
    judged,
    overtaken,
)
from platctl.ingest.writing.lost_rows.notes import notes_on_losses
from platctl.ingest.writing.lost_rows.purges import DELETED, IN_DOUBT, PURGED
from platctl.ingest.writing.lost_rows.source_list import OWNER, entries_now, lost_entries
from platctl.ingest.writing.take_flat_table import supersede_files
from platctl.progress import Progress
from platctl.store.loads import source_lists, tallies
from platctl.store.plant import exclusions, owners
from platctl.store.plant.values import Shelf


class Follower:
    """Every row is matched and every loss judged before the first value is written."""

    def __init__(self, writer: Writer, progress: Progress) -> None:
        self.writer, self.progress, self.connection = writer, progress, writer.connection
        self.staged, self.plan = writer.staged, writer.plan
        self.past, self.mode = writer.past, writer.mode
        self.is_guarded = bool(self.past.last) and not (self.mode.accept or self.past.rekeyed)

    def follow(self) -> None:
        writer, staged, connection = self.writer, self.staged, self.connection
        if self.past.rekeyed and self.mode.replace and staged.batches:
            lengthen_names(writer)
        tallied = tallies.tallies_of(connection, self.plan.origin)
        if staged.unread.join(tallied, on=["family", "checksum"], how="anti").height:
            raise OvertakenError
        listed = source_lists.entries_of(connection, self.plan.origin)
        met, cast = self._match(listed), owners.heats_cast(connection)
        before = _with_cast(listed, cast)
        now, unmet = entries_now(staged, met, before, writer.load_id)
        now = _with_cast(now, cast)
        lost, unread = lost_entries(staged, before, now, unmet)
        lost, entries = self._judge(now, unmet, lost, unread)
        gone = lost.filter("whole")
        self._guard_rows(before, now, gone)
        entries = self._overruled(entries)
        writer.comparer.cut = entries.filter(IS_CUT)
        self._write(met)
        if self.is_guarded:
            earlier = before.update(gone.select(*OWNER, "fate"), on=OWNER)
            self._guard_values(earlier, now, cast, unread.height)
        supersede_files(writer)
        if self.plan.level == "sample":
            moves = lost.filter(level="sample").select("owner_id", "successor").drop_nulls()
            exclusions.pass_on(connection, dict(moves.rows()))
        self._record(listed, entries)
        outdated = tallied.join(staged.unread, on="family", how="anti")
        tallies.store_tallies(connection, self.plan.origin, outdated, staged.tallies)

    def _match(self, listed: pl.DataFrame) -> list[pl.DataFrame]:
        met, batches = [], self.staged.batches
        for done, (batch_owners, _) in enumerate(batches):
            self.progress(f"Matching {self.plan.name}", done, len(batches))
            met.append(self.writer.matcher.identify(batch_owners(), listed))
        return met

    def _guard_rows(self, before: pl.DataFrame, now: pl.DataFrame, gone: pl.DataFrame) -> None:
        mode, appeared = self.mode, now.filter("appeared").height
        if not (mode.replace or mode.append):
            refuse_unexplained_rows(self.writer, appeared, gone.height)
        is_meant = mode.append or (mode.replace and self.plan.keyless and now.height)
        if self.is_guarded and not is_meant:
            held = before.filter(~IS_KEPT)
            refuse_lost_rows(self.staged, held, gone, appeared, redo=self.past.redo)

    def _guard_values(
        self, earlier: pl.DataFrame, now: pl.DataFrame, cast: pl.DataFrame, unread: int
    ) -> None:
        """`cast` has the heats as they were before this load changed any grade or time."""
        writer, is_time = self.writer, cursors.is_time(self.staged.cursor)
        now = now.with_columns(mostly_same=pl.col("owner_id").is_in(list(writer.mostly_same)))
        cast = cast.join(now.filter("appeared"), on="heat", how="semi")
        refuse_reused_heats(earlier, now, cast, self.mode.suspects, cursor_is_time=is_time)
        if not self.past.redo:
            refuse_lost_values(self.staged, writer.losses, unread)

    def _write(self, met: list[pl.DataFrame]) -> None:
        def incoming(number: int) -> dict[Shelf, pl.DataFrame]:
            _, cells = self.staged.batches[number]
            return self.writer.comparer.incoming(met[number], cells())

        for done, cells in enumerate(one_ahead(incoming, range(len(met)))):
            self.progress(f"Storing {self.plan.name}", done, len(met))
            self.writer.write(met[done], cells)

    def _judge(
        self, now: pl.DataFrame, unmet: pl.DataFrame, lost: pl.DataFrame, unread: pl.DataFrame
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The `lost` entries with fates, and one for all that the source holds or has held."""
        if lost.height:
            present = pl.concat([now, unread.with_columns(appeared=False)], how="diagonal")
            evidence = Evidence(self.staged, present, unmet.filter(IS_KEPT), self.past.rekeyed)
            lost = judged(lost, evidence).with_columns(
                fate=self._as_told(), judged_by=pl.lit(self.writer.load_id, pl.Int64)
            )
            # A row that has moved is as old as it was.
            now = now.update(lost.select("arrival", owner_id="successor"), on="owner_id")
            if PURGED in lost["fate"]:
                unmet = unmet.update(overtaken(lost, evidence).select(*OWNER, "fate"), on=OWNER)
        verdicts = lost.filter(pl.col("whole") | IS_CUT).select(*OWNER, "fate", "judged_by")
        return lost, pl.concat([now.select(unmet.columns), unmet]).update(verdicts, on=OWNER)

    def _as_told(self) -> pl.Expr:
        """The fates, after what the mapping and the options say about them."""
        fate, last = pl.col("fate"), self.past.last
        if self.mode.append:
            return fate.replace([IN_DOUBT, DELETED], PURGED)
        if self.mode.replace and self.plan.keyless:
            # Without a key, a corrected row is one lost and one new. Only a time shows a purge.
            dated = (fate == PURGED) & pl.col("first_time").is_not_null()
            return pl.when(IS_KEPT & ~dated).then(pl.lit(DELETED)).otherwise(fate)
        address = self.plan.options["source"]["database"]
        if last and last.options["source"].get("database") != address:
            # Another database need not have the history of the first.
            return fate.replace(DELETED, IN_DOUBT)
        return fate

    def _overruled(self, entries: pl.DataFrame) -> pl.DataFrame:
        """Rows that would be kept leave if the user says that they were deleted."""
        named = pl.col("heat").is_in(list(self.mode.remove_heats)).fill_null(False)
        told = (IS_DOUBTFUL & self.mode.remove_doubtful) | (named & (IS_KEPT | IS_CUT))
        if unknown := set(self.mode.remove_heats) - set(entries.filter(told)["heat"]):
            self.staged.notes.append(f"Nothing is kept to remove of heat {listing(unknown)}.")
        return entries.with_columns(
            fate=pl.when(told & IS_KEPT).then(pl.lit(DELETED)).when(~told).then("fate"),
            judged_by=pl.when(told & IS_KEPT)
            .then(self.writer.load_id)
            .when(~told)
            .then("judged_by"),
        )

    def _record(self, listed: pl.DataFrame, entries: pl.DataFrame) -> None:
        writer, connection, origin = self.writer, self.connection, self.plan.origin
        tonight = pl.col("judged_by") == writer.load_id
        held_back = pl.col("owner_id").is_in(list(writer.held_back))
        harmless = tonight & (pl.col("fate") == PARTLY_IN_DOUBT) & ~held_back
        entries = entries.with_columns(
            pl.when(~harmless.fill_null(False)).then(pl.col("fate", "judged_by")).name.keep(),
            closed_by=pl.when(LEAVES).then(pl.lit(writer.load_id, pl.Int64)),
        )
        leaving = entries.filter(LEAVES)
        for (level,), rows in leaving.group_by("level"):
            writer.remove(level, rows["owner_id"], everything=False)
        # A source of billets gives the grade to their heat.
        emptied = leaving.join(entries.filter(~LEAVES), on="heat_id", how="anti")
        writer.remove("heat", emptied["heat_id"], everything=False)
        source_lists.write_entries(connection, origin, listed, entries)
        touched = entries.filter(LEAVES | pl.col("owner_id").is_in(list(writer.changed_owners)))
        if touched.height:
            owners.retire_empty(connection, writer.load_id, touched["heat_id"])
            families = touched.select(pl.coalesce("heat", "name")).to_series()
            tallies.forget_families(connection, families, but_for=origin)
        news = entries.filter(tonight | (pl.col("load_id") == writer.load_id))
        writer.counts.update(others=news.height, rows_vanished=news.filter(IS_KEPT).height)
        self.staged.notes += notes_on_losses(
            entries, self.plan.level, tonight, held_back, redo=self.past.redo
        )


def _with_cast(entries: pl.DataFrame, cast: pl.DataFrame) -> pl.DataFrame:
    seconds = cursors.plausible(pl.col("cast_at").dt.epoch("s"))
    return entries.update(cast.select("heat", cast_time=seconds), on="heat")
