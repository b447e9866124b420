"""The best settings that meet every limit together, or what stands in their way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from platctl.analysis.forecast.pass_chance import bounds_of
from platctl.analysis.forecast.predictions import Forecast
from platctl.analysis.optimization.aims import Aims, Demand
from platctl.analysis.optimization.region import OFF_LIMIT, Region
from platctl.analysis.optimization.search import Goal, Search
from platctl.errors import Code, PlatctlError, listing
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.specs import Limit, Limits, percent

# After the best proposal come the best with these shares of its risk.
_SAFER = (0.5, 0.2)
_AMPLE_MARGIN = 0.3


class InfeasibleError(PlatctlError):
    """No setting will do. Where limits are the cause, `fields["blocking"]` lists them."""

    code = Code.INFEASIBLE


class BlockedError(InfeasibleError):
    """Limits are the cause. The `setting` comes closest to the `demand` of those that block."""

    setting: Floats
    demand: Demand
    chance: float  # the best that was found of meeting every limit


@dataclass(frozen=True, eq=False)
class Proposal:
    setting: Floats
    billet: int  # the riskiest
    forecast: Forecast


def savings(settings: Floats, start: Floats, prices: Floats, counted: Mask) -> Floats:
    """(candidates,). An input that is not `counted` can cost more, but never saves."""
    each = (start - settings) * prices
    return np.asarray(np.where(counted, each, np.minimum(each, 0)).sum(axis=1))


def cost_goal(start: Floats, prices: Floats, counted: Mask) -> Goal:
    return lambda found: -savings(found.settings, start, prices, counted)


def property_goal(position: int, sign: int) -> Goal:
    """Minimise a property, or with the sign -1 maximise it."""
    return lambda found: sign * found.value[:, position]


def propose(
    aims: Aims, region: Region, limits: Limits, goals: Sequence[Goal], confidence: float
) -> list[Proposal]:
    """Best first. Two goals give their Pareto front."""
    search, demand = Search(aims, region), _demand(aims, limits, confidence)
    bounds = bounds_of(aims.forecaster.model.properties, limits)
    safest = search.safest(demand, _AMPLE_MARGIN)
    safe = safest.settings[0]
    if aims.unsupported.all() or safest.novelty.max() > 1 or region.room(safe[None]).min() < 0:
        raise _out_of_reach(aims, region, safe, bounds)
    if not search.allowed(safest):
        raise _obstacle(aims, search, limits, confidence, safe)
    if len(goals) > 1:
        settings = search.front(goals, demand, safe)
    else:
        stricter = (_demand(aims, limits, 1 - share * (1 - confidence)) for share in _SAFER)
        settings = search.ever_safer(
            goals[0], [demand, *(d for d in stricter if d.share < 1)], safe
        )
    distinct = {setting.tobytes(): setting for setting in settings}.values()
    return [Proposal(setting, *aims.forecast(setting, bounds)) for setting in distinct]


def undominated(scores: Floats) -> list[int]:
    """The rows that no other matches in every score, where less is better; best first."""
    kept: list[int] = []
    for row in np.lexsort(scores.T[::-1]).tolist():
        if not (scores[kept] <= scores[row]).all(axis=1).any():
            kept.append(row)
    return kept


def _demand(aims: Aims, limits: Limits, confidence: float) -> Demand:
    scatter, bounds = aims.forecaster.scatter, bounds_of(aims.forecaster.model.properties, limits)
    share = scatter.share_needed(confidence, bounds) if limits else 1.0
    return Demand(scatter.unrounded(bounds), share)


def _out_of_reach(aims: Aims, region: Region, safe: Floats, bounds: Floats) -> InfeasibleError:
    steel = aims.forecaster.words.steel
    rooms = region.room(np.array([safe, region.rounded(aims.start[None])[0]]))[:, 1:].min(axis=0)
    broken = [r.constraint.text for r, room in zip(region.rules, rooms, strict=True) if room < 0]
    if broken and not aims.unsupported.all():
        return InfeasibleError(
            f"{' and '.join(broken)} {'blocks' if len(broken) == 1 else 'block'}: no aim near the"
            f" training {steel}s keeps {1 - OFF_LIMIT:.0%} of the {steel}s inside.",
            "Relax that, add more of its parameters to `vary=`, or state a smaller `scatter=`.",
            argument="constraints",
            blocking=broken,
        )
    causes = aims.forecast(safe, bounds)[1].causes[0]
    names = [v.name for v, c in zip(aims.forecaster.model.inputs, causes, strict=True) if c]
    why = f", because of {listing(names)}" if names else ""
    return InfeasibleError(
        f"No setting in these ranges is like the training {steel}s{why}.",
        f"Check the {steel}'s values, or train on {steel}s like this one.",
        argument="vary",
    )


def _obstacle(
    aims: Aims, search: Search, limits: Limits, confidence: float, safe: Floats
) -> BlockedError:
    """Name the limit that cannot be met even alone, else those that cannot be met together."""
    model = aims.forecaster.model

    def chance(setting: Floats, of: Limits) -> float:
        return float(aims.forecast(setting, bounds_of(model.properties, of))[1].chance[0])

    def at_best(of: Limits, setting: Floats) -> tuple[float, Floats]:
        # The widest margin at one level of chance is not quite the best chance.
        likeliest = search.safest(_demand(aims, of, max(chance(setting, of), 0.05))).settings[0]
        best, *values = max((chance(s, of), *s) for s in (setting, likeliest))
        return best, np.array(values)

    def blocked(blocking: list[str], of: Limits, setting: Floats) -> BlockedError:
        best, setting = at_best(of, setting)
        names = (model.inputs[column].name for column in aims.varied)
        place = listing(f"{name}={value:g}" for name, value in zip(names, setting, strict=True))
        how, which = " blocks: its best chance", "it"
        if len(blocking) > 1:
            how, which = " block each other: the best chance of meeting all", "one"
        error = BlockedError(
            f"No setting meets every requirement with {100 * confidence:g}% probability."
            f" {' and '.join(blocking)}{how} is {percent(best)}, at {place}.",
            f"Relax {which}.",
            argument="require",
            blocking=blocking,
        )
        error.setting, error.demand = setting, _demand(aims, of, confidence)
        error.chance = max(chance(setting, limits), chance(safe, limits))
        return error

    ends = {
        end.text(name): {name: end}
        for name, limit in limits.items()
        for end in (Limit(low=limit.low), Limit(high=limit.high))
        if end != Limit()
    }
    risks = {text: 1 - chance(safe, end) for text, end in ends.items()}
    ranked = sorted(risks, key=risks.__getitem__, reverse=True)
    for text in (text for text in ranked if risks[text] > 1 - confidence):
        alone = search.safest(_demand(aims, ends[text], confidence), _AMPLE_MARGIN)
        if not search.allowed(alone):
            return blocked([text], ends[text], alone.settings[0])
    rivals = [
        text for text in ranked if risks[text] >= 0.1 * risks[ranked[0]] or text in ranked[:2]
    ]
    return blocked(rivals, limits, safe)
