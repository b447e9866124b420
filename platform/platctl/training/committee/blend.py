"""How much each part of the committee counts, judged by its errors on heats it had not seen."""

from itertools import product

import numpy as np

from platctl.numerics.arrays import Floats, Integers

PARTS = ("sparse", "dense", "process", "curves", "median")

_TENTHS = np.array([w for w in product(range(11), repeat=len(PARTS)) if sum(w) == 10]) / 10
_WITHOUT_EVIDENCE: Floats = np.array([1, 1, 1, 0, 0]) / 3
_RESAMPLES, _AT_ONCE = 64, 256
_LEAST_WEIGHT = 0.08


def blend_weights(errors: Floats, heats: Integers, random: np.random.Generator) -> Floats:
    """(parts, properties), from each part's errors (parts, samples, properties; NaN for none)."""
    return np.column_stack([_weights(e, heats, random) for e in errors.transpose(2, 1, 0)])


def _weights(errors: Floats, heats: Integers, random: np.random.Generator) -> Floats:
    """The blend with the least absolute error, averaged over resampled heats.

    Where the heats cannot tell the parts apart, that average spreads the weight over them.
    """
    known = ~np.isnan(errors).any(axis=1)
    codes, heat = np.unique(heats[known], return_inverse=True)
    if len(codes) < 2:
        return _WITHOUT_EVIDENCE
    draws, errors = random.exponential(size=(len(codes), _RESAMPLES)), errors[known]
    losses = sum(
        np.abs(_TENTHS @ errors[at : at + _AT_ONCE].T) @ draws[heat[at : at + _AT_ONCE]]
        for at in range(0, len(errors), _AT_ONCE)
    )
    weights = _TENTHS[np.argmin(losses, axis=0)].mean(axis=0)
    # A small weight gains nothing, and brings in that part's swing on idle inputs.
    weights[weights < _LEAST_WEIGHT] = 0
    shares: Floats = weights / weights.sum()
    return shares
