"""Saying where a row mixes results that a plant may want apart."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from platctl.datasets.matrix import equal_rows
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.errors import listing
from platctl.numerics.by_heat import deviations

_LEAST_SHARE, _LEAST_REPEATS = 0.3, 30


def pooling_notes(history: PlantHistory, measures: Sequence[Measure]) -> list[str]:
    notes = []
    if not history.samples["grade"].count():
        notes.append("No grade is recorded, so all of the steel counts as one.")
    sizes = history.samples.group_by("grade").agg(pl.col("dimension").drop_nulls().n_unique())
    if (sizes["dimension"] > 1).any():
        notes.append("A grade's dimensions are pooled unless their limits differ.")
    for parameter, names in _moved_within_heats(history, measures).items():
        notes.append(
            f"Much of the scatter of {listing(names)} goes with {parameter}, which differs among"
            " the tests of one heat. Limits for bands of it would judge those tests apart."
        )
    return notes


def _moved_within_heats(history: PlantHistory, measures: Sequence[Measure]) -> dict[str, list[str]]:
    """The properties under the parameter, such as a test's temperature, that moves them most."""
    keys = [history.samples[name] for name in ("grade", "condition", "heat_group")]
    steels, heats = equal_rows(keys[:2]), equal_rows(keys)
    free = [each for each in history.parameters if each.name not in history.specs.banded_by]
    x = np.zeros((len(free), len(history)))
    for column, parameter in zip(x, free, strict=True):
        known = ~np.isnan(values := history.values(parameter))
        column[known] = deviations(values[known], heats[known]).round(9)
    moved: dict[str, list[str]] = {}
    for measure in (each for each in measures if each.kind == "property" and free):
        known = ~np.isnan(y := history.values(measure))
        if known.sum() - len(np.unique(heats[known])) < _LEAST_REPEATS:
            continue
        own, total = x[:, known], (deviations(y[known], steels[known]) ** 2).sum()
        explained = (own @ deviations(y[known], heats[known])) ** 2 / (own**2).sum(1).clip(1e-18)
        if explained.max() > _LEAST_SHARE * total > 0 and np.ptp(y[known]):
            moved.setdefault(free[explained.argmax()].name, []).append(measure.name)
    return moved
