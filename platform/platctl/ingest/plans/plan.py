"""What to take from a source, whether a mapping says it or a flat table's headers do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from platctl.errors import Code, PlatctlError, UsageError
from platctl.ingest.options import ReadOptions
from platctl.mentions import Argument
from platctl.plant.catalogue import CATALOGUE
from platctl.plant.names import element_of, storable
from platctl.plant.quantities import Quantity, Step
from platctl.plant.units import conversion, spelled, stored_unit

if TYPE_CHECKING:
    from platctl.ingest.plans.mapping_file import Where

# How a source's origin starts, unless it is a file's path.
MAPPED, NAMED, UNNAMED = "mapping:", "name:", "content:"
KEYS = ("heat", "billet", "sample")
DETAIL_QUANTITIES = {
    "dimension": Quantity("dimension", Step.OTHER, "mm", 0.01, 5000),
    **{
        name: Quantity(name, Step.OTHER, is_text=True)
        for name in ("grade", "condition", "void", "time")
    },
}


@dataclass(frozen=True)
class Slot:
    """One quantity, and the column or tag that holds it. `unit` is that of the source's cells,
    and `unit_in_file` says that it was read there, and not given by the user."""

    quantity: Quantity
    column: str
    unit: str | None = None
    missing: tuple[str, ...] = ()
    blank: float | None = None
    reduce: str | None = None
    at_least: int = 1
    is_detail: bool = False
    constant: str | None = None
    unit_in_file: bool = False

    @property
    def kind(self) -> str:
        if self.is_detail:
            return "detail"
        return "property" if self.quantity.step == Step.LAB else "parameter"

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.quantity.low, self.quantity.high
        return -1e300 if low is None else low, 1e300 if high is None else high

    def in_unit(self, unit: str | None) -> Argument:
        """How a user says that the column is in this unit."""
        return Argument("units", f"{self.column}={unit}")

    def which_unit(self, cause: str, remedy: str, units: Iterable[str | None]) -> UsageError:
        """The error that asks for the column's unit, and offers these."""
        return UsageError(
            cause,
            remedy,
            code=Code.UNCLEAR_NOTATION,
            argument="units",
            candidates=[f"{self.column}={unit}" for unit in units],
            column=self.column,
        )

    def conversion(self) -> tuple[float, float]:
        name, unit = self.quantity.name, self.quantity.unit
        try:
            return conversion(self.unit, unit, difference=unit == "K" and name in CATALOGUE)
        except PlatctlError as error:
            raise PlatctlError(
                f"Column {self.column}: {error.cause.rstrip('.')}, the unit of {name}.",
                "Correct the unit with `units=` (in a mapping, unit), or store the column under"
                " another name.",
                code=error.code,
                argument="units",
                column=self.column,
            ) from error


@dataclass(frozen=True)
class Plan:
    """`level` says what a row describes: a heat, a billet or a sample."""

    name: str
    origin: str
    level: str
    keys: Mapping[str, Sequence[str]]
    slots: Sequence[Slot]
    reading: ReadOptions
    options: dict[str, Any] = field(default_factory=dict)
    flat: bool = False
    tag: str | None = None
    value: str | None = None
    time: str | None = None
    cursor: str | None = None
    where: Mapping[str, "Where"] = field(default_factory=dict)
    simulated: bool = False

    @property
    def keyless(self) -> bool:
        """Whether a row is known by its content alone."""
        return "sample" not in self.keys and (self.flat or "heat" not in self.keys)

    @property
    def gathers(self) -> bool:
        """Whether the rows that share a key describe one thing."""
        return self.level != "sample" or any(slot.reduce for slot in self.slots)

    @property
    def time_is_found(self) -> bool:
        """Whether a flat table's time was taken without being named."""
        return "found_time" in self.options

    def level_of(self, slot: Slot) -> str:
        is_grade = slot.is_detail and slot.quantity.name == "grade"
        return "heat" if is_grade and self.level == "billet" else self.level


def detail_slot(name: str, column: str | float, unit: str | None = None) -> Slot:
    if isinstance(column, str):
        return Slot(DETAIL_QUANTITIES[name], column, unit, is_detail=True)
    return Slot(DETAIL_QUANTITIES[name], name, is_detail=True, constant=repr(float(column)))


def new_quantity(name: str, step: Step, unit: str | None) -> Quantity:
    """The catalogue's quantity, else a new one. Every element is kept in percent."""
    name = storable(name)
    if name in CATALOGUE:
        if (CATALOGUE[name].step == Step.LAB) != (step == Step.LAB):
            kind = "parameter" if step == Step.LAB else "property"
            raise UsageError(
                f"{name} is a built-in {kind}.",
                "Use it as one, or choose another name.",
                code=Code.COLUMN_CONFLICT,
                argument="properties" if step == Step.LAB else "parameters",
            )
        return CATALOGUE[name]
    if step == Step.COMPOSITION and element_of(name) and "ppm" not in name.lower():
        return Quantity(name, step, "%", 0, 100)
    return Quantity(name, step, stored_unit(spelled(unit)) if unit else None)
