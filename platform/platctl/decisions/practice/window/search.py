"""Finding a steel's widest window, or saying why it has none."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.analysis.practice.window.probes import Room
from platctl.analysis.practice.window.rounding import Stop, rounded_inward
from platctl.analysis.practice.window.widest import Domain, best_point, widest_box
from platctl.decisions.optimization.obstacles import other_levers
from platctl.decisions.optimization.varied import ranges_text
from platctl.decisions.practice.window.reach import DATA, GIVEN, Fence, Reach, tightest
from platctl.decisions.practice.window.steel import WindowSteel
from platctl.errors import invalid, listing
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Limit, percent
from platctl.progress import Progress

_MOST_PIECES = 8
_LEAST_CONFIDENCE = 0.5


@dataclass(frozen=True, eq=False)
class Found:
    box: Floats
    reach: Reach
    ends: list[list[str | None]]  # like the box: what keeps each side from going on


def widest_window(steel: WindowSteel, progress: Progress) -> Found:
    """Only where the grade's own heats allow none are those of the other grades drawn on."""
    if (pieces := math.prod(len(each.ranges) for each in steel.ground.varied)) > _MOST_PIECES:
        cause = f"The ranges of `vary=` make {pieces} combinations, and a window lies in one."
        raise invalid(cause, f"Give at most {_MOST_PIECES}.", "vary")
    found = _widest_in(steel, steel.own, progress)
    if not found and steel.wider:
        found = _widest_in(steel, steel.wider, progress)
    if not found:
        raise _refusal(steel, steel.wider or steel.own)
    return found


def _domains(steel: WindowSteel, reach: Reach) -> Iterator[tuple[Domain, list[list[Fence]]]]:
    """One for each combination of the given ranges that leaves any value."""
    for given in product(*(each.ranges for each in steel.ground.varied)):
        fences = [[Fence(GIVEN, g), *own] for g, own in zip(given, reach.fences, strict=True)]
        box, sides = tightest(fences)
        if (box[0] <= box[1]).all():
            yield Domain(box, steel.aims.start, reach.support.unit), sides


def _widest_in(steel: WindowSteel, reach: Reach, progress: Progress) -> Found | None:
    surface, others = reach.surface, list(reach.rooms.values())
    smooth: list[Room] = [partial(surface.margin, chance=steel.confidence), *others]
    exact: list[Room] = [lambda points: surface.chance(points) - steel.confidence, *others]
    found: list[tuple[float, Found]] = []
    for domain, sides in _domains(steel, reach):
        if (box := widest_box(smooth, domain, progress)) is None:
            continue
        written = np.array([[fence.is_written for fence in side] for side in sides])
        if plain := rounded_inward(box, exact, domain, written, steel.readings, progress):
            ends: list[list[str | None]] = [[fence.name for fence in side] for side in sides]
            for (side, at), stop in plain.stops.items():
                ends[side][at] = _stop_name(steel, reach, stop) if stop else ends[side][at]
            found.append((domain.worth(plain.box), Found(plain.box, reach, ends)))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _stop_name(steel: WindowSteel, reach: Reach, stop: Stop) -> str:
    if stop.demand:
        return list(reach.rooms)[stop.demand - 1]
    return _riskiest_limits(steel, reach, stop.point)[0]


def _riskiest_limits(steel: WindowSteel, reach: Reach, point: Floats) -> list[str]:
    """The limit that most tests miss here, and any that comes near it."""
    risks, names = reach.surface.risks(point[None])[0], steel.ground.start.adviser.properties
    found = {}
    for name, own, (low, high) in zip(names, risks, steel.ground.bounds.tolist(), strict=True):
        for end, risk in zip((Limit(low=low), Limit(high=high)), own, strict=True):
            if end != Limit() and risk >= 0.25 * risks.max():
                found[end.text(name)] = risk
    return sorted(found, key=found.__getitem__, reverse=True)


def _refusal(steel: WindowSteel, reach: Reach) -> InfeasibleError:
    rooms, word = list(reach.rooms.values()), steel.aims.forecaster.words.steel
    margin = partial(reach.surface.margin, chance=steel.confidence)
    domains = [domain for domain, _ in _domains(steel, reach)]
    if not domains:
        return _no_value(steel, reach)
    points = np.array([best_point(margin, rooms, domain) for domain in domains])
    closed = {name: room(points) < 0 for name, room in reach.rooms.items()}
    allowed = ~np.any(list(closed.values()), axis=0)
    if broken := [name for name, own in closed.items() if own.any()] * (not allowed.any()):
        if broken == [DATA]:
            cause = f"No value in these ranges is like the training {word}s."
            return InfeasibleError(cause, "Give other ranges in `vary=`.", argument="vary")
        broken = [name for name in broken if name != DATA]
        return InfeasibleError(
            f"No values near those of the training {word}s keep {' and '.join(broken)}.",
            "Relax that, or add more of its parameters to `vary=`.",
            argument="constraints",
            blocking=broken,
        )
    # The widest margin at one level of chance is not quite the best chance.
    kept = (domain for domain, is_open in zip(domains, allowed, strict=True) if is_open)
    likeliest = (best_point(reach.surface.chance, rooms, domain) for domain in kept)
    points = np.vstack([points[allowed], *likeliest])
    is_open = np.min([room(points) for room in rooms], axis=0) >= 0
    chances = np.where(is_open, reach.surface.chance(points), 0)
    return _blocked(steel, reach, points[chances.argmax()], float(chances.max()))


def _blocked(steel: WindowSteel, reach: Reach, best: Floats, chance: float) -> InfeasibleError:
    blocking = _riskiest_limits(steel, reach, best)
    remedies = [f"Relax {'it' if len(blocking) == 1 else 'one'}"]
    within = math.floor(20 * (min(chance, steel.confidence) - 0.01)) / 20
    if within >= _LEAST_CONFIDENCE:
        remedies.append(f"lower `confidence=` to {within:g}")
    if ranged := [each.typed for each in steel.ground.varied if each.ranges != (Limit(),)]:
        remedies.append(f"widen {listing(ranged)}")
    if others := other_levers(steel.freedom, steel.freedom.concerned):
        remedies.append(f"try adding {listing(others, 5)} to `vary=`")
    narrow = ", but in no range wide enough to write down" * (chance >= steel.confidence)
    return InfeasibleError(
        f"No window has a chance of {100 * steel.confidence:g}% throughout. The best chance in"
        f" reach is {percent(chance)}, at {steel.place(best)}{narrow}."
        f" {' and '.join(blocking)} {'blocks' if len(blocking) == 1 else 'block'}.",
        "; or ".join(remedies) + ".",
        argument="require",
        blocking=blocking,
        best_chance=chance,
    )


def _no_value(steel: WindowSteel, reach: Reach) -> InfeasibleError:
    causes = []
    for each, fences in zip(steel.ground.varied, reach.fences, strict=True):
        (low,), (high,) = tightest([fences])[0]
        if not any(max(own.low, low) <= min(own.high, high) for own in each.ranges):
            kept = (f"{f.name} ({ranges_text([f.limit])})" for f in fences if f.limit != Limit())
            causes.append(f"{each.typed} leaves no value inside {' and '.join(kept)}.")
    remedy = "Give a range inside that, or make trial heats that way and train again."
    return InfeasibleError(" ".join(causes), remedy, argument="vary")
