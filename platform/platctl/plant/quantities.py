"""What a plant records: process parameters, grouped by step, and the properties it tests."""

from dataclasses import dataclass
from enum import StrEnum


class Step(StrEnum):
    """The process steps, in the order that steel passes them."""

    COMPOSITION = "composition"
    CASTING = "casting"
    HYDROGEN_REMOVAL = "hydrogen_removal"
    REHEATING = "reheating"
    ROLLING_MILL = "rolling_mill"
    CONTINUOUS_MILL = "continuous_mill"
    COOLING_BED = "cooling_bed"
    OTHER = "other"
    LAB = "lab"

    @classmethod
    def _missing_(cls, value: object) -> "Step | None":
        """`Rolling Mill` is rolling_mill, and so is `rolling`."""
        name = "_".join(str(value).lower().replace("-", " ").split())
        name = {"rolling": "rolling_mill", "cooling": "cooling_bed"}.get(name, name)
        return next((step for step in cls if step == name), None)


@dataclass(frozen=True)
class Quantity:
    """A parameter or, with step `lab`, a property.

    `low` and `high` are physical limits, not a grade's: a value outside them is a corrupt record.
    """

    name: str
    step: Step
    unit: str | None = None
    low: float | None = None
    high: float | None = None
    is_text: bool = False
    description: str = ""
