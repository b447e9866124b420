"""The shift of one property's mean, in parts that add up to it, each with its doubt."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtr

from platctl.analysis.explanation.paired_shares import PairedShares
from platctl.analysis.explanation.periods import Estimate, Periods
from platctl.numerics.arrays import Floats, Mask
from platctl.numerics.factors import normal_factor
from platctl.registry.model import Model

Verdict = Literal["clear", "possible", "chance"]
Kind = Literal["parameter", "grade", "unexplained", "unmodelled"]

FALSE_ALARM = 0.01
_FALSE_AMONG_PARAMETERS = 0.05
_FALSE_MIX = 0.001  # grades lie so far apart that a chance mix would outrank any true cause
_LEAST_EFFECT = 0.05  # of the property's standard deviation; with enough heats any is significant


@dataclass(frozen=True, eq=False)
class Walk:
    """A model's shares, and the rows that it is for."""

    model: Model
    rows: Mask
    paired: PairedShares
    # (rows, properties) by the members that never learned from the row's heat. The whole model's
    # errors are smaller on the heats that it learned, and would make later ones look unusual.
    unseen: Floats

    def column(self, name: str) -> int | None:
        names = [variable.name for variable in self.model.properties]
        return names.index(name) if name in names else None


@dataclass(frozen=True)
class Part:
    kind: Kind
    estimate: Estimate
    verdict: Verdict | None
    parameter: str | None = None
    may_lead: bool = True  # where nothing is more than chance


@dataclass(frozen=True)
class Shift:
    total: Estimate
    same_mix: Estimate  # the total less the grade mix
    spread: float  # of the earlier heats, within their steels
    parts: list[Part]  # the leading one first

    @property
    def has_moved(self) -> bool:
        """Whether it, or any part of it, is more than chance."""
        return bool(self.strength) or "clear" in map(verdict_on, (self.total, self.same_mix))

    @property
    def strength(self) -> float:
        """The largest part that is more than chance, in standard deviations; 0 without one."""
        sizes = [abs(part.estimate.size) for part in self.parts if part.verdict == "clear"]
        return max(sizes, default=0) / (self.spread or 1)


def verdict_on(estimate: Estimate, false_alarm: float = FALSE_ALARM) -> Verdict | None:
    """`possible` lies outside its 90% interval, as one in ten does by chance."""
    if np.isnan(estimate.reach):
        return None
    if abs(estimate.size) <= max(estimate.reach, 1e-9):
        return "chance"
    return "clear" if estimate.p_value < false_alarm else "possible"


def split_shift(
    name: str, y: Floats, periods: Periods, walks: Sequence[Walk], inflation: Mapping[str, float]
) -> Shift:
    """`inflation` is how much each input's campaigns add to the variance of its mean."""
    matched, spread, parts = periods.at_same_mix(), periods.spread(y), []
    same_mix = matched.estimate(matched.apart(y), matched.difference(y))
    total = same_mix
    if len(np.unique(periods.steels[periods.weights > 0])) > 1:
        total = periods.estimate(y)
        parts.append(_grade_mix(periods, matched, periods.usual(y), spread))
    fitting = [(walk, at) for walk in walks if (at := walk.column(name)) is not None]
    modelled = np.any([np.zeros(len(y), dtype=bool), *(walk.rows for walk, _ in fitting)], axis=0)
    if matched.only(modelled).share:
        parts += _by_models(y, matched.only(modelled), fitting, inflation, spread)
    if (others := matched.only(~modelled)).share:
        rest = others.estimate(others.apart(y), others.difference(y))
        parts.append(Part("unmodelled", rest, verdict_on(rest), may_lead=_may_lead(rest)))
    if not parts:
        parts.append(Part("unexplained", total, verdict_on(total)))
    return Shift(total, same_mix, spread, sorted(parts, key=_precedence))


def _grade_mix(periods: Periods, matched: Periods, usual: Floats, spread: float) -> Part:
    by_heat = np.bincount(2 * periods.heats + periods.later, periods.contrast - matched.contrast)
    mix = periods.estimate(usual, doubt=spread**2 * float(by_heat @ by_heat))
    # Where grades run in campaigns, another mix is usual, and is still why the mean moved.
    by_lot = normal_factor(1 - FALSE_ALARM) * periods.plain_variance(usual) ** 0.5
    may_lead = abs(mix.size) > by_lot or _may_lead(mix)
    return Part("grade", mix, verdict_on(mix, _FALSE_MIX), may_lead=may_lead)


def _by_models(
    y: Floats,
    matched: Periods,
    fitting: Sequence[tuple[Walk, int]],
    inflation: Mapping[str, float],
    spread: float,
) -> list[Part]:
    sizes, doubts = defaultdict[str, float](float), defaultdict[str, float](float)
    effects = defaultdict[str, Floats](lambda: np.zeros(len(y)))
    errors, whole_doubt = y.copy(), 0.0
    for walk, column in fitting:
        shares = walk.paired.shares(matched.take(walk.rows), column)
        by_member = np.vstack([shares, shares.sum(axis=0)])[:, 1:].T
        widened = walk.model.margin(0.9) / matched.reach(1) * walk.model.standard_error(by_member)
        *own, whole = np.nan_to_num(widened) ** 2
        whole_doubt += whole
        errors[walk.rows] -= walk.unseen[:, column]
        for at, variable in enumerate(walk.model.inputs):
            sizes[variable.name] += shares[at, 0]
            doubts[variable.name] += own[at]
            effects[variable.name][walk.rows] = walk.paired.effect(at, column)
    parts, freedom = [], matched.count(True) - 1
    for name, size in sizes.items():
        chance = inflation[name] * matched.plain_variance(matched.apart(effects[name]))
        p_value = 2 * stdtr(freedom, -abs(size) / np.sqrt(max(chance, 1e-300)))
        variance = chance + doubts[name]
        estimate = Estimate(size, variance, matched.reach(variance), p_value)
        is_slight = abs(size) < _LEAST_EFFECT * spread * matched.share
        false_alarm = min(_FALSE_AMONG_PARAMETERS / len(sizes), FALSE_ALARM)
        verdict = verdict_on(estimate, 0 if is_slight else false_alarm)
        parts.append(Part("parameter", estimate, verdict, name))
    size = matched.difference(y) - sum(sizes.values())
    rest = matched.estimate(matched.apart(errors), size, whole_doubt)
    return [*parts, Part("unexplained", rest, verdict_on(rest), may_lead=_may_lead(rest))]


def _may_lead(estimate: Estimate) -> bool:
    return verdict_on(estimate) in ("clear", "possible")


def _precedence(part: Part) -> tuple[int, float]:
    """By size, but what is more than chance leads, and the chance part of the rest comes last."""
    return 0 if part.verdict == "clear" else 1 if part.may_lead else 2, -abs(part.estimate.size)
