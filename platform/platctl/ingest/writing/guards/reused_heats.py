"""Noticing that a source has given an old heat's number to a new heat."""

from collections.abc import Collection

import polars as pl

from platctl.errors import Code, PlatctlError, listing
from platctl.ingest.readers.databases.cursors import DAY, HALF_A_YEAR
from platctl.ingest.writing.lost_rows.fates import FILTERED_OUT, IS_KEPT
from platctl.ingest.writing.lost_rows.purges import PURGED

_MOST_OF_A_YEAR = 300 * DAY
_FEWEST_FOR_A_RESTART = 3


class ReusedHeatsError(PlatctlError):
    code = Code.REUSED_HEATS

    def __init__(self, heats: Collection[str], evidence: str) -> None:
        super().__init__(
            f"Heat numbers seem to be in use a second time: {listing(sorted(heats))}. {evidence},"
            " so nothing was loaded.",
            "If the numbers restart, add the year to the key of every source, as in"
            ' heat = ["YEAR", "NO"], and ingest with `replace=True`. If these are the same heats,'
            " ingest once with `accept=True`.",
            argument="accept",
            heats=sorted(heats),
        )
        self.heats = frozenset(heats)


def refuse_reused_heats(
    before: pl.DataFrame,
    now: pl.DataFrame,
    cast: pl.DataFrame,
    suspects: Collection[str],
    *,
    cursor_is_time: bool,
) -> None:
    """`before` has the source's earlier entries with their fates, and `now` those just read, of
    which some are `mostly_same`.

    `cast` has the grade and time that other sources gave to heats, and `suspects` are the heats
    that another source has just shown to be reused.
    """
    same = ["level", "owner_id", "fingerprint", "last_time"]
    news = now.join(before, on=same, how="anti", nulls_equal=True).drop_nulls("heat")
    if shown := set(news["heat"]) & set(suspects):
        raise ReusedHeatsError(shown, "Another source shows it, and this one has news of them")
    heats = _earlier(before, now, cast).join(_later(news), on="heat")
    gap = pl.col("new_time") - pl.col("last_time")
    cursor_gap = pl.when(cursor_is_time).then(pl.col("new_cursor") - pl.col("last_cursor"))
    far, late = gap >= HALF_A_YEAR, pl.coalesce(gap, cursor_gap) >= HALF_A_YEAR
    grades = pl.col("grades", "new_grades")
    regraded = pl.all_horizontal(grades.list.len() > 0) & (
        pl.col("grades").list.set_intersection("new_grades").list.len() == 0
    )
    gone = pl.col("gone")
    # With nothing left of the old rows, less is needed to show that these are of another heat.
    undated = late.is_null() & (now["level"] == "heat").all()
    replaced = regraded & (late | gone | (gap > DAY) | undated)
    renewed = pl.col("renewed") & (far | (gone & late) | replaced)
    reused = heats.filter(renewed | (regraded & far))
    restarted = heats.filter("listed", gap >= _MOST_OF_A_YEAR)
    if _FEWEST_FOR_A_RESTART <= restarted.height == news["heat"].n_unique():
        reused = restarted
    if reused.height:
        first = reused.with_columns(regraded=regraded, days=pl.coalesce(gap, cursor_gap) // DAY)
        raise ReusedHeatsError(reused["heat"], _in_words(first.sort("heat").row(0, named=True)))


def _earlier(before: pl.DataFrame, now: pl.DataFrame, cast: pl.DataFrame) -> pl.DataFrame:
    purge = before.filter(pl.col("fate") == PURGED)["last_cursor"].max()
    # A row that the purge would have taken is gone, though a new one stands under its key.
    swept = (pl.col("last_cursor") <= pl.lit(purge, pl.Float64)).fill_null(False)
    # These heats still have something of their own at the source.
    remnants = [
        before.join(now, on=["heat", "fingerprint"], how="semi"),
        before.filter(fate=FILTERED_OUT),
        now.filter("mostly_same"),
    ]
    unchanged = pl.concat(rows["heat"] for rows in remnants).implode()
    listed = (
        before.join(now, on="heat", how="semi")
        .group_by("heat")
        .agg(
            pl.max("last_time", "last_cursor"),
            grades=pl.col("grade").drop_nulls().unique(),
            gone=(IS_KEPT | swept).all(),
            surveyed=pl.col("fingerprint").is_not_null().all(),
        )
        .with_columns(renewed=pl.col("surveyed") & ~pl.col("heat").is_in(unchanged), listed=True)
    )
    others = cast.join(listed, on="heat", how="anti").select(
        "heat",
        last_time=pl.col("cast_at").dt.epoch("s"),
        grades=pl.concat_list("grade").list.drop_nulls(),
        gone=False,
        renewed=False,
        listed=False,
    )
    return pl.concat([listed, others], how="diagonal")


def _later(news: pl.DataFrame) -> pl.DataFrame:
    return news.group_by("heat").agg(
        new_time=pl.min("last_time"),
        new_cursor=pl.min("last_cursor"),
        new_grades=pl.col("grade").drop_nulls().unique(),
    )


def _in_words(heat: dict[str, object]) -> str:
    signs = [f"{heat['days']:,.0f} days later"] if heat["days"] else []
    if heat["regraded"]:
        new, old = (listing(sorted(heat[name])) for name in ("new_grades", "grades"))  # type: ignore[call-overload]
        signs.append(f"with the grade {new} in place of {old}")
    return f"Heat {heat['heat']} has come again {' and '.join(signs)}"
