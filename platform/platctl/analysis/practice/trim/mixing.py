"""The cheapest kilograms that keep some limits, by a sequence of linear programs.

How far an element lies inside a limit, times the melt's weight, is linear in the kilograms. So the
first program is exact for elements and for sums of them, and later ones follow whatever bends.
A chance rises to a ridge between two limits, so every tangent to it is kept as a cutting plane.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import linprog

from platctl.analysis.practice.trim.ladle import MOST_ADDED, Ladle, Target
from platctl.numerics.arrays import Floats

_PROGRAMS = 14
_LIFTS = 3  # planes that went on being lifted could lead round in a circle
_PROBE = 0.01  # of the most that an addition could be used
_LIMIT_WEIGHT = 1e6
_MET, _BEST = 0.002, 0.015  # how closely a wish is met, or approached where it cannot be
_SETTLED = 0.005  # of the cost
_MOST_ROUNDED_BOTH_WAYS = 10
_PLAY, _PLAY_STEPS = 1.002, 5  # beyond what is needed, for the rounding and the other additions


@dataclass(frozen=True, eq=False)
class Wishes:
    """What else a mix should meet, as nearly as the limits allow."""

    rooms: Callable[[Floats], Floats]  # (mixes, wishes) from (mixes, additions); met from 0 upwards
    weights: Sequence[float]  # what falling short by 1 is worth, in the cost of all additions
    trusted: Sequence[float]  # the most room at which its tangent says where it ends
    reach: float = 1.0  # of one step, as a share of the most that an addition could be used


class _Planes:
    """Tangents to the wishes' rooms, over the shares of the additions."""

    def __init__(self, trusted: Sequence[float], additions: int) -> None:
        self.slopes, self.levels = np.zeros((0, additions)), np.zeros(0)
        self.wish, self._trusted = np.zeros(0, dtype=int), np.array(trusted)

    def lift(self, shares: Floats, rooms: Floats) -> None:
        """Where a room bends upwards, an earlier plane would cut off mixes that will do."""
        self.levels = np.maximum(self.levels, rooms[self.wish] - self.slopes @ shares)

    def add(self, shares: Floats, rooms: Floats) -> None:
        """`rooms` is (1 + additions, wishes): at these shares, and with a probe more of each."""
        rooms = rooms[:, wishes := np.flatnonzero(rooms[0] <= self._trusted)]
        slopes = (rooms[1:] - rooms[0]).T / _PROBE
        self.slopes = np.vstack([self.slopes, slopes])
        self.levels = np.r_[self.levels, rooms[0] - slopes @ shares]
        self.wish = np.r_[self.wish, wishes]


class Mixer:
    def __init__(self, ladle: Ladle, targets: Sequence[Target], most: Floats) -> None:
        self.ladle, self.most = ladle, most
        self.ends = [end for target in targets for end in target.ends()]
        self._free, self._step = np.flatnonzero(most > 0), 10.0**-ladle.decimals
        # A free addition still goes in only as far as it is needed.
        self._prices = np.maximum(
            ladle.prices, 1e-4 * ladle.prices[ladle.prices > 0].min(initial=1)
        )

    def cheapest(
        self, start: Floats, wishes: Wishes | None = None, *, up: bool = False
    ) -> Floats | None:
        """Rounded kilograms that keep every limit as they are written, if there are any."""
        for spare in (0.0, self._step / 2):
            if (kg := self.rounded(self.nearest(start, wishes, spare), up=up)) is not None:
                return kg
        return None

    def nearest(self, start: Floats, wishes: Wishes | None = None, spare: float = 0.0) -> Floats:
        """The cheapest mix, or else the one that misses least. With `spare`, the limits still hold
        if each addition is so many kg off."""
        free, most, kg = self._free, self.most[self._free], start.clip(0, self.most)
        planes, prices = _Planes(wishes.trusted if wishes else (), len(free)), self._prices
        short = np.zeros(0)
        for turn in range(_PROGRAMS if len(free) else 0):
            probes, before = np.vstack([kg, kg + _PROBE * np.diag(self.most)[free]]), kg.copy()
            rooms = wishes.rooms(probes) if wishes else np.zeros((len(probes), 0))
            if turn < _LIFTS or short.any():
                planes.lift(kg[free] / most, rooms[0])
            planes.add(kg[free] / most, rooms)
            shares, short = self._program(probes, planes, wishes, spare)
            kg[free] = shares.clip(0) * most
            if abs(kg - before).max() <= self._step / 100:
                break
            if wishes and (-rooms[0] - short < (_BEST if short.any() else _MET)).all():
                if short.any() and self.ladle.keeps(self.ends, before):
                    return before
                if abs((kg - before) @ prices) <= _SETTLED * kg @ prices:
                    break
        return kg

    def _program(
        self, probes: Floats, planes: _Planes, wishes: Wishes | None, spare: float
    ) -> tuple[Floats, Floats]:
        """Each addition's share of its `most`, and by how much each wish then falls short."""
        most, rooms = self.most[self._free], self._rooms(probes)
        shares, slopes = probes[0, self._free] / most, (rooms[1:] - rooms[0]).T / _PROBE
        levels = rooms[0] - slopes @ shares - spare * (abs(slopes) / most).sum(axis=1)
        sizes, costs = abs(slopes).max(axis=1).clip(1e-9), self._prices[self._free] * most
        weights = [*[_LIMIT_WEIGHT] * len(levels), *(wishes.weights if wishes else ())]
        shortfalls = np.eye(len(weights))[np.r_[: len(levels), len(levels) + planes.wish]]
        reach = wishes.reach if wishes else 1.0
        found = linprog(
            np.r_[costs / costs.sum(), weights],
            -np.hstack([np.vstack([slopes / sizes[:, None], planes.slopes]), shortfalls]),
            np.r_[levels / sizes, planes.levels],
            bounds=[
                *((max(share - reach, 0), min(share + reach, 1)) for share in shares),
                *[(0, None)] * len(weights),
            ],
        )
        if found.x is None:  # whoever asked checks the mix, so it is enough to stay
            return shares, np.zeros(len(weights) - len(levels))
        return found.x[: len(most)], found.x[len(most) + len(levels) :].round(9)

    def _rooms(self, kg: Floats) -> Floats:
        """(mixes, ends + 1). The last is for the weight of all additions."""
        values, added = self.ladle.values(kg), kg.sum(axis=1) / self.ladle.weight
        return np.column_stack(
            [*(end.room(values) * (1 + added) for end in self.ends), MOST_ADDED - added]
        )

    def rounded(self, kg: Floats, *, up: bool = False) -> Floats | None:
        """The cheapest way to round each addition up or down that keeps the limits. With `up`, it
        is the fullest."""
        steps = kg / self._step
        used = np.flatnonzero(steps > 1e-3)
        ways = np.array([np.round(steps), np.ceil(steps - 1e-3)])
        if len(used) <= _MOST_ROUNDED_BOTH_WAYS:
            ups = np.array(list(product((0, 1), repeat=len(used))))
            ways = np.floor(steps) + ups @ np.eye(len(kg))[used]
        ways = (ways * self._step).round(self.ladle.decimals)
        ways = ways[self.ladle.keeps(self.ends, ways)]
        if not len(ways):
            return None
        return np.asarray(
            ways[np.lexsort((ways.sum(axis=1), ways @ self.ladle.prices))[-1 if up else 0]]
        )


def cheapest_mix(ladle: Ladle, targets: Sequence[Target]) -> Floats | None:
    """For limits on the composition alone."""
    if ladle.keeps(targets, ladle.nothing):
        return ladle.nothing
    kg = nearest_mix(ladle, targets)
    return kg if ladle.keeps(targets, kg) and (kg == kg.round(ladle.decimals)).all() else None


def nearest_mix(ladle: Ladle, targets: Sequence[Target]) -> Floats:
    """The cheapest mix, or else the one that misses least. An addition that turns out to go in as
    mere weight is held to what is needed of it, and the mix is sought again."""
    most, step = ladle.most(ladle.wanted(targets)), 10.0**-ladle.decimals
    while True:
        mixer = Mixer(ladle, targets, most)
        if (kg := mixer.cheapest(ladle.nothing)) is None:
            kg = mixer.nearest(ladle.nothing)
        needed = ladle.needed(mixer.ends, kg)
        play = (_PLAY - 1) * needed + _PLAY_STEPS * step * (needed > 0)
        if not (surplus := np.minimum(kg, most) - needed - 2 * play).max(initial=0) > 0:
            return kg
        most = np.where(np.arange(len(kg)) == surplus.argmax(), needed + play, most)
