"""Which tests the scatter is judged from."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from platctl.analysis.quality.scatter.repeats import copies
from platctl.datasets.matrix import equal_rows
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.numerics.arrays import Integers
from platctl.numerics.by_heat import numbered
from platctl.plant.text import counted

# The time grows with the cube of the kinds.
_MOST_KINDS, _USUAL_KINDS = 1000, 400
_TESTS_PER_KIND, _LEAST_CLASSES = 5, 4


@dataclass(frozen=True, eq=False)
class SeparateTests:
    """Each has a number for its result, and is no copy. A kind is a grade in one dimension."""

    history: PlantHistory
    grades: Integers
    kinds: Integers
    bounded: int  # left out for being only a bound
    notes: list[str]


def separate_tests(history: PlantHistory, measure: Measure) -> SeparateTests:
    measured, notes = history.where(~np.isnan(history.values(measure))), []
    if bounded := len(history) - len(measured):
        notes.append(
            f"Left out: {counted(bounded, 'result')} given only as a bound. Such results lie at the"
            " edge, so the scatter is larger than shown."
        )
    tests = measured
    for among in history.properties, [measure]:
        tests = tests.where(~copies(np.column_stack([*map(tests.values, among)]), tests.heats))
    if copied := len(measured) - len(tests):
        notes.append(
            f"Left out as copies: {counted(copied, 'result')} equal to another of the same"
            f" {history.grouping}, which is far more than rounding explains. One test that is"
            " reported for several pieces would make the test look better than it is."
        )
    grades = equal_rows([tests.samples["grade"]])
    kinds = _kinds(grades, tests.samples["dimension"])
    common = np.isin(kinds, np.argsort(-np.bincount(kinds), kind="stable")[:_MOST_KINDS])
    if not common.all():
        notes.append(
            f"Left out: {counted(int((~common).sum()), 'test')} of the rarest grades and"
            f" dimensions, since only the commonest {_MOST_KINDS:,} are compared."
        )
    return SeparateTests(tests.where(common), grades[common], kinds[common], bounded, notes)


def _kinds(grades: Integers, dimensions: pl.Series) -> Integers:
    """Where dimensions are too many for their tests, neighbouring ones count as one."""
    if (classes := dimensions.drop_nulls().n_unique()) < 2:
        return numbered(grades)
    kinds = equal_rows([pl.Series(grades), dimensions])
    most = min(_USUAL_KINDS, len(grades) / _TESTS_PER_KIND)
    while kinds.max() >= most and classes > _LEAST_CLASSES:
        classes = max(classes // 2, _LEAST_CLASSES)
        places = (dimensions.rank("min").cast(pl.Int64) - 1) * classes // dimensions.count()
        kinds = equal_rows([pl.Series(grades), places])
    return kinds
