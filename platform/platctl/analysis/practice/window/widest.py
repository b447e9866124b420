"""The largest box in which every point meets some demands. See `probes` for boxes and places.

SLSQP widens a box while a few watched places in it keep their room. A place that turns out to have
none is then watched too, and so on until none is found.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import LinearConstraint, NonlinearConstraint, minimize

from platctl.analysis.practice.window.probes import (
    Room,
    even_places,
    grid_places,
    lows,
    points_at,
)
from platctl.numerics.arrays import Floats
from platctl.progress import Progress, silent

_SCAN_PER_INPUT = 48
_SEEDS, _ROUNDS, _STEPS, _MOST_TRIES = 3, 8, 25, 40
# In units of the usual scatter.
_FIRST_WIDTH, _LEAST_WIDTH, _NUDGE = 0.3, 1e-3, 0.02
_TOLL = 0.02  # the share of its volume that a box must gain to lie one unit further from today
_SLACK = 3e-3  # the room that a place may lack, since rounding inward will give it more
_SHRINKS = (1, 0.97, 0.93, 0.87, 0.8, 0.7, 0.55, 0.4, 0.2, 0.1, 0.03)
_SLIGHT_SHRINK, _PUSHES, _LEAST_PUSH, _SLAB_POINTS = 0.9, 12, 0.02, 24
_OUT_OF_REACH = 50.0


class _LostError(Exception):
    """At a kink in a room, SLSQP spends hundreds of steps on its lines. It holds the last try."""


@dataclass(frozen=True, eq=False)
class Domain:
    """Where a box may lie."""

    box: Floats
    today: Floats
    unit: Floats  # each input's usual scatter, above 0

    def worth(self, box: Floats) -> float:
        """The logarithm of its volume, less a toll that keeps equals near today's values."""
        free = self.box[1] > self.box[0]
        widths = ((box[1] - box[0]) / self.unit)[free].clip(_LEAST_WIDTH)
        away = ((box.mean(axis=0) - self.today) / self.unit)[free]
        return float(np.log(widths).sum() - _TOLL * np.hypot(away, 1).sum())

    def scan(self) -> Floats:
        """Today's values, and points all over it."""
        places = even_places(_SCAN_PER_INPUT * len(self.today), len(self.today))
        return np.vstack([self.today.clip(*self.box), points_at(self.box, places)])


def best_point(goal: Room, rooms: Sequence[Room], domain: Domain) -> Floats:
    """Where the goal is highest among the points that have room, or else that nearly have."""

    def loss(points: Floats) -> Floats:
        lacks = [np.maximum(-room(points), 0) for room in rooms]
        return np.asarray(_OUT_OF_REACH * sum(lack + (lack > 0) for lack in lacks) - goal(points))

    also = (domain.scan() - domain.box[0]) / np.ptp(domain.box, axis=0).clip(1e-300)
    return points_at(domain.box, lows(loss, domain.box, also).places[0])


def widest_box(rooms: Sequence[Room], domain: Domain, progress: Progress = silent) -> Floats | None:
    """None where no point has room. The first demand is the one that is hardest to meet."""
    points = domain.scan()
    allowed = np.min([room(points) for room in rooms], axis=0) > 0
    if allowed.any():
        # The points that lie furthest from any that is closed are the likeliest to lie in it.
        apart = abs((points[allowed, None] - points[~allowed]) / domain.unit).max(axis=2)
        inside = np.minimum(points[allowed] - domain.box[0], domain.box[1] - points[allowed])
        inside = np.where(domain.box[1] > domain.box[0], inside / domain.unit, np.inf)
        depth = np.column_stack([apart, 2 * inside]).min(axis=1)
        seeds = points[allowed][np.argsort(-depth, kind="stable")]
        seeds = np.vstack([points[:1][allowed[:1]], seeds])
    else:
        seeds = best_point(rooms[0], rooms[1:], domain)[None]
        if min(room(seeds)[0] for room in rooms) < 0:
            return None
    found: list[Floats] = []
    while len(seeds) and len(found) < _SEEDS:
        found.append(_grown(rooms, domain, seeds[0], progress))
        # What lies just outside a box would only grow into the same one.
        around = 0.5 * np.ptp(found[-1], axis=0)
        outside = (seeds < found[-1][0] - around) | (seeds > found[-1][1] + around)
        seeds = seeds[1:][outside.any(axis=1)[1:]]
    return max(found, key=domain.worth)


def _grown(rooms: Sequence[Room], domain: Domain, seed: Floats, progress: Progress) -> Floats:
    box = (seed + np.outer([-0.5, 0.5], _FIRST_WIDTH * domain.unit)).clip(*domain.box)
    if not (domain.box[1] > domain.box[0]).any():
        return box
    corners = grid_places(box)
    tightest = [corners[room(points_at(box, corners)).argmin()] for room in rooms]
    watched = [corners if len(corners) <= 4 else np.array([each, 1 - each]) for each in tightest]
    for _ in range(_ROUNDS):
        progress("Widening", 0, None)
        box = _widened(rooms, watched, domain, box)
        found = [lows(room, box) for room in rooms]
        if all(each.values[0] > -_SLACK for each in found):
            return box
        count = sum(map(len, watched))
        watched = [
            np.unique(np.vstack([own, each.places[each.values < -_SLACK]]), axis=0)
            for own, each in zip(watched, found, strict=True)
        ]
        if sum(map(len, watched)) == count:
            break
    middle = box.mean(axis=0)
    middle = middle if min(room(middle[None])[0] for room in rooms) > 0 else seed
    for share in _SHRINKS:
        progress("Widening", 0, None)
        smaller: Floats = middle + share * (box - middle)
        if all(lows(room, smaller).values[0] > -_SLACK for room in reversed(rooms)):
            break
    return _pushed(rooms, domain, smaller, progress) if share < _SLIGHT_SHRINK else smaller


def _pushed(rooms: Sequence[Room], domain: Domain, box: Floats, progress: Progress) -> Floats:
    """Slopes mislead around a hollow, so there the sides go outward in turn while they can."""
    box, strides = box.copy(), np.outer([-0.5, 0.5], np.ptp(box, axis=0))
    places = np.vstack([grid_places(box), even_places(_SLAB_POINTS, box.shape[1])])
    for _, side, at in product(range(_PUSHES), (0, 1), range(box.shape[1])):
        progress("Widening", 0, None)
        slab, further = box.copy(), (box[side, at] + strides[side, at]).clip(*domain.box[:, at])
        slab[:, at] = sorted([box[side, at], further])
        if np.ptp(slab[:, at]) > _LEAST_PUSH * np.ptp(box[:, at]):
            is_open = all(room(points_at(slab, places)).min() >= 0 for room in reversed(rooms))
            box[side, at] = further if is_open else box[side, at]
            strides[side, at] *= 1.25 if is_open else 0.4
    return box


def _widened(
    rooms: Sequence[Room], watched: Sequence[Floats], domain: Domain, box: Floats
) -> Floats:
    """The unknowns are the middles and then the widths of the free inputs, in units from today."""
    free = domain.box[1] > domain.box[0]
    today, unit, count = domain.today[free], domain.unit[free], int(free.sum())
    low, high = (domain.box[:, free] - today) / unit
    tries = iter(range(_MOST_TRIES + 1))
    nudges = np.vstack([0 * domain.unit, np.diag(_NUDGE * domain.unit)[free]])

    def box_of(unknowns: Floats) -> Floats:
        found = box.copy()
        found[:, free] = today + unit * (unknowns[:count] + np.outer([-0.5, 0.5], unknowns[count:]))
        return found

    def loss(unknowns: Floats) -> tuple[float, Floats]:
        away, widths = np.split(unknowns, 2)
        slopes = np.r_[_TOLL * away / np.hypot(away, 1), -1 / widths]
        return -domain.worth(box_of(unknowns)), slopes

    def room_left(unknowns: Floats) -> Floats:
        if next(tries) == _MOST_TRIES:
            raise _LostError(unknowns.copy())
        there = box_of(unknowns)
        return np.concatenate([r(points_at(there, p)) for r, p in zip(rooms, watched, strict=True)])

    def room_slopes(unknowns: Floats) -> Floats:
        rows = []
        for room, places in zip(rooms, watched, strict=True):
            points = points_at(box_of(unknowns), places)[:, None] + nudges
            found = room(points.reshape(-1, len(free))).reshape(points.shape[:2])
            slopes = (found[:, 1:] - found[:, :1]) / _NUDGE
            rows.append(np.hstack([slopes, slopes * (places[:, free] - 0.5)]))
        return np.vstack(rows)

    own = (box[:, free] - today) / unit
    ends = np.kron([[1, -0.5], [1, 0.5]], np.eye(count))
    least = np.minimum(_LEAST_WIDTH, high - low)
    try:
        found = minimize(
            loss,
            np.r_[own.mean(axis=0), np.ptp(own, axis=0).clip(least)],
            jac=True,
            method="SLSQP",
            bounds=[*zip(low, high, strict=True), *zip(least, high - low, strict=True)],
            constraints=[
                LinearConstraint(ends, np.r_[low, low], np.r_[high, high]),
                NonlinearConstraint(room_left, 0, np.inf, room_slopes),
            ],
            tol=2e-3,
            options={"maxiter": _STEPS},
        ).x
    except _LostError as lost:
        found = lost.args[0]
    return np.asarray(box_of(found).clip(*domain.box))
