"""A steel as it is made today, ready to judge any window on its varied parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS
from platctl.analysis.optimization.aims import Aims
from platctl.analysis.optimization.practice import Practice
from platctl.analysis.optimization.region import inside_limit
from platctl.analysis.practice.wary_aims import WaryAims
from platctl.analysis.practice.window.landing import aim_in, inside
from platctl.analysis.practice.window.probes import lows, points_at
from platctl.datasets.steels import band_values
from platctl.decisions.cautions import how_to_set_limits
from platctl.decisions.optimization.groundwork import Groundwork, groundwork_of
from platctl.decisions.optimization.start import Start
from platctl.decisions.optimization.varied import ranges_text
from platctl.decisions.practice.refutations import refutations_of
from platctl.decisions.practice.window.past_heats import in_band, past_heats
from platctl.decisions.practice.window.reach import DATA, Reach
from platctl.decisions.practice.window.request import WindowRequest
from platctl.errors import Code, PlatctlError, invalid, listing
from platctl.numerics.arrays import Floats
from platctl.numerics.rounding import rounding_step
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import Limit, percent
from platctl.progress import Progress, silent
from platctl.store.connection import Connection


@dataclass(frozen=True)
class WindowFigures:
    """How one window fares. It is fit for use only where it has no `shortfalls`."""

    chance: float  # the worst
    mean_chance: float
    worst: dict[str, float]  # where that is
    record: pl.DataFrame  # see `Window`
    shortfalls: list[str]


class WindowSteel:
    """It no longer reads the store, and threads may share it."""

    def __init__(self, connection: Connection, request: WindowRequest, progress: Progress) -> None:
        ground = groundwork_of(connection, request.about_aims(), progress, practice=True)
        _check_limits(ground)
        self.ground = ground = replace(ground, start=_among_its_band(connection, ground.start))
        self.confidence, self.names = request.confidence, [each.name for each in ground.varied]
        # A window's ranges hold the heats, and not their aims, so they do not decide what is held.
        unbounded = [replace(each, ranges=(Limit(),)) for each in ground.varied]
        self.freedom = replace(ground, varied=unbounded).freedom(silent)
        practice = self.freedom.aims.practice
        refutations = refutations_of(connection, ground.start.adviser, ground.bounds)
        self.refutations = [each for each in refutations if each.column in practice.varied]
        self.aims = self._aims_of(practice)
        self._exact = self._aims_of(practice.with_scatter(dict.fromkeys(range(len(unbounded)), 0)))
        self._rules = ground.rules.for_scenarios(_as_a_practice(ground.start), self._exact)
        self.own = Reach(ground, self.freedom, self._exact, self._rules, ground.start.grade)
        made = self.aims.forecaster.past.peers(None).x[:, practice.varied]
        self.readings = np.array([rounding_step(column) for column in made.T], dtype=float)
        self.past = past_heats(connection, ground, practice, progress)

    @cached_property
    def wider(self) -> Reach | None:
        """With the heats of the other grades, where there are any."""
        forecaster = self.aims.forecaster
        if len(forecaster.past.peers(self.ground.start.grade).x) == len(
            forecaster.past.peers(None).x
        ):
            return None
        return Reach(self.ground, self.freedom, self._exact, self._rules, None)

    def at(self, edges: Mapping[str, Sequence[float]]) -> WindowFigures:
        """The figures of a window like {"V": (0.14, 0.2)}, with each of the varied `names`."""
        with one_blas_thread():
            box = self.checked(edges)
            return self.figures(box, self.reach_of(box))

    def checked(self, edges: Mapping[str, Sequence[float]]) -> Floats:
        if set(edges) != set(self.names) or any(len(ends) != 2 for ends in edges.values()):
            cause = f"This window needs two edges for each of {listing(self.names)}."
            raise invalid(cause, "Give each as its lowest and its highest value.", "vary")
        for each in self.ground.varied:
            (low, high), known = edges[each.name], self.aims.forecaster.model.inputs[each.position]
            span, text = known.high - known.low, f"{each.name} from {low:g} to {high:g}"
            if low > high:
                raise invalid(f"{text} runs backwards.", "Give the lower first.", "vary")
            if not (known.low - span <= low and high <= known.high + span):
                cause = f"{text} reaches far beyond the training range"
                ends = ranges_text([Limit(known.low, known.high)])
                raise invalid(f"{cause}, which is {ends}.", "Is the unit right?", "vary")
            if not any(own.low <= low and high <= own.high for own in each.ranges):
                raise invalid(f"{text} leaves {each.typed}.", "Open it with a wider range.", "vary")
        return np.array([edges[name] for name in self.names], dtype=float).T

    def reach_of(self, box: Floats) -> Reach:
        """The grade's own, unless the box needs the other grades' heats."""
        support = self.own.support
        if inside(support.box, box).all() and lows(support.near, box).values[0] >= 0:
            return self.own
        return self.wider or self.own

    def figures(self, box: Floats, reach: Reach) -> WindowFigures:
        found, shortfalls = lows(reach.surface.chance, box), []
        chance, worst = float(found.values[0]), points_at(box, found.places[0])
        if chance < self.confidence:
            shortfalls.append(
                f"At {self.place(worst)} the chance is {percent(chance)}, and not"
                f" {100 * self.confidence:g}%."
            )
        for name, (low, high), fences in zip(self.names, box.T, reach.fences, strict=True):
            left = [f for f in fences if f.limit.excludes(np.array([low, high])).any()]
            shortfalls += [f"{name} leaves {f.name} ({f.limit.text(name)})." for f in left[:1]]
        for name, room in reach.rooms.items():
            if (low := lows(room, box)).values[0] < 0:
                unlike = f"is unlike the training {self.aims.forecaster.words.steel}s"
                fault = unlike if name == DATA else f"breaks {name}"
                shortfalls.append(f"{self.place(points_at(box, low.places[0]))} {fault}.")
        where = dict(zip(self.names, worst.tolist(), strict=True))
        return WindowFigures(chance, found.mean, where, self.past.record(box), shortfalls)

    def aim_in(self, box: Floats) -> Floats:
        """It keeps clear of the composition limits too, as far as the box allows."""
        aims, limits = self.aims, self.ground.start.limits.on_composition()
        safe = [inside_limit(aims, at, limits.get(n, Limit())) for at, n in enumerate(self.names)]
        ends = np.array([(each.low, each.high) for each in safe]).T
        stays = ~self.freedom.counted
        return aim_in(box, aims.start, aims.practice.scatter, ends, stays, self.readings)

    def breaches(self, aim: Floats) -> dict[str, float]:
        """The share of the heats made to this aim that break each composition limit or rule."""
        landed, limits = (
            self.aims.landed(0, aim[None])[0],
            self.ground.start.limits.on_composition(),
        )
        values = dict(zip(self.names, landed.T, strict=True))
        found = {
            limits[name].text(name): float(limits[name].excludes(values[name]).mean())
            for name in self.names
            if name in limits
        }
        for rule in self._rules:
            room = rule.constraint.room({**rule.fixed[0], **values})
            found[rule.constraint.text] = float(np.mean(room < 0))
        return found

    def place(self, point: Floats) -> str:
        pairs = zip(self.names, point.tolist(), strict=True)
        return ", ".join(f"{name}={float(f'{value:.5g}'):g}" for name, value in pairs)

    def _aims_of(self, practice: Practice) -> Aims:
        """With all other inputs unknown, so that they are those of the practice's heats."""
        given = self.freedom.aims
        blank = np.full((1, given.x.shape[1]), np.nan)
        grade = self.ground.start.grade
        aims = WaryAims(given.forecaster, blank, grade, practice, standing=given.standing)
        if credit := given.credit:  # as in a proposal, no gain rests on a residual
            counted = credit.established & self.freedom.counted[:, None]
            aims.credit = replace(credit, established=counted)
        aims.heed(self.refutations, aims.start, self.ground.bounds)
        return aims


def _check_limits(ground: Groundwork) -> None:
    adviser = ground.start.adviser
    if not ground.limits:
        remedy = f"For a window, {how_to_set_limits([ground.start.grade])}."
        raise invalid("There is no limit to meet.", remedy, "require")
    if ground.limits.keys() <= set(adviser.blind):
        raise PlatctlError(
            f"Model {adviser.model.record.id} is no better than the mean for"
            f" {listing(ground.limits)}, so a window would follow noise.",
            f"Train on more {adviser.forecaster.words.steel}s or other inputs.",
            code=Code.NO_SKILL,
            properties=list(ground.limits),
        )


def _as_a_practice(start: Start) -> Start:
    return replace(start, values=pl.DataFrame())


def _among_its_band(connection: Connection, start: Start) -> Start:
    """A heat stands for the grade's heats of its own band, as a grade does for the commonest."""
    adviser, past = start.adviser, start.adviser.forecaster.past
    peers = past.peers(start.grade)
    if not (start.is_steel and peers.grade and adviser.specs.band_parameters):
        return start
    values = band_values(
        adviser.specs, adviser.model.screened(connection), past.table.rows[peers.rows]
    )
    within = in_band(start, adviser.limits(start.keys[[0] * len(peers.rows)], values))
    return replace(start, within=within) if within.sum() >= FEWEST_HEATS else start
