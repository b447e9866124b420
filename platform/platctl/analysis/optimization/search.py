"""Searching the varied inputs: a scan of their ranges, then SLSQP from the best of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import NonlinearConstraint, minimize

from platctl.analysis.forecast.comparable_heats import SEED
from platctl.analysis.optimization.aims import Aims, Anchor, Demand, Figures
from platctl.datasets.table import ranges_of
from platctl.numerics.arrays import Floats, Mask

Measure = Callable[[Figures], Floats]  # (candidates,)

_SCAN_PER_INPUT = 24
_STEPS_PER_RANGE = 500  # proposals are rounded, to at least so many steps
_NUDGE = 2e-3
_ROUNDS = 6
_FRONT_POINTS = 7
_TIE_BREAK = 1e-3
_SPARE = 0.01
_FAR_OUTSIDE = 0.1  # of a training range


@dataclass(frozen=True, eq=False)
class Goal:
    """Something to make small. Of equal settings, those nearest the start in `free` inputs win."""

    measure: Measure
    free: Mask


class _Rank(NamedTuple):
    shortfall: float
    objective: float
    row: int


@dataclass(frozen=True, eq=False)
class _Task:
    objective: Measure
    demand: Demand
    must_pass: bool = True
    also: Measure | None = None

    def room(self, found: Figures, margin: Floats) -> Floats:
        """(candidates, constraints), each met from 0 upwards."""
        parts = [10 * (1 - found.novelty), *([margin] * self.must_pass)]
        return np.column_stack(parts + ([self.also(found)] if self.also else []))

    def ranked(self, found: Figures) -> list[_Rank]:
        shortfall = np.maximum(-self.room(found, found.margin), 0).sum(axis=1)
        return sorted(map(_Rank, shortfall, self.objective(found), range(len(shortfall))))


class Search:
    def __init__(self, aims: Aims, low: Floats, high: Floats) -> None:
        self._aims, self._low, self._high = aims, low, high
        self._span = np.where(high > low, high - low, 1.0)
        self._decimals = np.ceil(np.log10(_STEPS_PER_RANGE / self._span)).astype(int)
        self._random = np.random.default_rng(SEED)
        count = _SCAN_PER_INPUT * len(low)
        # A Latin hypercube that overshoots the ranges, so that some of it lies on their edges.
        shares = self._random.permuted(
            np.tile(np.linspace(-0.1, 1.1, count), (len(low), 1)), axis=1
        )
        self._scan = self._rounded(np.vstack([aims.start, low + shares.T * self._span]))
        aims.unsupported = np.array([not self._supportable(b) for b in range(len(aims.x))])
        self._anchor = Anchor(aims, self._scan[0])
        self._watched: list[int] = []
        self._scans: dict[Demand, Figures] = {}

    def safest(self, demand: Demand, enough: float = np.inf) -> Figures:
        """The supported setting with the widest margin, or the first seen with `enough` of it."""
        scan = self._scanned(demand)
        margin = np.where(scan.novelty.max(axis=1) <= 1, scan.margin.min(axis=1), -np.inf)
        widest = self._scan[margin.argmax()]
        if margin.max() >= enough and allowed(checked := self._checked(widest, demand))[0]:
            return checked
        goal = Goal(lambda found: -found.smooth_margin.min(axis=1), np.ones(len(widest), bool))
        task = _Task(self._objective(goal, scan), demand, must_pass=False)
        return self._solved(task, self._starts(task, scan, widest), widest)

    def best(
        self, goal: Goal, demand: Demand, safe: Floats, also: Measure | None = None
    ) -> Figures:
        """The best setting that meets the demand, as `safe` does, and keeps `also` at 0 or more."""
        scan = self._scanned(demand)
        task = _Task(self._objective(goal, scan), demand, also=also)
        return self._solved(task, self._starts(task, scan, safe), safe)

    def ever_safer(self, goal: Goal, demands: Sequence[Demand], safe: Floats) -> list[Floats]:
        """The best setting for the first demand, then for each stricter one that is in reach."""
        found = [self.best(goal, demands[0], safe).settings[0]]
        objective = self._objective(goal, self._scanned(demands[0]))
        for demand in demands[1:]:
            safer = self._solved(_Task(objective, demand), found[-1:], safe)
            if not allowed(safer)[0]:
                break
            found.append(safer.settings[0])
        return found

    def front(self, goals: Sequence[Goal], demand: Demand, safe: Floats) -> list[Floats]:
        """Settings from the best in the first goal to the best in the second."""
        first, second = (self.best(goal, demand, safe) for goal in goals)
        measure = goals[1].measure
        worst, least = measure(first)[0], measure(second)[0]
        found = [first, second]
        for cap in np.linspace(worst, least, _FRONT_POINTS)[1:-1] if worst > least else ():

            def within(figures: Figures, cap: float = cap) -> Floats:
                room: Floats = (cap - measure(figures)) / (worst - least)
                return room

            found.insert(-1, self.best(goals[0], demand, second.settings[0], within))
        return [figures.settings[0] for figures in found]

    def _starts(self, task: _Task, scan: Figures, safe: Floats) -> list[Floats]:
        first, second = task.ranked(scan)[:2]
        return [self._scan[first.row], safe if first.shortfall else self._scan[second.row]]

    def _solved(self, task: _Task, starts: list[Floats], safe: Floats) -> Figures:
        """Search near the anchor and on the watched billets, then check every scenario of all."""

        def nearby(settings: Floats) -> Figures:
            return self._anchor.figures(self._watched, settings, task.demand)

        def evaluate(settings: Floats) -> Floats:
            found = nearby(settings)
            room = task.room(found, found.smooth_margin) - _SPARE
            return np.column_stack([task.objective(found), room])

        tried: list[Figures] = []
        for _ in range(_ROUNDS):
            ends = [self._around(self._descended(evaluate, start), safe) for start in starts]
            near = nearby(np.vstack([*ends, *starts]))
            hoped, watched = task.ranked(near)[0], len(self._watched)
            starts = [near.settings[hoped.row]]
            tried.append(self._checked(starts[0], task.demand))
            found = task.ranked(tried[-1])[0]
            if (
                found.shortfall <= hoped.shortfall + 1e-9
                and abs(found.objective - hoped.objective) < 0.01
                and tried[-1].margin.min() < near.margin[hoped.row].min() + 0.05
                and len(self._watched) == watched
            ):
                break
        if found.shortfall:
            tried.append(self._checked(safe, task.demand))
        return min(tried, key=lambda figures: task.ranked(figures)[0])

    def _objective(self, goal: Goal, scan: Figures) -> Measure:
        """The goal on a scale of about 1."""
        size = float(np.ptp(goal.measure(scan)))

        def objective(found: Figures) -> Floats:
            moved = (((found.settings - self._aims.start) / self._span * goal.free) ** 2).sum(
                axis=1
            )
            total: Floats = goal.measure(found) / size + _TIE_BREAK * moved if size else moved
            return total

        return objective

    def _descended(self, evaluate: Callable[[Floats], Floats], start: Floats) -> Floats:
        """Minimise the first column of `evaluate`, keeping the others at 0 or more."""
        nudges = np.vstack([np.zeros(len(start)), _NUDGE * np.eye(len(start))])

        @lru_cache(1)
        def at(*shares: float) -> tuple[Floats, Floats]:
            inward = np.where(np.array(shares) > 0.5, -1, 1)
            found = evaluate(self._low + (shares + nudges * inward) * self._span)
            return found[0], (found[1:] - found[0]).T / (_NUDGE * inward)

        def objective(shares: Floats) -> tuple[float, Floats]:
            values, slopes = at(*shares)
            return float(values[0]), slopes[0].copy()

        found = minimize(
            objective,
            (start - self._low) / self._span,
            jac=True,
            method="SLSQP",
            bounds=[(0.0, float(top)) for top in self._high > self._low],
            constraints=NonlinearConstraint(
                lambda shares: at(*shares)[0][1:], 0, np.inf, lambda shares: at(*shares)[1][1:]
            ),
            tol=2e-4,
            options={"maxiter": 20},
        )
        end: Floats = self._low + found.x * self._span
        return end

    def _around(self, setting: Floats, safe: Floats) -> Floats:
        """Rounded settings at this one, close by, and some way towards a safe one."""
        close = self._random.uniform(-1, 1, (4, len(setting))) * 10.0**-self._decimals
        towards = np.array([0, 0.003, 0.01, 0.03, 0.1, 0.3])[:, None] * (safe - setting)
        return np.unique(self._rounded(setting + np.vstack([close, towards])), axis=0)

    def _rounded(self, settings: Floats) -> Floats:
        columns = [
            np.round(c, places) for c, places in zip(settings.T, self._decimals, strict=True)
        ]
        return np.column_stack(columns).clip(self._low, self._high)

    def _scanned(self, demand: Demand) -> Figures:
        if demand not in self._scans:
            self._checked(self._anchor.setting, demand)
            self._scans[demand] = self._anchor.figures(self._watched, self._scan, demand)
        return self._scans[demand]

    def _checked(self, setting: Floats, demand: Demand) -> Figures:
        """Move the anchor here, and watch the billets that come out worst."""
        if not np.array_equal(setting, self._anchor.setting):
            self._anchor = Anchor(self._aims, setting)
        found = self._anchor.figures(self._anchor.billets, setting[None], demand)
        worst = {int(found.margin.argmin())}
        if found.novelty.max() > 1:
            worst.add(int(found.novelty.argmax()))
        self._watched += sorted(worst.difference(self._watched))
        return found

    def _supportable(self, billet: int) -> bool:
        inputs, x = self._aims.predictor.model.inputs, self._aims.x[billet].copy()
        x[self._aims.varied] = np.nan
        low, high = ranges_of(inputs)
        if (np.maximum(low - x, x - high) > _FAR_OUTSIDE * (high - low)).any():
            return False
        tries = self._scan[:1], self._scan
        return any(self._aims.novelty(billet, settings).min() <= 1 for settings in tries)


def allowed(found: Figures) -> Mask:
    """(candidates,): whether the demand is met, inside the region that the data supports."""
    met: Mask = (found.margin.min(axis=1) >= 0) & (found.novelty.max(axis=1) <= 1)
    return met
