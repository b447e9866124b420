"""What the recorded inputs leave unexplained: `model_errors(history, models)[property]`.

An error is the result less the prediction of those members of the model that never learned from
its heat, so old and new heats err alike. The model's level in time is left out of the prediction,
since it would follow, and so hide, a change that nobody recorded.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from platctl.datasets.table import Table
from platctl.decisions.quality.history.models import Modelled
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import numbered
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent

_ROWS_AT_ONCE = 2000


def model_errors(
    history: PlantHistory, models: Sequence[Modelled], progress: Progress = silent
) -> dict[str, Floats]:
    """Each row's error for each of the history's properties, which one run of a model gives.

    It is NaN without a result or any input, where no model fits the row or knows its grade, where
    the model has no skill for the property, and where all its members learned from the heat.
    """
    results = {each.name: history.values(each) for each in history.properties}
    errors = {name: np.full(len(history), np.nan) for name in results}
    grades, blank = history.samples["grade"], np.full(len(history), np.nan)
    for each in models:
        adviser, model = each.adviser, each.adviser.forecaster.model
        skilled = (results.keys() & set(adviser.properties)) - set(adviser.unskilled)
        measured = np.column_stack(
            [results[n] if n in skilled else blank for n in adviser.properties]
        )
        usable = ~np.isnan(measured[each.at]).all(axis=1) & ~np.isnan(each.x).all(axis=1)
        usable &= ~adviser.unseen(grades.gather(each.at).to_list())
        rows, heats = np.flatnonzero(usable), _learned_heats(history, each)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            progress("Finding the model's errors", start, len(rows))
            some = rows[start : start + _ROWS_AT_ONCE]
            at = each.at[some]
            named = grades.gather(at).fill_null("").to_numpy().astype(str)
            table = Table(
                model.inputs, model.properties, each.x[some], measured[at], heats[at], at, named
            )
            with one_blas_thread():
                found = adviser.forecaster.unseen(table)[0]
            if model.level:
                found += model.level.at(table.times)[0]
            for name in skilled:
                errors[name][at] = found[:, adviser.properties.index(name)]
    return errors


def _learned_heats(history: PlantHistory, modelled: Modelled) -> Integers:
    """The code that the model's dataset has for each row's heat, or -1."""
    past = modelled.adviser.forecaster.past
    known = past.keys.with_columns(code=pl.Series(past.table.heats))
    codes, heat = np.full(len(history), -1), numbered(history.heats)
    for key in ("heat", "sample_id"):
        pairs = known.select(key, "code").drop_nulls().unique(key, keep="first")
        own = history.samples.select(key).join(pairs, key, "left", maintain_order="left")
        np.maximum.at(codes, heat, own["code"].fill_null(-1).to_numpy())
    return codes[heat]
