"""Looking through a box for the point where something is lowest.

A `box` is (2, inputs): the low ends and the high ones. A `place` in it runs from 0 to 1 in each.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from platctl.numerics.arrays import Floats

# (points,) for (points, inputs). As a demand on a window, it is met from 0 upwards.
Room = Callable[[Floats], Floats]

_INNER = 32
_LEVELS = {1: 17, 2: 5, 3: 3}  # of the grid, by the number of inputs; beyond them, the corners
_STARTS, _APART = 3, 0.3
_STRIDES = np.array([-1, -0.5, 0.5, 1])
_FINEST, _MOST_ROUNDS = 1 / 128, 12


class Lows(NamedTuple):
    """The bottoms of a few hollows, the lowest first."""

    values: Floats
    places: Floats
    mean: float  # of the whole box


def points_at(box: Floats, places: Floats) -> Floats:
    return np.asarray(np.where(places == 1, box[1], box[0] + places * (box[1] - box[0])))


def even_places(count: int, inputs: int) -> Floats:
    """Roberts's sequence and its mirror image, which fill a box of any number of inputs evenly."""
    ratio = np.roots([1, *[0] * (inputs - 1), -1, -1]).real.max()
    half = (0.5 + np.outer(np.arange(1, count // 2 + 1), ratio ** -np.arange(1, inputs + 1))) % 1
    return np.vstack([half, 1 - half])


def grid_places(box: Floats, levels: int = 2) -> Floats:
    """With two levels, the corners."""
    axes = [np.linspace(0, 1, levels if low < high else 1) for low, high in box.T]
    return np.array(list(product(*axes)))


def lows(room: Room, box: Floats, also: Floats | None = None) -> Lows:
    """Try every corner and points all through the box, and walk down from the lowest of them."""
    free = box[1] > box[0]
    inner = even_places(_INNER * (1 + (free.sum() > 2)), len(free)) * free
    tried = [inner, grid_places(box, _LEVELS.get(int(free.sum()), 2))]
    places = np.vstack(tried if also is None else [*tried, also])
    values = room(points_at(box, places))
    starts: list[int] = []
    for at in np.argsort(values, kind="stable").tolist():
        if (abs(places[starts] - places[at]).max(axis=1) >= _APART).all():
            starts.append(at)
        if len(starts) == _STARTS:
            break
    found, ends = _walked_down(room, box, values[starts], places[starts])
    order = np.argsort(found, kind="stable")
    return Lows(found[order], ends[order], float(values[: len(inner)].mean()))


def _walked_down(room: Room, box: Floats, values: Floats, places: Floats) -> tuple[Floats, Floats]:
    """Step along one input at a time, and take shorter steps once none leads lower."""
    axes = np.eye(box.shape[1])[box[1] > box[0]]
    moves = (_STRIDES[:, None, None] * axes).reshape(-1, box.shape[1])
    reach = np.full(len(places), 0.5 * bool(len(axes)))
    for _ in range(_MOST_ROUNDS):
        if not len(walking := np.flatnonzero(reach > _FINEST)):
            break
        tries = (places[walking, None] + reach[walking, None, None] * moves).clip(0, 1)
        distinct, each = np.unique(tries.reshape(-1, box.shape[1]), axis=0, return_inverse=True)
        found = room(points_at(box, distinct))[each].reshape(tries.shape[:2])
        for at, own, there in zip(walking, found, tries, strict=True):
            if own.min() < values[at] - 1e-9:
                values[at], places[at] = own.min(), there[own.argmin()]
            else:
                reach[at] /= 4
    return values, places
