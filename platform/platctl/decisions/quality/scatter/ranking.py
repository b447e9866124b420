"""Which source of scatter is the largest. That between grades is by design, and takes no part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from platctl.analysis.quality.scatter.components import Component, Components
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.decisions.quality.scatter.within import Within
from platctl.plant.text import counted

FEW_HEATS, _FEW_REPEATED = 20, 10
_MANY_BOUNDS = 0.1


@dataclass(frozen=True, eq=False)
class Ranking:
    tests: PlantHistory
    measure: Measure
    found: Components
    within: Within | None
    bounded: int  # the results that were left out for being only a bound

    @cached_property
    def parts(self) -> dict[str, Component]:
        """The sources within a grade, largest first."""
        ranked = sorted(self.found.sources.items(), key=lambda each: -each[1].variance)
        return {name: each for name, each in ranked if name != "grade"}

    @cached_property
    def total(self) -> float:
        return sum(each.variance for each in self.parts.values())

    @cached_property
    def doubt(self) -> str:
        """Why the sources cannot be ranked, if so."""
        sizes = np.unique(self.tests.heats, return_counts=True)[1]
        if len(sizes) < FEW_HEATS:
            return f"The results come from only {self.tests.counted(len(sizes))}"
        if self.within and (repeated := int((sizes > 1).sum())) < _FEW_REPEATED:
            return f"Several tests were made of only {self.tests.counted(repeated)}"
        if self.bounded > _MANY_BOUNDS * (self.bounded + len(self.tests)):
            return f"{counted(self.bounded, 'result')} of {self.measure.name} are only bounds"
        return ""

    @cached_property
    def rivals(self) -> list[str]:
        """The largest source, and those that it does not clearly exceed."""
        first = next(iter(self.parts.values()))
        return [name for name, c in self.parts.items() if c is first or not _is_above(first, c)]

    @cached_property
    def largest(self) -> str | None:
        if self.doubt or len(self.parts) < 2 or not self.total or len(self.rivals) > 1:
            return None
        # Without repeated tests, what lies between heats may be all the test's.
        return None if self.rivals == ["heat"] and not self.within else self.rivals[0]

    @cached_property
    def test_is_largest(self) -> bool:
        if self.largest != "within_heat" or not self.within or not (equal := self.within.equal):
            return False
        rest = Component(self.within.variance - equal.variance)
        others = (each for name, each in self.parts.items() if name != "within_heat")
        return all(_is_above(equal, each) for each in (rest, *others))


def _is_above(one: Component, other: Component) -> bool:
    """Whether their intervals lie apart."""
    return bool(np.fmin(one.low, one.variance) > np.fmax(other.high, other.variance))
