"""What an optimisation must meet, and what it seeks."""

from collections.abc import Sequence
from dataclasses import replace

from platctl.analysis.forecast.pass_chance import HEATS_FOR_A_CHANCE, bounds_of
from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.decisions.adviser import Adviser
from platctl.decisions.cautions import how_to_set_limits
from platctl.decisions.optimization.start import Start
from platctl.decisions.requests import OptimizeRequest
from platctl.errors import Code, PlatctlError, conflict, invalid, listing
from platctl.numerics.arrays import Floats
from platctl.plant.specs import Limit
from platctl.registry.uncertainty.intervals import heats_needed


def goal_signs(adviser: Adviser, request: OptimizeRequest) -> dict[int, int]:
    """For each property that is a goal, the sign that makes less better."""
    senses = {adviser.model.property_position(name, "maximize"): -1 for name in request.maximize}
    senses |= {adviser.model.property_position(name, "minimize"): 1 for name in request.minimize}
    if len(senses) < len([*request.maximize, *request.minimize]):
        cause = "`maximize=` and `minimize=` name one property twice."
        raise conflict(cause, "Give it once.", "minimize")
    check_skill(adviser, [adviser.properties[at] for at in senses])
    return senses


def check_skill(adviser: Adviser, goals: Sequence[str] = ()) -> None:
    """Refuse a goal or a stated limit of whose property the model knows nothing."""
    asked = {*(adviser.required.keys() & adviser.blind), *goals}
    if weak := [name for name in adviser.unskilled if name in asked]:
        raise PlatctlError(
            f"Model {adviser.model.record.id} is no better than the mean for {listing(weak)}, so a"
            " proposal would follow noise.",
            f"Leave that out, or train on more {adviser.forecaster.words.steel}s or other inputs.",
            code=Code.NO_SKILL,
            properties=weak,
        )


def present_bounds(start: Start) -> Floats:
    """Like the bounds of `all_limits`, in the band that the steel is in before any change."""
    adviser, own = (
        start.adviser,
        replace(start.present or start.limits, required={}).on_properties(),
    )
    both = {n: own.get(n, Limit()) & adviser.required.get(n, Limit()) for n in adviser.properties}
    return bounds_of(adviser.forecaster.model.properties, both)


def all_limits(start: Start, confidence: float, *, has_goal: bool) -> dict[str, Limit]:
    """The grade's limits and the stated ones: all must hold."""
    adviser, own, limits = start.adviser, replace(start.limits, required={}).on_properties(), {}
    needed, heat = max(heats_needed(confidence), HEATS_FOR_A_CHANCE), adviser.forecaster.words.heat
    for name, heats in zip(adviser.properties, adviser.forecaster.scatter.heats, strict=True):
        asked = adviser.required.get(name, Limit())
        if (limit := asked & own.get(name, Limit())) == Limit():
            continue
        if name in own and own[name].low > own[name].high:
            raise InfeasibleError(
                f"No {name} meets the limits of all the bands that {start.label} may be in.",
                "Start from a `sample=` whose band is known.",
                argument="require",
            )
        if limit.low > limit.high:
            raise InfeasibleError(
                f"{asked.text(name)} blocks: {start.grade} allows only {own[name].text(name)}.",
                "Relax one of them.",
                argument="require",
                blocking=[asked.text(name)],
            )
        if asked.over(limit) != limit:
            start.notes.append(f"{start.grade} demands more than {asked.text(name)}.")
        if heats < needed:
            raise PlatctlError(
                f"A {100 * confidence:g}% chance for {name} needs {needed} training {heat}s with"
                f" a result, and the model has {heats}.",
                f"Lower `confidence=`, or train on more {heat}s.",
                code=Code.NOT_ENOUGH_DATA,
                argument="confidence",
            )
        limits[name] = limit
    if not limits and not has_goal:
        raise invalid(
            "There is nothing to meet.",
            f"Set a goal with `maximize=` or `minimize=`, or {how_to_set_limits([start.grade])}.",
            "require",
        )
    return limits
