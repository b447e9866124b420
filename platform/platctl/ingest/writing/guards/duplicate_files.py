"""Earlier flat files that hold a new source's tests, though no key and no whole row joins them."""

import polars as pl

from platctl.errors import Code, PlatctlError, listing
from platctl.ingest.writing.earlier_loads import Past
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


def superseded_files(matcher: Matcher, past: Past, *, replace: bool) -> set[str]:
    """Their origins. Without `replace` the load stops: it would count those tests twice."""
    plan = matcher.plan
    files = list(dict.fromkeys(str(load.origin) for load in standing(past.loads) if load.digest))
    joined = len(matcher.known) > (0 if plan.flat else len(matcher.met) / 2)
    if plan.level != "sample" or past.last or joined or not files:
        return set()
    held = source_lists.heats_of_files(matcher.connection)
    unheated = [file for file in files if not matcher.heats or file not in held["origin"]]
    rivals = _with_same_heats(matcher, held) | _with_same_values(matcher, unheated[-_FILES:])
    if rivals and not replace:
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
    new = _cells(connection, matcher.met.head(_ROWS_SEARCHED))
    for (origin,), listed in source_lists.listed_by(connection, files).group_by("origin"):
        old = _cells(connection, listed["owner_id"].sort().head(_ROWS_SOUGHT))
        shared = set(new["quantity"]) & set(old["quantity"])
        ours, theirs = _rows(new, shared), _rows(old, shared)
        equal = len(ours & theirs)
        if len(shared) > 1 and equal > 2 and 2 * equal > min(len(ours), len(theirs)):
            found.add(origin)
    return found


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
