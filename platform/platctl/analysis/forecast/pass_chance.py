"""The chance that a lab test meets its limits, from the model's errors on heats it had not seen.

`bounds` is (..., properties, 2): each property's least and greatest allowed result, or ±inf.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from platctl.analysis.forecast.comparable_heats import SEED, completed
from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import numbered, votes
from platctl.plant.specs import Limit, Limits
from platctl.registry.uncertainty.intervals import Calibration, heats_needed
from platctl.registry.uncertainty.tails import Tail, moved, tail_shares

TESTS = 4096  # a multiple of every count of draws
HEATS_FOR_A_CHANCE = heats_needed(0.9)

_ROWS_IN_CACHE = 4  # whose tests stay in the processor's
_RESOLUTIONS = (10, 5, 1, 0.5, 0.1, 0.05, 0.01)


def bounds_of(properties: tuple[Variable, ...], limits: Limits) -> Floats:
    each = [limits.get(variable.name, Limit()) for variable in properties]
    return np.array([(limit.low, limit.high) for limit in each])


@dataclass(frozen=True, eq=False)
class Scatter:
    """The errors of equally likely lab tests: the lab's scatter and the model's error together."""

    errors: Floats  # (properties, TESTS) in units of the local scale; a column is one sample's
    heats: Integers  # (properties,) how many heats they come from
    resolution: Floats  # (properties,) what the lab rounds to, or 0
    tails: tuple[Tail, ...] = ()

    @classmethod
    def of(cls, calibration: Calibration, results: Floats, tails: tuple[Tail, ...] = ()) -> Self:
        """Every heat gets the same share of the tests, whatever its number of samples."""
        heat = numbered(calibration.heats)
        gathered = np.cumsum(votes(heat)) / len(np.unique(heat))
        picked = np.searchsorted(gathered, (np.arange(TESTS) + 0.5) / TESTS)
        picked = np.random.default_rng(SEED).permutation(picked)
        errors = completed(calibration.residuals[picked], heat[picked])
        heats = [len(np.unique(heat[known])) for known in ~np.isnan(calibration.residuals.T)]
        return cls(
            np.nan_to_num(errors.T).copy(),
            np.array(heats),
            np.array([_resolution(column) for column in results.T]),
            tails,
        )

    def tests(self, value: Floats, scale: Floats, x: Floats | None = None) -> Floats:
        """(rows, properties, TESTS) from predictions for (rows, draws, properties).

        With the scenarios `x` (rows, draws, inputs), each gets as many far misses as its inputs
        make likely. A test keeps its rank, so the properties still err together.
        """
        value, scale = (part.transpose(0, 2, 1)[..., None] for part in (value, scale))
        errors = self.errors.reshape(len(self.errors), value.shape[2], -1)
        tests = np.multiply(scale, errors, order="C")
        tests += value
        if x is not None:
            for at, (ordered, places) in self._ranked.items():
                usual, own = tail_shares([t for t in self.tails if t.output == at], x[:, :, None])
                ranks = moved(places.reshape(errors.shape[1:]), own, usual) * len(ordered)
                tests[:, at] = value[:, at] + scale[:, at] * ordered[ranks.astype(np.intp)]
        return tests.reshape(len(value), *self.errors.shape)

    @cached_property
    def _ranked(self) -> dict[int, tuple[Floats, Floats]]:
        """For each property with a tail: its errors in order, and each test's place from 0 to 1."""
        orders = {t.output: np.argsort(self.errors[t.output], kind="stable") for t in self.tails}
        return {
            at: (self.errors[at, order], (np.argsort(order) + 0.5) / len(order))
            for at, order in orders.items()
        }

    def unrounded(self, bounds: Floats) -> Floats:
        """The bounds before the lab rounds: where it reports whole numbers, 9.5 meets 10."""
        step = np.where(self.resolution > 0, self.resolution, 1.0)
        low = np.ceil(bounds[..., 0] / step - 1e-9) - 0.5
        high = np.floor(bounds[..., 1] / step + 1e-9) + 0.5
        widened = np.stack([low * step, high * step], axis=-1)
        return np.where(self.resolution[:, None] > 0, widened, bounds)

    def chances(self, tests: Floats, bounds: Floats) -> tuple[Floats, Floats]:
        """(rows, properties) for each limit and (rows,) for all together; NaN without a limit."""
        return self._chances(*_shares_met(tests, self.unrounded(bounds)), bounds)

    def chances_over(
        self, value: Floats, scale: Floats, x: Floats, bounds: Floats
    ) -> tuple[Floats, Floats]:
        """The `chances` of those `tests`, which are never all held at once."""
        ends = np.broadcast_to(self.unrounded(bounds), (len(x), *bounds.shape[-2:]))
        shares = [
            _shares_met(self.tests(value[some], scale[some], x[some]), ends[some])
            for some in in_slices(len(x), _ROWS_IN_CACHE)
        ]
        each, together = map(np.concatenate, zip(*shares, strict=True))
        return self._chances(each, together, bounds)

    def _chances(self, each: Floats, together: Floats, bounds: Floats) -> tuple[Floats, Floats]:
        """From the shares of the tests that meet each limit, and all."""
        limited = np.isfinite(bounds).any(axis=-1)
        each = np.where(limited, _supported(each, self.heats), np.inf)
        fewest = np.where(limited, self.heats, self.heats.max()).min(axis=-1)
        together = np.minimum(_supported(together, fewest), each.min(axis=1))
        return np.where(limited, each, np.nan), np.where(limited.any(axis=-1), together, np.nan)

    def share_needed(self, chance: float, bounds: Floats) -> float:
        """The share of the tests that must pass for this chance; above 1 with too few heats."""
        heats = self.heats[np.isfinite(bounds).any(axis=-1)].min()
        return float((chance * (heats + 1) - 0.5) / heats)


def in_slices(rows: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, rows, size)]


def _shares_met(tests: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """(rows, properties) within each pair of ends, and (rows,) within all."""
    met = (tests >= ends[..., :1]) & (tests <= ends[..., 1:])
    bits, count = np.packbits(met, axis=2), met.shape[2]  # counted eight at a time
    together = np.bitwise_and.reduce(bits, axis=1)
    return np.bitwise_count(bits).sum(2) / count, np.bitwise_count(together).sum(1) / count


def _supported(share: Floats, heats: Integers) -> Floats:
    """The heat still to come has a vote too, and it may go either way. So no chance is 0 or 1."""
    return np.where(heats >= HEATS_FOR_A_CHANCE, (share * heats + 0.5) / (heats + 1), np.nan)


def _resolution(results: Floats) -> float:
    results = results[~np.isnan(results)]
    if len(results) >= HEATS_FOR_A_CHANCE and len(np.unique(results)) > 2:
        for step in _RESOLUTIONS:
            if (np.abs(results / step - np.round(results / step)) < 1e-3).mean() >= 0.98:
                return step
    return 0.0
