"""Telling a purge from a deletion, by how old the lost rows are beside those that remain.

A source does not say what it purges by, so each of its clocks is asked: the time, the cursor, and
the order of arrival, which still holds when a counter restarts. A row counts as deleted only if
none of them puts it at the old end.
"""

import polars as pl

from platctl.ingest.plan import Plan

PURGED, IN_DOUBT, DELETED = "purged", "in doubt", "deleted"
ARRIVALS_PER_LOAD = 2**32

# Where a lost row stands by one clock.
_AMONG_THE_REST, _AS_OLD_AS_THE_OLDEST, _NEAR_THE_END, _OLDER_THAN_ALL = range(4)
# A purge may spare a few rows. The old end goes on while so many are lost for each one spared.
_LOST_FOR_EACH_SPARED = 5
# A purge by a date that the mapping does not name leaves a ragged edge, which may reach into this
# share of the remaining rows. So many losses there are a purge, even if the very oldest row stays.
_EDGE, _FEWEST_IN_EDGE = 0.1, 3
_AGES = ["heat", "load_id", "first_time", "first_cursor", "arrival"]


def by_age(plan: Plan, lost: pl.DataFrame, present: pl.DataFrame) -> pl.Series:
    """For each lost row: purged, in doubt or deleted."""
    rows = pl.concat(
        [lost.select(*_AGES, lost=True), present.select(*_AGES, lost=False)], how="vertical_relaxed"
    )
    arrived = pl.col("arrival").fill_null(pl.col("load_id") * ARRIVALS_PER_LOAD)
    if not plan.cursor and "heat" in plan.keys:
        arrived = arrived.min().over("heat")
    rows = rows.with_columns(
        arrival=arrived,
        heat_gone=pl.col("heat").is_not_null() & pl.col("lost").all().over("heat"),
    )
    places = rows.filter("lost").with_columns(
        lost["whole"],
        time=_places(rows, "first_time"),
        cursor=_places(rows, "first_cursor"),
        arrival=_places(rows, "arrival"),
    )
    time, cursor, arrival = pl.col("time"), pl.col("cursor"), pl.col("arrival")
    if plan.cursor:
        cursor = cursor.fill_null(pl.when(time.is_null()).then(_NEAR_THE_END))
        # Lost readings arrived with those that remain.
        arrival = pl.when("whole").then(arrival).otherwise(cursor)
    else:
        cursor, arrival = arrival, pl.when(time.is_null()).then(arrival)
    purged = time.fill_null(pl.min_horizontal(cursor, arrival)) == _OLDER_THAN_ALL
    other = pl.max_horizontal(cursor, arrival) if plan.cursor else arrival
    # A time that is known overrules a mere tie on another clock.
    old = (time.fill_null(other) > _AMONG_THE_REST) | (other >= _NEAR_THE_END).fill_null(False)
    # A purge by heat takes an old heat's late tests too.
    old |= pl.col("heat_gone") & old.any().over("heat")
    fate = pl.when(purged).then(pl.lit(PURGED)).when(old).then(pl.lit(IN_DOUBT))
    return places.select(fate=fate.otherwise(pl.lit(DELETED))).to_series()


def _places(rows: pl.DataFrame, clock: str) -> pl.Series:
    """The place of each lost row, or null where it has no age on this clock."""
    lost, spared = pl.col("lost"), pl.col("spared")
    ages = rows.drop_nulls(clock).group_by(clock).agg(lost.sum(), spared=(~lost).sum())
    ages = ages.cast({"lost": pl.Int64, "spared": pl.Int64}).sort(clock)
    gain = (lost - _LOST_FOR_EACH_SPARED * spared).cum_sum()
    ages = ages.with_columns(
        older=spared.cum_sum() - spared,
        at_end=(gain.max() > 0) & (pl.int_range(pl.len()) <= gain.arg_max()),
    )
    older = pl.col("older")
    in_edge = older + 1 <= _EDGE * int(ages["spared"].sum())
    is_purge = ages["at_end"].any() or ages.filter(in_edge)["lost"].sum() >= _FEWEST_IN_EDGE
    # Where a row's own time is known, the date that we do not see is its heat's.
    ragged = in_edge & is_purge & (pl.col("heat_gone") | pl.col("first_time").is_null())
    place = (
        pl.when(older + spared == 0)
        .then(_OLDER_THAN_ALL)
        .when(pl.col("at_end") | (ragged & (older > 0)))
        .then(_NEAR_THE_END)
        .when(older == 0)
        .then(_AS_OLD_AS_THE_OLDEST)
        .when(older > 0)
        .then(_AMONG_THE_REST)
    )
    placed = rows.filter("lost").join(ages.drop("lost"), clock, "left", maintain_order="left")
    return placed.select(place).to_series()
