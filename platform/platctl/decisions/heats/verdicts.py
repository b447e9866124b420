"""Lab results against their grade's limits, and what they make of a heat.

An `owner` is a heat's id, or minus the id of a sample that has no heat.
"""

import polars as pl

from platctl.datasets.request import NO_CONDITION
from platctl.plant.formulas import DECIMALS
from platctl.plant.specs import Specs
from platctl.plant.spelling import grade_spelled
from platctl.store.connection import Connection
from platctl.store.frames import finite
from platctl.store.plant.current_values import read_properties
from platctl.store.plant.exclusions import excluded_results

COUNTS = ~pl.col("verdict").is_in(["void", "excluded"])
_LIMITS = pl.Schema(
    {"grade": str, "condition": str, "property": str, "minimum": float, "maximum": float}
    | {"is_own": bool}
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
    connection: Connection, specs: Specs, samples: pl.DataFrame, results: pl.DataFrame
) -> pl.DataFrame:
    """Each result of `owned_samples` with its `minimum`, `maximum` and `verdict`.

    That is passed, failed, no_limit, void, excluded, or `open` for a bound that settles nothing.
    """
    known = [(key, each.name, each.unit) for key, each in read_properties(connection).items()]
    properties = pl.DataFrame(known, {"id": int, "property": str, "unit": str}, orient="row")
    excluded = excluded_results(connection).with_columns(excluded=True)
    results = (
        samples.join(results.select("sample_id", "id", "value", "qualifier"), "sample_id")
        .join(properties, "id")
        .join(excluded, ["sample_id", "property"], "left")
        .join(_limits(specs, samples), [*_STEEL, "property"], "left", nulls_equal=True)
    )
    value, low, high = pl.col("value").round(DECIMALS), pl.col("minimum"), pl.col("maximum")
    above, below = (pl.col("qualifier") == sign for sign in "><")
    exact = pl.col("qualifier").is_null()
    cases = {
        "void": pl.col("void"),
        "excluded": pl.col("excluded"),
        "no_limit": low.is_null() & high.is_null(),
        "failed": (exact & ((value < low) | (value > high)))
        | (above & (value >= high))
        | (below & (value <= low)),
        "passed": exact
        | (above & high.is_null() & (value >= low))
        | (below & low.is_null() & (value <= high)),
    }
    return results.with_columns(verdict=_first(cases, "open")).drop("excluded", "is_own")


def heat_verdicts(specs: Specs, judged: pl.DataFrame) -> pl.DataFrame:
    """For each owner with a valid test: its `verdict`, and the properties that `failed`, that a
    bound leaves `open`, and that have a limit but are `lacking`.

    A retest counts like any other test, so it does not undo a failure.
    """
    valid = judged.filter(~pl.col("void"))
    steels = valid.select("owner", *_STEEL).unique()
    due = steels.join(_limits(specs, steels), _STEEL, nulls_equal=True)
    # A general limit is settled in any condition, and a condition's own in that one alone.
    counted, is_own = valid.filter(COUNTS), pl.col("is_own")
    lacking = pl.concat(
        due.filter(rows).join(counted, ["owner", "property", *keys], "anti", nulls_equal=True)
        for rows, keys in ((~is_own, []), (is_own, ["condition"]))
    )
    found = valid.group_by("owner").agg(
        has_passed=(pl.col("verdict") == "passed").any(), tests=pl.col("sample_id").n_unique()
    )
    kinds = {kind: valid.filter(verdict=kind) for kind in ("failed", "open")} | {"lacking": lacking}
    for kind, rows in kinds.items():
        names = rows.select("owner", "property").unique().sort("property").group_by("owner")
        found = found.join(names.agg(pl.col("property").alias(kind)), "owner", "left")
    cases = {
        "failed": pl.col("failed").is_not_null(),
        "incomplete": pl.col("open").is_not_null() | pl.col("lacking").is_not_null(),
        "passed": pl.col("has_passed"),
    }
    return found.with_columns(verdict=_first(cases, "no_limits")).drop("has_passed")


def _first(cases: dict[str, pl.Expr], otherwise: str) -> pl.Expr:
    chosen = (pl.when(applies).then(pl.lit(name)) for name, applies in cases.items())
    return pl.coalesce(*chosen, pl.lit(otherwise))


def _limits(specs: Specs, steels: pl.DataFrame) -> pl.DataFrame:
    """A grade is known whatever its case and spaces, as in a prediction."""
    rows = []
    for grade, condition in steels.select(_STEEL).unique().rows():
        spec = specs.strictest(grade and grade_spelled(grade, specs.grades))
        limits = spec.tested_in(condition or NO_CONDITION).properties
        is_own = limits is not spec.properties
        rows += [(grade, condition, name, of.low, of.high, is_own) for name, of in limits.items()]
    return finite(pl.DataFrame(rows, _LIMITS, orient="row"))
