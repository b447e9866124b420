"""Which part of a plant's history a question is about."""

from collections.abc import Mapping
from dataclasses import fields, replace
from datetime import date
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Checked, Day, Dimension, Text
from platctl.datasets.request import NO_CONDITION, check_dimension
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.errors import Code, PlatctlError, UsageError, conflict, listing
from platctl.plant.spelling import grade_spelled, resolve_name

_CONDITION = pl.col("condition").fill_null(NO_CONDITION)


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class Filters(Checked):
    """Both days belong to the period. A time is that of the cast, else that of the test."""

    grade: Text | None = None
    dimension: Dimension | None = None
    condition: Text | None = None
    since: Day | None = None
    until: Day | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise conflict("`since=` is after `until=`.", "Swap them.", "since")

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """The filters that a function's arguments of the same names make."""
        return cls(**{f.name: arguments[f.name] for f in fields(cls) if f.name in arguments})

    def record(self) -> dict[str, Any]:
        """As plain JSON."""
        return {k: v.isoformat() if isinstance(v, date) else v for k, v in vars(self).items()}

    def steel(self, history: PlantHistory) -> PlantHistory:
        """The rows of this grade, dimension and condition, of any time."""
        whole, wanted = history.samples, []
        if self.grade is not None:
            known = whole["grade"].drop_nulls().unique().sort().to_list()
            grade = resolve_name(grade_spelled(self.grade, known), known, "grade", "grade")
            wanted.append(pl.col("grade") == grade)
        if self.dimension is not None:
            check_dimension(whole, self.dimension)
            wanted.append(pl.col("dimension") == self.dimension)
        if self.condition is not None:
            known = whole.filter("tested").select(_CONDITION).to_series().unique().sort().to_list()
            condition = resolve_name(self.condition, known, "condition", "condition")
            # A heat that awaits the lab could be tested in any.
            wanted.append((condition == _CONDITION) | ~pl.col("tested"))
        chosen = _kept(history, pl.all_horizontal(True, *wanted))
        if not len(chosen):
            raise PlatctlError(
                "No sample has all of the given `grade=`, `dimension=` and `condition=`.",
                "Leave one out.",
                code=Code.NOT_ENOUGH_DATA,
                argument="grade",
            )
        return chosen

    def period(self, history: PlantHistory) -> PlantHistory:
        """The rows between the two days."""
        if not (self.since or self.until):
            return history
        times, argument = history.samples["time"], "since" if self.since else "until"
        if not times.count():
            raise PlatctlError(
                "No sample has a time, so there is no period to choose.",
                f"Leave out `{argument}=`, or load the times with `time=`.",
                code=Code.NOT_ENOUGH_DATA,
                argument=argument,
            )
        day = pl.col("time").dt.date()
        chosen = _kept(history, day.is_between(self.since or date.min, self.until or date.max))
        if not len(chosen):
            first, last = times.dt.date().drop_nulls().sort()[[0, -1]]
            raise PlatctlError(
                f"No sample lies in the period. These run from {first} to {last}.",
                f"Choose another `{argument}=`.",
                code=Code.NOT_ENOUGH_DATA,
                argument=argument,
            )
        return chosen

    def chosen(self, history: PlantHistory) -> PlantHistory:
        return self.period(self.steel(history))


def in_one_condition(history: PlantHistory, measure: Measure) -> PlantHistory:
    """The rows that have this number. Results of several test conditions are never pooled."""
    having = history.where(~np.isnan(history.face_values(measure)))
    if not len(having):
        raise PlatctlError(
            f"None of these samples has a sound value of {measure.name}.",
            "Widen the filters, or choose another name.",
            code=Code.NOT_ENOUGH_DATA,
        )
    known = having.samples.select(_CONDITION).to_series().unique().sort().to_list()
    if measure.kind == "property" and len(known) > 1:
        raise UsageError(
            f"{measure.name} was tested in several conditions ({listing(known)}).",
            "Choose one with `condition=`.",
            code=Code.AMBIGUOUS,
            argument="condition",
            candidates=known,
        )
    return having


def _kept(history: PlantHistory, wanted: pl.Expr) -> PlantHistory:
    return replace(history.where(wanted), retests=history.retests.filter(wanted))
