"""What a question of quality can be asked about."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from platctl.datasets.request import NO_CONDITION
from platctl.decisions.quality.history.measures import computed_formulas
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.numerics.grades_and_time.timeline import without_strays


@dataclass(frozen=True)
class QualityChoices:
    """The values that the filters take, and the names that can be charted.

    Attributes:
        grades: With the most tests first.
        properties: Each name with its unit, as in `parameters` and `formulas`.
        first_day: Of the oldest heat. It and `last_day` are None where no heat has a time.
        last_tested_day: Of the newest heat that has a result, apart from any mistyped year.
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


NO_CHOICES = QualityChoices([], [], [], {}, {}, {}, None, None)


def choices_in(history: PlantHistory) -> QualityChoices:
    samples = history.samples
    grades = samples["grade"].drop_nulls().value_counts()
    days = samples["time"].dt.date().drop_nulls().sort().to_list() or [None]
    properties, parameters, formulas = (
        {each.name: each.unit for each in measures}
        for measures in (history.properties, history.parameters, computed_formulas(history))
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
