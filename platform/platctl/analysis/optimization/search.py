"""Searching the varied inputs: a scan of their ranges, then SLSQP from the best of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import NonlinearConstraint, minimize

from platctl.analysis.forecast.comparable_heats import SEED
from platctl.analysis.optimization.aims import Aims, Anchor, Demand, Figures
from platctl.analysis.optimization.region import Region
from platctl.datasets.table import ranges_of
from platctl.numerics.arrays import Floats, Mask
from platctl.registry.predictor import SLIGHT_EXCESS

# Something to make small, for each candidate.
Goal = Callable[[Figures], Floats]

_SCAN_PER_INPUT, _MADE_PER_INPUT = 24, 8
_NUDGE = 2e-3
_ROUNDS, _MOST_STEPS = 6, 30
_FRONT_POINTS = 7
_WALK = np.linspace(0, 1, 16, endpoint=False)[:, None]
# What moving one input across its range must gain, as a share of all that the goal can change.
_TOLL, _TIE_BREAK = 0.04, 1e-3
_SLIGHT = 0.04  # of a range
_SPARE = 0.01


class _LostError(Exception):
    """Where nothing meets the constraints, SLSQP spends hundreds of steps on its lines."""


class _Rank(NamedTuple):
    shortfall: float
    objective: float
    row: int


@dataclass(frozen=True, eq=False)
class _Task:
    region: Region
    objective: Goal
    demand: Demand
    must_pass: bool = True
    also: Goal | None = None
    left: Mask | bool = False  # the varied inputs that stay at their start

    def room(self, found: Figures, margin: Floats) -> Floats:
        """(candidates, constraints), each met from 0 upwards."""
        parts = [10 * (1 - found.novelty), 10 * self.region.room(found.settings)]
        parts += [margin] * self.must_pass
        return np.column_stack(parts + ([self.also(found)] if self.also else []))

    def ranked(self, found: Figures) -> list[_Rank]:
        shortfall = np.maximum(-self.room(found, found.margin), 0).sum(axis=1)
        return sorted(map(_Rank, shortfall, self.objective(found), range(len(shortfall))))


class Search:
    def __init__(self, aims: Aims, region: Region) -> None:
        self._aims, self._region = aims, region
        self._random, free = np.random.default_rng(SEED), int(region.free.sum())
        # A Latin hypercube that overshoots the ranges, so that some of it lies on their edges.
        steps = np.linspace(-0.1, 1.1, _SCAN_PER_INPUT * free)
        shares = self._random.permuted(np.tile(steps, (len(region.low), 1)), axis=1).T
        made = region.made[: _MADE_PER_INPUT * free]
        self._scan = region.rounded(
            np.vstack([aims.start, region.low + shares * region.span, made])
        )
        self._may_stay = self._scan[0] == aims.start
        aims.unsupported = np.array([not self._supportable(b) for b in range(len(aims.x))])
        self._anchor = Anchor(aims, self._scan[0])
        self._watched: list[int] = []
        self._scans: dict[Demand, Figures] = {}

    def allowed(self, found: Figures) -> bool:
        """Whether one setting meets the demand, inside the region and the data's support."""
        return bool(found.margin.min() >= 0 and self._inside(found)[0])

    def safest(self, demand: Demand, enough: float = np.inf) -> Figures:
        """The supported setting with the widest margin, or the first seen with `enough` of it."""
        scan = self._scanned(demand)
        margin = np.where(self._inside(scan), scan.margin.min(axis=1), -np.inf)
        widest = self._scan[margin.argmax()]
        if margin.max() >= enough and self.allowed(checked := self._checked(widest, demand)):
            return checked
        objective = self._objective(lambda f: -f.smooth_margin.min(axis=1), demand, _TIE_BREAK)
        task = _Task(self._region, objective, demand, must_pass=False)
        return self._solved(task, self._starts(task, widest), widest)

    def best(self, goal: Goal, demand: Demand, safe: Floats, also: Goal | None = None) -> Figures:
        """The best setting that meets the demand, as `safe` does, and keeps `also` at 0 or more."""
        task = _Task(self._region, self._objective(goal, demand), demand, also=also)
        return self._calmed(task, self._solved(task, self._starts(task, safe), safe))

    def ever_safer(self, goal: Goal, demands: Sequence[Demand], safe: Floats) -> list[Floats]:
        """The best setting for the first demand, then for each stricter one that is in reach."""
        found = [self.best(goal, demands[0], safe).settings[0]]
        objective = self._objective(goal, demands[0])
        for demand in demands[1:]:
            task = _Task(self._region, objective, demand)
            if not self.allowed(safer := self._solved(task, [found[-1], safe], safe)):
                break
            found.append(self._calmed(task, safer).settings[0])
        return found

    def front(self, goals: Sequence[Goal], demand: Demand, safe: Floats) -> list[Floats]:
        """Settings from the best in the first goal to the best in the second."""
        first, second = (self.best(goal, demand, safe) for goal in goals)
        measure = goals[1]
        worst, least = measure(first)[0], measure(second)[0]
        found = [first, second]
        for cap in np.linspace(worst, least, _FRONT_POINTS)[1:-1] if worst > least else ():

            def within(figures: Figures, cap: float = cap) -> Floats:
                room: Floats = (cap - measure(figures)) / (worst - least)
                return room

            found.insert(-1, self.best(goals[0], demand, second.settings[0], within))
        return [figures.settings[0] for figures in found]

    def _inside(self, found: Figures) -> Mask:
        room = self._region.room(found.settings).min(axis=1)
        return np.asarray((found.novelty.max(axis=1) <= 1) & (room >= 0))

    def _starts(self, task: _Task, safe: Floats) -> list[Floats]:
        """The best of the scan, and the best in each range, since no descent crosses a gap."""
        ranks = task.ranked(self._scanned(task.demand))
        ranked = self._scan[[rank.row for rank in ranks]]
        ranges = self._region.pieces(ranked)[..., 0].T
        firsts = {at for own in ranges for at in np.unique(own, return_index=True)[1].tolist()}
        return [*ranked[sorted(firsts)], *([safe] if ranks[0].shortfall else ranked[1:2])]

    def _calmed(self, task: _Task, found: Figures) -> Figures:
        """Take back the small moves one by one, and then all, unless that loses something."""
        start, may_stay = self._aims.start, self._may_stay
        moves = np.abs(found.settings[0] - start) / self._region.span
        slight = [at for at in np.argsort(moves) if may_stay[at] and 0 < moves[at] <= 3 * _SLIGHT]
        tries = [np.arange(len(start)) == at for at in slight] + [may_stay & may_stay.all()]
        bar = task.ranked(found)[0].objective + _TOLL * _SLIGHT
        for back in tries:
            stays = found.settings[0] == start
            if (back & ~stays).any():
                setting = np.where(back, start, found.settings[0])
                calmer = self._solved(replace(task, left=back | stays), [setting], setting)
                rank = task.ranked(calmer)[0]
                found = calmer if not rank.shortfall and rank.objective <= bar else found
        return found

    def _solved(self, task: _Task, starts: list[Floats], safe: Floats) -> Figures:
        """Search near the anchor and on the watched billets, then check every scenario of all."""

        def nearby(settings: Floats) -> Figures:
            settings = np.where(task.left, self._aims.start, settings)
            return self._anchor.figures(self._watched, settings, task.demand)

        def evaluate(settings: Floats) -> Floats:
            found = nearby(settings)
            room = task.room(found, found.smooth_margin) - _SPARE
            return np.column_stack([task.objective(found), room])

        tried: list[Figures] = []
        for _ in range(_ROUNDS):
            ends = [self._around(self._descended(evaluate, s, task.left), safe) for s in starts]
            near = nearby(np.vstack([*ends, *starts, self._scan[:1]]))
            # Rare failures make the margin a cliff, which slopes miss and a walk finds.
            best = near.settings[task.ranked(near)[0].row]
            boldest = near.settings[task.objective(near).argmin()]
            near = nearby(self._region.rounded(best + _WALK * (boldest - best)))
            hoped, watched = task.ranked(near)[0], len(self._watched)
            starts = [near.settings[hoped.row]]
            tried.append(self._checked(starts[0], task.demand))
            found = task.ranked(tried[-1])[0]
            as_hoped = (
                found.shortfall <= 1.1 * hoped.shortfall + 1e-9
                and abs(found.objective - hoped.objective) < 0.01
                and tried[-1].margin.min() < near.margin[hoped.row].min() + 0.05
            )
            if as_hoped and len(self._watched) == watched:
                break
        if found.shortfall:
            tried.append(self._checked(safe, task.demand))
        return min(tried, key=lambda figures: task.ranked(figures)[0])

    def _objective(self, goal: Goal, demand: Demand, toll: float = _TOLL) -> Goal:
        """The goal on a scale of about 1, with a toll on each move. Without one, the least move."""
        size = float(np.ptp(goal(self._scanned(demand))))

        def objective(found: Figures) -> Floats:
            moves = (found.settings - self._aims.start) / self._region.span
            way = (np.hypot(moves, _SLIGHT / 2) - _SLIGHT / 2).sum(axis=1)  # smooth at 0
            total: Floats = goal(found) / size + toll * way if size else (moves**2).sum(1) + way
            return total

        return objective

    def _descended(
        self, evaluate: Callable[[Floats], Floats], start: Floats, left: Mask | bool
    ) -> Floats:
        """Minimise the first column of `evaluate`, keeping the others at 0 or more."""
        low, high = self._region.pieces(start[None])[0].T
        if not (free := (high > low) & np.logical_not(left)).any():
            return start
        low, width, today = low[free], (high - low)[free], self._aims.start[free]
        nudges = np.vstack([np.zeros(len(low)), _NUDGE * np.eye(len(low))])

        def settings(shares: Floats) -> Floats:
            found, aimed = np.tile(start, (len(shares), 1)), low + shares * width
            # An input that is left alone lands otherwise, which would be a jump among the slopes.
            found[:, free] = np.where(aimed == today, np.nextafter(aimed, np.inf), aimed)
            return found

        seen: list[tuple[float, tuple[float, ...]]] = []

        @lru_cache(1)
        def at(*shares: float) -> tuple[Floats, Floats]:
            if len(seen) == _MOST_STEPS:
                raise _LostError
            inward = np.where(np.array(shares) > 0.5, -1, 1)
            found = evaluate(settings(shares + nudges * inward))
            seen.append((found[0, 0] - 10 * found[0, 1:].clip(max=0).sum(), shares))
            return found[0], (found[1:] - found[0]).T / (_NUDGE * inward)

        def objective(shares: Floats) -> tuple[float, Floats]:
            values, slopes = at(*shares)
            return float(values[0]), slopes[0].copy()

        try:
            end = minimize(
                objective,
                (start[free] - low) / width,
                jac=True,
                method="SLSQP",
                bounds=[(0.0, 1.0)] * len(low),
                constraints=NonlinearConstraint(
                    lambda shares: at(*shares)[0][1:], 0, np.inf, lambda shares: at(*shares)[1][1:]
                ),
                tol=2e-4,
                options={"maxiter": 20},
            ).x
        except _LostError:
            end = np.array(min(seen)[1])
        return np.asarray(settings(end[None])[0])

    def _around(self, setting: Floats, safe: Floats) -> Floats:
        """Rounded settings at this one, close by, and some way towards a safe one."""
        close = self._random.uniform(-1, 1, (8, len(setting))) * 10.0**-self._region.decimals
        towards = np.array([0, 0.003, 0.01, 0.03, 0.1, 0.3])[:, None] * (safe - setting)
        return np.unique(self._region.rounded(setting + np.vstack([close, towards])), axis=0)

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
        if (np.maximum(low - x, x - high) > SLIGHT_EXCESS * (high - low)).any():
            return False
        tries = self._scan[:1], self._scan
        return any(self._aims.novelty(billet, settings).min() <= 1 for settings in tries)
