"""What a question of quality can be asked about."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import polars as pl

from platctl.datasets.request import NO_CONDITION
from platctl.decisions.quality.history.measures import computed_formulas
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.history.reading import read_history
from platctl.decisions.quality.history.spans import outline_of, read_days
from platctl.numerics.grades_and_time.timeline import without_strays
from platctl.progress import Progress
from platctl.store.connection import Connection

_YEAR = timedelta(days=364)


@dataclass(frozen=True)
class QualityChoices:
    """The values that the filters take, and the names that can be charted.

    Attributes:
        grades: With the most tests first.
        properties: Each name with its unit, as in `parameters` and `formulas`. Of a long history,
            they are those of its newest year or more.
        first_day: Of the oldest heat. It and `last_day` are None where no heat has a time.
        last_tested_day: Of the newest heat that has a result, apart from any mistyped year.
        opening_day: Of a long history, the first day of its newest year, which is quick to read.
    """

    grades: list[str]
    dimensions: list[float]
    conditions: list[str]
    properties: dict[str, str | None]
    parameters: dict[str, str | None]
    formulas: dict[str, str | None]
    first_day: date | None
    last_day: date | None
    last_tested_day: date | None = None
    opening_day: date | None = None


NO_CHOICES = QualityChoices([], [], [], {}, {}, {}, None, None)


def choices_of(connection: Connection, progress: Progress) -> QualityChoices:
    if (outline := outline_of(connection, progress)) is None:
        history = read_history(connection, progress)
        return _choices(history, history)
    days = _choices(outline, outline)
    opening = days.last_tested_day and days.last_tested_day - _YEAR
    found = _choices(outline, read_days(connection, opening, None, progress))
    is_later = opening and days.first_day and opening > days.first_day
    return replace(found, opening_day=opening if is_later else None)


def _choices(history: PlantHistory, valued: PlantHistory) -> QualityChoices:
    samples = history.samples
    grades = samples["grade"].drop_nulls().value_counts()
    days = samples["time"].dt.date().drop_nulls().sort().to_list() or [None]
    properties, parameters, formulas = (
        {each.name: each.unit for each in measures}
        for measures in (valued.properties, valued.parameters, computed_formulas(valued))
    )
    dated = samples.filter(~np.isnan(without_strays(history.times, history.heats)))
    return QualityChoices(
        grades.sort("count", "grade", descending=[True, False])["grade"].to_list(),
        samples["dimension"].drop_nulls().unique().sort().to_list(),
        samples.filter("tested")["condition"].fill_null(NO_CONDITION).unique().sort().to_list(),
        properties,
        parameters,
        formulas,
        days[0],
        days[-1],
        dated.select(pl.col("time").filter("tested").max().dt.date()).item(),
    )
