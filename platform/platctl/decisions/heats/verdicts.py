"""Lab results against their grade's limits, and what they make of a heat.

An `owner` is a heat's id, or minus the id of a sample that has no heat.
"""

import numpy as np
import polars as pl

from platctl.datasets.request import NO_CONDITION
from platctl.decisions.specs.stored_steels import stored_steels
from platctl.plant.specs import Specs
from platctl.plant.spelling import grade_spelled
from platctl.plant.steel_limits import OwnLimits, limits_for
from platctl.store.connection import Connection
from platctl.store.frames import finite
from platctl.store.plant.current_values import read_properties
from platctl.store.plant.exclusions import excluded_results
from platctl.store.plant.samples import Records

COUNTS = ~pl.col("verdict").is_in(["void", "excluded"])
_DUE = pl.Schema({"grade": str, "condition": str, "property": str, "is_own": bool})
_JUDGED = pl.Schema(
    {"minimum": float, "maximum": float, "band": str, "doubt": str, "passes": bool, "fails": bool}
)
_STEEL = ["grade", "condition"]


def owned_samples(heats: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
    """The store's samples, each with its `owner`, and its heat's grade unless it states one."""
    of_heats = heats.select(heat_id="id", heat_grade="grade")
    samples = samples.rename({"id": "sample_id"}).join(of_heats, "heat_id", "left")
    return samples.with_columns(
        owner=pl.coalesce("heat_id", -pl.col("sample_id")), grade=pl.coalesce("grade", "heat_grade")
    ).drop("heat_grade")


def judged_results(
    connection: Connection,
    specs: Specs,
    samples: pl.DataFrame,
    results: pl.DataFrame,
    records: Records | None = None,
) -> pl.DataFrame:
    """Each result of `owned_samples` with its `minimum`, `maximum`, their `band` or the `doubt`
    about it, and its `verdict`. The samples are among the `records`, by default all.

    That is passed, failed, no_limit, void, excluded, `open` for a bound that settles nothing, or
    `unplaced` where it hangs on a band that is not known.
    """
    known = [(key, each.name, each.unit) for key, each in read_properties(connection).items()]
    properties = pl.DataFrame(known, {"id": int, "property": str, "unit": str}, orient="row")
    excluded = excluded_results(connection).with_columns(excluded=True)
    results = (
        samples.with_row_index("at")
        .join(results.select("sample_id", "id", "value", "qualifier"), "sample_id")
        .join(properties, "id")
        .join(excluded, ["sample_id", "property"], "left")
    )
    steels = stored_steels(connection, specs, samples, records)
    limits = limits_for(specs, "property", steels, properties["property"].to_list())
    parts = [_judged(own, limits[own["property"][0]]) for own in results.partition_by("id")]
    results = pl.concat([results.clear().hstack(_JUDGED.to_frame()), *parts])
    cases = {
        "void": pl.col("void"),
        "excluded": pl.col("excluded"),
        "failed": pl.col("fails"),
        "no_limit": pl.all_horizontal(pl.col("minimum", "maximum").is_null()),
        "passed": pl.col("passes"),
        "unplaced": pl.col("doubt").is_not_null(),
    }
    results = results.with_columns(verdict=_first(cases, "open"))
    return results.drop("at", "excluded", "passes", "fails")


def _judged(results: pl.DataFrame, limits: OwnLimits) -> pl.DataFrame:
    own, signs = limits.take(results["at"].to_numpy()), results["qualifier"]
    reported = (
        np.where(signs.eq_missing(sign), results["value"], np.nan) for sign in (None, ">", "<")
    )
    texts = [(each.band or None, each.doubt or None) for each in own.distinct]
    named = pl.DataFrame(texts, {"band": str, "doubt": str}, orient="row")[own.at]
    columns = dict(zip(_JUDGED, [*own.ends.T, *named, *own.judged(*reported)], strict=True))
    return results.hstack(finite(pl.DataFrame(columns)))


def heat_verdicts(specs: Specs, judged: pl.DataFrame) -> pl.DataFrame:
    """For each owner with a valid test: its `verdict`, and the properties that `failed`, that a
    bound leaves `open`, that are `unplaced`, and that have a limit but are `lacking`.

    A retest counts like any other test, so it does not undo a failure.
    """
    valid = judged.filter(~pl.col("void"))
    steels = valid.select("owner", *_STEEL).unique()
    due = steels.join(_due(specs, steels), _STEEL, nulls_equal=True)
    # A general limit is settled in any condition, and a condition's own in that one alone.
    counted, is_own = valid.filter(COUNTS), pl.col("is_own")
    lacking = pl.concat(
        due.filter(rows).join(counted, ["owner", "property", *keys], "anti", nulls_equal=True)
        for rows, keys in ((~is_own, []), (is_own, ["condition"]))
    )
    found = valid.group_by("owner").agg(
        has_passed=(pl.col("verdict") == "passed").any(), tests=pl.col("sample_id").n_unique()
    )
    kinds = {kind: valid.filter(verdict=kind) for kind in ("failed", "open", "unplaced")}
    kinds["lacking"] = lacking
    for kind, rows in kinds.items():
        names = rows.select("owner", "property").unique().sort("property").group_by("owner")
        found = found.join(names.agg(pl.col("property").alias(kind)), "owner", "left")
    cases = {
        "failed": pl.col("failed").is_not_null(),
        "incomplete": pl.any_horizontal(pl.col("open", "unplaced", "lacking").is_not_null()),
        "passed": pl.col("has_passed"),
    }
    return found.with_columns(verdict=_first(cases, "no_limits")).drop("has_passed")


def _first(cases: dict[str, pl.Expr], otherwise: str) -> pl.Expr:
    chosen = (pl.when(applies).then(pl.lit(name)) for name, applies in cases.items())
    return pl.coalesce(*chosen, pl.lit(otherwise))


def _due(specs: Specs, steels: pl.DataFrame) -> pl.DataFrame:
    """The limited properties. A grade is known whatever its case and spaces."""
    rows = []
    for grade, condition in steels.select(_STEEL).unique().rows():
        spec = specs.of(grade and grade_spelled(grade, specs.grades))
        limits = spec.properties_in(condition or NO_CONDITION)
        rows += [(grade, condition, name, limits is not spec.properties) for name in limits]
    return pl.DataFrame(rows, _DUE, orient="row")
