"""What a model's inputs add to the scatter within a grade, and what holding one steadier would do.

Every figure is a sum over the tests, so that those of several models can be added.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from platctl.analysis.explanation.shapley import gains_along, random_turns
from platctl.analysis.forecast.pass_chance import TESTS, Scatter
from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import deviations, numbered
from platctl.registry.offsets import Standing
from platctl.registry.predictor import Predictor
from platctl.registry.uncertainty.tails import moved, tail_shares

_RUNS = 20_000


def aims_of(x: Floats, inputs: tuple[Variable, ...], kinds: Integers) -> Floats:
    """Like x: the mean of each test's kind, or its commonest text."""
    kind, aims = numbered(kinds), np.empty(x.shape)
    for at, variable in enumerate(inputs):
        known = ~np.isnan(x[:, at])
        counts = np.bincount(kind, known)
        if variable.levels:
            tallies = np.zeros((len(counts), len(variable.levels)))
            np.add.at(tallies, (kind[known], x[known, at].astype(int)), 1)
            own = tallies.argmax(axis=1)
        else:
            own = np.bincount(kind, np.where(known, x[:, at], 0)) / np.maximum(counts, 1)
        aims[:, at] = np.where(counts > 0, own, variable.fill)[kind]
    return aims


@dataclass(frozen=True, eq=False)
class ModelledTests:
    """Tests of one property, with the model that is for them."""

    predictor: Predictor
    scatter: Scatter
    output: int
    x: Floats  # (tests, inputs), with its aim in place of a blank
    aims: Floats
    kinds: Integers
    results: Floats
    judges: Mask  # (members, tests): those that never learned from the test's heat
    standing: Standing
    limits: Floats  # (tests, 2)
    _known: dict[int | None, Floats] = field(default_factory=dict, init=False)

    def squares(self, halved: int | None = None) -> float:
        """Of the results about their kinds' means, as they are or with that input's scatter halved.

        Each test keeps its own miss.
        """
        return self._squares(self.results + self._unseen(halved) - self._unseen(None))

    def explained(self) -> Floats:
        """(inputs,): the squares that the model takes away, split by how each input's Shapley value
        moves with the prediction. One that works against the others gets less than none."""
        count = min(len(self.x), max(_RUNS // (self.x.shape[1] + 1), 2))
        rows = np.linspace(0, len(self.x) - 1, count).round().astype(int)
        turns = random_turns(self.x.shape[1], count, np.random.default_rng(0))[:count]
        bare = self.predictor.bare()

        def mixed(is_own: Mask) -> Floats:
            x = np.where(is_own, self.x[rows, None], self.aims[rows, None])
            return bare.values(x.reshape(-1, x.shape[-1]))[:, self.output]

        gains = gains_along(mixed, turns)[..., 0]
        parts = deviations(gains.sum(axis=1), self.kinds[rows]) @ gains
        gained = self.squares() - self._squares(self.results - self._unseen(None))
        return np.asarray(parts * gained / parts.sum() if parts.sum() > 0 else 0 * parts)

    def failures(self, halved: int | None = None) -> float:
        """How many of the tests with a limit would be expected to fail, were they made again."""
        x, (value, scale) = self._halved(halved), self._forecast
        value = value + self._fits(halved)[0] - self._fits(None)[0]
        tails = [tail for tail in self.predictor.model.tails if tail.output == self.output]
        errors, (usual, own) = np.sort(self.scatter.errors[self.output]), tail_shares(tails, x)
        low, high = (
            moved(errors.searchsorted((end - value) / scale) / TESTS, usual, own)
            for end in self.scatter.unrounded(self.limits[:, None])[:, self.output].T
        )
        return float((low + 1 - high).clip(0, 1)[np.isfinite(self.limits).any(axis=1)].sum())

    @cached_property
    def _forecast(self) -> tuple[Floats, Floats]:
        found = self.predictor.unchecked().predict(self.x, standing=self.standing)
        return found.value[:, self.output], found.scale[:, self.output]

    def _unseen(self, halved: int | None) -> Floats:
        """From the inputs alone, and by the judges, so that no fitted noise passes as explained."""
        fits, counts = self._fits(halved), self.judges.sum(axis=0)
        judged = (fits[1:] * self.judges).sum(axis=0) / np.maximum(counts, 1)
        return np.asarray(np.where((counts > 0) & (counts < len(self.judges)), judged, fits[0]))

    def _fits(self, halved: int | None) -> Floats:
        """(1 + members, tests)"""
        if halved not in self._known:
            self._known[halved] = self.predictor.from_inputs(self._halved(halved))[..., self.output]
        return self._known[halved]

    def _halved(self, column: int | None) -> Floats:
        moves = np.arange(self.x.shape[1]) == column
        return np.asarray(np.where(moves, (self.x + self.aims) / 2, self.x))

    def _squares(self, values: Floats) -> float:
        return float((deviations(values, self.kinds) ** 2).sum())
