"""What a heat's own lab results say about a further test of it.

The errors of one heat's samples are taken as a Gaussian process: a part that all share, a part
that samples with like inputs share, and a part of each one's own. The errors are those of members
that never learned from the heat. Variances are in the square of the local scale's unit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from platctl.numerics.arrays import Floats, Mask

# How many results the usual scatter counts for, against that which a heat's own results show.
_USUAL_RESULTS = 6.0
# A heat's own inputs may move so far before 40% of what its results say is gone: in the effect
# that they have, as a multiple of the model's error, and for the interval also in their ranges.
_REACH_IN_ERRORS, _REACH_IN_RANGES = 2.5, 0.5
_UNKNOWN = 1e12


@dataclass(frozen=True, eq=False)
class Kinship:
    """How alike the errors of one heat's samples are. Arrays end in (properties,)."""

    of_heat: Floats  # (inputs,): 1 for one that a heat's samples have in common, else 0
    spans: Floats  # (inputs,): the training range, or 0 for a text
    effects: Floats  # (inputs, properties) across that span, as a multiple of the model's error
    parts: Floats  # (3, properties): the variances of the common, the near and the own part
    reach: Floats  # of the near part, in effects
    least: Floats  # no variance of a further test is smaller, as none was seen to be
    margin: Floats  # makes the intervals hold; 0 where a heat's results say nothing

    def apart(self, x: Floats, others: Floats) -> Floats:
        """(..., rows, others, inputs) in spans. Another level of a text counts as one."""
        moves = x[..., :, None, :] - others[..., None, :, :]
        return np.where(self.spans > 0, moves / np.where(self.spans > 0, self.spans, 1), moves != 0)

    def distances(self, apart: Floats) -> Floats:
        """(..., properties): what those inputs do that differ within heats."""
        return np.asarray(np.sqrt(apart**2 @ (self.effects**2 * (1 - self.of_heat)[:, None])))

    def likeness(self, apart: Floats) -> Floats:
        """(..., properties): the covariance of two different samples."""
        return np.asarray(
            self.parts[0] + self.parts[1] * nearness(self.distances(apart), self.reach)
        )


def nearness(distances: Floats, reach: Floats | float) -> Floats:
    return np.asarray((1 + distances / reach) * np.exp(-distances / reach))


def unusual(surprise: Floats, results: Floats) -> Floats:
    """A heat's variance as a multiple of the usual, from its results' squared standard errors."""
    return np.asarray((_USUAL_RESULTS + surprise) / (_USUAL_RESULTS + results))


@dataclass(frozen=True, eq=False)
class OwnResults:
    """A heat's tested samples."""

    kinship: Kinship
    x: Floats  # (samples, inputs), blanks filled
    recorded: Mask  # (inputs,): those that any of them has
    errors: Floats  # (samples, properties), NaN without a result
    local: Floats  # (samples, properties): the scale without the doubt
    doubt: Floats  # (samples, properties) of grade and level, which the samples share
    judges: Mask  # (members,): those that never learned from the heat

    @cached_property
    def counts(self) -> Floats:
        """(properties,): how many results count."""
        return np.asarray((~np.isnan(self.errors)).sum(axis=0) * (self.kinship.margin > 0))

    @cached_property
    def _solved(self) -> tuple[Floats, Floats, Floats]:
        """By property: the inverse covariance, its product with the errors, and `unusual`."""
        blank, errors = np.isnan(self.errors), np.nan_to_num(self.errors).T
        own = self.local**2 * np.where(blank, _UNKNOWN, self.kinship.parts[2])
        covariance = self._across(self.kinship.apart(self.x, self.x), self.local, self.doubt)
        covariance += np.eye(len(self.x)) * own.T[:, None]
        inverse = np.asarray(np.linalg.inv(covariance), np.float64)
        weights = (inverse @ errors[..., None])[..., 0]
        return inverse, weights, unusual((weights * errors).sum(axis=1), self.counts)

    def _across(self, apart: Floats, local: Floats, doubt: Floats) -> Floats:
        """(properties, rows, samples)"""
        covariance = self.kinship.likeness(apart) * local[:, None] * self.local
        return np.moveaxis(covariance + np.pi / 2 * np.sqrt(doubt[:, None] * self.doubt), 2, 0)

    def applied(
        self, x: Floats, local: Floats, doubt: Floats, unlearned: Floats
    ) -> tuple[Floats, Floats]:
        """What to add to the rows' predictions, and their scale.

        `unlearned` is what the `judges` predict beyond the model. It takes out what the model has
        already learned from these results, which would otherwise count twice.
        """
        kinship, (inverse, weights, scatter) = self.kinship, self._solved
        apart = kinship.apart(x, self.x) * self.recorded
        across = self._across(apart, local, doubt)
        shift = unlearned + (across @ weights[..., None])[..., 0].T
        variance = kinship.parts.sum(axis=0) * local**2 + np.pi / 2 * doubt
        variance -= ((across @ inverse) * across).sum(axis=2).T
        variance = np.maximum(variance, kinship.least * local**2) * scatter
        away = (apart**2).min(axis=1) * kinship.of_heat
        kept = np.exp(-away @ kinship.effects**2 / _REACH_IN_ERRORS**2 / 2) * (self.counts > 0)
        # Moving an input without effect must not move the prediction, or a search would use it.
        sure = kept * np.exp(-away.sum(axis=1, keepdims=True) / _REACH_IN_RANGES**2 / 2)
        variance = sure**2 * variance * kinship.margin**2 + (1 - sure**2) * (local**2 + doubt)
        return kept * shift, np.sqrt(variance)
