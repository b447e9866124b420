"""Is the scatter within a heat the test's, or do the heat's billets and plates differ?"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.analysis.quality.scatter.components import Component, Components, pooled_variance
from platctl.analysis.quality.scatter.repeats import far_results, leading_parameter
from platctl.datasets.matrix import equal_rows, may_be_repeats
from platctl.datasets.selection.identifiers import not_settings
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory

_LEAST_SETS = 10
_WORTH_NAMING = 0.1  # of the variance within a heat
_STEEL = "heat_group", "grade", "dimension"


@dataclass(frozen=True)
class Within:
    """What is known of the scatter within a heat. No far result has a say in it.

    Attributes:
        variance: All of it.
        equal: What remains among tests whose recorded parameters are all equal, if `sets` suffice.
        sets: How many sets of such tests there are.
        all_equal: No recorded parameter differs between the tests of any heat.
        parameter: The one that alone accounts for most of it, and `share` is for how much.
    """

    variance: float
    equal: Component | None
    sets: int
    all_equal: bool = False
    parameter: str | None = None
    share: float = 0.0


def within_heats(tests: PlantHistory, measure: Measure, found: Components) -> Within:
    whole, near = found.sources["within_heat"], ~far_results(found.about_kind)
    tests, variance = tests.where(near), whole.variance
    if not near.all() and len(np.unique(tests.heats)) < len(tests):
        variance = pooled_variance(found.about_kind[near], tests.heats).variance
    equal, sets = _among_equals(tests, measure)
    if tests.samples.n_unique([*_STEEL, "replicate_group"]) == tests.samples.n_unique(_STEEL):
        return Within(variance, whole if near.all() else equal, sets, all_equal=True)
    skipped = not_settings(tests.whole)
    settings = [each for each in tests.parameters if each.name not in skipped]
    pieces = equal_rows(list(tests.samples[_STEEL]))
    leading = leading_parameter(tests.values(measure), pieces, map(tests.values, settings))
    if leading and leading[1] >= _WORTH_NAMING:
        return Within(variance, equal, sets, False, settings[leading[0]].name, leading[1])
    return Within(variance, equal, sets)


def _among_equals(tests: PlantHistory, measure: Measure) -> tuple[Component | None, int]:
    # A failed test was picked for being far off, so its retests are compared only with each other.
    both = [tests.samples.with_columns(again=False), tests.retests.with_columns(again=True)]
    pooled = replace(tests, samples=pl.concat(both))
    pooled = pooled.where(~np.isnan(pooled.values(measure)))
    sets = equal_rows(list(pooled.samples["replicate_group", "grade", "dimension", "again"]))
    counted = may_be_repeats(sets, pooled.samples["billet_mean"].to_numpy(), _LEAST_SETS)
    sets, values = sets[counted], pooled.values(measure)[counted]
    if (count := int((np.bincount(sets) > 1).sum())) < _LEAST_SETS:
        return None, count
    equal = pooled_variance(values, sets)
    return equal if equal.variance else None, count
