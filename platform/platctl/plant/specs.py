"""What a grade must meet, what its alloys and additions cost, and the plant's own formulas."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from platctl.errors import conflict, invalid
from platctl.mentions import Argument
from platctl.plant.bands import DIMENSION, Band, Span
from platctl.plant.formula_reader import parse_formula
from platctl.plant.formulas import BUILT_IN, DECIMALS, Formula

_REQUIREMENT = re.compile(r"([^<>≥≤]+?)\s*(>=?|<=?|≥|≤)\s*([^<>≥≤]+)")


@dataclass(frozen=True)
class Limit:
    """Both ends are allowed values, and an open end is infinite."""

    low: float = -math.inf
    high: float = math.inf

    def __and__(self, other: "Limit") -> "Limit":
        return Limit(max(self.low, other.low), min(self.high, other.high))

    def over(self, other: "Limit") -> "Limit":
        """This limit, and the other's end wherever this one is open."""
        return Limit(
            self.low if math.isfinite(self.low) else other.low,
            self.high if math.isfinite(self.high) else other.high,
        )

    def excludes(self, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        """A missing value is not outside, nor one that a change of unit left a last bit beyond."""
        rounded = np.round(values, DECIMALS)
        return (rounded < self.low) | (rounded > self.high)

    def text(self, name: str) -> str:
        if math.isinf(self.high):
            return f"{name}>={self.low:g}"
        return ("" if math.isinf(self.low) else f"{self.low:g}<=") + f"{name}<={self.high:g}"


Limits = Mapping[str, Limit]
# A limit as a standard states it. `steel_limits.limits_for` finds the one for given steel.
BandedLimit = Mapping[Band, Limit]
BandedLimits = Mapping[str, BandedLimit]


@dataclass(frozen=True)
class GradeSpec:
    composition: BandedLimits = field(default_factory=dict)
    properties: BandedLimits = field(default_factory=dict)
    conditions: Mapping[str, BandedLimits] = field(default_factory=dict)  # on properties

    def tables(self) -> list[tuple[str, str | None, BandedLimits]]:
        """Each set of limits, with its kind and its condition."""
        own = [("property", name, limits) for name, limits in self.conditions.items()]
        return [("composition", None, self.composition), ("property", None, self.properties), *own]

    def properties_in(self, condition: str) -> BandedLimits:
        """A condition that has limits of its own takes them in place of the grade's."""
        own = {name.casefold(): limits for name, limits in self.conditions.items()}
        return self.conditions.get(condition, own.get(condition.casefold(), self.properties))

    def updated(self, given: "GradeSpec", condition: str | None) -> "GradeSpec":
        """After a file's limits, for one condition or for all that have none of their own."""
        if condition is None and given == GradeSpec():
            return given
        own = {} if condition is None else {condition: given.properties}
        conditions = {**self.conditions, **given.conditions, **own}
        kept = {name: limits for name, limits in conditions.items() if limits}
        if condition is None:
            only_conditions = not (given.composition or given.properties)
            return replace(self if only_conditions else given, conditions=kept)
        return GradeSpec(given.composition or self.composition, self.properties, kept)


@dataclass(frozen=True)
class Addition:
    """An alloy for the ladle. Its elements go by their chemical symbols."""

    price: float  # per kg
    composition: Mapping[str, float]  # mass %
    recovery: Mapping[str, float] = field(default_factory=dict)  # 1 for an element that it omits

    def recovered(self, element: str) -> float:
        """What reaches the steel of this element, in % of the addition's mass."""
        return self.composition.get(element, 0.0) * self.recovery.get(element, 1.0)


@dataclass(frozen=True)
class Specs:
    grades: Mapping[str, GradeSpec] = field(default_factory=dict)
    prices: Mapping[str, float] = field(default_factory=dict)  # per unit of the parameter
    version: int | None = field(default=None, compare=False)
    formulas: Mapping[str, str] = field(default_factory=dict)  # the plant's own, as written
    parameters: tuple[str, ...] = field(default=(), compare=False)  # the store's numeric ones
    additions: Mapping[str, Addition] = field(default_factory=dict)

    def formula(self, name: str) -> Formula | None:
        """The plant's own or the built-in formula of exactly this name."""
        is_formula = name in self.formulas or name in BUILT_IN
        return parse_formula(name, self.formulas, self.parameters) if is_formula else None

    def limited_names(self) -> list[str]:
        """The elements and formulas that the grades' composition limits are on."""
        return list(dict.fromkeys(n for spec in self.grades.values() for n in spec.composition))

    def limited_parameters(self) -> set[str]:
        """All that the grades' composition limits rest on."""
        names = set(self.limited_names())
        return names.union(*(formula.names for formula in filter(None, map(self.formula, names))))

    @cached_property
    def _spans(self) -> frozenset[Span]:
        tables = (table for spec in self.grades.values() for *_, table in spec.tables())
        bands = (band for table in tables for banded in table.values() for band in banded)
        return frozenset(span for band in bands for span in band.spans)

    @cached_property
    def banded_by(self) -> frozenset[str]:
        """The parameters that any limit's bands are on, and `DIMENSION` if some are on that."""
        return frozenset(span.name for span in self._spans)

    @cached_property
    def band_parameters(self) -> frozenset[str]:
        return self.banded_by - {DIMENSION}

    def band_edges(self, name: str) -> list[float]:
        """The values of a parameter at which any band begins or ends, rising."""
        ends = {end for span in self._spans if span.name == name for end in (span.low, span.high)}
        return sorted(filter(math.isfinite, ends))

    def limited_value(self, name: str, values: Mapping[str, Any]) -> NDArray[np.float64]:
        """What a composition limit of this name is on, or NaN. A recorded number that has a
        formula's name counts only where the formula lacks its parameters."""
        recorded = np.asarray(values.get(name, np.nan), float)
        if (formula := self.formula(name)) is None:
            return recorded
        computed = formula.value(values)
        return np.where(np.isnan(computed), recorded, computed)

    def of(self, grade: str | None) -> GradeSpec:
        return self.grades.get(grade or "", GradeSpec())


def limits_text(limits: Limits) -> str:
    return ", ".join(limit.text(name) for name, limit in limits.items())


def percent(chance: float | None) -> str:
    """A chance of passing as people should read it: rounded away from certainty."""
    if chance is None:
        return ""
    if not 0.01 <= chance <= 0.99:
        return "<1%" if chance < 0.01 else ">99%"
    return f"{math.floor(100 * chance + 1e-9)}%"


def finite_number(typed: str | float, place: Argument) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(typed)):
            return value
    raise invalid(
        f"{place}: '{typed}' is not a number.", "Write it like 0.52, with no unit.", place.name
    )


def parse_requirements(texts: Iterable[str]) -> list[tuple[str, Limit]]:
    """Limits written like `Rm>=1100`, each with its property's name as typed."""
    parsed = []
    for text in texts:
        place = Argument("require", text)
        if not (found := _REQUIREMENT.fullmatch(text.strip())):
            raise invalid(
                f"{place} is not one limit.",
                'Write it in quotes, like "Rm>=1100" or "HB<=340".',
                "require",
            )
        value = finite_number(found[3], place)
        parsed.append((found[1], Limit(low=value) if found[2][0] in ">≥" else Limit(high=value)))
    return parsed


def required_limits(texts: Iterable[str], resolved: Callable[[str], str]) -> dict[str, Limit]:
    """All the limits on each name, which is `resolved` from what was typed."""
    required: dict[str, Limit] = {}
    for typed, limit in parse_requirements(texts):
        name = resolved(typed)
        required[name] = both = required.get(name, Limit()) & limit
        if both.low > both.high:
            raise conflict(f"No result can meet {both.text(name)}.", "Check `require=`.", "require")
    return required
