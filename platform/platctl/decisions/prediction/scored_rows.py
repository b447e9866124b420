"""Rows that a model has predicted."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecast
from platctl.analysis.forecast.tables import figure_columns, verdict_frame
from platctl.datasets.matrix import Matrix
from platctl.datasets.steels import band_values
from platctl.decisions.adviser import Adviser
from platctl.decisions.requests import Changes
from platctl.decisions.specs.applied import AppliedLimits
from platctl.decisions.stored_heats import inputs_at, samples_of
from platctl.numerics.arrays import Floats, Integers
from platctl.plant.bands import Spread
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
    limits: AppliedLimits
    averaged: Sequence[str] = ()
    similar: pl.DataFrame | None = None

    def take(self, rows: list[int]) -> "Scored":
        return replace(
            self,
            keys=self.keys[rows],
            flags=self.flags[rows],
            found=self.found.take(rows),
            standing=self.standing.take(rows),
            limits=self.limits.take(rows),
        )

    def frame(self) -> pl.DataFrame:
        model = self.adviser.forecaster.model
        model_ids = np.full(len(self.keys), self.adviser.model.record.id, np.int32)
        last = [*verdict_frame(model, self.found), *self.flags, pl.Series("model_id", model_ids)]
        last.append(pl.Series("own_results", self.standing.has_own))
        last += [self.limits.bands()] if self.adviser.specs.banded_by else []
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
    banded: Mapping[str, Any] | None = None,
    riskiest_by: str | None = None,
) -> Scored:
    """`measured` is that of `Adviser.standing`, and `banded` the `band_values` of stored rows.

    With `riskiest_by`, only the rows that `riskiest` picks by that key have all their figures.
    """
    keys = with_known_grades(keys, {*adviser.specs.grades, *adviser.forecaster.past.grades})
    # Before the changes, which must not turn a row into one of another grade or heat.
    standing = adviser.standing(values, keys, measured)
    if changed:
        settings = {name: pl.Series([value] * len(keys)) for name, value in changed.items()}
        values = pl.DataFrame(values.to_dict() | settings)
    limits = adviser.limits(keys, {**values.to_dict(), **banded, **changed} if banded else values)
    heats = (
        keys["heat"] if "heat" in keys.columns else pl.Series([None] * len(keys), dtype=pl.String)
    )
    trained_on = adviser.trained_on(heats).alias("trained_on")
    flags = pl.DataFrame([limits.off_spec(values), trained_on])
    rivals = keys[riskiest_by].rank("dense").to_numpy() if riskiest_by else None
    found = adviser.forecast(values, limits, standing, level, progress, rivals)
    return Scored(adviser, keys, flags, found, changed, standing, limits)


def score_stored(
    adviser: Adviser,
    keys: pl.DataFrame,
    matrix: Matrix,
    rows: list[int],
    changed: Changes,
    level: float,
    progress: Progress,
    riskiest_by: str | None = None,
) -> Scored:
    values, banded = inputs_at(matrix.inputs, rows), band_values(adviser.specs, matrix, rows)
    return score(adviser, keys, values, changed, level, progress, None, banded, riskiest_by)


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
    keys, billets = part.keys[billet_rows], billet_rows.to_numpy()
    each = score_stored(part.adviser, keys, samples, rows.to_list(), part.changed, level, progress)
    if part.adviser.specs.band_parameters & {*names}:
        part = _in_bands_of_samples(part, each, billets)
    return replace(part, found=part.found.spanning(each.found, billets), averaged=names)


def _in_bands_of_samples(part: Scored, samples: Scored, billets: Integers) -> Scored:
    """A mean thickness has no limits of its own, so a billet shows its riskiest sample's."""
    order = np.argsort(np.nan_to_num(samples.found.chance, nan=1.0), kind="stable")
    own, first = np.unique(billets[order], return_index=True)
    steels, values = part.limits.steels, {}
    for name in steels.values.keys() & samples.limits.steels.values.keys():
        column = np.array(steels.at(name, slice(None)))
        column[..., own] = samples.limits.steels.at(name, order[first])
        values[name] = Spread(*column) if column.ndim > 1 else column
    limits, found = part.limits.with_values(values), part.found.take(np.arange(len(steels)))
    found.chances[own], found.chance[own] = np.nan, np.nan
    faults = part.flags["off_spec"].to_list()
    for billet, fault in zip(billets.tolist(), samples.flags["off_spec"], strict=True):
        faults[billet] = faults[billet] or fault
    flags = part.flags.with_columns(pl.Series("off_spec", faults, pl.String))
    return replace(part, limits=limits, found=replace(found, bounds=limits.bounds), flags=flags)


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
