"""The period under review, and the heats before it that it is judged against."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from platctl.datasets.matrix import equal_rows
from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.history.notes import heat_names
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import known_means
from platctl.numerics.grades_and_time.timeline import without_strays
from platctl.plant.text import counted

LEAST_TESTED = 20  # heats in a period that nobody chose
_MOST_PAST = 2000
_DAY = pl.col("time").dt.date()


@dataclass(frozen=True, eq=False)
class Period:
    """Heats are numbered in time order, and the period's begin at `first`.

    Attributes:
        history: The rows of the period, and of the past that it is judged against.
        places: The number of each row's heat.
        heats: name, grade and time of each.
    """

    since: date
    until: date
    history: PlantHistory
    places: Integers
    heats: pl.DataFrame
    first: int
    notes: list[str]

    @property
    def inside(self) -> Mask:
        """Which rows are the period's."""
        return self.places >= self.first

    @property
    def count(self) -> int:
        return len(self.heats) - self.first

    @property
    def noun(self) -> str:
        return "week" if 4 <= (self.until - self.since).days <= 7 else "period"

    @cached_property
    def grades(self) -> Integers:
        return equal_rows([self.heats["grade"]])

    def grade_name(self, code: int | None) -> str | None:
        return None if code is None else self.heats["grade"][int(np.argmax(self.grades == code))]

    def heat_means(self, values: Floats) -> Floats:
        return known_means(values, self.places, len(self.heats))

    def days_of(self, heats: Integers) -> tuple[date, date]:
        first, last = self.heats["time"].dt.date().gather([heats.min(), heats.max()])
        return first, last


def period_in(steel: PlantHistory, every_age: PlantHistory, filters: Filters) -> Period | None:
    """None where no heat has a time. By default it is the newest week that has results, made
    longer until it has enough of them, with all heats that were cast since.

    `steel` may be only a part of `every_age`, and a part cannot tell which times are mistyped.
    """
    filters.period(steel)  # refuses days that hold nothing
    if not steel.samples["time"].count():
        return None
    is_sound = ~np.isnan(without_strays(every_age.times, every_age.heats))
    sound = steel.among(every_age.where(is_sound))
    dated = steel.where(~np.isnan(steel.times) if filters.until else sound)
    if filters.since and not dated.samples.select((filters.since <= _DAY).any()).item():
        dated = steel.where(~np.isnan(steel.times))
    notes = _left_out(steel, dated)
    dated = dated.where((filters.until or date.max) >= _DAY)
    until = filters.until or dated.samples.select(_DAY.max()).item()
    since = filters.since or _default_start(dated.samples)
    if not filters.since and (until - since).days >= 7:
        notes.append(
            "The period is longer than a week. It reaches back until it holds a week of results,"
            f" from {steel.counted(LEAST_TESTED)} if possible. Choose another with `since=`."
        )
    # Where times are those of the tests, a heat may lie on both sides. It then counts as two.
    keys = dated.samples.with_columns(inside=since <= _DAY, name=heat_names(dated.samples))
    heats = keys.group_by("inside", "heat_group").agg(pl.first("name", "grade"), pl.min("time"))
    heats = heats.sort("time", "heat_group")
    heats = heats.tail(int(heats["inside"].sum()) + _MOST_PAST).with_row_index("place")
    places = keys.join(heats, ["inside", "heat_group"], "left", maintain_order="left")["place"]
    history = replace(dated.where(places.is_not_null().to_numpy()), retests=steel.retests.clear())
    first = len(heats) - int(heats["inside"].sum())
    numbers = places.drop_nulls().to_numpy().astype(np.int64)
    return Period(since, until, history, numbers, heats["name", "grade", "time"], first, notes)


def _default_start(samples: pl.DataFrame) -> date:
    """Results come days after the cast, so the newest week of casting may have none yet."""
    tested = samples.filter("tested") if samples["tested"].any() else samples
    days = tested.group_by("heat_group").agg(_DAY.min())["time"].sort().tail(LEAST_TESTED)
    start: date = min(days[0], days[-1] - timedelta(days=6))
    return start


def _left_out(steel: PlantHistory, dated: PlantHistory) -> list[str]:
    others = steel.samples.join(dated.samples, "heat_group", "anti").unique("heat_group")
    blank, stray = others["time"].null_count(), others["time"].count()
    notes = (
        blank and f"No change can be seen in {steel.counted(blank)} without a time.",
        stray
        and f"The period stops before {counted(stray, 'time')} far after all others, such as"
        f" {others['time'].dt.date().max()!s}, which may be mistyped. `until=` takes it further.",
    )
    return [note for note in notes if isinstance(note, str)]
