"""Runs a stored model. Every `x` is (rows, inputs), in physical units and with blanks filled."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from platctl.datasets.hidden_results.restoring import likely_results
from platctl.datasets.table import Table, ranges_of
from platctl.errors import Code, PlatctlError
from platctl.numerics.arrays import Floats, Mask
from platctl.registry.model import Model
from platctl.registry.offsets import DOUBT_PER_VARIANCE, UNSTATED, Standing
from platctl.registry.runtime import Runtime
from platctl.registry.uncertainty.intervals import Possible, interval, physical_limits

_NOVELTY_ROWS, _OWN_ROWS = 256, 512
# An input may pass its training range by this share of it, if that moves no prediction by more
# than this share of the local scale. Further out, no data show that it has no effect.
SLIGHT_EXCESS, _SLIGHT_EFFECT = 0.15, 0.25


@dataclass(frozen=True, eq=False)
class Prediction:
    value: Floats  # (rows, properties)
    low: Floats  # -inf where the model has too few heats for the level
    high: Floats
    scale: Floats  # the unit of `Calibration.residuals`
    extrapolation: Mask  # (rows,)
    causes: Mask  # (rows, inputs): those too far out of range, else those in an unseen combination


@dataclass(frozen=True, eq=False)
class Unseen:
    """The errors of what never learned from the samples' heats. Each is (samples, properties)."""

    errors: Floats  # measured less predicted; NaN where every member did
    local: Floats  # the scale without the doubt
    doubt: Floats

    @property
    def scale(self) -> Floats:
        return np.sqrt(self.local**2 + self.doubt)


class Predictor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._runtime = Runtime(model.graph)
        self.half_widths = cache(model.calibration.half_widths)
        self._limits = physical_limits(model.properties)
        low, high = ranges_of(model.inputs)
        rounding = 1e-9 * np.maximum(np.abs(low), np.abs(high))
        self._low, self._high = low - rounding, high + rounding
        self._slight = SLIGHT_EXCESS * (high - low)
        self._possible = Possible.among(model.properties, model.yield_below_tensile)
        self._outputs = ("process", "noise") if model.has_offsets else ("prediction", "scale")
        self._held: Standing | None = None
        self._checks_extrapolation = True

    def standing(
        self, x: Floats, grades: Sequence[str | None] | None = None, times: Floats | None = None
    ) -> Standing:
        """What these grades and times add to the rows. An unstated grade is guessed from `x`,
        which may be (rows, scenarios, inputs)."""
        model, found = self.model, Standing.neutral(len(x), len(self.model.properties))
        if model.grades:
            codes = model.grades.codes([None] * len(x) if grades is None else grades)
            shares = 1.0 * (codes[:, None] == np.arange(len(model.grades.names)))
            if (guessed := codes == UNSTATED).any():
                rows = self._checked(x[guessed].reshape(-1, x.shape[-1]))
                each = self._runtime.run(rows, "shares")[0]
                shares[guessed] = each.reshape(guessed.sum(), -1, shares.shape[1]).mean(axis=1)
            found = model.grades.standing(shares, guessed)
        if model.level:
            path, doubt = model.level.at(np.full(len(x), np.nan) if times is None else times)
            found = Standing(found.shift + path, found.stretch, found.doubt + doubt)
        return found

    def standing_in(self, table: Table) -> Standing:
        """That of a table's samples, by their own grades and times."""
        return self.standing(table.x, table.grades.tolist(), table.times)

    def held(self, standing: Standing) -> Self:
        """A predictor for steel of this one standing. Moving an input then never changes the
        grade, as it may where that is guessed."""
        other = copy(self)
        other._held = standing
        return other

    def bare(self) -> Self:
        """A predictor from the inputs alone, for asking what moving them does."""
        return self.held(Standing.neutral(1, len(self.model.properties)))

    def unchecked(self) -> Self:
        """A quicker predictor that marks no extrapolation, for a caller that marks its own."""
        other = copy(self)
        other._checks_extrapolation = False
        return other

    def values(self, x: Floats, standing: Standing | None = None) -> Floats:
        """(rows, properties)"""
        if not (standing := standing or self._held):
            return self._runtime.run(self._checked(x), "prediction")[0]
        if standing.own is not None:
            return self._placed(self._checked(x), standing)[0]
        process = self._runtime.run(self._checked(x), self._outputs[0])[0]
        return self._possible.held(process + standing.shift)

    def members(self, x: Floats) -> Floats:
        """(members, rows, properties); see `Model.standard_error`."""
        if not (self._held and self.model.has_offsets):
            return self._runtime.run(self._checked(x), "members")[0]
        members, guessed = self._runtime.run(self._checked(x), "members", "shift")
        return members - guessed + self._held.shift

    def from_inputs(self, x: Floats) -> Floats:
        """(1 + members, rows, properties): the whole model and then each member, without grade,
        level or physical limits."""
        shifts = ["shift"] * self.model.has_offsets
        whole, members, *shift = self._runtime.run(
            self._checked(x), self._outputs[0], "members", *shifts
        )
        return np.concatenate([whole[None], members - sum(shift)])

    def unseen(self, table: Table, standing: Standing | None = None) -> Unseen:
        """By default with the samples' own grades and times."""
        standing, x = standing or self.standing_in(table), self._checked(table.x)
        process, noise = self._runtime.run(x, *self._outputs)
        value = process + self._unlearned(x, process, self.model.out_of_bag(table.heats))
        return Unseen(table.y - value - standing.shift, noise * standing.stretch, standing.doubt)

    def novelty(self, x: Floats) -> Floats:
        """(rows,), continuous in x, and above 1 exactly where the combination is unseen."""
        return self._novelty(self._drawn_in(self._checked(x)))

    def predict(
        self, x: Floats, level: float = 0.9, standing: Standing | None = None
    ) -> Prediction:
        """Values with intervals that hold this share of the lab results of new heats.

        Without a `standing`, each row's grade is guessed, and its date is some campaigns ahead.
        """
        x = self._checked(x)
        if standing := standing or self._held:
            value, scale = self._placed(x, standing)
        else:
            value, scale = self._runtime.run(x, "prediction", "scale")
        low, high = interval(value, scale * self.half_widths(level), self._limits)
        return Prediction(value, low, high, scale, *self._extrapolation(x))

    def causes(self, x: Floats) -> Mask:
        """Those of `Prediction`, without the values."""
        return self._extrapolation(self._checked(x))[1]

    def _extrapolation(self, x: Floats) -> tuple[Mask, Mask]:
        """Which rows are one, and the causes."""
        if not self._checks_extrapolation:
            return np.zeros(len(x), bool), np.zeros(x.shape, bool)
        causes = (x < self._low) | (x > self._high)
        if np.count_nonzero(causes):
            causes, x = self._out_of_range(x), self._drawn_in(x)
        outside, novel = causes.any(axis=1), self._novelty(x) > 1
        if np.count_nonzero(unseen := novel & ~outside):
            causes[unseen] = self.model.support.causes(x[unseen])
        return outside | novel, causes

    def _placed(self, x: Floats, standing: Standing) -> tuple[Floats, Floats]:
        """The values and the scale."""
        process, noise = self._runtime.run(x, *self._outputs)
        value, scale = process + standing.shift, standing.scale(noise)
        if standing.own is not None:
            local, doubt = noise * standing.stretch, np.broadcast_to(standing.doubt, noise.shape)
            heats = defaultdict(list)
            judges = np.ones((len(self.model.member_heats), len(x)), dtype=bool)
            for row, own in enumerate(np.broadcast_to(standing.own, len(x))):
                if own:
                    heats[own].append(row)
                    judges[:, row] = own.judges
            unlearned = self._unlearned(x, process, judges)
            for own, rows in heats.items():
                for at in np.array_split(rows, -(-len(rows) // _OWN_ROWS)):
                    shift, scale[at] = own.applied(x[at], local[at], doubt[at], unlearned[at])
                    value[at] += shift
        return self._possible.held(value), scale

    def _unlearned(self, x: Floats, process: Floats, judges: Mask) -> Floats:
        """What the members that `judges` (members, rows) marks predict beyond the whole model."""
        found, learned = np.zeros(process.shape), ~judges.all(axis=0)
        if learned.any():
            members, judges = self.bare().members(x[learned]), judges[:, learned, None]
            counts = np.where(judges.any(axis=0), judges.sum(axis=0), np.nan)
            found[learned] = (members * judges).sum(axis=0) / counts - process[learned]
        return found

    def completed(self, table: Table) -> Table:
        """The table with likely results where it has bounds or lacks its failures. Errors on the
        measured results alone would show a bias that is not there."""
        if not table.hides_results:
            return table
        found = self.predict(table.x, standing=self.standing_in(table))
        residuals = self.model.calibration.residuals
        counts = np.maximum((~np.isnan(residuals)).sum(axis=0), 1)
        usual = np.nansum(np.abs(residuals), axis=0) / counts / np.sqrt(DOUBT_PER_VARIANCE)
        return likely_results(table, found.value, found.scale * np.where(usual > 0, usual, 1))

    def _out_of_range(self, x: Floats) -> Mask:
        """(rows, inputs): those that pass their range by enough to change the answer."""
        edge = x.clip(self._low, self._high)
        found = abs(x - edge) > self._slight
        rows, columns = np.nonzero((x != edge) & ~found)
        if len(rows):
            inside = x[rows]
            inside[np.arange(len(rows)), columns] = edge[rows, columns]
            both = self._runtime.run(np.vstack([x[rows], inside]), *self._outputs)
            (value, at_edge), (_, scale) = (np.split(part, 2) for part in both)
            found[rows, columns] = (abs(value - at_edge) > _SLIGHT_EFFECT * scale).any(axis=1)
        return np.asarray(found)

    def _drawn_in(self, x: Floats) -> Floats:
        """Without any slight excess, which `_out_of_range` judges and so makes no row novel."""
        return np.asarray(x - (x - x.clip(self._low, self._high)).clip(-self._slight, self._slight))

    def _novelty(self, x: Floats) -> Floats:
        novelty = self.model.support.novelty
        if len(x) <= _NOVELTY_ROWS:
            return novelty(x)
        starts = range(0, len(x), _NOVELTY_ROWS)
        return np.concatenate([novelty(x[start : start + _NOVELTY_ROWS]) for start in starts])

    def _checked(self, x: Floats) -> Floats:
        x = np.asarray(x, dtype=np.float64)
        inputs = self.model.inputs
        if x.ndim != 2 or x.shape[1] != len(inputs):
            raise PlatctlError(
                f"The values have shape {x.shape}.",
                f"Give one row of {len(inputs)} per prediction.",
                code=Code.INVALID_ARGUMENT,
                argument="x",
            )
        if np.count_nonzero(np.isfinite(x)) < x.size:
            row, column = np.argwhere(~np.isfinite(x))[0].tolist()
            raise PlatctlError(
                f"Row {row + 1}: {inputs[column].name} is {x[row, column]}.",
                "Give a finite number.",
                code=Code.BAD_VALUES,
                argument="x",
                row=row + 1,
                column=inputs[column].name,
            )
        return x
