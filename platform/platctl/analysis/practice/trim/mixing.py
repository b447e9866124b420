"""The cheapest kilograms that keep some limits, by a sequence of linear programs.

How far an element lies inside a limit, times the melt's weight, is linear in the kilograms. So the
first program is exact for elements and for sums of them, and later ones follow whatever bends.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import linprog

from platctl.analysis.practice.trim.ladle import MOST_ADDED, Ladle, Target
from platctl.numerics.arrays import Floats

_PROGRAMS = 12
_PROBE = 0.01  # of the most that an addition could be used
_LIMIT_WEIGHT = 1e6
_SETTLED = 0.003  # of each weight, where wishes bend the problem
_MOST_ROUNDED_BOTH_WAYS = 10


@dataclass(frozen=True, eq=False)
class Wishes:
    """What else a mix should meet, as nearly as the limits allow."""

    rooms: Callable[[Floats], Floats]  # (mixes, wishes) from (mixes, additions); met from 0 upwards
    weights: Sequence[float]  # what falling short by 1 is worth, in the cost of all additions


class Mixer:
    def __init__(self, ladle: Ladle, targets: Sequence[Target], most: Floats) -> None:
        self.ladle, self.most = ladle, most
        self.ends = [end for target in targets for end in target.ends()]
        self._free, self._step = np.flatnonzero(most > 0), 10.0**-ladle.decimals

    def cheapest(self, start: Floats, wishes: Wishes | None = None) -> Floats | None:
        """Rounded kilograms that keep every limit as they are written, if there are any."""
        for spare in (0.0, self._step / 2):
            if (kg := self._rounded(self.nearest(start, wishes, spare))) is not None:
                return kg
        return None

    def nearest(self, start: Floats, wishes: Wishes | None = None, spare: float = 0.0) -> Floats:
        """The cheapest mix, or else the one that misses least. With `spare`, the limits still hold
        if each addition is so many kg off."""
        free, most = self._free, self.most[self._free]
        kg, reach, last = start.clip(0, self.most), np.ones(len(free)), np.zeros(len(free))
        for _ in range(_PROGRAMS if len(free) else 0):
            move = self._move(kg, reach, wishes, spare)
            kg[free] = (kg[free] + move * most).clip(0)
            if (abs(move) * most <= self._step / 100 + bool(wishes) * _SETTLED * kg[free]).all():
                break
            # An addition that swings to and fro has its best weight in between.
            reach, last = np.where(move * last < 0, abs(move) / 2, reach), move
        return kg

    def _move(self, kg: Floats, reach: Floats, wishes: Wishes | None, spare: float) -> Floats:
        """One linear program. Its unknowns are shares of `most`, and each row's shortfall."""
        free, most, ladle = self._free, self.most[self._free], self.ladle
        probes = np.vstack([kg, kg + _PROBE * np.diag(self.most)[free]])
        rooms, weights = self._rooms(probes), [_LIMIT_WEIGHT] * (len(self.ends) + 1)
        slopes = (rooms[1:] - rooms[0]) / _PROBE
        rooms -= spare * (abs(slopes) / most[:, None]).sum(axis=0)
        rooms /= np.maximum(abs(slopes).max(axis=0), 1e-9)
        if wishes:
            rooms, weights = np.hstack([rooms, wishes.rooms(probes)]), [*weights, *wishes.weights]
        # A free addition still goes in only as far as it is needed.
        costs = (ladle.prices[free] + 1e-4 * (ladle.prices[ladle.prices > 0].min(initial=1))) * most
        used, count = kg[free] / most, len(weights)
        ranges = zip(np.maximum(-used, -reach), np.minimum(1 - used, reach), strict=True)
        found = linprog(
            np.r_[costs / costs.sum(), weights],
            np.hstack([-(rooms[1:] - rooms[0]).T / _PROBE, -np.eye(count)]),
            rooms[0],
            bounds=[*ranges, *[(0, None)] * count],
        )
        return np.asarray(found.x[: len(free)]) if found.success else np.zeros(len(free))

    def _rooms(self, kg: Floats) -> Floats:
        """(mixes, ends + 1). The last is for the weight of all additions."""
        values, added = self.ladle.values(kg), kg.sum(axis=1) / self.ladle.weight
        return np.column_stack(
            [*(end.room(values) * (1 + added) for end in self.ends), MOST_ADDED - added]
        )

    def _rounded(self, kg: Floats) -> Floats | None:
        """The cheapest way to round each addition up or down that keeps the limits."""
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
        return np.asarray(ways[np.lexsort((ways.sum(axis=1), ways @ self.ladle.prices))[0]])


def cheapest_mix(ladle: Ladle, targets: Sequence[Target]) -> Floats | None:
    """For limits on the composition alone."""
    if ladle.keeps(targets, ladle.nothing):
        return ladle.nothing
    return Mixer(ladle, targets, ladle.most(ladle.wanted(targets))).cheapest(ladle.nothing)
