"""What the simulated plant has been told to make, where that differs from its habits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

import polars as pl

from platctl.simulation.grades import GRADES

Settings = Mapping[str, float]


@dataclass(frozen=True)
class TrialHeat:
    grade: str | None
    dimension: float | None
    aims: Settings


@dataclass(frozen=True)
class NewPractice:
    """Both days count."""

    grade: str | None
    dimension: float | None
    since: date
    until: date | None
    aims: Settings


@dataclass(frozen=True, eq=False)
class Orders:
    """A later practice goes before an earlier one, and a trial's heat before both.

    `usual` has each grade's median of every parameter.
    """

    trial_heats: Mapping[str, TrialHeat] = field(default_factory=dict)
    practices: Sequence[NewPractice] = ()
    usual: Mapping[str, Settings] = field(default_factory=dict)

    def for_heats(self, heats: pl.Series, what: str) -> dict[int, str | float]:
        """The `grade` or `dimension` that is ordered, by position among these."""
        ordered = (getattr(self.trial_heats.get(heat), what, None) for heat in heats)
        return {at: value for at, value in enumerate(ordered) if value is not None}

    def aims_of(self, heat: str, grade: str, dimension: int, time: datetime) -> dict[str, float]:
        aims: dict[str, float] = {}
        for each in self.practices:
            is_for_it = each.grade in (None, grade) and each.dimension in (None, dimension)
            if is_for_it and each.since <= time.date() <= (each.until or date.max):
                aims |= each.aims
        return aims | dict(self.trial_heats[heat].aims if heat in self.trial_heats else {})

    def followed(self, rows: pl.DataFrame, heats: pl.DataFrame) -> pl.DataFrame:
        """The rows of heats or billets, each moved by as much as its aims are. So it misses a new
        aim by what it would have missed the old one. `heats` are those of `as_ordered`."""
        if not (self.trial_heats or self.practices):
            return rows
        shifts: dict[str, dict[str, float]] = {}
        for heat, grade, *rest in heats.rows():
            for name, aim in self.aims_of(heat, grade, *rest).items():
                if name in rows.columns:
                    shifts.setdefault(name, {})[heat] = aim - self._habit(grade, name)
        return rows.with_columns(
            (pl.col(name) + pl.col("heat").replace_strict(by, default=0.0)).clip(0).round(6)
            for name, by in shifts.items()
        )

    def _habit(self, grade: str, name: str) -> float:
        alloyed = next(each.alloyed for each in GRADES if each.name == grade)
        return sum(alloyed[name]) / 2 if name in alloyed else self.usual[grade][name]


def as_ordered(heats: pl.DataFrame, billets: pl.DataFrame) -> pl.DataFrame:
    """Each heat's name, grade, first dimension and time."""
    sizes = billets.group_by("heat").agg(pl.first("dimension"))
    both = heats.join(sizes, "heat", maintain_order="left")
    return both.select("heat", "grade", "dimension", "time")
