"""Which values of the varied inputs the plant's heats support."""

from collections.abc import Sequence

import numpy as np

from platctl.analysis.optimization.aims import Aims
from platctl.analysis.optimization.region import NEAR_HEATS, Region, Rule
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.specs import Limit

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
    """The outermost values that are not strays: each has a few more within one unit of it."""
    ordered, few = np.sort(values), min(NEAR_HEATS, len(values)) - 1
    close = np.flatnonzero(ordered[few:] - ordered[: len(ordered) - few] <= unit)
    if not len(close):
        return float(ordered[0]), float(ordered[-1])
    return float(ordered[close[0]]), float(ordered[close[-1] + few])
