"""Losses at a source that look like a failed refresh or a slip, and that stop its load."""

from typing import NoReturn

import polars as pl

from platctl.errors import Code, PlatctlError
from platctl.ingest.readers.databases.cursors import DAY
from platctl.ingest.staging.stage_source import Staged
from platctl.ingest.writing.differences import Losses
from platctl.ingest.writing.lost_rows.fates import FILTERED_OUT, MOVED
from platctl.ingest.writing.lost_rows.purges import IN_DOUBT, PURGED

# One or two lost rows are no accident, however few the source has.
_FEWEST_ROWS = 3
_FEWEST_HEATS = 5
# A counter's overlap may span years. Rows this much older than the newest are not recent.
_LONG_AGO = 90 * DAY


def refuse_lost_rows(
    staged: Staged, held: pl.DataFrame, lost: pl.DataFrame, appeared: int, *, redo: bool
) -> None:
    """`held` is what the source had at the last load, and `lost` what it lacks of that now."""
    rows = f"{staged.plan.level}s"
    if held.height and not staged.counts["rows_read"] and staged.unread.is_empty():
        _refuse(staged, f"It is empty, and held {held.height:,} {rows} at the last load")
    # A new `where` is meant to leave rows out, though hardly all of them.
    meant = [MOVED, FILTERED_OUT] if redo and lost.height < held.height else [MOVED]
    lost = lost.filter(~pl.col("fate").is_in(meant))
    newest = pl.lit(held["last_time"].max(), pl.Int64)
    recent = (pl.col("last_cursor") >= pl.lit(staged.overlap_start, pl.Float64)) & (
        pl.col("last_time") > newest - _LONG_AGO
    ).fill_null(True)
    # An export of the latest period lacks most earlier rows, and has new ones.
    usual = [PURGED, IN_DOUBT] if appeared else [PURGED]
    for gone, whole, which in (
        (lost.filter(recent).height, held.filter(recent).height, f"recent {rows}"),
        (lost.filter(~pl.col("fate").is_in(usual)).height, held.height, rows),
    ):
        if gone >= _FEWEST_ROWS and 2 * gone > whole:
            _refuse(staged, f"{gone:,} of its {whole:,} {which} have vanished or fail `where`")


def refuse_lost_values(staged: Staged, losses: Losses, unread: int) -> None:
    """The rows that were `unread` have not changed, and so have lost nothing."""
    for column, count in losses.lost.most_common():
        had = losses.had[column] + unread
        if len(losses.heats[column]) >= _FEWEST_HEATS and 2 * count > had:
            _refuse(staged, f"{column} has lost {count:,} of its {had:,} values")


def _refuse(staged: Staged, cause: str) -> NoReturn:
    raise PlatctlError(
        f"{cause}. That looks like an accident, such as a failed refresh, so nothing was loaded.",
        "Mend the source; or, if the change is meant, ingest this source once with `accept=True`.",
        code=Code.SUSPICIOUS_CHANGE,
        argument="accept",
        source=staged.plan.name,
    )
