"""What became of the heats, billets and samples that a source no longer has, or not whole."""

from dataclasses import dataclass

import polars as pl

from platctl.ingest.readers.databases import cursors
from platctl.ingest.staging.sightings import KEY
from platctl.ingest.staging.stage_source import Staged
from platctl.ingest.writing.lost_rows.purges import (
    DELETED,
    FEWEST_IN_A_PURGE,
    IN_DOUBT,
    PURGED,
    by_age,
)

MOVED, FILTERED_OUT = "moved", "filtered out"
# These have lost their first readings, and the source still has the others.
PARTLY_PURGED, PARTLY_IN_DOUBT = "partly purged", "partly in doubt"
PARTLY = pl.col("fate").replace({PURGED: PARTLY_PURGED, IN_DOUBT: PARTLY_IN_DOUBT})
LEAVES = pl.col("fate").is_in([MOVED, FILTERED_OUT, DELETED]).fill_null(False)
IS_KEPT = pl.col("fate").is_in([PURGED, IN_DOUBT]).fill_null(False)
IS_CUT = pl.col("fate").is_in([PARTLY_PURGED, PARTLY_IN_DOUBT]).fill_null(False)
IS_DOUBTFUL = pl.col("fate").is_in([IN_DOUBT, PARTLY_IN_DOUBT]).fill_null(False)

# Values tell rows apart where at least this share of a source's rows has values of its own.
_DISTINCTIVE = 0.99
_MANY_VALUES = 3


@dataclass(frozen=True)
class Evidence:
    """`present` has an entry for all that the source holds now, and marks those that `appeared`;
    `kept` has those that it lost before."""

    staged: Staged
    present: pl.DataFrame
    kept: pl.DataFrame
    rekeyed: bool


def judged(lost: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """The lost entries with their `fate`, and the `successor` of those that have moved.

    Of an entry that is not `whole`, only the first readings are lost.
    """
    lost = lost.with_row_index("number").with_columns(fate=pl.lit(None, pl.String))
    lost = lost.sort("first_time", "first_cursor", "load_id", "owner_id", descending=True)
    lost = _with_moves(_with_filtered(lost, evidence), evidence)
    # A row that has only just come shows nothing of what a purge has spared.
    moved = pl.col("owner_id").is_in(lost["successor"].drop_nulls().implode())
    spared = evidence.present.filter(~pl.col("appeared") | moved | evidence.rekeyed)
    open_ = lost.filter(pl.col("fate").is_null())
    open_ = open_.with_columns(by_age(evidence.staged.plan, open_, spared, evidence.kept))
    if open_.height < FEWEST_IN_A_PURGE and tells_apart(evidence.present, ["name"]):
        # Its name has come again: it has moved and been corrected, or the numbers have restarted.
        again = pl.col("name").is_in(evidence.present.filter("appeared")["name"].implode())
        doubted = pl.col("fate").replace(PURGED, IN_DOUBT)
        open_ = open_.with_columns(fate=pl.when(again).then(doubted).otherwise("fate"))
    open_ = open_.with_columns(fate=pl.when("whole").then("fate").otherwise(PARTLY))
    return pl.concat([lost.drop_nulls("fate"), open_]).sort("number").drop("number")


def overtaken(lost: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """The entries in doubt that the purge has since passed, and that it would have taken anyway."""
    doubtful = evidence.kept.filter(fate=IN_DOUBT).with_columns(whole=True)
    if doubtful.is_empty():
        return doubtful
    others = [evidence.kept.filter(fate=PURGED), lost.filter(IS_KEPT).select(evidence.kept.columns)]
    fates = by_age(evidence.staged.plan, doubtful, evidence.present, pl.concat(others))
    return doubtful.with_columns(fates).filter(fate=PURGED)


def _with_filtered(lost: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """A row that is still at the source has not been purged, however old it is."""
    now = evidence.staged.left_out.rename({"left_out": "now"})
    lost = lost.join(now, on=KEY, how="left", nulls_equal=True, maintain_order="left")
    more = pl.col("now") - pl.col("left_out").fill_null(0)
    filtered = pl.col("whole") & (pl.int_range(pl.len()).over(KEY) < more)
    return lost.with_columns(fate=pl.when(filtered).then(pl.lit(FILTERED_OUT))).drop("now")


def _with_moves(lost: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """A row has moved if one that has just appeared is recognisably the same."""
    plan, present = evidence.staged.plan, evidence.present
    timed = plan.time is not None and plan.time != plan.cursor
    stamp = "first_time" if timed else "first_cursor"
    stamped = [stamp] if timed or plan.cursor else []
    named, dated = tells_apart(present, ["name"]), timed or cursors.is_time(evidence.staged.cursor)
    marks = [["fingerprint", *stamped]] if stamped or evidence.rekeyed else []
    # A counter may restart, and then gives old numbers to new rows.
    marks += [["name", stamp]] if stamped and (dated or named) else []
    # The move itself may have changed the cursor, or even the time.
    alike = [["name", "fingerprint"]] if named or not timed else []
    alike = [mark for mark in alike + [["fingerprint"]] * (not timed) if tells_apart(present, mark)]
    has_many_values = sum(not slot.is_detail for slot in plan.slots) >= _MANY_VALUES
    appeared = present.filter("appeared")
    for mark in marks + alike:
        turn = pl.int_range(pl.len()).over(mark)
        open_ = lost.filter("whole", pl.col("fate").is_null()).select("number", *mark, turn=turn)
        pairs = open_.join(appeared.select("owner_id", *mark, turn=turn), on=[*mark, "turn"])
        # Among the many rows of a purge, one may share a value or two with a new row by chance.
        if mark in marks or has_many_values or open_.height - pairs.height < FEWEST_IN_A_PURGE:
            found = pairs.select("number", fate=pl.lit(MOVED), successor="owner_id")
            lost = lost.update(found, on="number")
            appeared = appeared.join(pairs, on="owner_id", how="anti")
    # The mapping now gives the heat's rows to other billets or samples, or to the heat itself.
    regrouped = pl.col("whole") & ((pl.col("level") != plan.level) | evidence.rekeyed)
    regrouped &= pl.col("heat").is_in(present["heat"].implode())
    return lost.with_columns(fate=pl.when(regrouped).then(pl.lit(MOVED)).otherwise("fate"))


def tells_apart(present: pl.DataFrame, mark: list[str]) -> bool:
    marked = present.select(mark).drop_nulls()
    return marked.height > 0 and marked.is_unique().sum() >= _DISTINCTIVE * marked.height
