"""A heat key that gains a column, such as the year: stored heats take their longer names.

They stay the same heats, so purged rows of other sources and excluded results stay with them.
"""

from collections.abc import Sequence

import polars as pl

from platctl.ingest.plan import Plan


def longer_names(
    plan: Plan, old_key: Sequence[str], entries: pl.DataFrame, owners: pl.DataFrame
) -> pl.DataFrame:
    """`heat_id`, `heat` and `longer`, for each heat whose held rows the source has under one name.

    `entries` are the source's, and `owners` are what it holds now.
    """
    key = list(plan.keys.get("heat", ()))
    if not old_key or not set(old_key) < set(key):
        return pl.DataFrame(schema={"heat_id": pl.Int64, "heat": pl.String, "longer": pl.String})
    parts = pl.col("longer").str.split("/")
    old_parts = [parts.list.get(key.index(column), null_on_oob=True) for column in old_key]
    owners = owners.rename({"heat": "longer"}).filter(parts.list.len() == len(key))
    owners = owners.with_columns(heat=pl.concat_str(old_parts, separator="/"))
    both = entries.join(owners, on=["heat", "name"], nulls_equal=True, suffix="_now")

    def same(mark: str) -> pl.Expr:
        return pl.col(mark) == pl.col(f"{mark}_now")

    # A heat whose number has come again has another time, or failing that other values.
    is_same = pl.coalesce(
        same("last_time"), same("fingerprint") | same("last_cursor").fill_null(False), True
    )
    pairs = both.filter(is_same).select("heat_id", "heat", "longer").unique()
    return pairs.filter(pl.col("heat_id").is_unique()).sort("heat_id")
