"""What an optimisation may vary and how far, what it must meet, and what it seeks."""

import numpy as np
import polars as pl

from platctl.analysis.forecast.pass_chance import HEATS_FOR_A_CHANCE
from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.decisions.adviser import Adviser
from platctl.decisions.cautions import how_to_set_limits
from platctl.decisions.optimization.start import Start
from platctl.decisions.requests import OptimizeRequest
from platctl.errors import Code, PlatctlError, conflict, invalid, listing
from platctl.mentions import Argument
from platctl.numerics.arrays import Integers
from platctl.plant.specs import Limit, finite_number
from platctl.plant.spelling import resolve_name
from platctl.registry.intervals import heats_needed
from platctl.store.connection import Connection
from platctl.store.plant.current_values import read_parameters


def varied_inputs(
    connection: Connection, start: Start, request: OptimizeRequest
) -> tuple[Integers, pl.DataFrame]:
    """Each varied input's position; and its range, within the training heats' and the grade's."""
    adviser, rows, steel = start.adviser, {}, start.adviser.forecaster.words.steel
    known = [quantity.name for quantity in read_parameters(connection).values()]
    given = {resolve_name(n, known, "parameter", "costs"): p for n, p in request.prices().items()}
    for text in request.vary:
        typed, asked = (text, Limit()) if text.strip() in known else _parse_range(text)
        position = adviser.model.input_position(connection, typed, "vary")
        variable = adviser.forecaster.model.inputs[position]
        name, seen = variable.name, Limit(variable.low, variable.high)
        if variable.levels:
            raise PlatctlError(
                f"{name} is a text.",
                "Compare its values with `changes=` in `platctl.predict()`.",
                code=Code.NOT_AN_INPUT,
                argument="vary",
            )
        if position in rows:
            raise conflict(f"`vary=` names {name} twice.", "Give it once.", "vary")
        own = adviser.specs.of(start.grade).composition.get(name, Limit())
        both, place = asked & seen & own, Argument("vary", text)
        if both.low > both.high:
            allows = f", and {start.grade} allows {own.text(name)}" * (own != Limit())
            raise InfeasibleError(
                f"{place} leaves no value: the training {steel}s have {seen.text(name)}{allows}.",
                "Give a range inside that.",
                argument="vary",
            )
        if asked.over(both) != both:
            cut = f"{place} is cut to {both.text(name)}, by the training range or the grade."
            start.notes.append(cut)
        price = given.pop(name, adviser.specs.prices.get(name))
        rows[position] = name, variable.unit, both.low, both.high, price
    if given:
        start.notes.append(f"The cost of {listing(given)} plays no part, since it is not varied.")
    schema = {"parameter": str, "unit": str, "low": float, "high": float, "price": float}
    return np.array(list(rows)), pl.DataFrame(list(rows.values()), schema, orient="row")


def _parse_range(text: str) -> tuple[str, Limit]:
    name, equals, ends = text.rpartition("=")
    if not equals:
        return text, Limit()
    low, colon, high = (part.strip() for part in ends.partition(":"))
    place = Argument("vary", text)
    limit = Limit(
        finite_number(low, place) if low else -np.inf,
        finite_number(high, place) if high else np.inf,
    )
    if not colon or limit.low > limit.high:
        raise invalid(f"{place} is not NAME or NAME=LOW:HIGH.", "Write it like Cr=0.9:1.2.", "vary")
    return name, limit


def goal_signs(adviser: Adviser, request: OptimizeRequest) -> dict[int, int]:
    """For each property that is a goal, the sign that makes less better."""
    senses = {adviser.model.property_position(name, "maximize"): -1 for name in request.maximize}
    senses |= {adviser.model.property_position(name, "minimize"): 1 for name in request.minimize}
    if len(senses) < len([*request.maximize, *request.minimize]):
        cause = "`maximize=` and `minimize=` name one property twice."
        raise conflict(cause, "Give it once.", "minimize")
    asked = {*adviser.required, *(adviser.properties[at] for at in senses)}
    if weak := [name for name in adviser.unskilled if name in asked]:
        raise PlatctlError(
            f"Model {adviser.model.record.id} is no better than the mean for {listing(weak)}, so a"
            " proposal would follow noise.",
            f"Leave that out, or train on more {adviser.forecaster.words.steel}s or other inputs.",
            code=Code.NO_SKILL,
            properties=weak,
        )
    return senses


def all_limits(start: Start, confidence: float, *, has_goal: bool) -> dict[str, Limit]:
    """The grade's limits and the stated ones: all must hold."""
    adviser, own, limits = start.adviser, start.adviser.specs.of(start.grade).properties, {}
    needed, heat = max(heats_needed(confidence), HEATS_FOR_A_CHANCE), adviser.forecaster.words.heat
    for name, heats in zip(adviser.properties, adviser.forecaster.scatter.heats, strict=True):
        asked = adviser.required.get(name, Limit())
        if (limit := asked & own.get(name, Limit())) == Limit():
            continue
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
