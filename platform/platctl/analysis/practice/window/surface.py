"""A steel's chance of passing where its varied inputs land exactly, while all the others scatter.

`points` is (points, varied inputs), in physical units.
"""

from dataclasses import replace

import numpy as np

from platctl.analysis.forecast.pass_chance import TESTS, Scatter
from platctl.analysis.optimization.aims import Aims
from platctl.numerics.arrays import Floats

_AT_ONCE = 16  # points, so that their tests stay in the processor's cache
_SMOOTHING_TESTS = 60


class Surface:
    """The median heat is run at every point. How each other heat differs from it is run today and
    at both ends of each input, and is taken to change evenly between those."""

    def __init__(self, aims: Aims, bounds: Floats, ends: Floats) -> None:
        """`aims` land exactly, and stand for a practice. `ends` is (2, varied)."""
        self._aims, self._limited = aims, np.flatnonzero(np.isfinite(bounds).any(axis=1))
        self._scatter = _of_properties(aims.forecaster.scatter, self._limited.tolist())
        self._bounds = bounds[self._limited]
        self._low, self._high = self._scatter.unrounded(self._bounds).T[..., None]

        self._ways = (ends - aims.start) * [[-1], [1]]  # (2, varied), from today to each end
        own = np.eye(len(aims.start), dtype=bool)
        knots = np.vstack([aims.start, *(np.where(own, end, aims.start) for end in ends)])
        x, centres = aims.scenarios(0, knots), aims.at_centres([0], knots)
        distinct = x[:, : aims.donors.max() + 1].reshape(-1, x.shape[2])
        found = aims.predictor.unchecked().predict(distinct)
        value, scale = (
            part.reshape(len(knots), -1, len(bounds))[:, aims.donors]
            for part in (found.value, found.scale)
        )
        apart = [value - centres.value[0, :, None], np.log(scale / centres.scale[0, :, None])]
        self._apart = np.stack(apart, axis=1)[..., self._limited]  # (knots, 2, draws, limited)
        self._apart[1:] -= self._apart[0]

        terms = [term.column for tail in self._scatter.tails for term in tail.terms]
        self._tails_move = bool(np.ptp(x[..., terms], axis=0).any())
        ones = np.ones((1, *self._apart.shape[2:]))
        self._errors = self._scatter.tests(0 * ones, ones, x[:1])
        self._spread = self._tests(aims.start[None])[0].std(axis=1, keepdims=True).clip(1e-12)

    def chance(self, points: Floats) -> Floats:
        """(points,): that one lab test meets every limit."""
        chances = (self._scatter.chances(self._tests(p), self._bounds)[1] for p in _parts(points))
        return np.concatenate(list(chances))

    def margin(self, points: Floats, chance: float) -> Floats:
        """(points,): in standard deviations, and about 0 where a point has this chance. Unlike the
        chance it is smooth, and still has a slope where nearly all tests pass or fail."""
        share = self._scatter.share_needed(chance, self._bounds)
        may_fail = int(np.clip((1 - share) * TESTS, 0, TESTS - 1))
        around, found = min(may_fail, _SMOOTHING_TESTS), []
        for tests in map(self._tests, _parts(points)):
            inside = np.minimum(tests - self._low, self._high - tests) / self._spread
            ordered = np.sort(inside.min(axis=1), axis=1)
            found.append(ordered[:, may_fail - around : may_fail + around + 1].mean(axis=1))
        return np.concatenate(found)

    def risks(self, points: Floats) -> Floats:
        """(points, properties, 2): the share of the tests below each minimum, and above each
        maximum."""
        found = np.zeros((len(points), len(self._aims.forecaster.model.properties), 2))
        found[:, self._limited] = np.vstack(
            [
                np.stack([tests < self._low, tests > self._high], axis=2).mean(axis=3)
                for tests in map(self._tests, _parts(points))
            ]
        )
        return found

    def _tests(self, points: Floats) -> Floats:
        """(points, limited properties, TESTS)"""
        aims = self._aims
        value, scale, doubt, unproven = (
            part[0][:, None, self._limited] for part in aims.at_centres([0], points)
        )
        gone = (points - aims.start)[:, None] * [[-1], [1]]
        shares = (gone / np.where(self._ways > 0, self._ways, np.inf)).clip(0, 1)
        weights = np.column_stack([np.ones(len(points)), shares.reshape(len(points), -1)])
        apart = np.tensordot(weights, self._apart, axes=1)
        value, scale = value - unproven + apart[:, 0], scale * doubt * np.exp(apart[:, 1])
        if self._tails_move:
            return self._scatter.tests(value, scale, aims.scenarios(0, points))
        return replace(self._scatter, errors=self._errors[0]).tests(value, scale)


def _parts(points: Floats) -> list[Floats]:
    return [points[at : at + _AT_ONCE] for at in range(0, len(points), _AT_ONCE)]


def _of_properties(scatter: Scatter, kept: list[int]) -> Scatter:
    tails = (replace(t, output=kept.index(t.output)) for t in scatter.tails if t.output in kept)
    return Scatter(
        scatter.errors[kept], scatter.heats[kept], scatter.resolution[kept], tuple(tails)
    )
