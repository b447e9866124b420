"""Reading grade specifications and prices from a TOML file."""

import math
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from platctl.errors import Code, PlatctlError, suggestion
from platctl.plant.quantities import Quantity
from platctl.plant.specs import GradeSpec, Limit, Specs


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


def read_specs_file(
    path: Path, parameters: Collection[Quantity], properties: Collection[Quantity]
) -> Specs:
    """The file's entries, each checked against the quantity that it names."""
    written = _parsed(path)
    if not written.grades and not written.prices:
        raise _fault(f"{path} is empty.", "Add [prices] or [grades.NAME.properties].")
    for name in written.prices:
        _quantity(f"{path}: prices.{name}", name, parameters)
    grades = {
        name: GradeSpec(
            _limits(f"{path}: grades.{name}.composition", grade.composition, parameters),
            _limits(f"{path}: grades.{name}.properties", grade.properties, properties),
        )
        for name, grade in written.grades.items()
    }
    return Specs(grades, written.prices)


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
