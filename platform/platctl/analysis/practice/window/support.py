"""Which values of the varied inputs the plant's heats support."""

from collections.abc import Sequence

import numpy as np

from platctl.analysis.optimization.aims import Aims
from platctl.analysis.optimization.region import NEAR_HEATS, Region, Rule
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.specs import Limit

_HEATS_PER_STRAY = 20
_LEAST_UNIT = 0.25  # of the spread among the heats
# Heats gather around an aim, and thin out towards the sides of its window.
_FURTHER_THAN_AN_AIM = 2.0


class Support:
    """The training heats that are like this steel: of its `grade`, or else of any."""

    def __init__(self, aims: Aims, matters: Mask, rules: Sequence[Rule], grade: str | None) -> None:
        inputs = [aims.forecaster.model.inputs[column] for column in aims.varied]
        ranges = [[Limit(variable.low, variable.high)] for variable in inputs]
        self._aims, self._region = aims, Region(aims, ranges, matters, rules, grade)
        made = self._region.made
        unit = np.maximum(aims.practice.own_scatter, _LEAST_UNIT * made.std(axis=0))
        self.unit: Floats = np.where(unit > 0, unit, self._region.span)
        known = np.array([(variable.low, variable.high) for variable in inputs]).T
        ends = [_ends(*pair) for pair in zip(made.T, self.unit, strict=True)]
        self.box: Floats = np.transpose(ends).clip(*known)

    def near(self, points: Floats) -> Floats:
        """(points,): 0 or more near heats that were made, where it is no extrapolation."""
        remoteness = self._region.remoteness(points) / _FURTHER_THAN_AN_AIM
        novelty = self._aims.predictor.novelty(self._aims.centres_at([0], points))
        return np.asarray(3 * (1 - np.maximum(remoteness, novelty)))

    def keeps(self, rule: int, points: Floats) -> Floats:
        """(points,): 0 or more where nearly all heats keep this rule."""
        return np.asarray(3 * self._region.rule_room(rule, points))


def _ends(values: Floats, unit: float) -> tuple[float, float]:
    """The outermost values, but for a few strays that lie more than one unit beyond the rest."""
    ordered, few = np.sort(values), min(NEAR_HEATS - 1, len(values) // _HEATS_PER_STRAY)

    def end(inward: Floats) -> float:
        gaps = np.flatnonzero(abs(np.diff(inward[: few + 1])) > unit)
        return float(inward[gaps.max(initial=-1) + 1])

    return end(ordered), end(ordered[::-1])
