"""The sources of a property's scatter, without a model: `sources_of` gives `Sources`."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from platctl.analysis.quality.scatter.components import Components, components
from platctl.datasets.request import NO_CONDITION
from platctl.decisions.quality.history.filters import in_one_condition
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.quality.scatter.findings import SLIGHT, findings_of, labels_of
from platctl.decisions.quality.scatter.notes import source_notes
from platctl.decisions.quality.scatter.ranking import Ranking
from platctl.decisions.quality.scatter.separate_tests import SeparateTests, separate_tests
from platctl.decisions.quality.scatter.within import Within, within_heats
from platctl.numerics.arrays import Floats
from platctl.plant.text import counted

_SCHEMA = {"source": pl.String} | dict.fromkeys(
    ("sd", "share", "sd_low", "sd_high", "share_within_grade"), pl.Float64
)
_LEAST_TESTS = 4


@dataclass(frozen=True, eq=False)
class Sources:
    """How a property's variance divides.

    Attributes:
        used: The rows that were used, and `about_kind` their results less their grade's mean.
        rows: source, sd, share, sd_low, sd_high and share_within_grade. A source that cannot be
            told has no row, and a note says where its scatter lies.
        findings: The leading sentence, and those that belong with it.
        next_step: What to do about the largest source, or "".
        largest: The source that is clearly the largest within a grade, if one is.
        test_is_largest: What remains among tests with equal parameters exceeds each other part.
    """

    measure: Measure
    used: SeparateTests
    findings: list[str]
    notes: list[str]
    rows: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_SCHEMA))
    about_kind: Floats | None = None
    next_step: str = ""
    largest: str | None = None
    test_is_largest: bool = False
    within: Within | None = None
    period_heats: int = 0

    @property
    def within_heat_is_largest(self) -> bool:
        return self.largest == "within_heat"

    @property
    def shares(self) -> dict[str, float]:
        """As the findings tell them: within a grade, unless the grades hardly differ."""
        between = float(self.rows.filter(source="grade")["share"].sum())
        column = "share" if between < SLIGHT * (1 - between) else "share_within_grade"
        return dict(self.rows.drop_nulls("share_within_grade").select("source", column).rows())

    @property
    def tests(self) -> PlantHistory:
        return self.used.history

    @property
    def condition(self) -> str | None:
        """Of these tests, where the store has others too."""
        stored = self.tests.whole.samples.filter("tested")["condition"]
        if stored.n_unique() < 2 or not len(self.tests):
            return None
        return self.tests.samples["condition"][0] or NO_CONDITION

    @property
    def name(self) -> str:
        """Such as "Rm", or "Rm (QT)"."""
        return self.measure.name + f" ({self.condition})" * bool(self.condition)

    @property
    def labels(self) -> dict[str, str]:
        """How each source reads, such as "Within a chemistry"."""
        return labels_of(self.tests)


def sources_of(history: PlantHistory, measure: Measure) -> Sources:
    """Of rows that are filtered already. As `in_one_condition`, it refuses several conditions.

    The notes leave out those of `notes_on`.
    """
    used = separate_tests(in_one_condition(history, measure), measure)
    tests, results, name = used.history, used.history.values(measure), measure.name
    if len(results) < _LEAST_TESTS:
        text = f"{name} has {counted(len(results), 'result')}: too few to judge its scatter."
        return Sources(measure, used, [text], used.notes)
    if np.ptp(results) == 0:
        text = f"Every result of {name} is {results[0]:g}, so there is no scatter to divide."
        return Sources(measure, used, [text], used.notes)
    found = components(results, tests.heats, used.grades, used.kinds, tests.times)
    within = within_heats(tests, measure, found) if "within_heat" in found.sources else None
    ranking = Ranking(tests, measure, found, within, used.bounded)
    findings, next_step = findings_of(ranking)
    return Sources(
        measure,
        used,
        findings,
        [*source_notes(tests, measure, found), *used.notes],
        _rows(found),
        found.about_kind,
        next_step,
        ranking.largest,
        ranking.test_is_largest,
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
