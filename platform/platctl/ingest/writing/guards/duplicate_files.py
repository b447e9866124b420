"""The duplicate-file guard: it stops a load that would count tests twice, or overwrite others.

A file that is loaded again, under any name, needs no guard: its rows are found, and add nothing.
"""

from collections import defaultdict

import numpy as np
import polars as pl

from platctl.errors import Code, PlatctlError, listing
from platctl.ingest.notation.keys import may_be_respelled
from platctl.ingest.plans.plan import UNNAMED
from platctl.ingest.writing.differences import Writer
from platctl.ingest.writing.guards.same_tests import FEWEST_ROWS, repeated_rows
from platctl.store.connection import Connection
from platctl.store.loads import source_lists
from platctl.store.loads.history import PastLoad, standing
from platctl.store.plant.owners import heat_names_of
from platctl.store.plant.values import Shelf, numbers_of

# Tables are compared in the columns of each kind that vary most in a spread of their rows.
_COLUMNS, _ROWS_GLANCED_AT = {"property": 4, "parameter": 12}, 200
_JOINING = (
    " To join chemistry and results by heat, undo the earlier load and draft a mapping of both"
    " files with `platctl.draft_mapping()`."
)


def superseded_rows(writer: Writer) -> pl.DataFrame:
    """The entries of earlier flat tables for tests that this source has as new samples.

    Without `replace` the load stops.
    """
    plan, past, matcher = writer.plan, writer.past, writer.matcher
    files = {str(load.origin): load for load in standing(past.loads) if load.digest}
    appeared = matcher.met.filter(~matcher.met.is_in(matcher.known.implode()))
    is_known = past.redo if plan.flat else past.last or len(matcher.known) > len(appeared)
    if writer.mode.append or plan.level != "sample" or is_known or not files or not len(appeared):
        return pl.DataFrame()
    listed = source_lists.listed_by(writer.connection, files)
    listed = listed.filter(~pl.col("owner_id").is_in(matcher.met.implode()))
    whole = listed.filter(pl.col("origin").is_in(list(_with_same_heats(writer))))
    others = _unless_of_other_heats(writer, appeared, listed.join(whole, on="owner_id", how="anti"))
    repeated = _with_same_values(writer, appeared, others, files)
    rows = pl.concat([whole, listed.filter(pl.col("owner_id").is_in(repeated))])
    if rows.height:
        sources = sorted({files[origin].source for origin in rows["origin"].unique()})
        held = listed.join(rows, on="origin", how="semi")["owner_id"].n_unique()
        _tell(writer, sources, rows["owner_id"].n_unique(), held, by_heat=whole.height > 0)
    return rows


def refuse_unexplained_rows(writer: Writer, appeared: int, vanished: int) -> None:
    plan, rekeyed = writer.plan, writer.past.rekeyed
    if appeared and vanished and (plan.keyless or rekeyed):
        cause = "its keys have changed" if rekeyed else "it has no sample key"
        raise PlatctlError(
            f"{plan.name} has {appeared:,} new rows and lacks {vanished:,} that were"
            f" loaded before, and {cause}.",
            f"Give `replace=True` if the rows were corrected, which removes those {vanished:,}, or"
            " `append=True` if it covers a new period.",
            code=Code.DUPLICATE_DATA,
            argument="replace",
        )


def refuse_overwriting(writer: Writer) -> None:
    """A few changes among equal samples are corrections. Many mean that the keys are reused."""
    clashes = writer.clashes
    other_file = 2 * clashes["foreign_samples"] > clashes["samples"]
    rewritten = 2 * clashes["changed_values"] > clashes["values"] and clashes["changed_samples"] > 2
    if other_file or rewritten:
        sources = {past.source for past in writer.past.loads if past.id in writer.overwritten}
        raise PlatctlError(
            f"{writer.plan.name} would overwrite {clashes['changed_samples']:,} samples that"
            f" {listing(sorted(sources))} loaded under the same keys.",
            "If it supersedes them, give `replace=True`; if these are other samples, use another"
            " store (`store=`).",
            code=Code.DUPLICATE_DATA,
            argument="replace",
        )


def _tell(writer: Writer, sources: list[str], gone: int, held: int, *, by_heat: bool) -> None:
    plan, earlier = writer.plan, listing(sources)
    if not writer.mode.replace:
        what = "heats" if by_heat else f"the values of {gone:,} tests"
        extent = f"all {gone:,}" if gone == held else f"{gone:,} of the {held:,}"
        joining = _JOINING if plan.flat and by_heat else ""
        raise PlatctlError(
            f"{plan.name} repeats {what} that {earlier} loaded, and no sample key joins their"
            " rows.",
            f"Give `replace=True` if it supersedes those, which removes {extent} earlier rows, or"
            f" `append=True` if these are further tests.{joining}",
            code=Code.DUPLICATE_DATA,
            argument="replace",
            sources=sources,
        )
    if gone < held:
        note = f"Rows of {earlier} that were not found again, and stay: {held - gone:,}."
        writer.staged.notes.append(note)


def _with_same_heats(writer: Writer) -> set[str]:
    matcher = writer.matcher
    if writer.past.last or not matcher.heats or (writer.plan.flat and len(matcher.known)):
        return set()
    held = source_lists.heats_of_files(writer.connection)
    unjoined = ~pl.col("keyed") | ("sample" not in matcher.plan.keys)
    shared = pl.col("heat_id").is_in(list(matcher.heats)) & unjoined
    files = held.group_by("origin").agg(shared=shared.sum(), heats=pl.len())
    # Two periods may share the heat at their border.
    most = 2 * pl.col("shared") > pl.col("heats").clip(None, len(matcher.heats))
    return set(files.filter(most)["origin"])


def _unless_of_other_heats(
    writer: Writer, appeared: pl.Series, listed: pl.DataFrame
) -> pl.DataFrame:
    """Heats that the plant numbers differently are different, however alike their values."""
    new = heat_names_of(writer.connection, appeared)["heat"]
    if new.has_nulls():
        return listed
    old = heat_names_of(writer.connection, listed["owner_id"]).drop_nulls()
    apart = old.filter(~may_be_respelled(old["heat"], new))["id"]
    return listed.filter(~pl.col("owner_id").is_in(apart.implode()))


def _with_same_values(
    writer: Writer, appeared: pl.Series, listed: pl.DataFrame, files: dict[str, PastLoad]
) -> list[int]:
    """The `listed` samples that have `appeared` again. Files with the same columns count as one."""
    connection, tables, found = writer.connection, defaultdict(list), list[int]()
    is_anonymous = writer.plan.origin.startswith(UNNAMED) and not writer.matcher.heats
    for origin, load in files.items():
        tables[frozenset(load.options.get("columns", ()))].append(origin)
    for origins in tables.values():
        entries = listed.filter(pl.col("origin").is_in(origins))
        earlier = entries["owner_id"].unique().sort()
        if min(len(appeared), len(earlier)) < FEWEST_ROWS:
            continue
        if len(quantities := _telling(connection, appeared, earlier)) > 1:
            new, old = (numbers_of(connection, ids, quantities) for ids in (appeared, earlier))
            rows = repeated_rows(
                new.drop("id").to_numpy(),
                old.drop("id").to_numpy(),
                np.array([kind == "property" for kind, _ in quantities]),
                # An edited frame may have nothing to be known by but its length.
                suspect=is_anonymous and len(appeared) in entries["origin"].unique_counts(),
            )
            found += old["id"].gather(rows).to_list()
    return found


def _telling(connection: Connection, ours: pl.Series, theirs: pl.Series) -> list[tuple[str, int]]:
    """The kinds and ids of the shared quantities that vary most."""
    both = _variety(connection, ours).join(_variety(connection, theirs), ["kind", "quantity_id"])
    both = both.sort(-pl.min_horizontal("distinct", "distinct_right"), "quantity_id")
    return [
        (kind, number)
        for kind, most in _COLUMNS.items()
        for number in both.filter(kind=kind)["quantity_id"].head(most)
    ]


def _variety(connection: Connection, samples: pl.Series) -> pl.DataFrame:
    some = samples.gather_every(len(samples) // _ROWS_GLANCED_AT + 1)
    return pl.concat(
        Shelf(kind, "sample")
        .read(connection, some)
        .drop_nulls("value")
        .group_by("quantity_id")
        .agg(distinct=pl.col("value").n_unique().cast(pl.Int64), kind=pl.lit(kind))
        for kind in _COLUMNS
    )
