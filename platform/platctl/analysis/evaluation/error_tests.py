"""Whether one property's errors on later heats lean or have grown, beside the held-out ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.analysis.evaluation.campaigns import Campaigns
from platctl.datasets.table import Table, subset
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import heat_means, numbered
from platctl.numerics.grades_and_time.periods import are_dated, heat_times
from platctl.registry.model import Model

LEAST_HEATS = 10
# With enough heats every difference is significant. These are the least that matter:
_LEAST_BIAS = 0.25  # of the error's standard deviation
_LEAST_GROWTH = 1.25  # times the expected error
_WILD = 4.0  # standard deviations; one mistyped result is no drift


@dataclass(frozen=True, eq=False)
class Errors:
    """Of some samples, in units of the local scale."""

    table: Table
    missed: Floats  # by the prediction
    # By the prediction with only the lasting steps of its level. Campaigns show in full in these,
    # and the level's forecast adds no error of its own.
    plain: Floats

    @classmethod
    def held_out(cls, model: Model, column: int, learned: Table) -> Self:
        """`learned` has every heat of the model's calibration."""
        heats, first = np.unique(learned.heats, return_index=True)
        table = subset(learned, first[heats.searchsorted(model.calibration.heats)])
        plain = missed = model.calibration.residuals[:, column]
        if history := model.history:
            errors = history.errors[:, column] - _steps(model, column, history.times)
            plain = errors / history.scale[:, column]
        return cls(table, missed, plain).where(~np.isnan(missed + plain))

    @classmethod
    def later(cls, model: Model, column: int, table: Table, errors: Floats, scale: Floats) -> Self:
        plain = errors / scale
        if model.level:
            path, doubt = (part[:, column] for part in model.level.at(table.times))
            times = np.where(np.isnan(table.times), np.inf, table.times)
            plain = (errors + path - _steps(model, column, times)) / np.sqrt(scale**2 - doubt)
        return cls(table, errors / scale, plain)

    @property
    def can_be_tested(self) -> bool:
        return len(np.unique(self.table.heats)) > 1 and bool(self.missed.std())

    def where(self, keep: Mask) -> Self:
        return type(self)(subset(self.table, keep), self.missed[keep], self.plain[keep])


class ErrorTests:
    def __init__(self, model: Model, column: int, old: Errors, new: Errors) -> None:
        self._old_places, self._places = places(old.table), places(new.table)
        self._grades, self._spread = new.table.grades, old.missed.std()
        first = np.unique(self._old_places, return_index=True)[1]
        self._old_grades, times = old.table.grades[first], old.table.times[first]
        dated, reach = are_dated(old.table.times, old.table.heats), _reach(old.missed)
        self._missed = new.missed.clip(-reach, reach)
        self._sizes = Campaigns(
            heat_means(abs(old.missed).clip(max=reach), self._old_places), dated
        )
        middle = np.median(old.plain)
        reach = _reach(old.plain - middle)
        before, self._plain = ((each.plain - middle).clip(-reach, reach) for each in (old, new))
        self._means = Campaigns(heat_means(before, self._old_places), dated)
        self._rough_from = dated * _LEAST_GROWTH * _roughness(before, self._old_places)
        # The heats since the last step show today's level; where it wanders, only the newest do.
        since = _steps(model, column, times) == _steps(model, column, np.array([np.inf]))
        heats = np.flatnonzero((since & ~np.isnan(times)) if dated else since)
        heats = heats if len(heats) else np.arange(len(times))
        counts = (len(heats) >> halved for halved in range(1, 8 * dated))
        self._windows = [heats, *(heats[-count:] for count in counts if count >= LEAST_HEATS)]

    def leans(self, members: Mask, level: float) -> bool:
        """Of these of the later samples. `level` is the chance of a false alarm."""
        return bool(self._bias(members)) and self._means.p_value(*self._compared(members)) < level

    def stands_apart(self, members: Mask, level: float) -> bool:
        """Whether they lean further than the other later samples, as one changed grade does."""
        bias, kinds = self._bias(members), (members, ~members)
        later = [self._by_heat(self._plain, each) for each in kinds]
        if not bias or (~np.isnan(later[1])).sum() < LEAST_HEATS:
            return False
        references = [self._like(each, np.arange(len(self._old_grades))) for each in kinds]
        further = (np.nanmean(later[0]) - np.nanmean(later[1])) * np.sign(bias)
        return bool(further > _LEAST_BIAS * self._spread) and (
            self._means.p_value_apart(later, references) < level
        )

    def has_grown(self, members: Mask, level: float) -> bool:
        sizes, before = self._by_heat(abs(self._missed), members), self._sizes.series
        if (~np.isnan(sizes)).sum() < LEAST_HEATS:
            return False
        weights = self._like(members, np.arange(len(before)))
        grown = np.nanmean(sizes) > _LEAST_GROWTH * max(before.mean(), before @ weights)
        # One campaign that lies far off makes the errors larger, but not their scatter.
        rougher = _roughness(self._plain[members], self._places[members]) >= self._rough_from
        return bool(grown and rougher) and self._sizes.p_value(sizes, [weights]) < 2 * level

    @property
    def inflation(self) -> float:
        """The `chance_variance` of all later heats, as a multiple of that of independent ones."""
        heats, spread = self._places.max() + 1, self._means.series.var()
        variance = self.chance_variance(np.ones(len(self._places), dtype=bool))
        return float(max(variance * heats / spread, 1)) if spread else 1.0

    def chance_variance(self, members: Mask) -> float:
        """Of the members' mean error, where nothing has changed."""
        return self._means.variance(*self._compared(members))

    def _bias(self, members: Mask) -> float:
        """Their mean error; 0 if that is too small to matter, or they are too few."""
        missed = self._by_heat(self._missed, members)
        bias = float(np.nanmean(missed)) if (~np.isnan(missed)).sum() >= LEAST_HEATS else 0.0
        return bias if abs(bias) > _LEAST_BIAS * self._spread else 0.0

    def _compared(self, members: Mask) -> tuple[Floats, list[Floats]]:
        references = [self._like(members, window) for window in self._windows]
        return self._by_heat(self._plain, members), references

    def _by_heat(self, values: Floats, members: Mask) -> Floats:
        """For each later heat in order, its members' mean or NaN."""
        means, place = np.full(self._places.max() + 1, np.nan), self._places[members]
        means[np.unique(place)] = heat_means(values[members], place) if len(place) else 0
        return means

    def _like(self, members: Mask, window: Integers) -> Floats:
        """Weights that give these old heats the members' mix of grades. So a grade whose offset
        rests on a few heats is given room, and the mix may change."""
        weights = np.zeros(len(self._old_grades))
        for grade, count in zip(*np.unique(self._grades[members], return_counts=True), strict=True):
            own = window[self._old_grades[window] == grade]
            own = own if len(own) else window
            weights[own] += count / len(own)
        return np.asarray(weights / weights.sum())


def places(table: Table) -> Integers:
    """Each sample's heat as a number from 0, oldest first. Undated heats come last, as loaded."""
    first_rows = heat_times(table.rows.astype(float), table.heats)
    order = np.lexsort((first_rows, heat_times(table.times, table.heats)))
    return np.argsort(order)[numbered(table.heats)]


def _steps(model: Model, column: int, times: Floats) -> Floats:
    """The sum of the level's lasting steps by each time, and 0 without one."""
    if model.level is None or model.level.steps is None:
        return np.zeros(len(times))
    knots = model.level.times
    nearest = np.searchsorted((knots[:-1] + knots[1:]) / 2, times)
    return np.where(np.isnan(times), 0, model.level.steps[nearest, column])


def _roughness(errors: Floats, place: Integers) -> float:
    """The mean difference between neighbouring samples."""
    return float(abs(np.diff(errors[np.argsort(place, kind="stable")])).mean())


def _reach(errors: Floats) -> float:
    return _WILD * float(np.sqrt(np.mean(errors**2)))
