"""Rows that a model has predicted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecast
from platctl.analysis.forecast.tables import figure_columns, verdict_frame
from platctl.datasets.matrix import Matrix
from platctl.decisions.adviser import Adviser, grades_of
from platctl.decisions.requests import Changes
from platctl.decisions.stored_heats import inputs_at, samples_of
from platctl.numerics.arrays import Floats
from platctl.plant.spelling import grade_spelled
from platctl.progress import Progress
from platctl.registry.offsets import Standing


@dataclass(frozen=True)
class Scored:
    """The rows that one model predicted."""

    adviser: Adviser
    keys: pl.DataFrame
    flags: pl.DataFrame  # off_spec, trained_on
    found: Forecast
    changed: Changes
    standing: Standing
    averaged: Sequence[str] = ()
    similar: pl.DataFrame | None = None

    def take(self, rows: list[int]) -> "Scored":
        return replace(
            self,
            keys=self.keys[rows],
            flags=self.flags[rows],
            found=self.found.take(rows),
            standing=self.standing.take(rows),
        )

    def frame(self) -> pl.DataFrame:
        model = self.adviser.forecaster.model
        last = verdict_frame(model, self.found).hstack(self.flags)
        last = last.with_columns(
            model_id=self.adviser.model.record.id, own_results=self.standing.has_own
        )
        keys = self.keys.drop("time", strict=False)
        figures = figure_columns(model, self.found, keys.columns + last.columns)
        return keys.with_columns(*figures, *last)


def score(
    adviser: Adviser,
    keys: pl.DataFrame,
    values: pl.DataFrame,
    changed: Changes,
    level: float,
    progress: Progress,
    measured: Floats | None = None,
) -> Scored:
    """`measured` is that of `Adviser.standing`."""
    if "grade" in keys.schema:
        known = {*adviser.specs.grades, *adviser.forecaster.past.keys["grade"].drop_nulls()}
        keys = keys.with_columns(respelled(keys["grade"], known))
    # Before the changes, which must not turn a row into one of another grade or heat.
    standing = adviser.standing(values, keys, measured)
    columns = values.to_dict() | {name: pl.Series([v] * len(keys)) for name, v in changed.items()}
    values, grades = pl.DataFrame(columns), grades_of(keys)
    heats = (
        keys["heat"] if "heat" in keys.schema else pl.Series([None] * len(keys), dtype=pl.String)
    )
    flags = pl.DataFrame(
        {
            "off_spec": adviser.off_spec(values, grades),
            "trained_on": adviser.trained_on(heats),
        }
    )
    found = adviser.forecast(values, grades, standing, level, progress)
    return Scored(adviser, keys, flags, found, changed, standing)


def respelled(grades: pl.Series, known: Iterable[str | None]) -> pl.Series:
    """Each grade as it is known, if it differs from that only in case or spaces."""
    names = set(known)
    return grades.replace(
        {grade: grade_spelled(grade, names) for grade in grades.drop_nulls().unique()}
    )


def over_samples(
    part: Scored, samples: Matrix, names: list[str], level: float, progress: Progress
) -> Scored:
    """A mean of unequal samples is surer than any of them: span them, and take the least chance."""
    if not (names := [name for name in names if name not in part.changed]):
        return part
    billet_rows, rows = samples_of(part.keys, samples)
    keys, values = part.keys[billet_rows], inputs_at(samples.inputs, rows.to_list())
    each = score(part.adviser, keys, values, part.changed, level, progress).found
    return replace(part, found=part.found.spanning(each, billet_rows.to_numpy()), averaged=names)


def riskiest(parts: list[Scored], unit: str) -> list[tuple[int, int]]:
    """The part and the row of each heat's billet that is least likely to pass.

    `unit` is the key that tells the heats apart.
    """
    worst: dict[str, tuple[float, int, int]] = {}
    for number, part in enumerate(parts):
        chances = np.nan_to_num(part.found.chance, nan=1.0).tolist()
        for row, (heat, chance) in enumerate(zip(part.keys[unit], chances, strict=True)):
            worst[heat] = min(worst.get(heat, (2.0, 0, 0)), (chance, number, row))
    return [(number, row) for _, number, row in worst.values()]
