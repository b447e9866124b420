"""The TOML file of grade specifications, prices and formulas: reading one, and writing one."""

import math
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self

import tomlkit
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from platctl.errors import Code, PlatctlError, suggestion
from platctl.ingest.plans.specs_checks import (
    checked_formulas,
    checked_limit,
    fault,
    known_number,
    limitable,
)
from platctl.plant.quantities import Quantity
from platctl.plant.specs import GradeSpec, Limit, Limits, Specs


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
        return self


class _Grade(_Table):
    composition: dict[str, _Limit] = {}
    properties: dict[str, _Limit] = {}
    conditions: dict[str, dict[str, _Limit]] = {}


class _File(_Table):
    grades: dict[str, _Grade] = {}
    prices: dict[str, float] = {}
    formulas: dict[str, str] = {}


def read_specs_file(
    source: Path | bytes,
    label: str,
    parameters: Collection[Quantity],
    properties: Collection[Quantity],
    old: Specs,
) -> Specs:
    """The file's grades and prices, each checked against the quantity that it names, and all the
    formulas that hold once the file's have joined the `old` ones. Faults call it by its `label`."""
    written = _parsed(source, label)
    if written == _File():
        raise fault(f"{label} is empty.", "Add [prices], [formulas] or [grades.NAME.properties].")
    for name in written.prices:
        known_number(f"{label}: prices.{name}", name, parameters)
    formulas = checked_formulas(f"{label}: formulas.", written.formulas, old, properties)
    known = limitable(parameters, formulas)
    grades = {
        name: GradeSpec(
            _limits(f"{label}: grades.{name}.composition", grade.composition, known),
            _limits(f"{label}: grades.{name}.properties", grade.properties, properties),
            {
                tested: _limits(f"{label}: grades.{name}.conditions.{tested}", own, properties)
                for tested, own in grade.conditions.items()
            },
        )
        for name, grade in written.grades.items()
    }
    return Specs(grades, written.prices, formulas=formulas)


def specs_text(specs: Specs) -> str:
    """A file that reads back as exactly these."""
    tables: dict[tuple[str, ...], Mapping[str, float | str | Limit]] = {
        ("prices",): specs.prices,
        ("formulas",): specs.formulas,
    }
    for name, grade in specs.grades.items():
        tables["grades", name, "composition"] = grade.composition
        tables["grades", name, "properties"] = grade.properties
        tables |= {("grades", name, "conditions", c): own for c, own in grade.conditions.items()}
    return "\n".join(
        f"[{'.'.join(map(_key, keys))}]\n"
        + "".join(f"{_key(name)} = {_value(value)}\n" for name, value in entries.items())
        for keys, entries in tables.items()
        if entries
    )


def _key(name: str) -> str:
    return tomlkit.key(name).as_string()


def _value(value: float | str | Limit) -> str:
    if isinstance(value, str):
        return tomlkit.item(value).as_string()
    if isinstance(value, Limit):
        ends = ("min", value.low), ("max", value.high)
        return f"{{ {', '.join(f'{k} = {_value(v)}' for k, v in ends if math.isfinite(v))} }}"
    return repr(value).removesuffix(".0")


def _parsed(source: Path | bytes, label: str) -> _File:
    try:
        content = source if isinstance(source, bytes) else source.read_bytes()
        return _File.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except OSError as error:
        cause, remedy = f"Cannot read {label}: {error.strerror}.", "Check the path and your rights."
        raise PlatctlError(cause, remedy, code=Code.UNREADABLE_FILE, argument="path") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        cause, remedy = f"{first['msg']}, not {first['input']!r}.", "Mend that entry."
        if first["type"] == "value_error":
            cause, remedy = first["ctx"]["error"].args
        raise fault(": ".join(filter(None, (label, key, cause))), remedy, key=key) from None
    except (ValueError, RecursionError) as error:  # also endless digits or brackets
        raise fault(f"{label}: {error}.", "Give a TOML file in UTF-8.") from None


def _limits(place: str, written: Mapping[str, _Limit], known: Collection[Quantity]) -> Limits:
    return {
        name: checked_limit(f"{place}.{name}", name, Limit(limit.min, limit.max), known)
        for name, limit in written.items()
    }
