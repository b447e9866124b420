"""What is weak week after week: scatter within the heats, and steel without limits."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from platctl.datasets.request import NO_CONDITION
from platctl.decisions.quality.capability.judging import Row
from platctl.decisions.quality.capability.table import Capability
from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.review.finding import (
    CapabilityRow,
    ReviewFinding,
    amount,
)
from platctl.decisions.quality.scatter.sources import Sources, sources_of
from platctl.errors import listing
from platctl.plant.results import STRENGTHS, result_name
from platctl.progress import Progress

# Stakes that only rank, where no limit tells what is at stake.
_SCATTER, _UNLIMITED = 1e-3, 1e-4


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
        step = "Limits belong to a grade. Load the data with its grade column, or try a limit with"
        step += " `require=` in `platctl.capability()`."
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
        if lead.condition:
            title = f"In condition {lead.condition}, {title[0].lower()}{title[1:]}"
        details += [
            f"For {each.name}, {_within(each):.0%} lies within a {lead.tests.grouping}"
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


def _whose(row: Row) -> str:
    steel = ", ".join(filter(None, (row["grade"], row["condition"])))
    return f"In {steel}" if steel else "In all"


def _middle_range(row: Row) -> str:
    low, high = amount(row["p05"], None, 3), amount(row["p95"], row["unit"], 3)
    return f"{row['property']} from {low} to {high}"
