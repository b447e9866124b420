"""The sources of a property's scatter, without a model: `sources_of` gives `Sources`."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from platctl.analysis.quality.scatter.components import Components, components
from platctl.decisions.quality.history.filters import in_one_condition
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.quality.scatter.tests import separate_tests
from platctl.decisions.quality.scatter.within import Within, within_heats
from platctl.decisions.quality.scatter.words import Words
from platctl.plant.text import counted

_SCHEMA = {"source": pl.String} | dict.fromkeys(
    ("sd", "share", "sd_low", "sd_high", "share_within_grade"), pl.Float64
)
_LEAST_TESTS = 4


@dataclass(frozen=True, eq=False)
class Sources:
    """How a property's variance divides.

    Attributes:
        rows: source, sd, share, sd_low, sd_high and share_within_grade. A source that cannot be
            told has no row, and a note says where its scatter lies.
        labels: How each source reads, such as "Within a chemistry".
        findings: The leading sentence, and those that belong with it.
        next_step: What to do about the largest source, or "".
        largest: The source that is clearly the largest within a grade, if one is.
        test_is_largest: Even what remains among tests with equal parameters exceeds all the rest.
        tests: The rows that were used.
    """

    measure: Measure
    tests: PlantHistory
    rows: pl.DataFrame
    findings: list[str]
    notes: list[str]
    labels: dict[str, str] = field(default_factory=dict)
    next_step: str = ""
    largest: str | None = None
    test_is_largest: bool = False
    within: Within | None = None
    period_heats: int = 0

    @property
    def within_heat_is_largest(self) -> bool:
        return self.largest == "within_heat"


def sources_of(history: PlantHistory, measure: Measure) -> Sources:
    """Of rows that are filtered already. As `in_one_condition`, it refuses several conditions.

    The notes leave out those of `notes_on`.
    """
    chosen = separate_tests(in_one_condition(history, measure), measure)
    tests, results = chosen.history, chosen.history.values(measure)
    if len(results) < _LEAST_TESTS:
        text = (
            f"{measure.name} has {counted(len(results), 'result')}: too few to judge its scatter."
        )
        return Sources(measure, tests, pl.DataFrame(schema=_SCHEMA), [text], chosen.notes)
    if np.ptp(results) == 0:
        text = (
            f"Every result of {measure.name} is {results[0]:g}, so there is no scatter to divide."
        )
        return Sources(measure, tests, pl.DataFrame(schema=_SCHEMA), [text], chosen.notes)
    found = components(results, tests.heats, chosen.grades, chosen.kinds, tests.times)
    within = within_heats(tests, measure, found) if "within_heat" in found.sources else None
    words = Words(tests, measure, found, within, chosen.bounded)
    findings, next_step = words.findings()
    return Sources(
        measure,
        tests,
        _rows(found),
        findings,
        [*words.notes(), *chosen.notes],
        words.labels,
        next_step,
        words.largest,
        words.test_is_largest,
        within,
        found.period_heats,
    )


def _rows(found: Components) -> pl.DataFrame:
    total = sum(each.variance for each in found.sources.values()) or np.nan
    in_grade = sum(c.variance for name, c in found.sources.items() if name != "grade") or np.nan
    rows = [
        (
            name,
            each.variance**0.5,
            each.variance / total,
            each.low**0.5,
            each.high**0.5,
            None if name == "grade" else each.variance / in_grade,
        )
        for name, each in found.sources.items()
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)
