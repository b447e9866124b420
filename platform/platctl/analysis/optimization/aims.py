"""What would become of a heat's billets if the plant aimed some inputs at chosen values.

`settings` is (candidates, varied inputs), in physical units. An input whose setting equals its
start is left as it is today.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from platctl.analysis.forecast.comparable_heats import DRAWS
from platctl.analysis.forecast.pass_chance import TESTS
from platctl.analysis.forecast.predictions import Forecast, Forecaster
from platctl.analysis.optimization.practice import Practice
from platctl.datasets.table import Variable, ranges_of
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.formula_reader import parse_formula
from platctl.plant.formulas import formula_name
from platctl.plant.names import element_of, is_carbon_equivalent
from platctl.plant.quantities import Step
from platctl.progress import Progress, silent
from platctl.registry.offsets import Standing

GRADE_DRAWS = 512

_NOVELTY_DRAWS = 16
_SMOOTHING_TESTS = 60


@dataclass(frozen=True, eq=False)
class Demand:
    """Limits, and the share of each billet's tests that must meet them all."""

    bounds: Floats  # (properties, 2), before the lab rounds
    share: float


@dataclass(frozen=True, eq=False)
class Figures:
    """How each candidate fares. A margin is in standard deviations, and met from 0 upwards."""

    settings: Floats
    margin: Floats  # (candidates, billets)
    smooth_margin: Floats  # the same, fit for taking slopes
    novelty: Floats  # (candidates, billets)
    value: Floats  # (candidates, properties), the mean of all billets


@dataclass(frozen=True, eq=False)
class Credit:
    """Which effects may count as a gain. The others count only where they do harm."""

    established: Mask  # (varied, properties)
    ideals: Floats  # (properties,) what a gain moves each towards


class Centres(NamedTuple):
    """The billets' median scenarios. Each is (billets, candidates, properties)."""

    value: Floats
    scale: Floats
    doubt: Floats  # multiplies the scale
    unproven: Floats  # the part of the value that may not be counted on


class Aims:
    """Billets, each with its scenarios for the unknown inputs, and for where the aims land."""

    def __init__(
        self,
        forecaster: Forecaster,
        x: Floats,
        grade: str | None,
        practice: Practice,
        progress: Progress = silent,
        *,
        made: bool = True,
        standing: Standing | None = None,
    ) -> None:
        """A row of blanks stands for the practice's heats. Values that were never `made`, as the
        typical sample's, are aims themselves."""
        self._progress, self.practice = progress, practice
        self.credit: Credit | None = None
        self.standing = standing or forecaster.standing(x[:1], [grade])
        self.forecaster, self.predictor = forecaster, forecaster.predictor.held(self.standing)
        self.x, self.varied, self.grade = x, practice.varied, grade
        peers, blank = forecaster.past.peers(grade), np.isnan(x)
        draws = (
            GRADE_DRAWS if blank.all() else DRAWS if (blank.any() or practice.misses.any()) else 1
        )
        # The heats of the practice that the draws take their misses from.
        self.donors: Integers = np.arange(draws) % len(practice.x)
        self._misses = _resized(practice.misses, self.donors)
        self._scenarios = [
            practice.x[self.donors]
            if lacks.all()
            else peers.draws(row[None], draws)[0]
            if lacks.any()
            else np.tile(row, (draws, 1))
            for row, lacks in zip(x, blank, strict=True)
        ]
        self._centres = np.array(
            [
                np.quantile(practice.x if blank.all() else drawn, 0.5, axis=0, method="lower")
                for drawn in self._scenarios
            ]
        )
        self.centre: Floats = np.quantile(self._centres, 0.5, axis=0, method="lower")
        means = self._centres[:, self.varied].mean(axis=0)
        self.start: Floats = np.array([float(f"{mean:.6g}") for mean in means])
        if blank.all():
            self._misses = practice.misses[self.donors]
            self._misses += ~practice.stated * (np.median(practice.x, 0)[self.varied] - self.start)
        # The varied inputs that keep their own values while they are left as they are.
        self.kept: Mask = made & ~(practice.stated & blank.all())
        follows = _followers(forecaster.model.inputs, self.varied)
        self._slopes = peers.slopes(self.varied) * follows * blank[:, None]
        names = [variable.name for variable in forecaster.model.inputs]
        equivalents = equivalent_slopes([names[column] for column in self.varied], names)
        self._slopes += equivalents * (self._centres > 0)[:, None]
        self._low, self._high = ranges_of(forecaster.model.inputs)
        self._members_at_start = self.predictor.members(self._centres)
        self._scale_at_start = self.predictor.predict(self._centres).scale
        self._usual_error = np.sqrt((forecaster.scatter.errors**2).mean(axis=1)).clip(1e-9)
        # Billets that are unlike the training heats whatever is chosen. They restrict no setting.
        self.unsupported: Mask = np.zeros(len(x), dtype=bool)

    def scenarios(self, billet: int, settings: Floats) -> Floats:
        """(candidates, draws, inputs)"""
        return self._set(billet, self._scenarios[billet], settings, self._misses)

    def landed(self, billet: int, settings: Floats) -> Floats:
        """(candidates, draws, varied): the varied inputs of those scenarios."""
        return self._landed(self._scenarios[billet], settings, self._misses)

    def novelty(self, billet: int, settings: Floats) -> Floats:
        """(candidates,): at most 1 where the training heats support most of the scenarios."""
        some = slice(None, None, max(len(self.donors) // _NOVELTY_DRAWS, 1))
        x = self._set(billet, self._scenarios[billet][some], settings, self._misses[some])
        novelty = self.predictor.novelty(x.reshape(-1, x.shape[2])).reshape(x.shape[:2])
        most: Floats = np.quantile(novelty, 0.75, axis=1)
        return most

    def at_centres(self, billets: list[int], settings: Floats) -> Centres:
        """A search finds the places where the model errs in its favour. The members disagree about
        the effect of a move to such a place, so doubt widens the scale by that standard error.
        Nor may a move gain by a smaller scale, which no verdict has tested."""
        x, shape = self.centres_at(billets, settings), (len(billets), len(settings), -1)
        found, members = self.predictor.predict(x), self.predictor.members(x)
        moves = members.reshape(len(members), *shape) - self._members_at_start[:, billets, None]
        error = np.nan_to_num(self.forecaster.model.standard_error(moves))
        value, scale = found.value.reshape(shape), found.scale.reshape(shape)
        least = np.maximum(scale, self._scale_at_start[billets, None])
        doubt = np.hypot(least, error / self._usual_error) / scale
        return Centres(value, scale, doubt, self._unproven(billets, settings, value))

    def centres_at(self, billets: list[int], settings: Floats) -> Floats:
        """(billets × candidates, inputs): the median scenarios, with every aim hit."""
        hit = np.zeros((1, len(self.varied)))
        return np.vstack([self._set(b, self._centres[[b]], settings, hit)[:, 0] for b in billets])

    def forecast(self, setting: Floats, bounds: Floats) -> tuple[int, Forecast]:
        """The riskiest billet, and one row for all: mean values, outer bounds, least chances."""
        billets = list(range(len(self.x)))
        centres, x = self.at_centres(billets, setting[None]), self.x.copy()
        left = (setting == self.start) & self.kept & ~np.isnan(x[:, self.varied])
        x[:, self.varied] = np.where(left, x[:, self.varied], setting)
        each = Forecast.joined(
            [
                self.forecaster.summary(
                    x[[b]],
                    self.grade,
                    replace(self.standing, shift=self.standing.shift - centres.unproven[b]),
                    self.scenarios(b, setting[None]),
                    bounds[None],
                    doubt=centres.doubt[b],
                )
                for b in billets
            ]
        )
        riskiest = int(np.nan_to_num(each.chance).argmin())
        mean = replace(each.take([riskiest]), value=each.value.mean(axis=0, keepdims=True))
        return riskiest, mean.spanning(each, np.zeros(len(x), dtype=int))

    def _unproven(self, billets: list[int], settings: Floats, value: Floats) -> Floats:
        """What `value` gains by effects that are not established."""
        gains = np.zeros(value.shape)
        if self.credit is None:
            return gains
        moved, ideals = (settings != self.start).any(axis=0), self.credit.ideals
        counted = self.credit.established | ~moved[:, None] | (ideals == 0)
        for own in np.unique(counted.T[~counted.all(axis=0)], axis=0):
            x = self.centres_at(billets, np.where(own, settings, self.start))
            proven = self.predictor.values(x).reshape(value.shape)
            better = (own == counted.T).all(axis=1) & (abs(value - ideals) < abs(proven - ideals))
            gains = np.where(better, value - proven, gains)
        return gains

    def _landed(self, drawn: Floats, settings: Floats, misses: Floats) -> Floats:
        least = np.where(self._low[self.varied] >= 0, 0, -np.inf)
        left = ((settings == self.start) & self.kept)[:, None]
        return np.where(left, drawn[:, self.varied], np.maximum(settings[:, None] + misses, least))

    def _set(self, billet: int, drawn: Floats, settings: Floats, misses: Floats) -> Floats:
        self._progress("Searching", 0, None)  # every step of a search comes through here
        landed = self._landed(drawn, settings, misses)
        x: Floats = drawn + (landed - drawn[:, self.varied]) @ self._slopes[billet]
        x = np.where(np.isnan(self.x[billet]), x.clip(self._low, self._high), x)
        x[..., self.varied] = landed
        return x


class Anchor:
    """Every scenario, run at one setting.

    At another setting, a billet's scenarios are taken to move as its median one does. That is exact
    at the anchor, and everywhere for a billet with one scenario.
    """

    def __init__(self, aims: Aims, setting: Floats) -> None:
        self.aims, self.setting = aims, setting
        self.billets = list(range(len(aims.x)))
        self._value, self._scale, *_ = aims.at_centres(self.billets, setting[None])
        scatter = aims.forecaster.scatter
        drawn = [aims.scenarios(b, setting[None]) for b in self.billets]
        found = [aims.predictor.predict(x[0]) for x in drawn]
        # Each (billets, properties, TESTS).
        self._true = np.vstack([scatter.tests(f.value[None], 0 * f.scale[None]) for f in found])
        self._errors = np.vstack(
            [
                scatter.tests(0 * f.value[None], f.scale[None], x)
                for f, x in zip(found, drawn, strict=True)
            ]
        )
        self._scales = [f.scale[None] for f in found]
        terms = [term.column for tail in scatter.tails for term in tail.terms]
        self._tails_move = bool(np.isin(terms, aims.varied).any())
        self._spread = (self._true + self._errors).std(axis=2).mean(axis=0).clip(1e-12)
        self._mean = self._true.mean(axis=(0, 2))

    def figures(self, billets: list[int], settings: Floats, demand: Demand) -> Figures:
        value, scale, doubt, unproven = self.aims.at_centres(billets, settings)
        shift = value - unproven - self._value[billets]
        stretch = scale * doubt / self._scale[billets]
        margins = [
            self._margins(
                b, shift[at], stretch[at, ..., None] * self._errors_at(b, settings), demand
            )
            for at, b in enumerate(billets)
        ]
        novelty = [self.aims.novelty(b, settings) * ~self.aims.unsupported[b] for b in billets]
        exact, smooth = np.transpose(margins, (1, 2, 0))
        return Figures(settings, exact, smooth, np.transpose(novelty), self._mean + shift.mean(0))

    def _errors_at(self, billet: int, settings: Floats) -> Floats:
        """(candidates or 1, properties, TESTS). A varied input may make far misses likelier."""
        if not self._tails_move:
            return self._errors[[billet]]
        scale = self._scales[billet].repeat(len(settings), axis=0)
        return self.aims.forecaster.scatter.tests(
            0 * scale, scale, self.aims.scenarios(billet, settings)
        )

    def _margins(self, billet: int, shift: Floats, errors: Floats, demand: Demand) -> Floats:
        """(2, candidates): the margin of the worst test that must pass, and of those around it."""
        worst = np.full((len(shift), TESTS), 1e6)
        for at in np.flatnonzero(np.isfinite(demand.bounds).any(axis=1)):
            tests = self._true[billet, at] + shift[:, at, None] + errors[:, at]
            low, high = demand.bounds[at]
            np.minimum(worst, np.minimum(tests - low, high - tests) / self._spread[at], out=worst)
        may_fail = min(int((1 - demand.share) * TESTS), TESTS - 1)
        around = min(may_fail, _SMOOTHING_TESTS)
        worst = np.sort(worst.astype(np.float32), axis=1)
        near = worst[:, may_fail - around : may_fail + around + 1]
        return np.array([worst[:, may_fail], near.mean(axis=1, dtype=float)])


def _resized(misses: Floats, donors: Integers) -> Floats:
    """The donors' misses, with the mean and the spread of all."""
    some = misses[donors] - misses[donors].mean(axis=0)
    spread = some.std(axis=0)
    return np.asarray(misses.mean(0) + some * misses.std(0) / np.where(spread > 0, spread, np.inf))


def equivalent_slopes(varied: list[str], inputs: list[str]) -> Floats:
    """(varied, inputs): how far a recorded carbon equivalent follows a varied element. The plant's
    own formula is unknown, so it is the built-in one of that name, or else CEV."""
    slopes = np.zeros((len(varied), len(inputs)))
    elements = np.array([element_of(name) or "" for name in varied], dtype=str)
    for at, recorded in enumerate(inputs):
        if is_carbon_equivalent(recorded):
            formula = parse_formula(formula_name(recorded, {}) or "CEV", {})
            slopes[:, at] = formula.value({name: elements == name for name in formula.names})
    return slopes


def _followers(inputs: tuple[Variable, ...], varied: Integers) -> Mask:
    """(varied, inputs): which unknown inputs may go along with a varied one.

    A hotter furnace makes a hotter bar. But nothing moves an earlier step, nor one whose place is
    unknown, and elements that went together in the past did so by the melt shop's choice.
    """
    order = np.array([list(Step).index(Step(variable.step)) for variable in inputs])
    placed = np.array([variable.step not in (Step.COMPOSITION, Step.OTHER) for variable in inputs])
    follows: Mask = placed[varied, None] & placed & (order >= order[varied, None])
    return follows
