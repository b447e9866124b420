"""Results so far from their grade's others that the specimen or its record is in doubt."""

from collections.abc import Iterator

import polars as pl

from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.quality.review.finding import ReviewFinding, Trace, amount, joined
from platctl.decisions.quality.review.period import Period
from platctl.errors import listing
from platctl.mentions import call
from platctl.plant.text import counted, sample_name

_FAR = 7  # standard deviations of the other tests
_LEAST_TESTS = 30
_STAKE = 5e-4  # it only ranks: below the scatter of all tests, and above a lack of limits
_SHOWN = 300  # tests on each side
_STEEL = "grade", "dimension", "condition"


def far_results(history: PlantHistory, period: Period | None) -> Iterator[ReviewFinding]:
    """Of the period. One may have failed too, but whether it is true is another question."""
    tests = [_judged(history, measure) for measure in history.properties]
    is_new = True if period is None else pl.col("time").dt.date() >= period.since
    marked = (pl.col("distance") > _FAR) & is_new
    tests = [each.with_columns(marked=marked.fill_null(False)) for each in tests]
    if not tests or (far := pl.concat(tests).filter("marked")).is_empty():
        return
    far = far.sort("distance", "row", descending=True)
    samples, lead = far.partition_by("row"), far.row(0, named=True)
    own = pl.concat(tests).join(far.head(1), ["name", *_STEEL], "semi", nulls_equal=True)
    own = own.sort("time", "row").filter(period is None or pl.col("time").is_not_null())
    at = own["row"].index_of(lead["row"]) or 0
    label = lead["name"] + f" of {lead['grade']}" * bool(lead["grade"])
    is_row = not (lead["heat"] or lead["sample"])
    which = {"row": lead["source_row"]} if is_row else {"sample_id": lead["sample_id"]}
    yield ReviewFinding(
        "far_results",
        f"{counted(len(samples), 'test')} lie{'s' * (len(samples) == 1)} far from all others of"
        f" the same steel: {listing(map(_text, samples), 3)}.",
        [
            f"The usual {label} is {amount(lead['usual'], lead['unit'], 3)}, and {lead['value']:g}"
            f" lies {lead['distance']:.0f} standard deviations away. A mixed-up specimen or a"
            " mistyped figure would look so. It still counts in every figure here."
        ],
        "Check the specimen and its record. Correct a wrong one at its source, or leave it out with"
        f" {call('exclude', **which, reason='Far from all others')}.",
        _STAKE,
        Trace(
            label,
            lead["unit"],
            own[max(at - _SHOWN, 0) : at + _SHOWN],
            period.since if period else None,
        ),
        lead["name"],
        lead["grade"],
        days=(period.since, period.until) if period else None,
    )


def _judged(history: PlantHistory, measure: Measure) -> pl.DataFrame:
    value = pl.col("value")
    middle = value.clip(value.quantile(0.02, "higher"), value.quantile(0.98, "lower"))
    sd = middle.std().over(_STEEL)
    can_tell = (pl.len().over(_STEEL) >= _LEAST_TESTS) & (sd > 0)
    tests = history.samples.select(
        "row", "sample_id", "heat", "sample", "source_row", "time", *_STEEL
    )
    tests = tests.with_columns(
        name=pl.lit(measure.name),
        unit=pl.lit(measure.unit, pl.String),
        value=history.values(measure),
    )
    tests = tests.filter(value.is_not_nan()).with_columns(usual=value.median().over(_STEEL))
    return tests.with_columns(distance=pl.when(can_tell).then((value - pl.col("usual")).abs() / sd))


def _text(results: pl.DataFrame) -> str:
    values = joined([f"{name} {value:g}" for name, value in results["name", "value"].rows()])
    return f"{sample_name(results.row(0, named=True))} has {values}"
