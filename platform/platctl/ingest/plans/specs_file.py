"""Reading grade specifications, prices and formulas from a TOML file."""

import math
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from platctl.errors import Code, PlatctlError, UsageError, suggestion
from platctl.plant.catalogue import CATALOGUE
from platctl.plant.formula_words import needs_quotes
from platctl.plant.formulas import BUILT_IN, parse_formula
from platctl.plant.quantities import Quantity, Step
from platctl.plant.specs import GradeSpec, Limit, Specs

_HIGHEST_CARBON_EQUIVALENT = 15  # mass %, which not even a stainless steel reaches


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        known = list(cls.model_fields)
        if not isinstance(given, dict):
            raise ValueError("this is no table.", f"Write it like {{ {known[0]} = ... }}.")
        if unknown := [key for key in given if key not in known]:
            raise ValueError(f"unknown key {unknown[0]}.", suggestion(unknown[0], known))
        return given


class _Limit(_Table):
    min: float = -math.inf
    max: float = math.inf

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("it has no end.", "Give min, max or both.")
        if self.min > self.max:
            raise ValueError(f"min {self.min:g} is above max {self.max:g}.", "Swap them.")
        return self


class _Grade(_Table):
    composition: dict[str, _Limit] = {}
    properties: dict[str, _Limit] = {}


class _File(_Table):
    grades: dict[str, _Grade] = {}
    prices: dict[str, float] = {}
    formulas: dict[str, str] = {}


def read_specs_file(
    path: Path, parameters: Collection[Quantity], properties: Collection[Quantity], old: Specs
) -> Specs:
    """The file's grades and prices, each checked against the quantity that it names, and all the
    formulas that hold once the file's have joined the `old` ones."""
    written = _parsed(path)
    if written == _File():
        raise _fault(f"{path} is empty.", "Add [prices], [formulas] or [grades.NAME.properties].")
    for name in written.prices:
        _quantity(f"{path}: prices.{name}", name, parameters)
    merged = {**old.formulas, **written.formulas}
    formulas = {name: text.strip() for name, text in merged.items() if text.strip()}
    for name in formulas:
        _check_formula_name(f"{path}: formulas.{name}", name, formulas, old.parameters)
    for name in formulas:
        _check_formula(f"{path}: formulas.{name}", name, formulas, old.parameters, properties)
    limitable = [
        *(Quantity(n, Step.COMPOSITION, "%", 0, _HIGHEST_CARBON_EQUIVALENT) for n in BUILT_IN),
        *parameters,
        *(Quantity(name, Step.COMPOSITION) for name in formulas),
    ]
    grades = {
        name: GradeSpec(
            _limits(f"{path}: grades.{name}.composition", grade.composition, limitable),
            _limits(f"{path}: grades.{name}.properties", grade.properties, properties),
        )
        for name, grade in written.grades.items()
    }
    return Specs(grades, written.prices, formulas=formulas)


def _check_formula_name(
    place: str, name: str, formulas: Collection[str], parameters: Collection[str]
) -> None:
    if not name or name != name.strip() or needs_quotes(name, [*parameters, *formulas]):
        raise _fault(f"{place}: that name could be read as a formula.", "Give one like Mn_to_S.")
    elements = [q.name for q in CATALOGUE.values() if q.step == Step.COMPOSITION]
    others = (other for other in (*formulas, *BUILT_IN) if other != name)
    for taken in (*elements, *others):
        if taken.casefold() == name.casefold():
            spelling = f", or write {taken} to replace that formula" * (taken not in elements)
            raise _fault(f"{place}: the name {taken} is taken.", f"Give another{spelling}.")


def _check_formula(
    place: str,
    name: str,
    formulas: Mapping[str, str],
    parameters: Collection[str],
    properties: Collection[Quantity],
) -> None:
    try:
        parse_formula(name, formulas, parameters)
    except UsageError as error:
        is_result = error.fields.get("name") in {quantity.name for quantity in properties}
        remedy = "A formula takes parameters, and no lab results." if is_result else error.remedy
        raise _fault(f"{place}: {error.cause}", remedy, candidates=error.candidates) from None


def _parsed(path: Path) -> _File:
    try:
        return _File.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except (UnicodeError, tomllib.TOMLDecodeError) as error:
        raise _fault(f"{path}: {error}.", "Give a TOML file in UTF-8.") from None
    except OSError as error:
        cause, remedy = f"Cannot read {path}: {error.strerror}.", "Check the path and your rights."
        raise PlatctlError(cause, remedy, code=Code.UNREADABLE_FILE, argument="path") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        cause, remedy = f"{first['msg']}, not {first['input']!r}.", "Mend that entry."
        if first["type"] == "value_error":
            cause, remedy = first["ctx"]["error"].args
        raise _fault(": ".join(filter(None, (str(path), key, cause))), remedy, key=key) from None


def _fault(cause: str, remedy: str, **fields: Any) -> PlatctlError:
    return PlatctlError(cause, remedy, code=Code.INVALID_SPECS, argument="path", **fields)


def _quantity(place: str, name: str, known: Collection[Quantity]) -> Quantity:
    numeric = {quantity.name: quantity for quantity in known if not quantity.is_text}
    if name not in numeric:
        raise _fault(
            f"{place}: the store has no such number.", suggestion(name, numeric), candidates=numeric
        )
    return numeric[name]


def _limits(
    place: str, written: Mapping[str, _Limit], known: Collection[Quantity]
) -> dict[str, Limit]:
    for name, limit in written.items():
        quantity = _quantity(f"{place}.{name}", name, known)
        low = -math.inf if quantity.low is None else min(quantity.low, 0)
        high = math.inf if quantity.high is None else quantity.high
        for end in filter(math.isfinite, (limit.min, limit.max)):
            if not low <= end <= high:
                raise _fault(
                    f"{place}.{name} is {end:g}; allowed {low:g} to {high:g}"
                    f" {quantity.unit or 'in its own unit'}.",
                    "Is the unit right?",
                )
    return {name: Limit(limit.min, limit.max) for name, limit in written.items()}
