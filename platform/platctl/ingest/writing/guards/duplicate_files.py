"""The duplicate-file guard: it stops a load that would count tests twice, or overwrite others.

A file that is loaded again, under any name, needs no guard: its rows are found, and add nothing.
"""

import polars as pl

from platctl.errors import Code, PlatctlError, listing
from platctl.ingest.plans.plan import UNNAMED
from platctl.ingest.writing.differences import Writer
from platctl.ingest.writing.match_heats import Matcher
from platctl.store.connection import Connection
from platctl.store.loads import source_lists
from platctl.store.loads.history import standing
from platctl.store.plant.values import CONTENT, Shelf

# The first rows of the newest files are sought among the first rows of the new one.
_FILES, _ROWS_SOUGHT, _ROWS_SEARCHED = 5, 100, 5000
_JOINING = (
    " To join chemistry and results by heat, undo the earlier load and draft a mapping of both"
    " files with `platctl.draft_mapping()`."
)


def superseded_files(writer: Writer) -> set[str]:
    """The origins of earlier flat files that hold a new source's tests, though no key and no whole
    row joins them. Without `replace` the load stops."""
    plan, past, matcher = writer.plan, writer.past, writer.matcher
    files = list(dict.fromkeys(str(load.origin) for load in standing(past.loads) if load.digest))
    joined = len(matcher.known) > (0 if plan.flat else len(matcher.met) / 2)
    if writer.mode.append or plan.level != "sample" or past.last or joined or not files:
        return set()
    held = source_lists.heats_of_files(matcher.connection)
    unheated = [file for file in files if not matcher.heats or file not in held["origin"]]
    rivals = _with_same_heats(matcher, held) | _with_same_values(matcher, unheated[-_FILES:])
    if rivals and not writer.mode.replace:
        sources = sorted({load.source for load in past.loads if load.origin in rivals})
        raise PlatctlError(
            f"{plan.name} repeats heats or values that {listing(sources)} loaded, and no sample key"
            " joins their rows.",
            "Give `replace=True` if it supersedes those, or `append=True` if these are further"
            f" tests.{_JOINING if plan.flat else ''}",
            code=Code.DUPLICATE_DATA,
            argument="replace",
            sources=sources,
        )
    return rivals


def refuse_unexplained_rows(writer: Writer, appeared: int, vanished: int) -> None:
    plan, rekeyed = writer.plan, writer.past.rekeyed
    if appeared and vanished and (plan.keyless or rekeyed):
        cause = "its keys have changed" if rekeyed else "it has no sample key"
        raise PlatctlError(
            f"{plan.name} has {appeared:,} new rows and lacks {vanished:,} that were"
            f" loaded before, and {cause}.",
            "Give `replace=True` if the rows were corrected, or `append=True` if it covers a new"
            " period.",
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


def _with_same_heats(matcher: Matcher, held: pl.DataFrame) -> set[str]:
    unjoined = ~pl.col("keyed") | ("sample" not in matcher.plan.keys)
    shared = pl.col("heat_id").is_in(list(matcher.heats)) & unjoined
    files = held.group_by("origin").agg(shared=shared.sum(), heats=pl.len())
    # Two periods may share the heat at their border.
    most = 2 * pl.col("shared") > pl.col("heats").clip(None, len(matcher.heats))
    return set(files.filter(most)["origin"])


def _with_same_values(matcher: Matcher, files: list[str]) -> set[str]:
    """Those whose rows are mostly the new file's, in the columns that both have."""
    connection, found = matcher.connection, set[str]()
    if not files:
        return found
    is_unnamed = matcher.plan.origin.startswith(UNNAMED)
    new = _cells(connection, matcher.met.head(_ROWS_SEARCHED))
    for (origin,), listed in source_lists.listed_by(connection, files).group_by("origin"):
        old = _cells(connection, listed["owner_id"].sort().head(_ROWS_SOUGHT))
        shared = set(new["quantity"]) & set(old["quantity"])
        ours, theirs = _rows(new, shared), _rows(old, shared)
        equal = len(ours & theirs)
        alike = equal > 2 and 2 * equal > min(len(ours), len(theirs))
        if len(shared) > 1 and (alike or (is_unnamed and _has_same_columns(new, old, shared))):
            found.add(origin)
    return found


def _has_same_columns(new: pl.DataFrame, old: pl.DataFrame, shared: set[str]) -> bool:
    """Whether half of the columns are the same row by row, and tell the rows apart.

    So it is after a whole column was corrected, in a table that has no name to be known by.
    """
    place = pl.col("owner_id").rank("dense")
    changed = old.with_columns(place).join(
        new.with_columns(place), on=old.columns, how="anti", nulls_equal=True
    )
    same = shared - set(changed["quantity"])
    distinct = len(_rows(old, same))
    return 2 * len(same) >= len(shared) and distinct > max(2, old["owner_id"].n_unique() / 2)


def _cells(connection: Connection, samples: pl.Series) -> pl.DataFrame:
    return pl.concat(
        Shelf(kind, "sample")
        .read(connection, samples)
        .select("owner_id", *CONTENT, quantity=kind + pl.col("quantity_id").cast(pl.String))
        for kind in ("parameter", "property")
    )


def _rows(cells: pl.DataFrame, quantities: set[str]) -> set[str]:
    cells = cells.filter(pl.col("quantity").is_in(list(quantities))).sort("quantity")
    cell = pl.concat_str("quantity", *CONTENT, separator="=", ignore_nulls=True)
    return set(cells.group_by("owner_id").agg(row=cell.str.join(";"))["row"])
