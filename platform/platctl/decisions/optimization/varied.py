"""What an optimisation is asked to vary: each parameter's ranges, price and stated scatter."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from platctl.decisions.optimization.start import Start
from platctl.decisions.requests import OptimizeRequest
from platctl.errors import Code, PlatctlError, conflict, invalid, listing
from platctl.mentions import Argument
from platctl.plant.specs import Limit, finite_number
from platctl.plant.spelling import resolve_name
from platctl.store.connection import Connection
from platctl.store.plant.current_values import read_parameters

LEFT_OUT = -1  # the position of a parameter that is no input
_MOST_RANGES = 8


@dataclass(frozen=True)
class Varied:
    name: str
    position: int  # among the model's inputs
    typed: Argument
    ranges: tuple[Limit, ...]  # rising, with a gap between each two
    price: float | None
    scatter: float | None  # where the user states it


def varied_inputs(
    connection: Connection, start: Start, request: OptimizeRequest, also: Collection[str] = ()
) -> list[Varied]:
    """The parameters in `also` may be varied even if the model left them out."""
    adviser, found = start.adviser, dict[str, Varied]()
    inputs = adviser.forecaster.model.inputs
    left_out = set(also) - {variable.name for variable in inputs}
    known = [quantity.name for quantity in read_parameters(connection).values()]
    prices = _by_name(request.prices(), known, "costs")
    scatters = _by_name(request.scatters(), known, "scatter")
    for text in request.vary:
        typed, ranges = (text, (Limit(),)) if text.strip() in known else _parse_ranges(text)
        name, position = resolve_name(typed, known, "parameter", "vary"), LEFT_OUT
        if name not in left_out:
            position = adviser.model.input_position(connection, name, "vary")
        if position != LEFT_OUT and inputs[position].levels:
            raise PlatctlError(
                f"{name} is a text.",
                "Compare its values with `changes=` in `platctl.predict()`.",
                code=Code.NOT_AN_INPUT,
                argument="vary",
            )
        if name in found:
            remedy = "Give it once, with a comma between its ranges, like T=700:760,800:860."
            raise conflict(f"`vary=` names {name} twice.", remedy, "vary")
        price, scatter = prices.pop(name, adviser.specs.prices.get(name)), scatters.pop(name, None)
        found[name] = Varied(name, position, Argument("vary", text), ranges, price, scatter)
    if scatters:
        raise conflict(
            f"`scatter=` names {listing(scatters)}, which is not varied.",
            "Add it to `vary=`, or leave it out.",
            "scatter",
        )
    if prices:
        start.notes.append(f"The cost of {listing(prices)} plays no part, since it is not varied.")
    return list(found.values())


def ranges_text(ranges: Sequence[Limit]) -> str:
    return ", ".join(
        f"{each.low:g}" if each.low == each.high else f"{each.low:g} to {each.high:g}"
        for each in ranges
    )


def _by_name(given: Mapping[str, float], known: list[str], argument: str) -> dict[str, float]:
    return {resolve_name(name, known, "parameter", argument): v for name, v in given.items()}


def _parse_ranges(text: str) -> tuple[str, tuple[Limit, ...]]:
    name, equals, ends = text.rpartition("=")
    if not equals:
        return text, (Limit(),)
    place, ranges = Argument("vary", text), list[Limit]()
    wrong = invalid(
        f"{place} is not NAME or NAME=LOW:HIGH.",
        f"Write it like Cr=0.9:1.2, with decimal points, or give up to {_MOST_RANGES} rising ranges"
        " with gaps, like T=700:760,800:860.",
        "vary",
    )
    parts = [re.fullmatch(r"\s*([^:]*?)\s*:\s*([^:]*?)\s*", part) for part in ends.split(",")]
    if len(parts) > _MOST_RANGES or not all(parts):
        raise wrong
    for low, high in (part.groups() for part in parts if part):
        limit = Limit(
            finite_number(low, place) if low else -np.inf,
            finite_number(high, place) if high else np.inf,
        )
        if limit.low > limit.high or (ranges and limit.low < ranges[-1].high):
            raise wrong
        ranges.append(limit)
    return name, tuple(ranges)
