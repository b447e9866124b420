"""What would become of a heat's billets if some inputs were set to chosen values.

`settings` is (candidates, varied inputs), in physical units.
"""

from dataclasses import dataclass, replace

import numpy as np

from platctl.analysis.forecast.comparable_heats import DRAWS
from platctl.analysis.forecast.pass_chance import TESTS
from platctl.analysis.forecast.predictions import Forecast, Forecaster
from platctl.datasets.table import Variable, ranges_of
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.quantities import Step
from platctl.progress import Progress, silent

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


class Aims:
    """Billets, each with its scenarios for the inputs that are neither known nor varied."""

    def __init__(
        self,
        forecaster: Forecaster,
        x: Floats,
        grade: str | None,
        varied: Integers,
        progress: Progress = silent,
    ) -> None:
        self._progress = progress
        self.standing = forecaster.standing(x[:1], [grade])
        self.forecaster, self.predictor = forecaster, forecaster.predictor.held(self.standing)
        self.x, self.varied, self._grade = x, varied, grade
        peers, blank = forecaster.past.peers(grade), np.isnan(x)
        self._scenarios = [
            peers.draws(row[None], GRADE_DRAWS if lacks.all() else DRAWS)[0]
            if lacks.any()
            else row[None]
            for row, lacks in zip(x, blank, strict=True)
        ]
        self._centres = np.array(
            [np.quantile(drawn, 0.5, axis=0, method="lower") for drawn in self._scenarios]
        )
        follows = _followers(forecaster.model.inputs, varied)
        self._slopes = peers.slopes(varied) * follows * blank[:, None]
        self._low, self._high = ranges_of(forecaster.model.inputs)
        self._members_at_start = self.predictor.members(self._centres)
        self._usual_error = np.sqrt((forecaster.scatter.errors**2).mean(axis=1)).clip(1e-9)
        self.start: Floats = self._centres[:, varied].mean(axis=0)
        # Billets that are unlike the training heats whatever is chosen. They restrict no setting.
        self.unsupported: Mask = np.zeros(len(x), dtype=bool)

    def scenarios(self, billet: int, settings: Floats) -> Floats:
        """(candidates, draws, inputs)"""
        return self._set(billet, self._scenarios[billet], settings)

    def novelty(self, billet: int, settings: Floats) -> Floats:
        """(candidates,): at most 1 where the training heats support most of the scenarios."""
        drawn = self._scenarios[billet]
        x = self._set(billet, drawn[:: max(len(drawn) // _NOVELTY_DRAWS, 1)], settings)
        novelty = self.predictor.novelty(x.reshape(-1, x.shape[2])).reshape(x.shape[:2])
        most: Floats = np.quantile(novelty, 0.75, axis=1)
        return most

    def at_centres(self, billets: list[int], settings: Floats) -> tuple[Floats, Floats, Floats]:
        """Value, scale and doubt, each (billets, candidates, properties), in median scenarios.

        A search finds the places where the model errs in its favour. The members disagree about
        the effect of a move to such a place, so doubt widens the scale by that standard error.
        """
        x = np.vstack([self._set(b, self._centres[b, None], settings)[:, 0] for b in billets])
        found, members = self.predictor.predict(x), self.predictor.members(x)
        shape = len(billets), len(settings), -1
        moves = members.reshape(len(members), *shape) - self._members_at_start[:, billets, None]
        error = np.nan_to_num(self.forecaster.model.standard_error(moves))
        scale = found.scale.reshape(shape)
        return found.value.reshape(shape), scale, np.hypot(1, error / (scale * self._usual_error))

    def forecast(self, setting: Floats, bounds: Floats) -> tuple[int, Forecast]:
        """The riskiest billet, and one row for all: mean values, outer bounds, least chances."""
        billets = list(range(len(self.x)))
        doubt = self.at_centres(billets, setting[None])[2]
        x = self.x.copy()
        x[:, self.varied] = setting
        each = Forecast.joined(
            [
                self.forecaster.summary(
                    x[[b]],
                    self._grade,
                    self.standing,
                    self.scenarios(b, setting[None]),
                    bounds[None],
                    doubt=doubt[b],
                )
                for b in billets
            ]
        )
        riskiest = int(np.nan_to_num(each.chance).argmin())
        mean = replace(each.take([riskiest]), value=each.value.mean(axis=0, keepdims=True))
        return riskiest, mean.spanning(each, np.zeros(len(x), dtype=int))

    def _set(self, billet: int, drawn: Floats, settings: Floats) -> Floats:
        self._progress("Searching", 0, None)  # every step of a search comes through here
        x: Floats = drawn + (settings[:, None] - drawn[:, self.varied]) @ self._slopes[billet]
        x = np.where(np.isnan(self.x[billet]), x.clip(self._low, self._high), x)
        x[..., self.varied] = settings[:, None]
        return x


class Anchor:
    """Every scenario, run at one setting.

    At another setting, a billet's scenarios are taken to move as its median one does. That is exact
    at the anchor, and everywhere for a billet with no unknown input.
    """

    def __init__(self, aims: Aims, setting: Floats) -> None:
        self.aims, self.setting = aims, setting
        self.billets = list(range(len(aims.x)))
        self._value, self._scale, _ = aims.at_centres(self.billets, setting[None])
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
        self._spread = (self._true + self._errors).std(axis=2).mean(axis=0).clip(1e-12)
        self._mean = self._true.mean(axis=(0, 2))

    def figures(self, billets: list[int], settings: Floats, demand: Demand) -> Figures:
        value, scale, doubt = self.aims.at_centres(billets, settings)
        shift, stretch = value - self._value[billets], scale * doubt / self._scale[billets]
        margins = [self._margins(b, shift[at], stretch[at], demand) for at, b in enumerate(billets)]
        novelty = [self.aims.novelty(b, settings) * ~self.aims.unsupported[b] for b in billets]
        exact, smooth = np.transpose(margins, (1, 2, 0))
        return Figures(settings, exact, smooth, np.transpose(novelty), self._mean + shift.mean(0))

    def _margins(self, billet: int, shift: Floats, stretch: Floats, demand: Demand) -> Floats:
        """(2, candidates): the margin of the worst test that must pass, and of those around it."""
        worst = np.full((len(shift), TESTS), 1e6)
        for at in np.flatnonzero(np.isfinite(demand.bounds).any(axis=1)):
            tests = self._true[billet, at] + shift[:, at, None]
            tests += stretch[:, at, None] * self._errors[billet, at]
            low, high = demand.bounds[at]
            np.minimum(worst, np.minimum(tests - low, high - tests) / self._spread[at], out=worst)
        may_fail = min(int((1 - demand.share) * TESTS), TESTS - 1)
        around = min(may_fail, _SMOOTHING_TESTS)
        worst = np.sort(worst.astype(np.float32), axis=1)
        near = worst[:, may_fail - around : may_fail + around + 1]
        return np.array([worst[:, may_fail], near.mean(axis=1, dtype=float)])


def _followers(inputs: tuple[Variable, ...], varied: Integers) -> Mask:
    """(varied, inputs): which unknown inputs may go along with a varied one.

    A hotter furnace makes a hotter bar. But nothing moves an earlier step, and elements that went
    together in the past did so by the melt shop's choice.
    """
    order = np.array([list(Step).index(Step(variable.step)) for variable in inputs])
    leads = order[varied, None]
    follows: Mask = (leads > list(Step).index(Step.COMPOSITION)) & (order >= leads)
    return follows
