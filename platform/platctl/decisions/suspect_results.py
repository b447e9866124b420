"""Finding implausible lab results, and leaving one out of later training."""

import logging
from collections.abc import Iterable

import polars as pl

from platctl.decisions.stored_samples import of_one_file
from platctl.errors import Code, PlatctlError, UsageError, invalid, listing
from platctl.plant.spelling import resolve_name
from platctl.plant.terms import TERMS
from platctl.store.connection import Connection
from platctl.store.models.trained import most_surprising
from platctl.store.plant.exclusions import add_decisions, excluded_results, results_of
from platctl.store.plant.lookups import samples_in_row

SURPRISE_NOTE = (
    f"`surprise` is {TERMS['surprise']}. By chance alone, about one result in 400 exceeds 3."
    " Check the lab's record before you exclude one."
)

_RESULT = ["sample_id", "property"]
_log = logging.getLogger(__name__)


def ranked_suspects(connection: Connection, model_id: int, count: int) -> pl.DataFrame:
    excluded = excluded_results(connection).with_columns(excluded=True)
    ranked = most_surprising(connection, model_id, count)
    marked = ranked.join(excluded, on=_RESULT, how="left", maintain_order="left")
    return marked.with_columns(pl.col("excluded").fill_null(False))


def results_of_sample(
    connection: Connection,
    sample_id: int | None,
    heat: str | None,
    sample: str | None,
    row: int | None,
    file: str | None,
) -> pl.DataFrame:
    """The lab results of the one sample that meets all that is given."""
    if (sample_id, heat, sample, row) == (None,) * 4 or (file is not None and row is None):
        raise invalid(
            "No sample is named." if file is None else "`file=` goes with `row=`.",
            "Give its sample_id from `platctl.suspects()`, its name with `sample=`, or its row in"
            " the loaded file with `row=`.",
            "sample_id" if file is None else "row",
        )
    ids = None if sample_id is None else [sample_id]
    if row is not None:
        ids = _in_row(connection, row, file, ids)
    results = results_of(connection, ids, heat, sample)
    found = results["sample_id"].unique().sort().to_list()
    if len(found) > 1:
        raise UsageError(
            f"Several samples fit, with sample_id {listing(found)}.",
            "Give one of those.",
            code=Code.AMBIGUOUS,
            argument="sample_id",
            candidates=found,
        )
    if not found:
        named = {"sample_id": sample_id, "row": row, "sample": sample, "heat": heat}
        raise PlatctlError(
            "No such sample has a lab result.",
            "Take its sample_id from `platctl.suspects()`.",
            code=Code.UNKNOWN_NAME,
            argument=next(name for name, value in named.items() if value is not None),
        )
    return results


def decide(
    connection: Connection,
    results: pl.DataFrame,
    properties: Iterable[str],
    *,
    excluded: bool,
    author: str,
    reason: str,
) -> pl.DataFrame:
    """Record that a sample's results, or some of them, are left out or taken back in."""
    if not reason.strip():
        raise invalid("`reason=` is empty.", "Say why, for whoever audits this later.", "reason")
    known, kind = results["property"], "result of this sample"
    if names := [resolve_name(name, known, kind, "properties") for name in properties]:
        results = results.filter(pl.col("property").is_in(names))
    if not excluded:
        results = results.join(excluded_results(connection), on=_RESULT, how="semi")
        if results.is_empty():
            raise PlatctlError(
                "No such result is excluded.",
                "The view excluded_results lists them.",
                code=Code.CANNOT_UNDO,
            )
    results = results.with_columns(
        excluded=excluded, author=pl.lit(author), reason=pl.lit(reason.strip())
    )
    add_decisions(connection, results)
    verb = "Excluding" if excluded else "Taking back"
    _log.info("%s %d results of sample %d", verb, len(results), results["sample_id"][0])
    return results.drop("property_id")


def _in_row(connection: Connection, row: int, file: str | None, ids: list[int] | None) -> list[int]:
    found = samples_in_row(connection, row)
    if ids is not None:
        found = found.filter(pl.col("sample_id").is_in(ids))
    return of_one_file(found, row, file)["sample_id"].to_list() if len(found) else []
