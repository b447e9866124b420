"""All models at once, without opening any: which are in use, and how much each errs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from platctl.analysis.evaluation.accuracy_verdicts import quoted_figures
from platctl.analysis.evaluation.skill import deciding_metrics, skilled_properties
from platctl.errors import Code, PlatctlError, UsageError
from platctl.registry.default_model import Chooser, Scope
from platctl.registry.promotions import next_rollback
from platctl.registry.records import ModelRecord, model_records
from platctl.store.connection import Connection
from platctl.store.models.trained import read_metrics

_FIGURES = {"unit": str, "split": str, "mae": float, "ridge_mae": float, "grade_mean_mae": float}
_ERRORS = pl.Schema({"model_id": int, "property": str, **_FIGURES, "has_skill": bool})


@dataclass(frozen=True)
class SteelInUse:
    """The models of one dimension, condition and grade.

    Attributes:
        models: Oldest first.
        in_use: The one that answers for this steel, or None where the user would be asked. For a
            single grade it may be a model of all grades.
        rolls_back_to: The model that comes back if `in_use` is rolled back, where it can be.
    """

    models: list[ModelRecord]
    in_use: ModelRecord | None
    rolls_back_to: ModelRecord | None


@dataclass(frozen=True, eq=False)
class ModelOverview:
    """All models at once.

    Attributes:
        steels: One for each steel that has a model.
        errors: For each `model_id` and `property`, the held-out figures that its report quotes:
            unit, split, mae, ridge_mae and grade_mean_mae. `has_skill` tells whether it beats the
            mean.
    """

    steels: list[SteelInUse]
    errors: pl.DataFrame

    def steel_of(self, record: ModelRecord) -> SteelInUse:
        return next(s for s in self.steels if any(each.id == record.id for each in s.models))


def overview_of(connection: Connection) -> ModelOverview:
    records, steels = model_records(connection), dict[Scope, list[ModelRecord]]()
    for each in records:
        steels.setdefault(Scope(each.dimension, each.tested_in, each.grade), []).append(each)
    errors = [row for record in records for row in _errors(connection, record)]
    return ModelOverview(
        list(_in_use(connection, steels)) if records else [],
        pl.DataFrame(errors, _ERRORS, orient="row"),
    )


def _in_use(connection: Connection, steels: dict[Scope, list[ModelRecord]]) -> Iterator[SteelInUse]:
    chooser = Chooser(connection, None, Scope())
    for scope, models in steels.items():
        in_use = back = None
        with suppress(UsageError):
            in_use = chooser.choose(scope)
        try:
            leaving, back = next_rollback(connection, chooser.stored, scope)
            # Without a grade, a rollback undoes the newest promotion of any grade.
            back = back if leaving in models else None
        except PlatctlError as error:
            if error.code not in (Code.CANNOT_UNDO, Code.AMBIGUOUS):
                raise
        yield SteelInUse(models, in_use, back)


def _errors(connection: Connection, record: ModelRecord) -> Iterator[tuple[object, ...]]:
    metrics = read_metrics(connection, record.id)
    inner, verified = (
        {row["property"]: row for row in part.to_dicts()}
        for part in (deciding_metrics(metrics), metrics.filter(split="verification"))
    )
    skilled = skilled_properties(metrics)
    for name in record.request.properties:
        figures = quoted_figures(inner.get(name), verified.get(name)) or {}
        yield record.id, name, *map(figures.get, _FIGURES), name in skilled
