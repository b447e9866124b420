"""Taking a mapping's source into the store, so that the store holds what the source holds."""

from dataclasses import dataclass

import polars as pl

from platctl.errors import listing
from platctl.ingest.options import Mode
from platctl.ingest.read_ahead import one_ahead
from platctl.ingest.readers.databases import cursors
from platctl.ingest.writing.differences import Writer
from platctl.ingest.writing.guards.source_checks import Guard
from platctl.ingest.writing.longer_keys import longer_names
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
from platctl.ingest.writing.match_heats import Matcher
from platctl.ingest.writing.take_flat_table import supersede_files
from platctl.progress import Progress
from platctl.store.loads import history, source_lists, tallies
from platctl.store.plant import exclusions, owners
from platctl.store.plant.values import Shelf


@dataclass
class Follower:
    """Every row is matched and every loss judged before the first value is written."""

    writer: Writer
    mode: Mode
    progress: Progress

    def __post_init__(self) -> None:
        self.connection, self.staged = self.writer.connection, self.writer.staged
        self.plan, self.past = self.staged.plan, self.writer.past
        self.rekeyed = self.past.rekeyed(self.plan)
        self.before = source_lists.entries_of(self.connection, self.plan.origin)

    def follow(self) -> Matcher:
        writer, batches = self.writer, self.staged.batches
        if self.rekeyed and self.mode.replace and batches:
            self._lengthen_names()
        matcher = Matcher(self.connection, self.plan, writer.load_id, self.past.own, self.before)
        met = []
        for done, (batch_owners, _) in enumerate(batches):
            self.progress(f"Matching {self.plan.name}", done, len(batches))
            met.append(matcher.identify(batch_owners()))
        now = entries_now(self.staged, met, self.before, writer.load_id)
        cast = owners.heats_cast(self.connection)
        lost, entries = self._judge(_with_cast(now, cast), _with_cast(self.before, cast))
        guard = Guard(writer, self.mode, self.before, now, lost)
        guard.before_writing()
        entries = self._overruled(entries)
        writer.comparer.cut = entries.filter(IS_CUT)
        self._write(met)
        guard.after_writing(cast)
        supersede_files(matcher, writer, self.mode)
        if self.plan.level == "sample":
            moves = lost.filter(level="sample").select("owner_id", "successor").drop_nulls()
            exclusions.pass_on(self.connection, dict(moves.rows()))
        self._record(entries)
        return matcher

    def _write(self, met: list[pl.DataFrame]) -> None:
        def incoming(number: int) -> dict[Shelf, pl.DataFrame]:
            _, cells = self.staged.batches[number]
            return self.writer.comparer.incoming(met[number], cells())

        for done, cells in enumerate(one_ahead(incoming, range(len(met)))):
            self.progress(f"Storing {self.plan.name}", done, len(met))
            self.writer.write(met[done], cells)

    def _lengthen_names(self) -> None:
        assert self.past.last
        held = pl.concat(owners_of_batch() for owners_of_batch, _ in self.staged.batches)
        old_key = self.past.last.options["keys"].get("heat", ())
        key = self.plan.keys.get("heat", ())
        names = longer_names([*old_key], [*key], self.before.filter(~IS_KEPT), held)
        taken = owners.heats_named(self.connection, names["longer"])
        names = names.join(taken, left_on="longer", right_on="name", how="anti")
        if names.height:
            owners.rename_heats(self.connection, dict(names["heat_id", "longer"].rows()))
            history.note_former_names(
                self.connection, self.writer.load_id, dict(names["heat_id", "heat"].rows())
            )
            tallies.forget_all(self.connection)
            self.before = source_lists.entries_of(self.connection, self.plan.origin)
            self.staged.notes.append(f"Heats that have taken the longer key: {names.height:,}.")

    def _judge(self, now: pl.DataFrame, before: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The entries lost tonight, and one for all that the source holds or has held."""
        staged, unmet = self.staged, before.join(now, on=OWNER, how="anti")
        lost, unread = lost_entries(staged, before, now)
        if lost.height:
            evidence = Evidence(
                self.plan,
                pl.concat([now, unread.with_columns(appeared=False)], how="diagonal"),
                unmet.filter(IS_KEPT),
                staged.left_out,
                cursors.is_time(staged.cursor),
                self.rekeyed,
            )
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

    def _record(self, entries: pl.DataFrame) -> None:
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
        source_lists.write_entries(connection, origin, self.before, entries)
        touched = entries.filter(LEAVES | pl.col("owner_id").is_in(list(writer.changed_owners)))
        if touched.height:
            owners.retire_empty(connection, writer.load_id, touched["heat_id"])
            families = touched.select(pl.coalesce("heat", "name")).to_series()
            tallies.forget_families(connection, families, but_for=origin)
        tallies.store_tallies(connection, origin, self.staged.tallies, self.staged.unread)
        news = entries.filter(tonight | (pl.col("load_id") == writer.load_id))
        writer.counts.update(others=news.height, rows_vanished=news.filter(IS_KEPT).height)
        self.staged.notes += notes_on_losses(
            entries, self.plan.level, tonight, held_back, redo=self.past.redo
        )


def _with_cast(entries: pl.DataFrame, cast: pl.DataFrame) -> pl.DataFrame:
    seconds = cursors.plausible(pl.col("cast_at").dt.epoch("s"))
    return entries.update(cast.select("heat", cast_time=seconds), on="heat")
