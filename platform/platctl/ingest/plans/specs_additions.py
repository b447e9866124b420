"""Whether a ladle addition can be right, be it from a file or from an edit."""

import math
from collections.abc import Mapping

from platctl.errors import suggestion
from platctl.ingest.plans.specs_checks import fault
from platctl.plant.names import SYMBOLS, element_of
from platctl.plant.specs import Addition
from platctl.plant.spelling import spelled

# Besides what a steel's analysis names, inoculants and rare-earth alloys hold these.
_ELEMENTS = sorted({*SYMBOLS, "Ba", "La", "Nd", "Pr", "Sr", "Y"})


def checked_addition(place: str, name: str, given: Addition) -> Addition:
    """With each element under its chemical symbol, and without recoveries of 1."""
    if not name.strip():
        raise fault(f"{place}: an addition has no name.", "Give one like FeV.", field="name")
    if not 0 <= given.price < math.inf:
        cause = f"{place}: the price is {given.price:g}."
        raise fault(cause, "Give what one kg costs, 0 or more.", field="price")
    composition = _by_symbol(place, "composition", given.composition)
    recovery = _by_symbol(place, "recovery", given.recovery)
    _check_composition(place, composition)
    for element, share in recovery.items():
        if element not in composition:
            raise fault(
                f"{place}: it has a recovery for {element}, but no {element} in its composition.",
                f"Add {element} to the composition, or take that recovery out.",
                field="recovery",
            )
        if not 0 <= share <= 1:
            like = share / 100 if 1 < share <= 100 else 0.95
            raise fault(
                f"{place}: the recovery of {element} is {share:g}; allowed 0 to 1.",
                f"Give the share that reaches the steel, such as {like:g} for {100 * like:g}%.",
                field="recovery",
            )
    return Addition(given.price, composition, {e: r for e, r in recovery.items() if r != 1})


def _by_symbol(place: str, field: str, given: Mapping[str, float]) -> dict[str, float]:
    found: dict[str, float] = {}
    for typed, number in given.items():
        if (symbol := spelled(typed, _ELEMENTS) or "") not in _ELEMENTS:
            raise fault(
                f"{place}: {typed} in its {field} is no chemical symbol.",
                suggestion(element_of(typed) or typed, _ELEMENTS),
                candidates=_ELEMENTS,
                field=field,
            )
        if symbol in found:
            raise fault(f"{place}: its {field} gives {symbol} twice.", "Keep one.", field=field)
        found[symbol] = number
    return found


def _check_composition(place: str, composition: Mapping[str, float]) -> None:
    if not composition:
        cause = f"{place}: it has no composition."
        raise fault(cause, "Give the mass % of each element in it.", field="composition")
    for element, content in composition.items():
        if not 0 < content <= 100:
            raise fault(
                f"{place}: it holds {content:g}% {element}; allowed more than 0, up to 100.",
                "Give mass %, and leave out an element that it lacks.",
                field="composition",
            )
    total = round(sum(composition.values()), 9)
    if total > 100:
        cause = f"{place}: its composition adds up to {total:g}%."
        raise fault(cause, "Give mass %, at most 100 in all.", field="composition")
    if total <= 1:  # read as meant, fractions would call for a hundred times the kilograms
        raise fault(
            f"{place}: its composition adds up to only {total:g}%.",
            "Give mass %, such as 80 and not 0.8. If it is nearly all iron, give its Fe too.",
            field="composition",
        )
