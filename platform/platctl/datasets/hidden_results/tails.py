"""The ends of each property's results, and how much each looks like a cut."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from platctl.datasets.hidden_results.first_fit import FirstFit
from platctl.datasets.table import Edge, Side, Table
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import numbered
from platctl.numerics.sharp_edge import is_bell_shaped, piles_up, sharpness

_SIGNS: dict[Side, int] = {"minimum": 1, "maximum": -1}
_STRAY_SHARE, _MOST_STRAYS = 0.15, 3  # of those due: a concession, or a mistyped result
_COARSEST_STEP = 1.5  # times the scatter
_WIDEST_WINDOW = 1.2  # times the fit's error, which a cut has made smaller
_PHYSICAL_REACH = 3.0  # times the scatter, from 0 or from 100%
_WEAKEST_SHARE, _LEAST_WEAKEST = 1 / 12, 15
# A cut narrows the results beside it. This turns their trimmed deviation into the whole scatter.
_SPREAD_PER_CUT_DEVIATION = 3.0
_POOLING = 10  # a grade's scatter counts the plant's as so many results of its own
_NORMAL = np.sort(np.random.default_rng(0).standard_normal(20_000))


@dataclass(frozen=True)
class Candidate:
    edge: Edge
    sharpness: float
    heats_due: float
    piles_up: bool
    narrowing: float  # the scatter at this end ÷ the fit's error everywhere

    @property
    def is_clean(self) -> bool:
        return self.edge.beyond <= _STRAY_SHARE * self.edge.due


@dataclass(frozen=True, eq=False)
class Tail:
    """One side of some results of a property, turned so that it is the low side."""

    property: str
    side: Side
    grade: str | None  # None for the whole plant
    results: Floats
    fitted: Floats
    heats: Integers  # from 0
    rows: Integers  # in the table
    spread: float
    errors: Floats  # of all the property's results, sorted, in units of their scatter
    step: float  # that the lab rounds to
    is_bell_shaped: bool  # the scatter of the results that lie far from this end
    band: str | None = None

    def part(self, own: Mask, band: str) -> "Tail":
        return replace(
            self,
            band=band,
            results=self.results[own],
            fitted=self.fitted[own],
            heats=numbered(self.heats[own]),
            rows=self.rows[own],
        )

    def at_limit(self, limit: float) -> Candidate:
        limit *= _SIGNS[self.side]
        lowest = self.results[self.results >= limit].min(initial=self.results.max())
        cut = lowest - self.step * (np.floor((lowest - limit) / self.step + 1e-6) + 0.5)
        return self._candidate(limit, float(cut), _NORMAL, specified=True)

    def at_its_end(self) -> Candidate | None:
        """The sharpest cut that leaves few results beyond it, unless the end may be nature's."""
        strays = min(len(self.results) // 100, _MOST_STRAYS)
        found = [
            self._candidate(end, end - self.step / 2, self.errors, specified=False)
            for end in np.unique(np.sort(self.results)[: strays + 1]).tolist()
            if self.is_bell_shaped and not self._is_physical(end)
        ]
        found = [each for each in found if each.is_clean and not each.piles_up]
        return max(found, key=lambda each: each.sharpness - each.edge.beyond, default=None)

    @cached_property
    def _own_spread(self) -> float:
        """The scatter at this end. Where a relation levels off, the fit's error overstates it."""
        count = max(_LEAST_WEAKEST, round(_WEAKEST_SHARE * len(self.results)))
        weakest = self.results[np.argsort(self.fitted, kind="stable")[:count]]
        apart = np.abs(weakest - np.median(weakest))
        deviation = float(apart.clip(max=2 * np.median(apart) + self.step).mean())
        return max(_SPREAD_PER_CUT_DEVIATION * deviation, 1e-9)

    def _is_physical(self, end: float) -> bool:
        limits = [0] if self.side == "minimum" else [0, -100]
        return any(0 <= end - limit < _PHYSICAL_REACH * self.spread for limit in limits)

    def _candidate(self, limit: float, cut: float, errors: Floats, specified: bool) -> Candidate:
        sign, lowest = _SIGNS[self.side], np.full(self.heats.max() + 1, np.inf)
        np.minimum.at(lowest, self.heats, self.results)
        due = float(np.searchsorted(errors, (cut - self.fitted) / self.spread).sum() / len(errors))
        beyond, about = int((self.results < cut).sum()), (self.property, self.grade, self.side)
        spread = min(_WIDEST_WINDOW * self.spread, self._own_spread)
        window = lowest - cut, spread, self.step
        return Candidate(
            Edge(*about, sign * limit, sign * cut, specified, beyond, due, False, self.band),
            sharpness(*window) if self.step <= _COARSEST_STEP * spread else 0.0,
            due * len(lowest) / len(self.results),
            piles_up(*window),
            self._own_spread / self.spread,
        )


def tails_of(table: Table) -> Iterator[list[Tail]]:
    """For each side of each property, the whole plant's tail and then each grade's."""
    fitted = FirstFit(table, table.at_face_value).values(table.at_face_value)
    names, grades = np.unique(table.grades, return_inverse=True)
    for (at, variable), (side, sign) in product(enumerate(table.properties), _SIGNS.items()):
        results, values = sign * table.y[:, at], sign * fitted[:, at]
        # Measured results also end abruptly where the bounds begin.
        bounds = np.broadcast_to(table.below if sign > 0 else table.above, table.y.shape)[:, at]
        known = ~np.isnan(results + values) & ~np.isin(grades, grades[~np.isnan(bounds)])
        if len(distinct := np.unique(results[known])) < 3:
            continue
        misses = np.where(known, results - values, 0)
        # By the mean error, which a few wild results hardly move.
        usual = max(float(np.abs(misses[known]).mean()), 1e-9) * np.sqrt(np.pi / 2)
        spreads = np.bincount(grades, np.abs(misses)) * np.sqrt(np.pi / 2) + _POOLING * usual
        spreads /= np.bincount(grades, known) + _POOLING
        members: list[tuple[str | None, Mask, float]] = [(None, known, usual)]
        errors, far = misses / spreads[grades], np.zeros(len(known), dtype=bool)
        for code in np.unique(grades[known]):
            own = known & (grades == code)
            far |= own & (values >= np.median(values[own]))
            members += [(str(names[code]), own, float(spreads[code]))] * bool(names[code])
        step = float(np.median(np.diff(distinct)))
        shared = np.sort(errors[known]), step, is_bell_shaped(errors[far])
        yield [
            Tail(variable.name, side, grade, results[of], values[of], heats, rows, spread, *shared)
            for grade, of, spread in members
            for heats, rows in [(numbered(table.heats[of]), np.flatnonzero(of))]
        ]
