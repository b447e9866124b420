"""Which checks may stop a mapping's source, given what the user has said about the run."""

from dataclasses import dataclass

import polars as pl

from platctl.ingest.options import Mode
from platctl.ingest.readers.databases import cursors
from platctl.ingest.writing.differences import Writer
from platctl.ingest.writing.guards.duplicate_files import refuse_unexplained_rows
from platctl.ingest.writing.guards.mass_losses import refuse_lost_rows, refuse_lost_values
from platctl.ingest.writing.guards.reused_heats import refuse_reused_heats
from platctl.ingest.writing.lost_rows.fates import IS_KEPT
from platctl.ingest.writing.lost_rows.source_list import OWNER


@dataclass
class Guard:
    """The source's entries `before` this load, those read `now`, and those `lost` with fates."""

    writer: Writer
    mode: Mode
    before: pl.DataFrame
    now: pl.DataFrame
    lost: pl.DataFrame

    def __post_init__(self) -> None:
        self.staged, past = self.writer.staged, self.writer.past
        self.lost, self.held = self.lost.filter("whole"), self.before.filter(~IS_KEPT)
        self.appeared, self.rekeyed = self.now.filter("appeared"), past.rekeyed(self.staged.plan)
        self.is_on = bool(past.last) and not (self.mode.accept or self.rekeyed)

    def before_writing(self) -> None:
        mode, plan, appeared = self.mode, self.staged.plan, self.appeared.height
        if not (mode.replace or mode.append):
            refuse_unexplained_rows(plan, appeared, self.lost.height, rekeyed=self.rekeyed)
        if self.is_on and not (mode.append or (mode.replace and plan.keyless and self.now.height)):
            refuse_lost_rows(
                self.staged, self.held, self.lost, appeared, redo=self.writer.past.redo
            )

    def after_writing(self, cast: pl.DataFrame) -> None:
        """`cast` has the heats as they were before this load changed any grade or time."""
        if not self.is_on:
            return
        writer, is_time = self.writer, cursors.is_time(self.staged.cursor)
        earlier = self.before.update(self.lost.select(*OWNER, "fate"), on=OWNER)
        now = self.now.with_columns(mostly_same=pl.col("owner_id").is_in(list(writer.mostly_same)))
        cast = cast.join(self.appeared, on="heat", how="semi")
        refuse_reused_heats(earlier, now, cast, self.mode.suspects, cursor_is_time=is_time)
        if not writer.past.redo:
            unread = self.held.join(now, on=OWNER, how="anti").height - self.lost.height
            refuse_lost_values(self.staged, writer.losses, unread)
