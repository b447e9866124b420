"""Whether a limit, a price or a formula fits the store, be it from a file or from an edit."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from platctl.errors import Code, PlatctlError, UsageError, suggestion
from platctl.plant.catalogue import CATALOGUE
from platctl.plant.formula_reader import parse_formula
from platctl.plant.formula_words import needs_quotes
from platctl.plant.formulas import BUILT_IN
from platctl.plant.quantities import Quantity, Step
from platctl.plant.specs import Limit, Specs

_HIGHEST_CARBON_EQUIVALENT = 15  # mass %, which not even a stainless steel reaches


def fault(cause: str, remedy: str, **fields: Any) -> PlatctlError:
    return PlatctlError(cause, remedy, code=Code.INVALID_SPECS, argument="path", **fields)


def limitable(parameters: Collection[Quantity], formulas: Collection[str]) -> list[Quantity]:
    """What a limit on the composition may be on. Of two with one name, the later counts."""
    return [
        *(Quantity(n, Step.COMPOSITION, "%", 0, _HIGHEST_CARBON_EQUIVALENT) for n in BUILT_IN),
        *parameters,
        *(Quantity(name, Step.COMPOSITION) for name in formulas),
    ]


def known_number(place: str, name: str, known: Collection[Quantity]) -> Quantity:
    numeric = {quantity.name: quantity for quantity in known if not quantity.is_text}
    if name not in numeric:
        cause = f"{place}: the store has no such number."
        raise fault(cause, suggestion(name, numeric), candidates=numeric, field="name")
    return numeric[name]


def checked_limit(place: str, name: str, limit: Limit, known: Collection[Quantity]) -> Limit:
    quantity = known_number(place, name, known)
    low = -math.inf if quantity.low is None else min(quantity.low, 0)
    high = math.inf if quantity.high is None else quantity.high
    for field, end in (("minimum", limit.low), ("maximum", limit.high)):
        if math.isfinite(end) and not low <= end <= high:
            allowed = f"{low:g} to {high:g} {quantity.unit or 'in its own unit'}"
            raise fault(
                f"{place} is {end:g}; allowed {allowed}.", "Is the unit right?", field=field
            )
    if limit.low > limit.high:
        cause = f"{place}: min {limit.low:g} is above max {limit.high:g}."
        raise fault(cause, "Swap them.", field="minimum")
    return limit


def checked_formulas(
    prefix: str, given: Mapping[str, str], old: Specs, properties: Collection[Quantity]
) -> dict[str, str]:
    """All that hold once the `given` ones have joined the old. An empty text removes one."""
    merged = {**old.formulas, **given}
    formulas = {name: text.strip() for name, text in merged.items() if text.strip()}
    given_first = sorted(formulas, key=lambda name: name not in given)
    for name in given_first:
        _check_name(prefix + name, name, formulas, old.parameters)
    for name in given_first:
        try:
            parse_formula(name, formulas, old.parameters)
        except UsageError as error:
            is_result = error.fields.get("name") in {quantity.name for quantity in properties}
            raise fault(
                f"{prefix}{name}: {error.cause}",
                "A formula takes parameters, and no lab results." if is_result else error.remedy,
                candidates=error.candidates,
                formula=name,
                field="formula",
            ) from None
    return formulas


def _check_name(
    place: str, name: str, formulas: Collection[str], parameters: Collection[str]
) -> None:
    about = {"formula": name, "field": "name"}
    if not name or name != name.strip() or needs_quotes(name, [*parameters, *formulas]):
        cause = f"{place}: that name could be read as a formula."
        raise fault(cause, "Give one like Mn_to_S.", **about)
    elements = [q.name for q in CATALOGUE.values() if q.step == Step.COMPOSITION]
    others = (other for other in (*formulas, *BUILT_IN) if other != name)
    for taken in (*elements, *others):
        if taken.casefold() == name.casefold():
            spelling = f", or write {taken} to replace that formula" * (taken not in elements)
            raise fault(f"{place}: the name {taken} is taken.", f"Give another{spelling}.", **about)
