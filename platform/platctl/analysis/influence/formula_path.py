"""How several inputs move together to give a formula, such as CEV, a wanted value."""

from collections.abc import Callable

import numpy as np

from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import deviations

_STRIDES = np.sinh(np.linspace(0, 9, 181))  # in standard deviations
_HALVINGS = 50


def usual_direction(x: Floats, values: Floats, groups: Integers) -> Floats:
    """(inputs,): how samples with a higher value differ from the others of their group.

    Ranks stand for the values, since a ratio such as Mn/S has wild ones.
    """
    ranks = deviations(np.sort(values).searchsorted(values).astype(float), groups)
    return np.asarray(ranks @ (x - x.mean(axis=0)) / len(x) / (ranks.std() or np.inf))


def points_with(
    wanted: Floats, value: Callable[[Floats], Floats], base: Floats, way: Floats, floor: Floats
) -> Floats:
    """(wanted, inputs): the nearest point along the way from `base` that has each value, or NaN.

    An input stops at its floor, and the others go on.
    """
    sign = np.where(wanted >= value(base), 1, -1)[:, None]

    def at(strides: Floats) -> Floats:
        return np.maximum(base + (sign * strides)[..., None] * way, floor)

    def reached(strides: Floats) -> Floats:
        return np.asarray(sign * (value(at(strides)) - wanted[:, None]) >= 0)

    first = reached(_STRIDES).argmax(axis=1, keepdims=True)
    near, far = _STRIDES[np.maximum(first - 1, 0)], _STRIDES[first]
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        is_past = reached(middle)
        near, far = np.where(is_past, near, middle), np.where(is_past, middle, far)
    found = at(far)[:, 0]
    is_hit = np.isclose(value(found), wanted, atol=1e-9 * abs(wanted).max())
    return np.where(is_hit[:, None], found, np.nan)
