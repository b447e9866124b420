"""Reading only some days of a long history, so that a question costs by its own period.

A history is long if it has more than `MOST_READ_WHOLE` tests, and names its heats. Any other is
read whole, whatever is asked.
"""

from datetime import date

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix, equal_rows
from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.history.notes import has_doubtful_time
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.history.reading import history_of, listed_samples, read_history
from platctl.progress import Progress, silent
from platctl.store.connection import Connection
from platctl.store.memory import Memory
from platctl.store.state import read_state

# No fewer are read of a long history either, since they teach the screen what is corrupt.
MOST_READ_WHOLE = 20_000
_MOST_UNNAMED = 0.1  # of the tests. Only their values tell which of those are of one heat.
_OUTLINES = Memory[PlantHistory | None](1)


def outline_of(connection: Connection, progress: Progress = silent) -> PlantHistory | None:
    """The rows of a long history, without any value."""

    def outlined() -> PlantHistory | None:
        _, samples = listed_samples(connection, progress)
        heat, none = samples["heat"], pl.DataFrame()
        if len(samples) <= MOST_READ_WHOLE or heat.null_count() > _MOST_UNNAMED * len(samples):
            return None
        alone = samples.select(pl.when(heat.is_null()).then("sample_id")).to_series()
        groups = equal_rows([heat.str.len_chars(), heat, alone])
        samples = samples.with_columns(heat_group=groups, row=pl.int_range(pl.len()))
        return history_of(connection, Matrix(samples, (), (), none, none, none), none, "heat")

    state = read_state(connection)
    return _OUTLINES.get(connection, (state.load, state.exclusion, state.specs), outlined)


def read_days(
    connection: Connection,
    since: date | None,
    until: date | None,
    progress: Progress = silent,
    steel: PlantHistory | None = None,
) -> PlantHistory:
    """At least the heats of these days, and those whose time is blank or may be mistyped.

    `steel` is a part of the outline. A time that is usual for the plant may be far out for that.
    """
    outline = outline_of(connection, progress) if since or until else None
    if outline is None or not outline.samples["time"].count():
        return read_history(connection, progress)
    day = outline.samples["time"].dt.date()
    days = day.drop_nulls().sort()
    start, end = (days < (since or date.min)).sum(), (days <= (until or date.max)).sum()
    start = max(min(start, end - MOST_READ_WHOLE), 0)
    span = days[int(start) : int(max(end, start + MOST_READ_WHOLE))]
    # From the first of a month, so that questions about nearly the same days share one reading.
    inside = day.is_between(span.dt.month_start().min(), span.max()).fill_null(True).to_numpy()
    doubtful = (each.heats[has_doubtful_time(each)] for each in (outline, steel) if each)
    among = np.isin(outline.heats, np.concatenate([outline.heats[inside], *doubtful]))
    return read_history(connection, progress, None if among.all() else among)


def read_period(connection: Connection, filters: Filters, progress: Progress) -> PlantHistory:
    """At least the rows that these filters choose."""
    if outline := outline_of(connection, progress):
        filters.chosen(outline)  # a refusal speaks of all the store's steel and days
    return read_days(connection, filters.since, filters.until, progress)


def day_before(steel: PlantHistory, day: date, heats: int) -> date:
    """That of the first of so many tested heats before this day, or of all that there are."""
    tests = steel.samples.filter("tested", pl.col("time").dt.date() < day)
    days = tests.group_by("heat_group").agg(pl.min("time").dt.date())["time"].sort()
    first: date = days.tail(heats).first() or day  # type: ignore[assignment]
    return first
