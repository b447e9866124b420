"""What keeps the aims from going on to where the limits would be met, and what the user can do."""

import math
from collections import defaultdict
from enum import Enum

import numpy as np

from platctl.analysis.optimization.aims import Anchor
from platctl.analysis.optimization.levers import is_residual
from platctl.analysis.optimization.proposals import BlockedError, InfeasibleError
from platctl.analysis.optimization.region import inside_limit, landing_range
from platctl.decisions.optimization.freedom import Freedom
from platctl.decisions.optimization.start import Start
from platctl.errors import listing
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.names import is_carbon_equivalent
from platctl.plant.specs import Limit

_STEPS = np.array([0.01, 0.02, 0.05, 0.1, 0.2])  # of the training range
_GAIN = 0.01  # in the margin
_LEAST_CONFIDENCE = 0.5


class _Wall(Enum):
    """Why a move is closed, and what would open it."""

    COMPOSITION = "too many {steel}s would land outside the grade's composition limits", "scatter"
    CONSTRAINT = "too many {steel}s would break a constraint", "constraint"
    DATA = "too many {steel}s would land outside the training range", "trial"
    UNLIKE = "no similar {steel}s were made that way", "trial"
    RANGE = "that is outside the range that you gave", "range"


def explained(error: InfeasibleError, start: Start, freedom: Freedom) -> tuple[str, str]:
    """The cause with what stands in the way, and the remedies that apply."""
    if not isinstance(error, BlockedError):
        ranged = [each.typed for each in freedom.varied if each.ranges != (Limit(),)]
        return error.cause, error.remedy + f" Or widen {listing(ranged)}." * bool(ranged)
    steel, cause = freedom.aims.forecaster.words.steel, error.cause
    moves, opens = defaultdict[_Wall, list[str]](list), defaultdict[str, list[int]](list)
    for at in np.flatnonzero([not why for why in freedom.held]).tolist():
        if closed := _closed_move(start, freedom, error, at):
            moves[closed[1]].append(f"{closed[0]} {freedom.varied[at].name}")
            opens[closed[1].value[1]].append(at)
    for wall, named in moves.items():
        why = wall.value[0].format(steel=steel)
        cause += f" It would help to aim for {' or '.join(named)}, but {why}."

    remedies = [error.remedy.removesuffix(".")]
    if (within := math.floor(20 * (error.chance - 0.005)) / 20) >= _LEAST_CONFIDENCE:
        remedies.append(f"lower `confidence=` to {within:g}")
    if opens["range"]:
        remedies.append(f"widen {listing(freedom.varied[at].typed for at in opens['range'])}")
    if opens["constraint"]:
        remedies.append("relax the constraint")
    scatter = freedom.aims.practice.scatter
    if loose := [freedom.varied[at].name for at in opens["scatter"] if scatter[at]]:
        remedies.append(f"state a smaller `scatter=` for {listing(loose)} if you can hold one")
    if others := other_levers(freedom, np.asarray(np.isfinite(error.demand.bounds).any(axis=1))):
        remedies.append(f"try adding {listing(others, 5)} to `vary=`")
    if opens["trial"]:
        remedies.append(f"make trial {steel}s that way and train again")
    return cause, "; or ".join(remedies) + "."


def _closed_move(
    start: Start, freedom: Freedom, error: BlockedError, at: int
) -> tuple[str, _Wall] | None:
    """The shortest move of one input that would help and is not allowed."""
    aims = freedom.aims
    variable = aims.forecaster.model.inputs[aims.varied[at]]
    steps = np.outer(_STEPS, [1, -1]).ravel() * (variable.high - variable.low)
    tries = np.tile(error.setting, (len(steps) + 1, 1))
    tries[1:, at] += steps
    tries[0, at] = np.nextafter(tries[0, at], np.inf)  # so that it scatters as the others do
    anchor = Anchor(aims, error.setting)
    found = anchor.figures(anchor.billets, tries, error.demand)
    margin, novelty = found.smooth_margin.min(axis=1), found.novelty.max(axis=1)
    for row in np.flatnonzero(margin > margin[0] + _GAIN).tolist():
        if wall := _wall(start, freedom, at, tries[row], novelty[row]):
            return "more" if steps[row - 1] > 0 else "less", wall
    return None


def _wall(start: Start, freedom: Freedom, at: int, setting: Floats, novelty: float) -> _Wall | None:
    """The user's range comes last, since a wider one helps only where nothing else is closed."""
    aims, each, room = freedom.aims, freedom.varied[at], freedom.region.room(setting[None])[0]
    limit = start.limits.on_composition().get(each.name, Limit())

    def outside(*ranges: Limit) -> bool:
        return not any(own.low <= setting[at] <= own.high for own in ranges)

    closed = {
        _Wall.COMPOSITION: outside(inside_limit(aims, at, limit)),
        _Wall.CONSTRAINT: (room[1:] < 0).any(),
        _Wall.DATA: outside(landing_range(aims, at, Limit())),
        _Wall.UNLIKE: room[0] < 0 or novelty > 1,
        _Wall.RANGE: outside(*each.ranges),
    }
    return next((wall for wall, is_closed in closed.items() if is_closed), None)


def other_levers(freedom: Freedom, blocked: Mask) -> list[str]:
    """The inputs that are not varied, and on which a gain in the blocked properties could rest."""
    aims, moving = freedom.aims, [each.name for each in freedom.varied]
    scatter = aims.practice.x.std(axis=0)
    return [
        variable.name
        for at, variable in enumerate(aims.forecaster.model.inputs)
        if not (variable.name in moving or variable.levels or is_carbon_equivalent(variable.name))
        and freedom.evidence.established(at, moving)[blocked].any()
        and not freedom.evidence.refuting(at, freedom.concerned)
        and not is_residual(variable, aims.centre[at], scatter[at])
    ]
