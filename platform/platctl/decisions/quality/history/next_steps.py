"""Keeping a suggested question to the steel of the answer that suggests it."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from platctl.decisions.quality.history.filters import Filters
from platctl.decisions.quality.history.models import Modelled
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.mentions import Argument, Value, call, reworded


def of_same_steel(
    message: str,
    steel: PlantHistory,
    filters: Filters,
    named: Sequence[Modelled],
    condition: str | None = None,
    scatter_since: date | None = None,
) -> str:
    """With the filters and the `named` model added to each chart, variance and period's
    explanation that the message calls for. `condition` is that of the results it is about, and
    `scatter_since` their first day, which only a variance takes: the others need the past."""
    tests = steel.whole.samples.select(pl.col("condition").filter("tested"))
    needed = condition if tests.n_unique() > 1 else None
    kept: dict[str, Value] = {
        "grade": filters.grade,
        "dimension": filters.dimension,
        "condition": filters.condition or needed,
        "until": str(filters.until) if filters.until else None,
        "model": named[0].adviser.model.record.id if named else None,
    }

    def narrowed(function: str, arguments: list[Argument]) -> str | None:
        given = {each.name: each.value for each in arguments}
        if function not in ("chart", "variance") and (
            function != "explain" or "since" not in given
        ):
            return None
        if function == "variance" and scatter_since:
            given.setdefault("since", str(scatter_since))
        return call(function, **(given | kept | given))

    return reworded(message, lambda _: None, narrowed)
