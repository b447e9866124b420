"""What a change does to the properties, and to the share of tests that fail."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from platctl.analysis.quality.screening.changes import Change
from platctl.analysis.quality.screening.stretches import LEAST_NEW
from platctl.datasets.matrix import fill_blanks
from platctl.decisions.quality.history.limits import limits_of
from platctl.decisions.quality.history.models import Modelled
from platctl.decisions.quality.review.changes.watched import Watched
from platctl.decisions.quality.review.period import Period
from platctl.numerics.arrays import Floats, Integers

_WORTH_SAYING = 0.2  # standard deviations of a single test
# Against further failures: fewer ones, and those at limits three standard deviations away, which
# stand in where a plant has none, and otherwise settle ties.
_FEWER, _NO_LIMITS, _TIES = 0.25, 0.5, 0.02
_MOST_ROWS = 400


@dataclass(frozen=True, eq=False)
class Effect:
    """What a change means for one limited or tested quantity.

    Attributes:
        shift: Of its mean, and `widening` the factor on the scatter of its tests.
        before: The share of its tests that should fail, and `after` that with the change. Both
            are None without limits.
        by_model: Else it is the quantity itself that changed, or a slope of the past.
    """

    of: Watched
    shift: float
    widening: float
    sd: float
    before: float | None
    after: float | None
    stake: float
    by_model: bool = False

    def measured(self, heats: Integers) -> float | None:
        """How far these heats' results lay from the usual."""
        gaps = self.of.found.gaps[heats]
        return float(np.nanmean(gaps)) if (~np.isnan(gaps)).sum() >= LEAST_NEW else None


@dataclass(frozen=True, eq=False)
class Move:
    """A change with its `own` effect, and a parameter's `effects` on properties, largest first."""

    watched: Watched
    change: Change
    own: Effect | None
    effects: list[Effect]
    stake: float
    is_model_input: bool = False

    @property
    def heats(self) -> Integers:
        return self.change.stretch.heats


def weighed(
    period: Period,
    watched: Watched,
    change: Change,
    properties: Sequence[Watched],
    models: Sequence[Modelled],
) -> Move:
    heats, is_level = change.stretch.heats, change.kind == "level"
    shift = change.size if is_level else 0.0
    added = 0.0 if is_level else change.spread * (change.size**2 - 1) ** 0.5
    by_label = {each.label: each for each in properties}
    itself = by_label[watched.label] if watched.is_error else watched
    own = None if watched.text else _effect(period, itself, heats, shift, added)
    modelled = _model_slopes(period, watched, change, properties, models)
    found = (
        _effect(period, by_label[label], heats, slope * shift, slope * added, label in modelled)
        for label, slope in {**watched.slopes, **modelled}.items()
    )
    effects = [
        each
        for each in found
        if each and max(abs(each.shift) / each.sd, 2 * (each.widening - 1)) >= _WORTH_SAYING
    ]
    stakes = [each.stake for each in effects]
    if own:
        # An unlimited parameter matters through the properties alone.
        stakes.append(own.stake * (1 if watched.is_result or own.before is not None else 1e-3))
    share = 1.0 if change.grade is None else np.mean(period.grades[period.first :] == change.grade)
    effects.sort(key=lambda each: -each.stake)
    stake = float(share * min(sum(stakes), 1))
    return Move(watched, change, own, effects, stake, bool(modelled))


def _effect(
    period: Period, of: Watched, heats: Integers, shift: float, added: float, by_model: bool = False
) -> Effect | None:
    """On the earlier tests of the same grades, as these heats mix them, taken as normal."""
    grades, gaps = period.grades[period.places], of.values - of.found.usual
    wanted = np.bincount(period.grades[heats], minlength=period.grades.max() + 1)
    rows = ~period.inside & ~np.isnan(gaps) & (wanted[grades] > 0)
    grades, usual = grades[rows], of.found.usual[rows]
    tests = np.bincount(grades)[grades] if rows.any() else np.zeros(0)
    if (
        not rows.any()
        or not (sd := np.sqrt(np.bincount(grades, gaps[rows] ** 2)[grades] / tests)).any()
    ):
        return None
    weights = wanted[grades] / tests * (sd > 0)
    sd, limits = np.where(sd > 0, sd, 1), limits_of(period.history.where(rows), of.measure)

    def failing(low: Floats, high: Floats) -> tuple[float, float]:
        before, after = (
            float(np.average(ndtr((low - mean) / s) + ndtr((mean - high) / s), weights=weights))
            for mean, s in ((usual, sd), (usual + shift, np.hypot(sd, added)))
        )
        return before, after

    common = float(np.average(sd**2, weights=weights) ** 0.5)
    facts = of, shift, float(np.hypot(1, added / common)), common
    notional = float(np.diff(failing(usual - 3 * sd, usual + 3 * sd))[0])
    if not limits.limited.any():
        return Effect(*facts, None, None, _NO_LIMITS * notional, by_model)
    before, after = failing(limits.low, limits.high)
    stake = max(after - before, _FEWER * (before - after)) + _TIES * notional
    return Effect(*facts, before, after, stake, by_model)


def _model_slopes(
    period: Period,
    watched: Watched,
    change: Change,
    properties: Sequence[Watched],
    models: Sequence[Modelled],
) -> dict[str, float]:
    """By taking the change back in the heats that had it, with the model that fits most of them."""
    if watched.is_result or watched.text:
        return {}
    step = change.size if change.kind == "level" else change.spread
    fitted = [(each, np.isin(period.places[each.at], change.stretch.heats)) for each in models]
    slopes: dict[str, float] = {}
    for each, rows in sorted(fitted, key=lambda pair: pair[1].sum()):
        adviser, inputs = each.adviser, each.adviser.forecaster.model.inputs
        names = [variable.name for variable in inputs]
        if watched.measure.name not in names or not rows.any():
            continue
        x = fill_blanks(each.x[rows][-_MOST_ROWS:], inputs)[0]
        back = x - step * (np.array(names) == watched.measure.name)
        predictor = adviser.model.predictor.bare()
        effects = (predictor.values(x) - predictor.values(back)).mean(axis=0) / step
        skilled = set(adviser.properties) - set(adviser.unskilled)
        for of in properties:
            if of.measure.name in skilled and of.condition == adviser.model.record.tested_in:
                slopes[of.label] = float(effects[adviser.properties.index(of.measure.name)])
    return slopes
