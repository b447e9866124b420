"""Is the scatter within a heat the test's, or do the heat's billets and plates differ?"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.analysis.quality.scatter.components import Component, Components, pooled_variance
from platctl.analysis.quality.scatter.repeats import leading_parameter
from platctl.datasets.matrix import equal_rows
from platctl.datasets.selection.identifiers import not_settings
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory

LEAST_SETS = 10
_WORTH_NAMING = 0.1  # of the variance within a heat


@dataclass(frozen=True)
class Within:
    """What is known of the scatter within a heat.

    Attributes:
        equal: What remains among tests whose recorded parameters are all equal, if `sets` suffice.
        sets: How many sets of such tests there are.
        all_equal: No recorded parameter differs between the tests of any heat.
        parameter: The one that alone accounts for most of it, and `share` is for how much.
    """

    equal: Component | None
    sets: int
    all_equal: bool
    parameter: str | None = None
    share: float = 0.0


def within_heats(tests: PlantHistory, measure: Measure, found: Components) -> Within:
    # A failed test was picked for being far off, so its retests are compared only with each other.
    both = [tests.samples.with_columns(again=False), tests.retests.with_columns(again=True)]
    pooled = replace(tests, samples=pl.concat(both))
    pooled = pooled.where(~np.isnan(pooled.values(measure)))
    sets = equal_rows(list(pooled.samples["replicate_group", "grade", "dimension", "again"]))
    count = int((np.bincount(sets) > 1).sum())
    equal = pooled_variance(pooled.values(measure), sets) if count >= LEAST_SETS else None
    steel = "heat_group", "grade", "dimension"
    if tests.samples.n_unique([*steel, "replicate_group"]) == tests.samples.n_unique(steel):
        return Within(found.sources["within_heat"], count, True)
    skipped = not_settings(tests.whole)
    settings = [each for each in tests.parameters if each.name not in skipped]
    pieces = equal_rows(list(tests.samples[steel]))
    leading = leading_parameter(tests.values(measure), pieces, map(tests.values, settings))
    if leading and leading[1] >= _WORTH_NAMING:
        return Within(equal, count, False, settings[leading[0]].name, leading[1])
    return Within(equal, count, False)
