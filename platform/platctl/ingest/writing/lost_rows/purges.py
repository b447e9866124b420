"""Telling a purge from a deletion, by how old the lost rows are beside those that remain.

A source does not say what it purges by, so each clock is asked: the row's time, its cursor, the
order of arrival, which still holds when a counter restarts, and the time of its heat's cast. A row
counts as deleted only if none of them puts it at the old end.
"""

import polars as pl

from platctl.ingest.plans.plan import Plan

PURGED, IN_DOUBT, DELETED = "purged", "in doubt", "deleted"
ARRIVALS_PER_LOAD = 2**32
# One or two lost rows may be anything. More at the old end are a purge.
FEWEST_IN_A_PURGE = 3

# Where a lost row stands by one clock.
_AMONG_THE_REST, _AS_OLD_AS_THE_OLDEST, _NEAR_THE_END, _AT_THE_END = range(4)
# A purge may spare a few rows. The old end goes on while so many are lost for each one spared, and
# with the second number the spared ones no longer raise a doubt.
_LOST_FOR_EACH_SPARED, _BEYOND_DOUBT = 5, 20
# Shares of the remaining rows. A purge by a date that the mapping does not name leaves a ragged
# edge, and the very oldest may be rows with a false date.
_EDGE, _VERY_OLDEST = 0.1, 0.01
_AGES = ["heat", "load_id", "first_time", "first_cursor", "arrival", "cast_time"]
_LOST, _PRESENT = pl.col("state") == "lost", pl.col("state") == "present"


def by_age(plan: Plan, lost: pl.DataFrame, present: pl.DataFrame, kept: pl.DataFrame) -> pl.Series:
    """For each lost row: purged, in doubt or deleted. The `kept` rows went in earlier purges."""
    states = {"lost": lost, "present": present, "kept": kept}
    rows = pl.concat(part.select(*_AGES, state=pl.lit(state)) for state, part in states.items())
    arrived = pl.col("arrival").fill_null(pl.col("load_id") * ARRIVALS_PER_LOAD)
    if not plan.cursor and "heat" in plan.keys:
        arrived = arrived.min().over("heat")
    rows = rows.with_columns(
        arrival=arrived, heat_gone=pl.col("heat").is_not_null() & ~_PRESENT.any().over("heat")
    )
    places = rows.filter(_LOST).with_columns(
        lost["whole"],
        time=_places(rows, "first_time"),
        cursor=_places(rows, "first_cursor"),
        arrival=_places(rows, "arrival"),
        cast=_places(rows, "cast_time"),
    )
    time, cursor, arrival = pl.col("time"), pl.col("cursor"), pl.col("arrival")
    if plan.cursor:
        cursor = cursor.fill_null(pl.when(time.is_null()).then(_NEAR_THE_END))
        # Lost readings arrived with those that remain.
        arrival = pl.when("whole").then(arrival).otherwise(cursor)
        both, either = pl.min_horizontal(cursor, arrival), pl.max_horizontal(cursor, arrival)
        # A lone row that is old by its time alone may have had a mistyped year.
        lone = (time == _AT_THE_END).sum() < FEWEST_IN_A_PURGE
        purged = (time.fill_null(both) == _AT_THE_END) & ~(lone & (either == _AMONG_THE_REST))
        # Against a known time it takes both other clocks, and more than a tie.
        old = (time.fill_null(either) > _AMONG_THE_REST) | (both >= _NEAR_THE_END)
    else:
        age = pl.coalesce(time, "cast", arrival)
        purged, old = age == _AT_THE_END, age > _AMONG_THE_REST
    # A purge by heat takes an old heat's late tests too.
    old_heat = old.any().over("heat") | (pl.col("cast") >= _NEAR_THE_END).fill_null(False)
    if plan.cursor:
        # A large purge also takes old heats whose cursor a correction has raised.
        is_large = purged.sum() >= max(_BEYOND_DOUBT, _EDGE * present.height)
        recent = pl.lit(present["first_cursor"].quantile(1 - _EDGE), pl.Float64)
        old_heat |= (is_large & time.is_null() & (pl.col("first_cursor") < recent)).fill_null(False)
    old |= pl.col("heat_gone") & old_heat
    fate = pl.when(purged).then(pl.lit(PURGED)).when(old).then(pl.lit(IN_DOUBT))
    return places.select(fate=fate.otherwise(pl.lit(DELETED))).to_series()


def _places(rows: pl.DataFrame, clock: str) -> pl.Series:
    """The place of each lost row, or null where it has no age on this clock."""
    gone, spared, older = pl.col("gone"), pl.col("spared"), pl.col("older")
    counts = {"lost": _LOST, "gone": ~_PRESENT, "spared": _PRESENT}
    sums = {name: is_one.sum().cast(pl.Int64) for name, is_one in counts.items()}
    ages = rows.drop_nulls(clock).group_by(clock).agg(**sums)
    gain = (gone - _LOST_FOR_EACH_SPARED * spared).cum_sum()
    ages = ages.sort(clock).with_columns(
        older=spared.cum_sum() - spared,
        in_purge=(gain.max() > 0) & (pl.int_range(pl.len()) <= gain.arg_max()),
    )
    purge, remaining = ages.filter("in_purge"), int(ages["spared"].sum())
    is_clean = purge["gone"].sum() >= _BEYOND_DOUBT * purge["spared"].sum()
    in_edge = older + 1 <= _EDGE * remaining
    lost_in_edge = rows.filter(_LOST).join(ages.filter(in_edge), on=clock, how="semi")["heat"]
    heats_in_edge = lost_in_edge.drop_nulls().n_unique() + lost_in_edge.null_count()
    is_purging = purge["lost"].sum() > 0 or heats_in_edge >= FEWEST_IN_A_PURGE
    # Where a row's own time is known, the date that we do not see is its heat's.
    ragged = in_edge & is_purging & (pl.col("heat_gone") | pl.col("first_time").is_null())
    place = (
        pl.when((older + spared == 0) | (pl.col("in_purge") & is_clean))
        .then(_AT_THE_END)
        .when(pl.col("in_purge") | ((older > 0) & (ragged | (older <= _VERY_OLDEST * remaining))))
        .then(_NEAR_THE_END)
        .when(older == 0)
        .then(_AS_OLD_AS_THE_OLDEST)
        .when(older > 0)
        .then(_AMONG_THE_REST)
    )
    placed = rows.filter(_LOST).join(ages, clock, "left", maintain_order="left")
    return placed.select(place).to_series()
