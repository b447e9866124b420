"""One thing that the review has to say, and what its picture shows."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import polars as pl

from platctl.decisions.quality.capability.table import Capability
from platctl.decisions.quality.scatter.sources import Sources
from platctl.plant.text import difference_unit, number

Kind = Literal[
    "level", "scatter", "dead_sensor", "more_failures",
    "failures", "composition", "capability", "test_scatter", "far_results", "no_limits",
    "proposal",
]  # fmt: skip
CHANGES = "level", "scatter", "dead_sensor", "more_failures"


@dataclass(frozen=True, eq=False)
class Trace:
    """Values in time, or without a period `since` some day, in the order of their loading.

    Attributes:
        points: name, time, value, `marked` for those that the finding is about, and perhaps the
            minimum and maximum of each.
        usual: The mean before the period, with the standard deviation about it.
        level: The mean of the marked points, where that is what moved.
        aim: What the marked points were to be made to, from the day `since`.
    """

    label: str
    unit: str | None
    points: pl.DataFrame
    since: date | None
    usual: tuple[float, float] | None = None
    level: float | None = None
    aim: float | None = None


@dataclass(frozen=True, eq=False)
class CapabilityRow:
    table: Capability
    at: int


@dataclass(frozen=True, eq=False)
class ReviewFinding:
    """Something for the meeting.

    Attributes:
        title: One sentence, and `details` are the others.
        stake: The share of the reviewed steel that fails, or would fail, because of it. Where
            there are no limits, a small figure that only ranks it.
        name: The property or parameter that it is chiefly about, and `others` the further ones.
        size: A level's shift in `unit`, or the factor by which a scatter grew.
        heats: How many it rests on, between the two `days`.
        p_value: The chance that this quantity alone would have shown such a change by itself.
    """

    kind: Kind
    title: str
    details: list[str]
    next_step: str
    stake: float
    picture: Trace | CapabilityRow | Sources
    name: str
    grade: str | None = None
    others: list[str] = field(default_factory=list)
    size: float | None = None
    unit: str | None = None
    heats: int | None = None
    days: tuple[date, date] | None = None
    p_value: float | None = None
    condition: str | None = None

    @property
    def is_change(self) -> bool:
        return self.kind in CHANGES

    @property
    def label(self) -> str:
        """Whether it is news."""
        if self.is_change:
            return "A change"
        return "In this period" if self.days else "A standing matter"


def amount(value: float, unit: str | None, digits: int = 2) -> str:
    return f"{number(value, digits)}{' ' * (unit not in (None, '', '%'))}{unit or ''}"


def difference(value: float, unit: str | None) -> str:
    """Without its sign."""
    return amount(abs(value), difference_unit(unit))


def in_a_hundred(share: float) -> str:
    if share < 0.0005:
        return "under 1 in 1,000"
    return f"{1000 * share:.0f} in 1,000" if share < 0.0095 else f"{100 * share:.0f} in 100"


def days_text(first: date, last: date) -> str:
    return f"on {first}" if first == last else f"from {first} to {last}"


def joined(texts: list[str]) -> str:
    return f"{', '.join(texts[:-1])} and {texts[-1]}" if len(texts) > 1 else "".join(texts)
