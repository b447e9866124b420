"""How much each part of the committee counts, judged by its errors on heats it had not seen."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from platctl.numerics.arrays import Floats, Integers

_PLAIN_PARTS = 2  # the curves and the median, which come last
# Neighbours flatten every effect, and fail on a steel of a new kind, which folds seldom show.
_MOST_TENTHS = {"neighbours": 2}
_RESAMPLES, _AT_ONCE = 64, 128
_LEAST_WEIGHT = 0.08
_SHORT_LIST, _SAMPLES_FOR_SHORT_LIST = 1500, 5000


def blend_weights(
    errors: Floats, names: Sequence[str], heats: Integers, random: np.random.Generator
) -> Floats:
    """(parts, properties), from each part's errors (parts, samples, properties; NaN for none)."""
    most = tuple(_MOST_TENTHS.get(name, 10) for name in names)
    return np.column_stack([_weights(e, most, heats, random) for e in errors.transpose(2, 1, 0)])


def _weights(
    errors: Floats, most: tuple[int, ...], heats: Integers, random: np.random.Generator
) -> Floats:
    """The blend with the least absolute error, averaged over resampled heats.

    Where the heats cannot tell the parts apart, that average spreads the weight over them.
    """
    known, parts = ~np.isnan(errors).any(axis=1), errors.shape[1]
    codes, heat = np.unique(heats[known], return_inverse=True)
    if len(codes) < 2:
        return np.where(np.arange(parts) < parts - _PLAIN_PARTS, 1 / (parts - _PLAIN_PARTS), 0.0)
    errors, blends = errors[known], _tenths(most)
    if len(blends) > _SHORT_LIST:
        some = errors[:: -(-len(errors) // _SAMPLES_FOR_SHORT_LIST)]
        totals = _losses(blends, some, np.zeros(len(some), dtype=int), np.ones((1, 1)))
        blends = blends[np.argsort(totals[:, 0], kind="stable")[:_SHORT_LIST]]
    losses = _losses(blends, errors, heat, random.exponential(size=(len(codes), _RESAMPLES)))
    weights = blends[np.argmin(losses, axis=0)].mean(axis=0)
    # A small weight gains nothing, and brings in that part's swing on idle inputs.
    weights[weights < _LEAST_WEIGHT] = 0
    shares: Floats = weights / weights.sum()
    return shares


def _losses(blends: Floats, errors: Floats, heat: Integers, draws: Floats) -> Floats:
    """(blends, draws): the sum of absolute errors, with each draw's weight for each heat."""
    losses = np.zeros((len(blends), draws.shape[1]))
    for at in range(0, len(errors), _AT_ONCE):
        losses += np.abs(blends @ errors[at : at + _AT_ONCE].T) @ draws[heat[at : at + _AT_ONCE]]
    return losses


@cache
def _tenths(most: tuple[int, ...]) -> Floats:
    """(blends, parts): every blend in tenths."""
    parts = np.arange(len(most))
    deals = np.array(list(combinations_with_replacement(parts, 10)))
    tenths = (deals[:, :, None] == parts).sum(axis=1)
    return np.asarray(tenths[(tenths <= most).all(axis=1)] / 10)
