"""A heat key that gains a column, such as the year: stored heats take their longer names.

They stay the same heats, so purged rows of other sources and excluded results stay with them.
"""

import polars as pl

from platctl.ingest.writing.differences import Writer
from platctl.ingest.writing.lost_rows.fates import IS_KEPT
from platctl.store.loads import history, source_lists, tallies
from platctl.store.plant.owners import heats_named, rename_heats


def lengthen_names(writer: Writer) -> None:
    assert writer.past.last
    connection, staged = writer.connection, writer.staged
    entries = source_lists.entries_of(connection, writer.plan.origin).filter(~IS_KEPT)
    held = pl.concat(owners_of_batch() for owners_of_batch, _ in staged.batches)
    old_key, key = (k.get("heat", ()) for k in (writer.past.last.options["keys"], writer.plan.keys))
    names = _longer_names([*old_key], [*key], entries, held)
    taken = heats_named(connection, names["longer"])
    names = names.join(taken, left_on="longer", right_on="name", how="anti")
    if names.height:
        rename_heats(connection, dict(names["heat_id", "longer"].rows()))
        history.note_former_names(connection, writer.load_id, dict(names["heat_id", "heat"].rows()))
        tallies.forget_all(connection)
        staged.notes.append(f"Heats that have taken the longer key: {names.height:,}.")


def _longer_names(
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
