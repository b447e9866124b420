"""Whether the heats were made to the adopted aims, and what that saved."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from platctl.analysis.optimization.levers import is_residual
from platctl.analysis.practice.savings.before_and_after import BeforeAndAfter, Shift
from platctl.analysis.practice.savings.following import (
    Following,
    following_of,
    together,
    way_come,
)
from platctl.analysis.practice.savings.levels import Level
from platctl.datasets.table import Variable
from platctl.decisions.optimization.freedom import Held
from platctl.decisions.practice.proposals.check.figures import Figure, against_promise
from platctl.decisions.practice.proposals.in_practice import InPractice
from platctl.decisions.practice.proposals.steel import ProposalSteel
from platctl.numerics.arrays import Floats, Mask

LATELY = 15  # heats
_CLEAR = 3  # standard errors
_BY_CHANCE = 0.01  # that any parameter which stayed as it was is charged


@dataclass(frozen=True, eq=False)
class AimsKept:
    practice: InPractice
    steel: ProposalSteel
    sides: BeforeAndAfter

    @cached_property
    def moves(self) -> pl.DataFrame:
        return self.practice.proposal.moves

    @cached_property
    def made(self) -> Floats:
        """(heats, moves)"""
        return self.steel.made(self.moves["parameter"])

    @cached_property
    def shifts(self) -> list[Shift]:
        return list(map(self.sides.shift, self.made.T, self.moves["start_value"]))

    @cached_property
    def had_moved(self) -> Mask:
        """Where the earlier heats lay nearer to the new aim than to the search's start."""
        start, aim = self.moves["start_value", "value"].to_numpy().T
        return np.asarray((aim - [each.before for each in self.shifts]) / (aim - start) < 0.5)

    @property
    def moved_early(self) -> list[str]:
        """Those of them where that is more than chance."""
        earlier, names = self.made[self.sides.earlier], self.moves["parameter"]
        return [
            names[at]
            for at, shift in enumerate(self.shifts)
            if self.had_moved[at]
            and abs(shift.before - self.moves["start_value"][at])
            > _CLEAR * np.nanstd(earlier[:, at]) / np.sqrt(shift.earlier)
        ]

    @cached_property
    def origin(self) -> Floats:
        """From where the way to each aim is measured."""
        return np.where(self.had_moved, self.moves["start_value"], [s.before for s in self.shifts])

    @cached_property
    def parameters(self) -> list[Figure]:
        found = []
        for (name, aim), origin, shift in zip(
            self.moves["parameter", "value"].rows(), self.origin, self.shifts, strict=True
        ):
            verdict = following_of(shift.after.plus(-origin).times(1 / (aim - origin)))
            unit = self.steel.unit_of(name)
            found.append(Figure("parameter", shift.after, aim, shift.before, verdict, name, unit))
        return found

    @cached_property
    def followed(self) -> Figure:
        way = self._way(self.sides)
        each = [Following(str(figure.verdict)) for figure in self.parameters]
        return Figure("followed", way, 1, 0, together(following_of(way), each))

    @cached_property
    def lately(self) -> Figure | None:
        """Only where the newest heats tell another story than all of them."""
        if self.followed.came.heats < 2 * LATELY:
            return None
        newest = replace(self, sides=self.sides.newest(LATELY)).followed
        is_clear = newest.verdict in (Following.FOLLOWED, Following.NOT_FOLLOWED)
        whole = self.followed.came.value
        is_other = newest.verdict != self.followed.verdict and not (
            newest.came.low <= whole <= newest.came.high
        )
        return replace(newest, kind="followed_lately") if is_clear and is_other else None

    @cached_property
    def charged(self) -> list[tuple[Figure, float]]:
        """The priced parameters that rose though the proposal left them alone, with their prices.
        The plant may have made up for the change with them."""
        proposal, beside = self.practice.proposal, self.practice.beside
        stated = dict(proposal.values.drop_nulls("price")["parameter", "price"].rows())
        taken = {*self.moves["parameter"], *(n for _, p in beside for n in p.moves["parameter"])}
        prices, found = {**self.steel.history.specs.prices, **stated}, []
        others = [name for name in self.steel.parameters if prices.get(name) and name not in taken]
        for name, values in zip(others, self.steel.made(others).T, strict=True):
            shift = self.sides.shift(values, np.nan)
            is_dearer = shift.change.value * prices[name] > 0
            if is_dearer and shift.p_value < _BY_CHANCE / len(others) and self._is_bought(name):
                unit = self.steel.unit_of(name)
                figure = Figure(
                    "other_parameter", shift.after, None, shift.before, None, name, unit
                )
                found.append((figure, prices[name]))
        return found

    @cached_property
    def prices(self) -> dict[str, float]:
        """Of all that the saving counts, as they were promised. Nobody pays for a residual."""
        bought = self.moves.filter(pl.col("held").ne_missing(Held.RESIDUAL)).drop_nulls("price")
        if bought.is_empty():
            return {}
        others = {str(figure.name): price for figure, price in self.charged}
        return dict(bought["parameter", "price"].rows()) | others

    def saving_at(self, prices: dict[str, float]) -> Level:
        """A heat that lacks one of the values has no cost."""
        starts = {str(figure.name): figure.before for figure, _ in self.charged}
        starts |= dict(self.moves["parameter", "start_value"].rows())
        own = np.array(list(prices.values()))
        stated = float(own @ np.array([starts[name] for name in prices], float))
        return self.sides.shift(self.steel.made(list(prices)) @ own, stated).change.times(-1)

    @cached_property
    def saving(self) -> Figure | None:
        if not self.prices:
            return None
        came, promised = self.saving_at(self.prices), self.practice.proposal.saving
        return Figure("saving", came, promised, 0, against_promise(came, promised, 0))

    def _way(self, sides: BeforeAndAfter) -> Level:
        aims = self.moves["value"].to_numpy()
        scatter = self.moves["scatter"].fill_null(0).to_numpy(writable=True)
        for at, values in enumerate(self.made[self.sides.earlier].T):
            if self.shifts[at].earlier:
                scatter[at] = np.nanstd(values)
        scatter = np.maximum(scatter, abs(aims - self.origin) / 10)  # or one would count alone
        return sides.shift(way_come(self.made, self.origin, aims, scatter), 0).after

    def _is_bought(self, name: str) -> bool:
        values, own = self.steel.made([name])[self.sides.later], self.steel.parameters[name]
        level, scatter = float(np.nanmedian(values)), float(np.nanstd(values))
        return not is_residual(Variable(name, own.step, own.unit, 0, 0, 0), level, scatter)
