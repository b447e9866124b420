"""The local size of the error, learned from errors on heats that the committee had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from platctl.datasets.table import Table, ranges_of
from platctl.numerics.arrays import Floats, Integers
from platctl.training.onnx.graph import Tensor

SIGNS = ("networks_differ", "parts_differ", "data_is_thin")

_LEVEL_LIMIT = 2.5
_LEAST_SCALE = 1e-4
# Priors, so that a small table keeps a plain scale.
_TREND_PRECISION = 25.0
_SIGN_PRECISION = 1.0


@dataclass(frozen=True, eq=False)
class Scale:
    """√(floor + Σ gain × sign) × exp(trend × level), in standardised units.

    A sign is a variance-like figure that grows where a prediction is less sure. The level is the
    standardised prediction: scatter often grows with strength.
    """

    floor: Floats  # (properties,)
    gains: Floats  # (signs, properties)
    trend: Floats  # (properties,)

    @classmethod
    def of(cls, errors: Floats, signs: Floats, level: Floats, heats: Integers) -> Self:
        """Errors and level are (samples, properties), and signs (signs, samples, properties)."""
        level = level.clip(-_LEVEL_LIMIT, _LEVEL_LIMIT)
        fitted = np.column_stack(
            [
                _most_likely(errors[:, at], signs[:, :, at], level[:, at], heats)
                for at in range(errors.shape[1])
            ]
        )
        return cls(fitted[0], fitted[1:-1], fitted[-1])

    def at(self, signs: Floats, level: Floats) -> Floats:
        variance = self.floor + (self.gains[:, None] * signs).sum(axis=0)
        rise = np.exp(self.trend * level.clip(-_LEVEL_LIMIT, _LEVEL_LIMIT))
        scale: Floats = rise * np.sqrt(variance)
        return scale

    def write(self, signs: Sequence[Tensor], level: Tensor) -> Tensor:
        first, *others = (sign * gain for sign, gain in zip(signs, self.gains, strict=True))
        variance: Tensor = first.apply("Sum", *others, self.floor)
        scale = (level.clip(-_LEVEL_LIMIT, _LEVEL_LIMIT) * self.trend).apply("Exp")
        return scale * variance.apply("Sqrt")


def beyond_range(table: Table, inputs: Tensor) -> Tensor:
    """(rows, 1): 1 inside the training ranges, and more the further a row lies outside them.

    No held-out error can show how wrong a model is out there, so this is a rule, not a fit.
    """
    low, high = ranges_of(table.inputs)
    per_half_range = np.divide(2, high - low, out=np.zeros(len(low)), where=high > low)
    furthest: Tensor = ((inputs - (low + high) / 2) * per_half_range).apply("Abs")
    return furthest.along("ReduceMax", [1]).clip(1, 1e30).apply("Log") + 1


def _most_likely(errors: Floats, signs: Floats, level: Floats, heats: Integers) -> Floats:
    """Floor, gains and trend for one property, by the likelihood of Laplace errors."""
    known = ~np.isnan(errors)
    if not known.any():
        return np.array([1.0, *np.zeros(len(signs)), 0.0])
    sizes, level = np.abs(errors[known]), level[known]
    usual = max(float(sizes.mean()), _LEAST_SCALE)
    sizes = np.maximum(sizes / usual, 0.01)
    terms = np.vstack([np.ones(len(sizes)), signs[:, known]])
    typical = np.maximum(terms.mean(axis=1), 1e-12)
    terms = terms / typical[:, None]
    evidence = len(np.unique(heats[known])) / len(sizes)
    prior = np.append(np.log([0.7, *np.full(len(signs), 0.1)]), 0)
    precision = np.append(np.full(len(terms), _SIGN_PRECISION), _TREND_PRECISION)

    def misfit(guess: Floats) -> tuple[float, Floats]:
        shares = np.exp(guess[:-1, None]) * terms
        variance = shares.sum(axis=0)
        log_scale = np.log(variance) / 2 + guess[-1] * level
        ratio = sizes * np.exp(-log_scale)
        slope = (np.vstack([shares / variance / 2, level]) * (1 - ratio)).sum(axis=1)
        pull = precision * (guess - prior)
        value = evidence * (log_scale + ratio).sum() + pull @ (guess - prior) / 2
        return value, evidence * slope + pull

    best = minimize(misfit, prior, jac=True, method="L-BFGS-B", bounds=[(-8, 4)] * len(prior)).x
    return np.append(np.exp(best[:-1]) / typical * usual**2, best[-1])
