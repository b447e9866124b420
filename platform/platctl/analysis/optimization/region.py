"""Where an aim may lie: in its ranges, near heats that were made, and within the constraints.

`settings` is (candidates, varied inputs), in physical units.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from platctl.analysis.forecast.comparable_heats import SEED, Peers
from platctl.analysis.optimization.aims import Aims
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.formulas import Constraint
from platctl.plant.names import is_carbon_equivalent, is_chemistry
from platctl.plant.specs import Limit

# The share of the heats that may land beyond a composition limit or a constraint, and beyond the
# training range.
OFF_LIMIT, _OFF_DATA = 0.02, 0.05
NEAR_HEATS = 5

_EDGE = 0.02  # of the training heats, at each end
_STEPS_PER_RANGE, _STEPS_PER_SCATTER = 200, 4  # aims are rounded, to at least one of these
_LEAST_UNIT = 0.25  # of the spread among all heats
_ALIKE, _ROUGHLY, _FEWEST_ALIKE = 3.0, 1.5, 15
_PROBES = 200


def landing_range(aims: Aims, at: int, limit: Limit) -> Limit:
    """The aims of one varied input at which its heats land inside the data and this limit."""
    made, misses = aims.forecaster.past.peers(None).x[:, aims.varied[at]], aims.practice.misses
    variable = aims.forecaster.model.inputs[aims.varied[at]]
    under, over = np.quantile(misses[:, at], [_OFF_DATA, 1 - _OFF_DATA]).tolist()
    inner = Limit(*np.quantile(made, [_EDGE, 1 - _EDGE]).tolist())
    inside = Limit(variable.low - under, variable.high - over) & inner
    return inside & inside_limit(aims, at, limit)


def inside_limit(aims: Aims, at: int, limit: Limit) -> Limit:
    """A few outermost heats are a poor guide, so each side counts as no narrower than a bell's."""
    misses = aims.practice.misses[:, at]
    under, over = (
        max(
            np.quantile(side, 1 - OFF_LIMIT),
            -ndtri(OFF_LIMIT) * np.sqrt(2 * np.mean(side.clip(0) ** 2)),
        )
        for side in (-misses, misses)
    )
    return Limit(limit.low + float(under), limit.high - float(over))


@dataclass(frozen=True, eq=False)
class Rule:
    """A constraint, with each billet's (draws,) values of its parameters that are not varied."""

    constraint: Constraint
    fixed: Sequence[Mapping[str, Floats]]

    def room(self, aims: Aims, settings: Floats) -> Floats:
        """(candidates,): how far inside it nearly all heats land, in the formula's unit."""
        names = [aims.forecaster.model.inputs[column].name for column in aims.varied]
        rooms = []
        for billet, fixed in enumerate(self.fixed):
            landed = aims.landed(billet, settings)
            values = {**fixed, **dict(zip(names, landed.transpose(2, 0, 1), strict=True))}
            room = np.broadcast_to(self.constraint.room(values), landed.shape[:2])
            rooms.append(np.quantile(room, OFF_LIMIT, axis=1, method="lower"))
        return np.asarray(np.min(rooms, axis=0))


class Region:
    def __init__(
        self,
        aims: Aims,
        ranges: Sequence[Sequence[Limit]],
        matters: Mask,
        rules: Sequence[Rule] = (),
        grade: str | None = None,
    ) -> None:
        """Each varied input has one range or more. `matters` marks the inputs that bear on the
        properties. The near heats are of the `grade`, or else of any."""
        self._aims, self.rules = aims, rules
        self.low = np.array([min(each.low for each in own) for own in ranges])
        self.high = np.array([max(each.high for each in own) for own in ranges])
        self.free: Mask = self.high > self.low
        self.span = np.where(self.free, self.high - self.low, 1.0)
        steps = np.maximum(self.span / _STEPS_PER_RANGE, aims.practice.scatter / _STEPS_PER_SCATTER)
        self.decimals = np.ceil(-np.log10(np.minimum(steps, self.span / 5))).astype(int)
        self._pieces = [
            np.array([_rounded_inwards(each, places) for each in own])
            for own, places in zip(ranges, self.decimals.tolist(), strict=True)
        ]
        self.low, self.high = np.array([(p.min(), p.max()) for p in self._pieces]).T

        peers, moving = aims.forecaster.past.peers(grade), self.free | (self.low != aims.start)
        alike = _alike(aims, peers, matters, aims.varied[moving])
        self._rows, self.made = peers.rows[alike], peers.x[alike][:, aims.varied]
        unit = np.maximum(aims.practice.own_scatter, _LEAST_UNIT * self.made.std(axis=0))
        self._weights = moving / np.where(unit > 0, unit, self.span) / np.sqrt(max(moving.sum(), 1))
        # A heat lies about one unit from its own aim. Where heats are sparse, more is usual.
        self._reach = max(1.0, float(np.median(self._remoteness(self.made[:_PROBES]))))
        shares = np.random.default_rng(SEED).random((16, len(ranges)))
        probes = self.low + shares * (self.high - self.low)
        self._units = [_size(rule.room(aims, probes)) for rule in rules]

    def room(self, settings: Floats) -> Floats:
        """(candidates, 1 + rules), each met from 0 upwards. The first is for being near."""
        stays = (settings == self._aims.start).all(axis=1)
        near = np.where(stays, 1.0, 1 - self.remoteness(settings))
        rooms = [self.rule_room(at, settings) for at in range(len(self.rules))]
        return np.column_stack([near.clip(-1e3, 1e3), *rooms])

    def remoteness(self, settings: Floats) -> Floats:
        """(candidates,): at most 1 where enough heats were made nearby."""
        return self._remoteness(settings) / self._reach

    def rule_room(self, at: int, settings: Floats) -> Floats:
        """(candidates,): one rule's room, on a scale of about 1."""
        return (self.rules[at].room(self._aims, settings) / self._units[at]).clip(-1e3, 1e3)

    def near_rows(self, setting: Floats) -> Integers:
        """The positions in `Past` of a few heats whose varied inputs were near these."""
        distances = self._distances(setting[None])[0]
        count = np.clip((distances <= self._reach).sum(), NEAR_HEATS + 1, 3 * NEAR_HEATS)
        return self._rows[np.argsort(distances, kind="stable")[:count]]

    def pieces(self, settings: Floats) -> Floats:
        """(candidates, varied, 2): the ends of the range that each value lies in, or nearest to."""
        found = [
            own[np.maximum(own[:, 0] - column[:, None], column[:, None] - own[:, 1]).argmin(axis=1)]
            for own, column in zip(self._pieces, settings.T, strict=True)
        ]
        return np.stack(found, axis=1)

    def rounded(self, settings: Floats) -> Floats:
        """The nearest aims that can be written down. Today's values stay as they are."""
        pairs = zip(settings.T, self.decimals, strict=True)
        plain = np.column_stack([np.round(column, places) for column, places in pairs])
        plain = np.where(settings == self._aims.start, settings, plain)
        ends = self.pieces(plain)
        return np.asarray(plain.clip(ends[..., 0], ends[..., 1]))

    def _distances(self, settings: Floats) -> Floats:
        ours, theirs = ((x - self._aims.start) * self._weights for x in (settings, self.made))
        squared = (ours**2).sum(axis=1)[:, None] - 2 * ours @ theirs.T + (theirs**2).sum(axis=1)
        return np.asarray(np.sqrt(squared.clip(0)))

    def _remoteness(self, settings: Floats) -> Floats:
        last = min(NEAR_HEATS, len(self.made)) - 1
        return np.partition(self._distances(settings), last, axis=1)[:, last]


def _alike(aims: Aims, peers: Peers, matters: Mask, moving: Integers) -> Integers:
    """The heats that are like the start in the inputs that stay: in those that matter, and roughly
    in every element, since even one of unknown effect may mark another steel."""
    fixed = matters | np.array([is_chemistry(v.name, v.step) for v in peers.inputs])
    fixed &= np.array([not (v.levels or is_carbon_equivalent(v.name)) for v in peers.inputs])
    fixed[moving] = False
    theirs, ours = peers.x[:, fixed], aims.practice.x[:, fixed]
    quartiles = np.quantile(ours, [0.25, 0.75], axis=0)
    unit = np.maximum((quartiles[1] - quartiles[0]) / 1.35, _LEAST_UNIT * theirs.std(axis=0))
    unit *= np.where(matters[fixed], 1, _ROUGHLY)
    apart = (np.abs(theirs - aims.centre[fixed]) / unit.clip(1e-300)).max(axis=1, initial=0)
    return np.flatnonzero(apart <= max(_ALIKE, np.sort(apart)[:_FEWEST_ALIKE][-1]))


def _rounded_inwards(limit: Limit, places: int) -> tuple[float, float]:
    step = 10.0**-places
    low = round(float(np.ceil(limit.low / step - 1e-9)) * step, places)
    high = round(float(np.floor(limit.high / step + 1e-9)) * step, places)
    return (low, high) if limit.low < limit.high and low <= high else (limit.low, limit.high)


def _size(rooms: Floats) -> float:
    finite = rooms[np.isfinite(rooms)]
    return float(np.ptp(finite) if len(finite) else 0) or 1.0
