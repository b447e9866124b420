"""How much each part of the committee counts, judged by its errors on heats it had not seen."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from platctl.numerics.arrays import Floats, Integers

_PLAIN_PARTS = 2  # the curves and the median, which come last
# Neighbours flatten every effect, and fail on a steel of a new kind, which folds seldom show.
_MOST_TENTHS = {"neighbours": 2}
_RESAMPLES = 64
_LEAST_WEIGHT = 0.08
_REWEIGHINGS = 4
_LEAST_ERROR = 0.5  # of the mean one


def blend_weights(
    errors: Floats, names: Sequence[str], heats: Integers, random: np.random.Generator
) -> Floats:
    """(parts, properties), from each part's errors (parts, samples, properties; NaN for none)."""
    most = tuple(_MOST_TENTHS.get(name, 10) for name in names)
    return np.column_stack([_weights(e, most, heats, random) for e in errors.transpose(2, 1, 0)])


def _weights(
    errors: Floats, most: tuple[int, ...], heats: Integers, random: np.random.Generator
) -> Floats:
    """The blend with about the least absolute error, averaged over resampled heats.

    Where the heats cannot tell the parts apart, that average spreads the weight over them.
    """
    known, parts = ~np.isnan(errors).any(axis=1), errors.shape[1]
    codes, heat = np.unique(heats[known], return_inverse=True)
    if len(codes) < 2:
        return np.where(np.arange(parts) < parts - _PLAIN_PARTS, 1 / (parts - _PLAIN_PARTS), 0.0)
    errors, (blends, pairs) = errors[known], _tenths(most)
    # An absolute error is a squared one over its own size, so sums of products judge every blend.
    weights = np.eye(parts)[np.abs(errors).mean(axis=0).argmin()]
    for _ in range(_REWEIGHINGS):
        sizes = np.abs(errors @ weights)
        scaled = errors / np.maximum(sizes, _LEAST_ERROR * sizes.mean() + 1e-12)[:, None]
        weights = blends[np.argmin(pairs @ (scaled.T @ errors).ravel())]
    by_heat = np.array([np.bincount(heat, one * other) for one in scaled.T for other in errors.T])
    losses = pairs @ (by_heat @ random.exponential(size=(len(codes), _RESAMPLES)))
    weights = blends[np.argmin(losses, axis=0)].mean(axis=0)
    # A small weight gains nothing, and brings in that part's swing on idle inputs.
    weights[weights < _LEAST_WEIGHT] = 0
    shares: Floats = weights / weights.sum()
    return shares


@cache
def _tenths(most: tuple[int, ...]) -> tuple[Floats, Floats]:
    """Every blend in tenths, and the products of each one's weights with each other."""
    parts = np.arange(len(most))
    deals = np.array(list(combinations_with_replacement(parts, 10)))
    tenths = (deals[:, :, None] == parts).sum(axis=1)
    blends = tenths[(tenths <= most).all(axis=1)] / 10
    return blends, (blends[:, :, None] * blends[:, None]).reshape(len(blends), -1)
