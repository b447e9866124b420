"""What became of the heats, billets and samples that a source no longer has, or not whole."""

from dataclasses import dataclass

import polars as pl

from platctl.ingest.old_end import DELETED, IN_DOUBT, PURGED, by_age
from platctl.ingest.plan import Plan
from platctl.ingest.sightings import KEY

MOVED, FILTERED_OUT = "moved", "filtered out"
# These have lost their first readings, and the source still has the others.
PARTLY_PURGED, PARTLY_IN_DOUBT = "partly purged", "partly in doubt"
LEAVES = pl.col("fate").is_in([MOVED, FILTERED_OUT, DELETED]).fill_null(False)
IS_KEPT = pl.col("fate").is_in([PURGED, IN_DOUBT]).fill_null(False)
IS_CUT = pl.col("fate").is_in([PARTLY_PURGED, PARTLY_IN_DOUBT]).fill_null(False)
IS_DOUBTFUL = pl.col("fate").is_in([IN_DOUBT, PARTLY_IN_DOUBT]).fill_null(False)

# Values tell rows apart where at least this share of a source's rows has values of its own.
_DISTINCTIVE = 0.99


@dataclass(frozen=True)
class Evidence:
    """`present` has an entry for all that the source holds now, and marks those that `appeared`.
    `left_out` counts the rows of each key that `where` or their tag excludes."""

    plan: Plan
    present: pl.DataFrame
    left_out: pl.DataFrame
    cursor_is_time: bool
    rekeyed: bool


def judged(lost: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """The lost entries with their `fate`, and the `successor` of those that have moved.

    Of an entry that is not `whole`, only the first readings are lost.
    """
    lost = lost.with_row_index("number").with_columns(successor=pl.lit(None, pl.Int64))
    lost = lost.sort("first_time", "first_cursor", "load_id", "owner_id", descending=True)
    lost = _with_moves(_with_filtered(lost, evidence), evidence)
    open_ = lost.filter(pl.col("fate").is_null())
    open_ = open_.with_columns(by_age(evidence.plan, open_, evidence.present))
    partly = pl.col("fate").replace({PURGED: PARTLY_PURGED, IN_DOUBT: PARTLY_IN_DOUBT})
    open_ = open_.with_columns(fate=pl.when("whole").then("fate").otherwise(partly))
    return pl.concat([lost.drop_nulls("fate"), open_]).sort("number").drop("number")


def overtaken(entries: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """The entries in doubt that the purge has since passed, and that it would have taken anyway."""
    doubtful = entries.filter(fate=IN_DOUBT).with_columns(whole=True)
    if doubtful.is_empty():
        return doubtful
    fates = by_age(evidence.plan, doubtful, evidence.present)
    return doubtful.with_columns(fates).filter(fate=PURGED)


def _with_filtered(lost: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """A row that is still at the source has not been purged, however old it is."""
    now = evidence.left_out.rename({"left_out": "now"})
    lost = lost.join(now, on=KEY, how="left", nulls_equal=True, maintain_order="left")
    more = pl.col("now") - pl.col("left_out").fill_null(0)
    filtered = pl.col("whole") & (pl.int_range(pl.len()).over(KEY) < more)
    return lost.with_columns(fate=pl.when(filtered).then(pl.lit(FILTERED_OUT))).drop("now")


def _with_moves(lost: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """A row has moved if one that has just appeared is recognisably the same."""
    plan, present = evidence.plan, evidence.present
    timed = plan.time is not None and plan.time != plan.cursor
    stamp = "first_time" if timed else "first_cursor"
    stamped = [stamp] if timed or plan.cursor else []
    marks = []
    if stamped or evidence.rekeyed:
        marks.append(["fingerprint", *stamped])
    # A counter may restart, and then gives old numbers to new rows.
    if stamped and (timed or evidence.cursor_is_time or tells_apart(present, ["name"])):
        marks.append(["name", stamp])
    if not timed:
        # The move itself may have changed the cursor.
        values = (["name", "fingerprint"], ["fingerprint"])
        marks += [mark for mark in values if tells_apart(present, mark)]
    appeared = present.filter("appeared")
    for mark in marks:
        turn = pl.int_range(pl.len()).over(mark)
        open_ = lost.filter("whole", pl.col("fate").is_null()).select("number", *mark, turn=turn)
        pairs = open_.join(appeared.select("owner_id", *mark, turn=turn), on=[*mark, "turn"])
        found = pairs.select("number", fate=pl.lit(MOVED), successor="owner_id")
        lost = lost.update(found, on="number")
        appeared = appeared.join(pairs, on="owner_id", how="anti")
    # The mapping now gives the heat's rows to billets or samples, or the other way round.
    regrouped = (pl.col("level") != plan.level) & pl.col("heat").is_in(present["heat"].implode())
    return lost.with_columns(fate=pl.when(regrouped).then(pl.lit(MOVED)).otherwise("fate"))


def tells_apart(present: pl.DataFrame, mark: list[str]) -> bool:
    marked = present.select(mark).drop_nulls()
    return marked.height > 0 and marked.is_unique().sum() >= _DISTINCTIVE * marked.height
