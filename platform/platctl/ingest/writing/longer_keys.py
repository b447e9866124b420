"""A heat key that gains a column, such as the year: stored heats take their longer names.

They stay the same heats, so purged rows of other sources and excluded results stay with them.
"""

import polars as pl


def longer_names(
    old_key: list[str], key: list[str], entries: pl.DataFrame, owners: pl.DataFrame
) -> pl.DataFrame:
    """`heat_id`, `heat` and `longer`, for each heat whose held rows the source has under one name.

    `entries` are the source's, and `owners` are what it holds now.
    """
    lead = key.index(old_key[0]) if old_key and old_key[0] in key else len(key)
    if not old_key or old_key == key or key[lead : lead + len(old_key)] != old_key:
        return pl.DataFrame(schema={"heat_id": pl.Int64, "heat": pl.String, "longer": pl.String})
    trail = len(key) - lead - len(old_key)
    old_name = pl.col("heat").str.extract(f"^(?:[^/]*/){{{lead}}}(.*)(?:/[^/]*){{{trail}}}$")
    owners = owners.with_columns(longer="heat", heat=old_name)

    def pairs(*marks: str) -> pl.DataFrame:
        ours, theirs = (
            entries.select("heat_id", "heat", *marks),
            owners.select("heat", "longer", *marks),
        )
        return ours.unique().join(theirs.unique(), on=["heat", *marks]).drop(marks).unique()

    # A heat whose number has come again has another time. Failing that, its cursor and its values
    # differ, which shows nothing if the same is true of most heats.
    if entries["last_time"].count() and owners["last_time"].count():
        found = pairs("last_time")
    else:
        found, agreeing = pairs(), pl.concat([pairs("last_cursor"), pairs("fingerprint")]).unique()
        found = agreeing if 2 * agreeing.height >= found["heat"].n_unique() else found
    return found.filter(pl.col("heat_id").is_unique()).sort("heat_id")
