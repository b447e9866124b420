"""Rows that a model has predicted."""

from collections.abc import Sequence, Set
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
        model_ids = np.full(len(self.keys), self.adviser.model.record.id, np.int32)
        last = [*verdict_frame(model, self.found), *self.flags, pl.Series("model_id", model_ids)]
        last.append(pl.Series("own_results", self.standing.has_own))
        keys = [column for column in self.keys if column.name != "time"]
        figures = figure_columns(model, self.found, [column.name for column in (*keys, *last)])
        return pl.DataFrame([*keys, *figures, *last])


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
    keys = with_known_grades(keys, {*adviser.specs.grades, *adviser.forecaster.past.grades})
    # Before the changes, which must not turn a row into one of another grade or heat.
    standing = adviser.standing(values, keys, measured)
    if changed:
        settings = {name: pl.Series([value] * len(keys)) for name, value in changed.items()}
        values = pl.DataFrame(values.to_dict() | settings)
    grades = grades_of(keys)
    heats = (
        keys["heat"] if "heat" in keys.columns else pl.Series([None] * len(keys), dtype=pl.String)
    )
    trained_on = adviser.trained_on(heats).alias("trained_on")
    flags = pl.DataFrame([adviser.off_spec(values, grades), trained_on])
    found = adviser.forecast(values, grades, standing, level, progress)
    return Scored(adviser, keys, flags, found, changed, standing)


def with_known_grades(keys: pl.DataFrame, known: Set[str | None]) -> pl.DataFrame:
    if "grade" not in keys.columns:
        return keys
    spelled = respelled(grades := keys["grade"], known)
    return keys if spelled is grades else keys.with_columns(spelled)


def respelled(grades: pl.Series, known: Set[str | None]) -> pl.Series:
    """Each grade as it is known, if it differs from that only in case or spaces."""
    others = {grade for grade in grades.to_list() if grade is not None and grade not in known}
    spelled = {grade: own for grade in others if (own := grade_spelled(grade, known)) != grade}
    return grades.replace(spelled) if spelled else grades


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
