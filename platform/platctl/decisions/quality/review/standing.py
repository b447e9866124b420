"""What is weak week after week: a grade near its limits, and scatter within the heats."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from platctl.datasets.request import NO_CONDITION
from platctl.decisions.quality.capability.judging import GOOD_PPK, LEAST_PPK, Row
from platctl.decisions.quality.capability.table import Capability
from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.review.finding import (
    CapabilityRow,
    ReviewFinding,
    amount,
    difference,
)
from platctl.decisions.quality.scatter.sources import Sources, sources_of
from platctl.errors import listing
from platctl.mentions import call
from platctl.plant.results import STRENGTHS, result_name
from platctl.plant.text import counted
from platctl.progress import Progress

# Stakes that only rank, where no limit tells what is at stake.
_SCATTER, _UNLIMITED = 1e-3, 1e-4
_FAILS = pl.max_horizontal("failed_share", "expected_share")
_IS_WEAK = (
    pl.col("verdict").is_in(["not_capable", "marginal"])
    | ((pl.col("ppk") < LEAST_PPK) & (pl.col("failed") > 0))
    | (pl.col("misfit") == "more_fail")
)


def weak_grades(history: PlantHistory, found: Capability) -> Iterator[ReviewFinding]:
    """One finding for each grade, about the limit that costs it most."""
    tested, times = history.samples.n_unique("heat_group"), history.samples["time"]
    since = "" if times.has_nulls() else f" since {times.dt.date().min()!s}"
    rows = found.rows.with_row_index("at").with_columns(stake=_FAILS * pl.col("heats") / tested)
    weak = rows.filter(_IS_WEAK).sort("stake", descending=True, maintain_order=True)
    several = rows.filter(kind="property")["condition"].n_unique() > 1
    weak = weak.with_columns(condition=pl.when(several).then("condition"))
    for own in weak.partition_by("grade"):
        row, *others = own.to_dicts()
        steel = replace(found.steels[row["at"]], condition=row["condition"])
        side = "minimum" if _room(row, "minimum") <= _room(row, "maximum") else "maximum"
        details = [
            f"Its mean of {amount(row['mean'], row['unit'], 4)} lies"
            f" {abs(_room(row, side)) / row['sd']:.1f} standard deviations"
            f" {'inside' if _room(row, side) >= 0 else 'beyond'} the {side} of {row[side]:g}, so"
            f" Ppk is {row['ppk']:.2f} ({row['ppk_low']:.2f} to {row['ppk_high']:.2f}).",
            *filter(None, [row["note"]]),
        ]
        if others:
            named = (f"{_short_name(each)} (Ppk {each['ppk']:.2f})" for each in others)
            details.append(f"The grade is also near its limit on {listing(named, 4)}.")
        state = "fails more often than its scatter suggests"
        if row["misfit"] != "more_fail":
            state = f"lies {'too ' * (row['ppk'] < LEAST_PPK)}near its {side}"
            state = state if _room(row, side) >= 0 else f"lies beyond its {side} on average"
        yield ReviewFinding(
            "capability",
            f"{steel.name} {state}: {row['failed'] or 'none'} of"
            f" {counted(row['samples'], steel.noun)}{since} failed.",
            details,
            _remedy(row, side, any(each["kind"] == "property" for each in others)),
            float(min(own["stake"].sum(), 1)),
            CapabilityRow(found, row["at"]),
            row["property"],
            row["grade"],
            [each["property"] for each in others],
            heats=row["heats"],
        )


def without_limits(history: PlantHistory, found: Capability) -> Iterator[ReviewFinding]:
    """Where no property has a limit, how the largest grade's results lie."""
    rows = found.rows.with_row_index("at").filter(kind="property")
    known = rows.drop_nulls("p05").filter(pl.col("sd") > 0)
    if (rows["verdict"] != "no_limits").any() or known.is_empty():
        return
    grades = known.partition_by("grade", "condition")
    details = [
        f"{_whose(own[0])}, nine tests in ten have {listing(map(_middle_range, own), 5)}."
        for own in (grade.to_dicts() for grade in grades[:2])
    ]
    step = "Enter each grade's limits with `platctl.load_specs()`. They may differ by thickness."
    if not history.samples["grade"].count():
        step = "Limits belong to a grade. Load the data with its grade column, or give a limit to"
        step += " `platctl.capability()`."
    lead = max(grades[0].to_dicts(), key=lambda row: _is_strength(row["property"], row["unit"]))
    yield ReviewFinding(
        "no_limits",
        "No limits are stored for this steel, so nothing here says how near it is to failing.",
        details,
        step,
        _UNLIMITED,
        CapabilityRow(found, lead["at"]),
        lead["property"],
        lead["grade"],
    )


def scatter_sources(history: PlantHistory, progress: Progress) -> list[Sources]:
    """Of each property, in the test condition that has the most results of it."""
    found = []
    for done, measure in enumerate(history.properties):
        progress("Dividing the scatter", done, len(history.properties))
        tests = history.samples.filter(pl.Series(history.values(measure)).is_not_nan())
        if len(tests):
            condition = tests["condition"].fill_null(NO_CONDITION).mode().sort()[0]
            found.append(sources_of(Filters(condition=condition).steel(history), measure))
    return found


def scatter_within_heats(sources: list[Sources], found: Capability) -> Iterator[ReviewFinding]:
    """What no change of the alloy would steady. Properties that tell one story share a finding."""
    limited = found.rows.filter(kind="property").drop_nulls("failed")
    fails = dict(limited.group_by("property").agg(pl.sum("failed") / pl.sum("samples")).rows())

    def stake(each: Sources) -> float:
        weight = 1 + _is_strength(each.measure.name, each.measure.unit)
        return _within(each) * float(fails.get(each.measure.name, 0) / 4 + weight * _SCATTER)

    stories = defaultdict[str, list[Sources]](list)
    for each in sorted((s for s in sources if s.within_heat_is_largest), key=stake, reverse=True):
        stories[each.next_step].append(each)
    for lead, *others in stories.values():
        title, *details = lead.findings
        details += [
            f"For {each.measure.name}, {_within(each):.0%} lies within a {lead.tests.grouping}"
            + (", mostly between tests with equal parameters." if each.test_is_largest else ".")
            for each in others
        ]
        yield ReviewFinding(
            "test_scatter",
            title,
            details,
            lead.next_step,
            stake(lead),
            lead,
            lead.measure.name,
            others=[each.measure.name for each in others],
        )


def _is_strength(name: str, unit: str | None) -> bool:
    """Standards name their grades by one, so it comes first where no limit tells otherwise."""
    named = result_name(name, unit)
    return named is not None and named.kind in STRENGTHS


def _within(sources: Sources) -> float:
    return sources.shares["within_heat"]


def _room(row: Row, side: str) -> float:
    if row[side] is None:
        return float("inf")
    return float(row["mean"] - row[side] if side == "minimum" else row[side] - row["mean"])


def _remedy(row: Row, side: str, is_hemmed_in: bool) -> str:
    name, unit = row["property"], row["unit"]
    if row["misfit"] == "more_fail":
        return (
            "Look at what the failed heats have in common, since moving the mean may not stop them."
        )
    target = LEAST_PPK if row["ppk"] < 0.9 * LEAST_PPK else GOOD_PPK
    wanted, span = 3 * target * row["sd"], _room(row, "minimum") + _room(row, "maximum")
    scatter = call("variance", property=name, grade=row["grade"])
    if span < 2 * wanted:
        narrow = f"No aim gives a Ppk of {target:g} with this scatter, so narrow the scatter"
        return narrow + (
            f": {scatter} shows where it arises." if row["kind"] == "property" else "."
        )
    move = (
        f"A mean {difference(wanted - _room(row, side), unit)}"
        f" {'higher' if side == 'minimum' else 'lower'} would give a Ppk of {target:g}."
    )
    if row["kind"] != "property":
        return f"{move} Agree a new aim with the melt shop, and check its effect on the properties."
    if is_hemmed_in:
        return f"{move} That may cost the grade's other limits, so look at {scatter} first."
    return f"{move} Check its other limits before moving the aim, or see {scatter}."


def _short_name(row: Row) -> str:
    return ", ".join(filter(None, (row["property"], row["condition"], row["band"])))


def _whose(row: Row) -> str:
    steel = ", ".join(filter(None, (row["grade"], row["condition"])))
    return f"In {steel}" if steel else "In all"


def _middle_range(row: Row) -> str:
    low, high = amount(row["p05"], None, 3), amount(row["p95"], row["unit"], 3)
    return f"{row['property']} from {low} to {high}"
