"""The cheapest mix at which a heat also passes its tests, and stays among the training heats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from platctl.analysis.forecast.predictions import Forecast, Forecaster
from platctl.analysis.optimization.aims import Aims, Anchor, Demand
from platctl.analysis.optimization.levers import Evidence, is_residual
from platctl.analysis.practice.trim.case import Case
from platctl.analysis.practice.trim.ladle import Ladle, Target
from platctl.analysis.practice.trim.mixing import Mixer, Wishes, cheapest_mix
from platctl.numerics.arrays import Floats
from platctl.plant.names import is_carbon_equivalent
from platctl.plant.specs import Limit
from platctl.progress import Progress
from platctl.registry.predictor import SLIGHT_EXCESS

_ROUNDS, _SECANTS = 4, 3
_CLOSE = 0.003  # above the confidence, where no cheaper mix is worth seeking
_HOPELESS = 0.08  # below it after the first round
_FAR_SHORT = 0.02  # of a wish's room
_LATER_REACH = 0.1
_NEARLY = 1.02
_INNER = 0.9  # the share of the grade's heats that have less of an element
_NO_GAIN = 0.001  # of a chance
_SPARE_MARGIN, _SPARE_NOVELTY = 0.003, 0.01
_PLAY = 1.002  # for an element that is forced above those heats, and must still be rounded
_TRUSTED = 0.03, np.inf  # among the training heats, novelty is only bumps
_WEIGHTS = 3000.0, 100.0  # being among the training heats comes before passing


@dataclass(frozen=True, eq=False)
class Mix:
    kg: Floats
    forecast: Forecast
    supported: bool  # by the training heats
    case: int = 0  # the one that this is for
    like_its_grade: bool = True

    def will_do(self, confidence: float) -> bool:
        return self.supported and self.chance >= confidence

    @property
    def chance(self) -> float:
        return float(self.forecast.chance[0])


def _merit(mix: Mix) -> tuple[bool, float]:
    return mix.supported, mix.chance


def _is_stranded(tried: Sequence[Mix], confidence: float) -> bool:
    """Whether none will do, though one outside the training heats comes near."""
    is_near = any(mix.chance > confidence - _HOPELESS and not mix.supported for mix in tried)
    return is_near and not any(mix.will_do(confidence) for mix in tried)


def worst(mixes: Sequence[Mix]) -> Mix:
    """Of one mix in several cases."""
    return min(mixes, key=_merit)


def inputs_after(forecaster: Forecaster, ladle: Ladle, x: Floats, kg: Floats) -> Floats:
    """`x` (inputs,) has the heat's values before the trim, and NaN for all that is not known."""
    values, inputs = dict(zip(ladle.names, ladle.after(kg), strict=True)), forecaster.model.inputs
    after = [values.get(variable.name, own) for variable, own in zip(inputs, x, strict=True)]
    return np.where(np.isnan(x), np.nan, after)


class TrimSearch:
    """It starts from the mix that the limits and the training range force. Whatever goes in beyond
    that must earn its place by an established effect."""

    def __init__(
        self,
        forecaster: Forecaster,
        ladle: Ladle,
        targets: Sequence[Target],
        x: Floats,
        cases: Sequence[Case],
        evidence: Evidence,
    ) -> None:
        """A mix must do in all the `cases`, which are of one grade."""
        grade, bounds = cases[0].grade, np.hstack([case.bounds for case in cases])
        self._forecaster, self._ladle, self._x = forecaster, ladle, x
        self._grade, self._cases, inputs = grade, cases, forecaster.model.inputs
        # A carbon equivalent follows the model's elements, and stands in for those that it lacks.
        follows = {"C", "Mn"} <= {variable.name for variable in inputs}
        self.columns = {
            v.name: at
            for at, v in enumerate(inputs)
            if v.name in ladle.names and not np.isnan(x[at])
            if not (follows and is_carbon_equivalent(v.name))
        }
        made, least = forecaster.past.peers(grade).x, {t.name: t.limit.low for t in targets}
        self._usual = {name: float(np.median(made[:, at])) for name, at in self.columns.items()}
        supplied = [name for name in self.columns if ladle.most({name: np.inf}).any()]
        self.residuals = [
            name
            for name, at in self.columns.items()
            if name in supplied
            and least.get(name, 0) <= 0
            and is_residual(inputs[at], max(self._usual[name], x[at]), made[:, at].std())
        ]
        refuted = {each.column for case in cases for each in case.refutations}
        self._decided = sorted(refuted - {*self.columns.values()})  # such as a typed temperature
        self._added = [name for name in supplied if name not in self.residuals]
        self.moving = [name for name in self._added if self.columns[name] not in refuted]
        self._established = {
            name: evidence.established(at, self.moving) & (name not in self.residuals)
            for name, at in self.columns.items()
        }
        limited = np.isfinite(bounds).any(axis=1)
        self.levers = [name for name in self.moving if self._established[name][limited].any()]
        self._most = np.full(len(ladle.prices), np.inf)  # kg
        self.floors = self._floors()
        self.targets = [*targets, *self.floors]
        self.forced = cheapest_mix(ladle, self.targets)

    def best(self, confidence: float, progress: Progress, *, widely: bool) -> Mix | None:
        """The cheapest mix that will do, or else the likeliest to pass. None where the limits keep
        the heat out of the training range.

        No element is raised past the grade's own heats, unless that alone stands in the way and
        the search may go `widely`.
        """
        if self.forced is None or not self.columns:
            return None
        aims = self._aims(self.forced, progress)
        own, every = (self._tops(self.forced, peers) for peers in (self._grade, None))
        found = self._undiluted(
            own, aims, self._judged(aims, self.forced), confidence, afresh=widely
        )
        values = self._ladle.values(found.kg)
        is_held = any(own[n] < min(every[n], _NEARLY * values[n]) for n in self.levers)
        if found.will_do(confidence) or not (widely and is_held):
            return found
        return replace(self._undiluted(every, aims, found, confidence), like_its_grade=False)

    def _undiluted(
        self,
        tops: dict[str, float],
        aims: Sequence[Aims],
        first: Mix,
        confidence: float,
        *,
        afresh: bool = False,
    ) -> Mix:
        """An addition that would do as well without its elements only dilutes. It is then held to
        what is forced, and the search starts again."""
        if first.will_do(confidence) or (forced := self.forced) is None:
            return first
        mixer, ladle = self._mixer(tops), self._ladle
        found = self._among(mixer, aims, first, confidence, afresh=afresh)
        for at in np.flatnonzero((found.kg > _NEARLY * forced) & np.isinf(self._most)).tolist():
            if not found.will_do(confidence):
                break
            thin = ladle.thinned(at, forced[at] / found.kg[at])
            if not thin.keeps(mixer.ends, found.kg):
                continue
            as_weight = self._judged(aims, found.kg, thin)
            if not as_weight.will_do(max(confidence, found.chance - _NO_GAIN)):
                continue
            less = np.where(np.arange(len(forced)) == at, forced, found.kg)
            without = self._judged(aims, less)
            if not (ladle.keeps(mixer.ends, less) and without.will_do(confidence)):
                self._most[at] = (1 + _NEARLY) / 2 * forced[at]
                return self._undiluted(tops, aims, first, confidence, afresh=afresh)
            found = without
        return found

    def _among(
        self, mixer: Mixer, aims: Sequence[Aims], first: Mix, confidence: float, *, afresh: bool
    ) -> Mix:
        """From a mix outside the training heats, no small step may lead back among them. So where
        only that stood in the way, the search starts again from the grade's usual analysis. With
        `afresh`, it also does wherever that analysis is better than all that it found."""
        tried = self._rounds(mixer, aims, first, confidence)
        stuck = max(tried, key=_merit)
        is_stranded = _is_stranded(tried, confidence)
        may_help = (afresh or is_stranded) and not stuck.will_do(confidence)
        if may_help and (kg := self._like_usual(mixer)) is not None:
            usual = self._judged(aims, kg)
            if is_stranded or _merit(usual) > _merit(stuck):
                tried += self._rounds(mixer, aims, usual, confidence)
            # The cheapest way leads to the same corner again, so the last try keeps off the edges.
            if _is_stranded(tried, confidence):
                inner = self._mixer(self._tops(kg, self._grade, _INNER))
                tried += self._rounds(inner, aims, usual, confidence)
        if not (passing := [mix for mix in tried if mix.will_do(confidence)]):
            return max(tried, key=_merit)
        best = min(passing, key=self._cost)
        if not (cheaper := [mix for mix in tried if self._cost(mix) < self._cost(best)]):
            return best
        return self._between(mixer, aims, max(cheaper, key=lambda m: m.chance), best, confidence)

    def _like_usual(self, mixer: Mixer) -> Floats | None:
        """The mix that comes nearest to it, as far as the limits allow."""
        ladle, usual = self._ladle, np.array([self._usual[name] for name in self.moving])
        at = [ladle.names.index(name) for name in self.moving]

        def rooms(kg: Floats) -> Floats:
            return np.asarray((ladle.after(kg)[:, at] - usual) / usual.clip(1e-9))

        wishes = Wishes(rooms, [_WEIGHTS[1]] * len(at), [np.inf] * len(at))
        return mixer.cheapest(ladle.nothing, wishes) if at else None

    def _rounds(
        self, mixer: Mixer, aims: Sequence[Aims], first: Mix, confidence: float
    ) -> list[Mix]:
        """Each round runs every scenario at the last mix, and goes on from there."""
        scatter, tried = self._forecaster.scatter, [first]
        demands = [
            Demand(scatter.unrounded(case.bounds), scatter.share_needed(confidence, case.bounds))
            for case in self._cases
        ]
        weights, trusted = _WEIGHTS * len(aims), _TRUSTED * len(aims)
        for turn in range(_ROUNDS):
            last = tried[-1]
            anchors = [Anchor(own, self._settings(last.kg)) for own in aims]
            rooms = partial(self._rooms, anchors, demands, _SPARE_MARGIN * 2**turn)
            wishes = Wishes(rooms, weights, trusted, _LATER_REACH if turn else 1)
            # In a small melt, rounding down can take back all that a round has gained.
            is_short = not any(mix.will_do(confidence) for mix in tried)
            kg = mixer.cheapest(last.kg, wishes, up=is_short and turn > 0)
            if is_short and kg is not None and (kg == last.kg).all() and not turn:
                kg = mixer.cheapest(last.kg, wishes, up=True)
            if kg is None or (kg == last.kg).all():
                break
            tried.append(mix := self._judged(aims, kg))
            short = confidence - mix.chance
            if mix.supported and -_CLOSE <= short <= 0:
                break
            is_far = short > _HOPELESS / 4**turn + _CLOSE or not mix.supported
            if is_far and rooms(kg[None]).min() < -_FAR_SHORT:
                break
        return tried

    def _between(
        self, mixer: Mixer, aims: Sequence[Aims], less: Mix, enough: Mix, confidence: float
    ) -> Mix:
        """Where the scenarios do not move together, a round misses. Secants close in from both
        sides."""
        for _ in range(_SECANTS):
            if enough.chance - confidence <= _CLOSE:
                break
            if self._cost(enough) < _NEARLY * self._cost(less) and not less.supported:
                break
            share = 0.5
            if less.chance < confidence:
                low, aim, high = ndtri([less.chance, confidence + _CLOSE / 2, enough.chance])
                share = max((aim - low) / (high - low), share * (not less.supported))
            kg = mixer.rounded(less.kg + (enough.kg - less.kg) * share)
            if kg is None:
                break
            mix = self._judged(aims, kg)
            less, enough = (less, mix) if mix.will_do(confidence) else (mix, enough)
        return enough

    def _cost(self, mix: Mix) -> float:
        return float(mix.kg @ self._ladle.prices)

    def _floors(self) -> list[Target]:
        """An element under its training range is raised into it, unless it is of no account."""
        floors = []
        for name in self._added:
            variable = self._forecaster.model.inputs[at := self.columns[name]]
            is_far = self._x[at] < variable.low - SLIGHT_EXCESS * (variable.high - variable.low)
            if is_far or name in self.levers:
                floors.append(Target(name, Limit(low=variable.low)))
        return floors

    def _tops(self, forced: Floats, peers: str | None, share: float = 1.0) -> dict[str, float]:
        made, start = self._forecaster.past.peers(peers).x, self._ladle.values(forced)
        return {
            n: float(max(np.quantile(made[:, at], share), _PLAY * start[n]))
            for n, at in self.columns.items()
        }

    def _mixer(self, tops: dict[str, float]) -> Mixer:
        ladle = self._ladle
        # An element without an established effect may still bring a lean heat among the others.
        wanted = {
            name: (tops if name in self.levers else self._usual)[name] for name in self.moving
        }
        most = np.maximum(ladle.most(wanted), ladle.most(ladle.wanted(self.targets)))
        # A residual that comes along with an addition is bounded too.
        raised = (ladle.brings[most > 0] > ladle.analysis).sum(axis=0)
        ceilings = [Target(n, Limit(high=tops[n])) for n in tops if raised[ladle.names.index(n)]]
        return Mixer(ladle, [*self.targets, *ceilings], np.minimum(most, self._most))

    def _aims(self, forced: Floats, progress: Progress) -> list[Aims]:
        x = inputs_after(self._forecaster, self._ladle, self._x, forced)
        counted = {at: self._established[name] for name, at in self.columns.items()}
        counted |= dict.fromkeys(self._decided, np.ones(len(self._cases[0].bounds), dtype=bool))
        return [case.aims(x, counted, progress) for case in self._cases]

    def _settings(self, kg: Floats, ladle: Ladle | None = None) -> Floats:
        ladle = ladle or self._ladle
        after = ladle.after(kg)[..., [ladle.names.index(name) for name in self.columns]]
        decided = np.broadcast_to(self._x[self._decided], (*kg.shape[:-1], len(self._decided)))
        return np.concatenate([after, decided], axis=-1)

    def _rooms(
        self, anchors: Sequence[Anchor], demands: Sequence[Demand], spare: float, kg: Floats
    ) -> Floats:
        """The smooth margin gives the slopes, and the exact one the level."""
        rooms = []
        for anchor, demand in zip(anchors, demands, strict=True):
            found = anchor.figures([0], self._settings(kg), demand)
            margin = found.smooth_margin - found.smooth_margin[0] + found.margin[0]
            rooms += [1 - _SPARE_NOVELTY - found.novelty, margin - spare]
        return np.hstack(rooms)

    def _judged(self, aims: Sequence[Aims], kg: Floats, ladle: Ladle | None = None) -> Mix:
        """In the case where it fares worst."""
        setting, inputs, each = self._settings(kg, ladle), self._forecaster.model.inputs, []
        for at, (own, case) in enumerate(zip(aims, self._cases, strict=True)):
            forecast = own.forecast(setting, case.bounds)[1]
            is_far = (
                max(v.low - value, value - v.high) > SLIGHT_EXCESS * (v.high - v.low)
                for v, value in zip(inputs, forecast.x[0], strict=True)
            )
            novelty = float(own.novelty(0, setting[None])[0])
            each.append(Mix(kg, forecast, not any(is_far) and novelty <= 1, at))
        return worst(each)
