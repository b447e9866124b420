"""One setting of a profile: its own figures, and the curves and maps that pass through it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from platctl.analysis.forecast.nearby import around, likely, shares_along, through, unchecked
from platctl.analysis.forecast.predictions import Forecast
from platctl.analysis.influence.curves import moved
from platctl.datasets.table import ranges_of
from platctl.decisions.adviser import Adviser
from platctl.decisions.profiling.axes import positions
from platctl.decisions.profiling.groundwork import Groundwork
from platctl.decisions.profiling.steel import Steel
from platctl.decisions.requests import Changes
from platctl.decisions.specs.applied import AppliedLimits
from platctl.errors import conflict, invalid
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import Limit
from platctl.plant.spelling import resolve_name

Ranges = Mapping[str, tuple[float, float]]  # by input
_CHECKED_POINTS = 41  # for extrapolation, which costs far less than a prediction
_MAP_POINTS = 25
_ANCHORS, _MAP_ANCHORS = 7, 5  # along an axis: the points whose blanks are drawn afresh


@dataclass(frozen=True, eq=False)
class ProfileCurve:
    """Every property along one input, while all others stay."""

    parameter: str
    at: Floats  # (points,)
    value: Floats  # (properties, points)
    low: Floats
    high: Floats
    chance: Floats  # (points,) of meeting all limits
    outside: Mask  # of the plant's data, evenly from end to end or by level
    # Where the input picks the limits: the (stretches + 1,) places that part it into stretches, and
    # their (properties, stretches, 2) limits. Else both are empty.
    steps: Floats
    limits: Floats


@dataclass(frozen=True, eq=False)
class ProfileMap:
    """An even grid over two inputs. Arrays end in (up, across)."""

    value: Floats  # (properties, up, across)
    chance: Floats
    outside: Mask
    off_spec: Mask


class ProfileSetting:
    """`found` has one row: the figures that `predict` gives for this steel with these changes."""

    def __init__(
        self, groundwork: Groundwork, adviser: Adviser, steel: Steel, changes: Changes
    ) -> None:
        self._groundwork, self._adviser, self._steel = groundwork, adviser, steel
        self._inputs, self._grade = adviser.forecaster.model.inputs, steel.key("grade")
        self._ranges, self.changes = ranges_of(self._inputs), changes
        self.averaged = [name for name in steel.averaged if name not in changes]
        rows = len(steel.standing.shift) if self.averaged else 1
        changed = [pl.Series(name, [value] * rows) for name, value in changes.items()]
        kept = [column for column in steel.values.head(rows) if column.name not in changes]
        self._values = pl.DataFrame(kept + changed)
        standing = steel.standing.take(np.arange(rows))
        placed = steel.placed.take(np.arange(rows))
        limits = AppliedLimits(adviser.specs, placed, adviser.properties, adviser.required)
        self._each_limits = limits.with_values(changes)
        each = adviser.forecast(self._values, self._each_limits, standing)
        # A mean thickness has no limits of its own, so it shows its riskiest sample's.
        self._spans_bands = rows > 1 and bool(adviser.specs.band_parameters & {*self.averaged})
        if self._spans_bands:
            riskiest = 1 + int(np.nan_to_num(each.chance[1:], nan=1.0).argmin())
            self._each_limits = self._each_limits.take([riskiest, *range(1, rows)])
            each = adviser.forecast(self._values, self._each_limits, standing)
        self.applied = self._each_limits.take([0]) if rows > 1 else self._each_limits
        self._own, self._each_x = each.take([0]), each.x
        self.found = self._spanned(each, np.zeros(rows, dtype=np.int64), np.arange(rows) == 0)
        self.unknown = [v.name for v, x in zip(self._inputs, each.x[0], strict=True) if np.isnan(x)]

    @cached_property
    def x(self) -> Floats:
        """(inputs,), with a likely value for each that is `unknown`."""
        with one_blas_thread():
            return likely(self._adviser.forecaster, self._own.x[0], self._grade)

    @property
    def inputs(self) -> dict[str, float | str]:
        pairs = zip(self._inputs, self.x.tolist(), strict=True)
        return {v.name: v.levels[int(x)] if v.levels else x for v, x in pairs}

    @property
    def extrapolated(self) -> str | None:
        """What makes the setting unlike the training heats."""
        names: str | None = self.found.extrapolated(self._inputs)[0]
        return names

    @property
    def beyond(self) -> list[str]:
        """The inputs outside their training range. A slight excess is no extrapolation yet."""
        return [self._inputs[at].name for at in np.flatnonzero(self._beyond(self.x))]

    @property
    def off_spec(self) -> str | None:
        faults: str | None = self.applied.off_spec(self._values.head(1))[0]
        return faults

    @property
    def limits(self) -> dict[str, Limit]:
        return self.applied.on_properties(0)

    @property
    def composition(self) -> dict[str, Limit]:
        return self.applied.on_composition(0)

    @property
    def band(self) -> str:
        """The steel that those limits are for, or why that is not known; "" for all its grade."""
        return self.applied.band(0)

    @property
    def cost(self) -> float | None:
        """Each priced parameter's value times its price. One that is not recorded is left out."""
        prices = self._adviser.specs.prices
        known = {n: self._values[n][0] for n in prices.keys() & self._values.columns} | self.inputs
        parts = [price * x for n, price in prices.items() if isinstance(x := known.get(n), float)]
        return sum(parts) if parts else None

    def curves(self, ranges: Ranges, points: int = 33, rough: bool = False) -> list[ProfileCurve]:
        """Each has the figures of the settings along it. A text's range plays no part.

        `rough` ones are quick enough for a drag, and exact only at the setting. Elsewhere their
        chance is a few points off, and more along an input that is `unknown` or `averaged`.
        """
        if not (columns := [self._position(name) for name in ranges]):
            return []
        moves = [
            (at, self._inputs[at], ends) for at, ends in zip(columns, ranges.values(), strict=True)
        ]
        grids = [
            positions(variable, ends, max(points, 3), self.x[at]) for at, variable, ends in moves
        ]
        paths = [moved(self.x, at, grid) for at, grid in zip(columns, grids, strict=True)]
        checked = [
            moved(self.x, at, positions(variable, ends, _CHECKED_POINTS, np.nan))
            for at, variable, ends in moves
        ]
        with one_blas_thread():
            parts = self._rough(columns, paths) if rough else [*map(self._along, columns, paths)]
            novel = self._adviser.model.predictor.novelty(np.vstack(checked)) > 1
        curves = []
        marks = np.split(novel, np.cumsum([len(path) for path in checked])[:-1])
        for at, grid, part, path, marked in zip(columns, grids, parts, checked, marks, strict=True):
            figures = part.value.T, part.low.T, part.high.T, part.chance
            steps = self._steps(at, grid)
            marked = marked | self._beyond(path)[:, at] | self._is_foreign(at)
            curves.append(ProfileCurve(self._inputs[at].name, grid, *figures, marked, *steps))
        return curves

    def map(self, ranges: Ranges) -> ProfileMap:
        """The first of the two inputs runs across, and the second up."""
        columns = [self._position(name) for name in ranges]
        if len(set(columns)) != 2 or len(columns) != 2:
            raise conflict("A map needs two different parameters.", "Choose another.", "ranges")
        variables = [self._inputs[at] for at in columns]
        if texts := [variable.name for variable in variables if variable.levels]:
            raise invalid(f"{texts[0]} is a text.", "Map two numeric parameters.", "ranges")
        grids = np.meshgrid(*(np.linspace(*ends, _MAP_POINTS) for ends in ranges.values()))
        x, shape = np.tile(self.x, (grids[0].size, 1)), grids[0].shape
        x[:, columns] = np.column_stack([grid.ravel() for grid in grids])
        anchors = [np.linspace(min(ends), max(ends), _MAP_ANCHORS) for ends in ranges.values()]
        across, up = map(shares_along, (grids[0][0], grids[1][:, 0]), anchors)
        places = np.column_stack([grid.ravel() for grid in np.meshgrid(*anchors)])
        with one_blas_thread():
            found = self._between(x, columns, places, np.kron(up, across).astype(np.float64))
        values = self._values[[0] * len(x)].to_dict()
        values |= {self._inputs[at].name: pl.Series(x[:, at]) for at in columns}
        off_spec = self._limits_at(x, columns).off_spec(pl.DataFrame(values))
        outside = found.extrapolation() | self._beyond(x)[:, columns].any(axis=1)
        return ProfileMap(
            found.value.T.reshape(-1, *shape),
            found.chance.reshape(shape),
            outside.reshape(shape) | self._is_foreign(*columns),
            off_spec.is_not_null().to_numpy().reshape(shape),
        )

    def _position(self, typed: str) -> int:
        names = [variable.name for variable in self._inputs]
        return names.index(resolve_name(typed, names, "input", "ranges"))

    def _limits_at(
        self, x: Floats, columns: list[int], of: Integers | None = None
    ) -> AppliedLimits:
        """For rows that differ in these columns from the setting, or from its samples `of`."""
        limits = self._each_limits.take(np.zeros(len(x), np.int64) if of is None else of)
        return limits.with_inputs([self._inputs[at] for at in columns], x[:, columns])

    def _bounds_at(self, x: Floats, columns: list[int], of: Integers | None = None) -> Floats:
        if self._adviser.specs.band_parameters & {self._inputs[at].name for at in columns}:
            return self._limits_at(x, columns, of).bounds
        return self._each_limits.bounds[[0] * len(x) if of is None else of]

    def _steps(self, at: int, grid: Floats) -> tuple[Floats, Floats]:
        variable, specs = self._inputs[at], self._adviser.specs
        if variable.name not in specs.band_parameters:
            return np.empty(0), np.empty(0)
        inner = [edge for edge in specs.band_edges(variable.name) if grid[0] < edge < grid[-1]]
        steps = (
            np.arange(len(grid) + 1) - 0.5
            if variable.levels
            else np.array([grid[0], *inner, grid[-1]])
        )
        middles = moved(self.x, at, (steps[1:] + steps[:-1]) / 2)
        return steps.astype(np.float64), self._bounds_at(middles, [at]).transpose(1, 0, 2)

    def _spanned(self, each: Forecast, of: Integers, is_mean: Mask) -> Forecast:
        """Each mean with the rows that are `of` it."""
        if self._spans_bands:
            chances = np.where(is_mean[:, None], np.nan, each.chances)
            each = replace(each, chances=chances, chance=np.where(is_mean, np.nan, each.chance))
        return each.take(np.flatnonzero(is_mean)).spanning(each, of)

    def _rough(self, columns: list[int], paths: list[Floats]) -> list[Forecast]:
        """All from the setting's one forecast in full."""
        x, quick, parts = np.vstack(paths), self._groundwork.quick, []
        whole = np.ones((len(x), 1))
        bounds = np.vstack([self._bounds_at(p, [at]) for at, p in zip(columns, paths, strict=True)])
        found = around(quick, self._own, self._steel.standing, self.x[None], x, whole, bounds)
        ends = np.cumsum([len(path) for path in paths])[:-1]
        for at, rows in zip(columns, np.split(np.arange(len(x)), ends), strict=True):
            parts.append(found.take(rows))
            if set(self.averaged) - {self._inputs[at].name}:
                parts[-1] = through(quick, parts[-1], self._own, self.found, whole[rows])
        return parts

    def _along(self, at: int, path: Floats) -> Forecast:
        grid = anchors = path[:, at]
        if not self._inputs[at].levels:
            anchors = np.unique([*np.linspace(grid[0], grid[-1], _ANCHORS), self.x[at]])
        return self._between(path, [at], anchors[:, None], shares_along(grid, anchors))

    def _between(self, x: Floats, columns: list[int], places: Floats, shares: Floats) -> Forecast:
        """For rows that differ from the setting in these columns. Blanks are drawn, and the samples
        spanned, with those at the `places` (anchors, columns) alone."""
        forecaster, standing = self._adviser.forecaster, self._steel.standing
        if not {*self.unknown, *self.averaged} - {self._inputs[at].name for at in columns}:
            bounds, standing = self._bounds_at(x, columns), standing.take([0] * len(x))
            return forecaster.forecast(x, [self._grade] * len(x), bounds, standing=standing)
        anchor, sample = np.divmod(np.arange(len(places) * len(self._each_x)), len(self._each_x))
        rows, filled = self._each_x[sample], np.tile(self.x, (len(places), 1))
        rows[:, columns], filled[:, columns] = places[anchor], places
        each = unchecked(forecaster).forecast(
            rows,
            [self._grade] * len(rows),
            self._bounds_at(rows, columns, sample),
            standing=standing.take(sample),
        )
        anchors = self._spanned(each, anchor, sample == 0)
        return around(forecaster, anchors, standing, filled, x, shares, self._bounds_at(x, columns))

    def _beyond(self, x: Floats) -> Mask:
        """(..., inputs): outside the training range."""
        low, high = self._ranges
        rounding = 1e-9 * np.maximum(abs(low), abs(high))
        return np.asarray((x < low - rounding) | (x > high + rounding))

    def _is_foreign(self, *moving: int) -> bool:
        """Whether it is an extrapolation wherever these inputs go: by its grade, by an unseen
        text, or by another input that is out of range."""
        is_text = np.array([bool(variable.levels) for variable in self._inputs])
        out = self._beyond(self.x) | is_text & np.isnan(self._own.x[0])
        return bool(self.found.departures[0] or np.delete(self._own.causes[0] & out, moving).any())
