"""The TOML file of limits, prices, formulas and additions: reading one, and writing one."""

import math
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import tomlkit
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from platctl.errors import Code, PlatctlError, suggestion
from platctl.ingest.plans.specs_additions import checked_addition
from platctl.ingest.plans.specs_bands import check_bands, read_band
from platctl.ingest.plans.specs_checks import (
    checked_formulas,
    checked_limit,
    fault,
    known_number,
    limitable,
)
from platctl.plant.bands import DIMENSION, Band
from platctl.plant.quantities import Quantity
from platctl.plant.specs import Addition, BandedLimit, BandedLimits, GradeSpec, Limit, Specs
from platctl.plant.spelling import spelled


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
    where: str | None = None
    dimension: float | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.model_fields_set & {"min", "max"}:
            raise ValueError("it has no end.", "Give min, max or both.")
        return self


def _listed(given: Any) -> Any:
    if given == []:
        raise ValueError("it has no band.", "Give one like { min = 355 }, or remove the line.")
    return given if isinstance(given, list) else [given]


_Limits = dict[str, Annotated[list[_Limit], BeforeValidator(_listed)]]


class _Grade(_Table):
    composition: _Limits = {}
    properties: _Limits = {}
    conditions: dict[str, _Limits] = {}


class _Addition(_Table):
    price: float | None = None
    composition: dict[str, float] = {}
    recovery: dict[str, float] = {}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.model_fields_set and self.price is None:
            raise ValueError("it has no price.", "Give what one kg costs, like price = 28.")
        return self


class _File(_Table):
    grades: dict[str, _Grade] = {}
    prices: dict[str, float] = {}
    formulas: dict[str, str] = {}
    additions: dict[str, _Addition] = {}


class _Shares(NamedTuple):
    by_element: Mapping[str, float]


_Value = float | str | BandedLimit | _Shares


def read_specs_file(
    source: Path | bytes,
    label: str,
    parameters: Collection[Quantity],
    properties: Collection[Quantity],
    old: Specs,
) -> Specs:
    """The file's grades and prices, each checked against the quantity that it names, and all the
    formulas and additions that hold once the file's have joined the `old` ones. Faults call it by
    its `label`."""
    written = _parsed(source, label)
    if written == _File():
        remedy = "Add [prices], [formulas], [additions.NAME] or [grades.NAME.properties]."
        raise fault(f"{label} is empty.", remedy)
    for name in written.prices:
        known_number(f"{label}: prices.{name}", name, parameters)
    formulas = checked_formulas(f"{label}: formulas.", written.formulas, old, properties)
    known = limitable(parameters, formulas)

    def limits(place: str, table: _Limits, on: Collection[Quantity]) -> BandedLimits:
        return {
            name: _banded(f"{label}: grades.{place}.{name}", name, own, on, parameters, properties)
            for name, own in table.items()
        }

    grades = {
        name: GradeSpec(
            limits(f"{name}.composition", grade.composition, known),
            limits(f"{name}.properties", grade.properties, properties),
            {
                tested: limits(f"{name}.conditions.{tested}", own, properties)
                for tested, own in grade.conditions.items()
            },
        )
        for name, grade in written.grades.items()
    }
    additions = _additions(label, written.additions, old.additions)
    return Specs(grades, written.prices, formulas=formulas, additions=additions)


def _additions(
    label: str, written: Mapping[str, _Addition], old: Mapping[str, Addition]
) -> dict[str, Addition]:
    """An empty table removes the addition of its name."""
    additions, seen = dict(old), set[str]()
    for typed, each in written.items():
        place, name = f"{label}: additions.{typed}", spelled(typed, old) or ""
        if name.casefold() in seen:
            raise fault(f"{place} is given twice.", "Keep one, or give them different names.")
        seen.add(name.casefold())
        if each.price is None:
            additions.pop(name, None)
        else:
            given = Addition(each.price, each.composition, each.recovery)
            additions[name] = checked_addition(place, name, given)
    return additions


def specs_text(specs: Specs) -> str:
    """A file that reads back as exactly these."""
    tables: dict[tuple[str, ...], Mapping[str, _Value]] = {
        ("prices",): specs.prices,
        ("formulas",): specs.formulas,
    }
    for name, grade in specs.grades.items():
        tables["grades", name, "composition"] = grade.composition
        tables["grades", name, "properties"] = grade.properties
        tables |= {("grades", name, "conditions", c): own for c, own in grade.conditions.items()}
    for name, addition in specs.additions.items():
        tables["additions", name] = {"price": addition.price} | {
            key: _Shares(shares)
            for key in ("composition", "recovery")
            if (shares := getattr(addition, key))
        }
    return "\n".join(
        f"[{'.'.join(map(_key, keys))}]\n"
        + "".join(f"{_key(name)} = {_value(value)}\n" for name, value in entries.items())
        for keys, entries in tables.items()
        if entries
    )


def _key(name: str) -> str:
    return tomlkit.key(name).as_string()


def _value(value: _Value) -> str:
    if isinstance(value, _Shares):
        return _inline(value.by_element)
    if isinstance(value, str):
        return tomlkit.item(value).as_string()
    if isinstance(value, Mapping):
        rows = [_entry(band, limit) for band, limit in value.items()]
        return "[\n" + "".join(f"  {row},\n" for row in rows) + "]" if any(value) else rows[0]
    return repr(value).removesuffix(".0")


def _entry(band: Band, limit: Limit) -> str:
    ends = ("min", limit.low), ("max", limit.high)
    fields: dict[str, float | str] = {key: end for key, end in ends if math.isfinite(end)}
    if band and (first := band.spans[0]).name == DIMENSION and first.low == first.high:
        fields["dimension"], band = first.low, Band(band.spans[1:])
    if band:
        fields["where"] = str(band)
    return _inline(fields)


def _inline(fields: Mapping[str, float | str]) -> str:
    return f"{{ {', '.join(f'{key} = {_value(value)}' for key, value in fields.items())} }}"


def _parsed(source: Path | bytes, label: str) -> _File:
    try:
        content = source if isinstance(source, bytes) else source.read_bytes()
        return _File.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except OSError as error:
        cause, remedy = f"Cannot read {label}: {error.strerror}.", "Check the path and your rights."
        raise PlatctlError(cause, remedy, code=Code.UNREADABLE_FILE, argument="path") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(part for part in first["loc"] if isinstance(part, str))
        entry = next((part for part in first["loc"] if isinstance(part, int)), 0)
        place = key + f", band {entry + 1}" * bool(entry)
        cause, remedy = f"{first['msg']}, not {first['input']!r}.", "Mend that entry."
        if first["type"] == "value_error":
            cause, remedy = first["ctx"]["error"].args
        raise fault(": ".join(filter(None, (label, place, cause))), remedy, key=key) from None
    except (ValueError, RecursionError) as error:  # also endless digits or brackets
        raise fault(f"{label}: {error}.", "Give a TOML file in UTF-8.") from None


def _banded(
    place: str,
    name: str,
    written: list[_Limit],
    on: Collection[Quantity],
    parameters: Collection[Quantity],
    properties: Collection[Quantity],
) -> BandedLimit:
    bands, limits = [], []
    for number, each in enumerate(written, 1):
        own = place + f", band {number}" * (len(written) > 1)
        limits.append(checked_limit(own, name, Limit(each.min, each.max), on))
        bands.append(read_band(own, each.where, each.dimension, parameters, properties))
    check_bands(place, bands)
    return dict(zip(bands, limits, strict=True))
