"""Specifications as single entries: a limit, a price, a formula or an addition each."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Checked, Text, give
from platctl.errors import conflict
from platctl.plant.bands import Band
from platctl.plant.specs import Addition, GradeSpec, Limit, Specs

_Number = Annotated[float, give("a number")] | None
_ByElement = (
    Annotated[Mapping[str, float], give('a number for each element, like {"V": 80}')] | None
)
_FIELDS = {
    "composition": ("grade", "minimum", "maximum", "band"),
    "property": ("grade", "condition", "minimum", "maximum", "band"),
    "price": ("price",),
    "formula": ("formula",),
    "addition": ("price", "composition", "recovery"),
}
Value = Limit | float | str | Addition


class Place(NamedTuple):
    kind: str
    grade: str | None
    condition: str | None
    name: str
    band: Band = Band()


@dataclass(frozen=True, config=STRICTNESS)
class SpecEntry(Checked):
    """A limit, a price or a formula, with the fields of a row of `list_specs`, or an addition.

    One without a minimum, maximum, price, formula or composition removes the entry of its name.

    Attributes:
        kind: "composition" or "property" for a grade's limit, else "price", "formula" or
            "addition".
        condition: The test condition that a limit on a property is for, if not for all.
        band: The steel that a limit is for, like "16 < thickness <= 40" or "dimension = 140". Each
            band is an entry of its own, and the one without a band holds for all other steel.
        composition: The mass % of each element in an addition, whose `price` is for one kg.
        recovery: The share of each of those elements that reaches the steel, if it is not 1.
    """

    kind: Literal["composition", "property", "price", "formula", "addition"]
    name: Text
    grade: Text | None = None
    condition: Text | None = None
    minimum: _Number = None
    maximum: _Number = None
    price: _Number = None
    formula: Text | None = None
    band: Text | None = None
    composition: _ByElement = None
    recovery: _ByElement = None

    def __post_init__(self) -> None:
        fitting = "kind", "name", *_FIELDS[self.kind]
        for field, value in vars(self).items():
            if value is not None and field not in fitting:
                raise conflict(f"A {self.kind} entry has no `{field}=`.", "Leave it out.", field)
        if "grade" in fitting and not (self.grade or "").strip():
            raise conflict(f"The limit on {self.name} is of no grade.", "Give `grade=`.", "grade")
        if self.price is None and (self.composition or self.recovery):
            raise conflict(
                f"The addition {self.name} has no price.", "Give that of one kg.", "price"
            )

    @property
    def value(self) -> Value | None:
        if self.kind == "addition" and self.price is not None:
            return Addition(self.price, self.composition or {}, self.recovery or {})
        if self.minimum is None and self.maximum is None:
            return (self.formula or "").strip() or self.price
        return Limit(
            -math.inf if self.minimum is None else self.minimum,
            math.inf if self.maximum is None else self.maximum,
        )


def entries_in(specs: Specs) -> dict[Place, Value]:
    found: dict[Place, Value] = {}
    for grade, spec in specs.grades.items():
        for kind, condition, limits in spec.tables():
            for name, banded in limits.items():
                found |= {Place(kind, grade, condition, name, b): of for b, of in banded.items()}
    named = ("price", specs.prices), ("formula", specs.formulas), ("addition", specs.additions)
    for kind, values in named:
        found |= {Place(kind, None, None, name): value for name, value in values.items()}
    return found


def specs_of(entries: Mapping[Place, Value | None], parameters: tuple[str, ...]) -> Specs:
    prices, formulas, additions = dict[str, float](), dict[str, str](), dict[str, Addition]()
    limits: dict[str, dict[tuple[str, str | None], dict[str, dict[Band, Limit]]]] = {}
    for (kind, grade, condition, name, band), value in entries.items():
        if isinstance(value, Limit):
            table = limits.setdefault(grade or "", {}).setdefault((kind, condition), {})
            table.setdefault(name, {})[band] = value
        elif isinstance(value, str):
            formulas[name] = value
        elif isinstance(value, Addition):
            additions[name] = value
        elif value is not None:
            prices[name] = value
    grades = {
        grade: GradeSpec(
            tables.get(("composition", None), {}),
            tables.get(("property", None), {}),
            {condition: own for (_, condition), own in tables.items() if condition},
        )
        for grade, tables in limits.items()
    }
    return Specs(grades, prices, formulas=formulas, parameters=parameters, additions=additions)


def in_words(value: Value | None) -> str | None:
    if isinstance(value, Addition):
        elements = (
            f"{element} {content:.12g}%"
            + (f" (recovery {value.recovery[element]:.12g})" if element in value.recovery else "")
            for element, content in value.composition.items()
        )
        return f"{value.price:.12g} a kg with {', '.join(elements)}"
    if not isinstance(value, Limit):
        return f"{value:.12g}" if isinstance(value, float) else value
    if math.isinf(value.low) or math.isinf(value.high):
        return f"≤ {value.high:.12g}" if math.isinf(value.low) else f"≥ {value.low:.12g}"
    return f"{value.low:.12g} to {value.high:.12g}"
