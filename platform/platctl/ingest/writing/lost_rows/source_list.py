"""Setting what a source holds now beside its list from the last load."""

from collections.abc import Sequence

import polars as pl

from platctl.ingest.staging.sightings import KEY
from platctl.ingest.staging.stage_source import Staged
from platctl.ingest.writing.lost_rows.fates import IS_CUT, IS_KEPT, PARTLY, PARTLY_IN_DOUBT
from platctl.ingest.writing.lost_rows.purges import ARRIVALS_PER_LOAD

OWNER = ["level", "owner_id"]
_SIGHTED = ["first_time", "last_time", "first_cursor", "last_cursor", "row_count", "fingerprint"]


def _was(name: str) -> pl.Expr:
    return pl.col(f"{name}_was")


_ROWS, _ROWS_BEFORE = pl.col("row_count") + pl.col("left_out"), _was("row_count") + _was("left_out")
# In an export of the latest period, new readings of the heat at its border replace the old ones.
_SLID = (pl.col("first_time") > _was("last_time")) & (pl.col("fingerprint") != _was("fingerprint"))
_STARTS = [pl.col(clock) > _was(clock) for clock in ("first_time", "first_cursor")]
_LATER_START = pl.max_horizontal(_STARTS).fill_null(True)
_EARLIER_START = pl.coalesce(
    pl.col("first_time") < _was("first_time"),
    pl.col("first_cursor") < _was("first_cursor"),
    _ROWS > _ROWS_BEFORE,
)


def entries_now(
    staged: Staged, met: Sequence[pl.DataFrame], before: pl.DataFrame, load_id: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The entries of the owners just read, and those from `before` that were not met. Of the first,
    some have `appeared`; others have `shrunk`, that is, lost their first rows."""
    plan = staged.plan
    seen = ["heat_id", *KEY, "grade", *_SIGHTED]
    now = pl.concat(
        [before.clear().select("owner_id", *seen)]
        + [owners.select(pl.col(f"{plan.level}_id").alias("owner_id"), *seen) for owners in met],
        how="vertical_relaxed",
    )
    now = now.join(staged.left_out, on=KEY, how="left", nulls_equal=True)
    now = now.with_columns(pl.col("left_out").fill_null(0), level=pl.lit(plan.level))
    now = now.join(before.select(*OWNER, pl.exclude(OWNER).name.suffix("_was")), OWNER, "left")
    now = now.with_columns(fate=_was("fate"))
    reduces = bool(plan.tag) or any(slot.reduce for slot in plan.slots)
    unmet = before.join(now, on=OWNER, how="anti")
    is_rolling = not unmet.filter(~IS_KEPT).is_empty() and not plan.cursor
    shrunk = _LATER_START & ((_ROWS < _ROWS_BEFORE) | (_SLID & reduces & is_rolling))
    shrunk = shrunk.fill_null(False) & (plan.gathers or reduces)
    now = now.with_columns(
        fate=pl.when((IS_CUT & ~_EARLIER_START) | (IS_KEPT & shrunk)).then(PARTLY), shrunk=shrunk
    )
    # An entry from before rows were counted may have lost readings, if it is the source's oldest.
    clock = "time" if plan.time else "cursor"
    oldest = pl.col(f"first_{clock}") <= pl.col(f"last_{clock}").min()
    uncounted = _was("load_id").is_not_null() & _was("row_count").is_null() & oldest & reduces
    now = now.with_columns(
        fate=pl.when(uncounted).then(pl.lit(PARTLY_IN_DOUBT)).otherwise("fate"),
        judged_by_was=pl.when(uncounted).then(load_id).otherwise("judged_by_was"),
    )
    first_load = _was("load_id").fill_null(load_id)
    rank = pl.col("first_cursor").rank("dense").cast(pl.Int64).fill_null(0)
    now = now.with_columns(
        load_id=first_load,
        cast_time=_was("cast_time"),
        closed_by=pl.lit(None, pl.Int64),
        arrival=_was("arrival").fill_null(first_load * ARRIVALS_PER_LOAD + rank),
        judged_by=pl.when(IS_CUT).then(_was("judged_by")),
        appeared=_was("load_id").is_null(),
        shrunk=pl.col("shrunk") & ~IS_CUT,
    )
    return now.select(*before.columns, "appeared", "shrunk"), unmet


def lost_entries(
    staged: Staged, before: pl.DataFrame, now: pl.DataFrame, unmet: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The entries that the source has lost, `whole` or in part, and those that were not read."""
    family = pl.col("heat" if "heat" in staged.plan.keys else "name")
    unread = family.is_in(staged.unread["family"].implode()).fill_null(False)
    unmet = unmet.filter(~IS_KEPT)
    shrunk = before.join(now.filter("shrunk"), on=OWNER, how="semi")
    lost = [unmet.filter(~unread).with_columns(whole=True), shrunk.with_columns(whole=False)]
    return pl.concat(lost).with_columns(successor=pl.lit(None, pl.Int64)), unmet.filter(unread)
