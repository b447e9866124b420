"""What the models expect of one stored heat or sample, property by property."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import polars as pl

from platctl.analysis.forecast.tables import long_frame, verdict_frame
from platctl.decisions.prediction.answer import answer
from platctl.decisions.prediction.for_stored_heats import scored_heat, scored_sample
from platctl.decisions.prediction.scored_rows import Scored
from platctl.decisions.requests import PredictRequest
from platctl.errors import Code, PlatctlError
from platctl.mentions import Argument
from platctl.notebook import as_html
from platctl.plant.specs import Specs
from platctl.progress import Progress
from platctl.registry.default_model import ModelChoice, NoModelError
from platctl.registry.records import ModelRecord
from platctl.store.connection import Store
from platctl.store.frames import finite

SAFE_CHANCE, _EVEN_CHANCE = 0.9, 0.5
_CHANCE = pl.col("chance")
# Of a predicted row: alarm, watch, clear, or unchecked where no chance covers all its limits.
RISK = pl.coalesce(
    pl.when((_CHANCE < _EVEN_CHANCE) | pl.col("off_spec").is_not_null()).then(pl.lit("alarm")),
    pl.when((_CHANCE < SAFE_CHANCE) | pl.col("extrapolation")).then(pl.lit("watch")),
    pl.when(_CHANCE.is_null() | pl.col("left_out").is_not_null()).then(pl.lit("unchecked")),
    pl.lit("clear"),
)
BY_URGENCY = pl.Enum(["alarm", "watch", "unchecked", "clear"])

_Answer = TypeVar("_Answer")


@dataclass(frozen=True, eq=False)
class Outlook:
    """The figures of `predict_heat`, in long form.

    Attributes:
        rows: One for each billet and model, the riskiest first: its keys, its `chance` of meeting
            all limits, the flags of `Predictions`, the limited properties that the model has
            `left_out`, and its `risk`: alarm, watch, clear, or unchecked where no chance covers
            all its limits.
        figures: One for each of those and each property: `predicted`, `low`, `high`, `minimum`,
            `maximum` and `chance`, and the limit's `band` or the `doubt` about it.
        similar: The most similar past heats, as in `Predictions`.
        level: The share of results that an interval holds.
    """

    rows: pl.DataFrame
    figures: pl.DataFrame
    similar: pl.DataFrame
    models: list[ModelRecord]
    notes: list[str]
    level: float

    def _repr_html_(self) -> str:
        return as_html(self.figures, self.notes)


def outlook(
    store: Store, heat: str | None, sample_id: int | None, model: ModelChoice, progress: Progress
) -> Outlook:
    request = PredictRequest(heat=heat, pending=heat is None, model=model, save=False)
    with store.reading() as connection:
        if sample_id is None:
            found = in_each_case(lambda each: scored_heat(connection, each, progress), request)
        else:
            found = [scored_sample(connection, request, sample_id, progress)]
    parts = [part for some, _ in found for part in some]
    notes = [note for _, some in found for note in some]
    told = answer(store, parts, notes, request, {}, progress)
    rows = pl.concat(map(_rows, parts)).with_columns(risk=RISK)
    return Outlook(
        rows.sort(pl.col("risk").cast(BY_URGENCY), "chance", nulls_last=True, maintain_order=True),
        pl.concat(map(_figures, parts)),
        next(part.similar for part in parts if part.similar is not None),
        told.models,
        without_asking_for_limits(told.notes),
        told.level,
    )


def in_each_case(
    ask: Callable[[PredictRequest], _Answer], request: PredictRequest
) -> list[_Answer]:
    """Where the user would be asked for a condition or a dimension, the answer for each."""
    try:
        return [ask(request)]
    except PlatctlError as error:
        open_choice = error.argument or ""
        if error.code != Code.AMBIGUOUS or open_choice not in ("condition", "dimension"):
            raise
        if getattr(request, open_choice) is not None:
            raise
        found = []
        for choice in error.candidates:
            chosen: dict[str, Any] = {open_choice: choice}
            with suppress(NoModelError):
                found += in_each_case(ask, replace(request, **chosen))
        if not found:
            raise
        return found


def left_out(specs: Specs, record: ModelRecord, grade: str | None) -> str | None:
    """The properties that have a limit, and that the model does not predict."""
    limited = specs.of(grade).properties_in(record.tested_in)
    return ", ".join(sorted(limited.keys() - {*record.request.properties})) or None


def without_asking_for_limits(notes: list[str]) -> list[str]:
    """For an answer that takes no `require=`."""
    return [note for note in notes if str(Argument("require")) not in note]


def _keys(part: Scored) -> pl.DataFrame:
    record = part.adviser.model.record
    return part.keys.select("billet", "grade", "dimension").with_columns(
        condition=pl.lit(record.condition, pl.String), model_id=record.id
    )


def _rows(part: Scored) -> pl.DataFrame:
    flags = verdict_frame(part.adviser.forecaster.model, part.found).hstack(part.flags)
    specs, record = part.adviser.specs, part.adviser.model.record
    lacking = [left_out(specs, record, grade) for grade in part.keys["grade"]]
    rows = _keys(part).hstack(flags)
    return rows.with_columns(
        own_results=part.standing.has_own, left_out=pl.Series(lacking, dtype=pl.String)
    )


def _figures(part: Scored) -> pl.DataFrame:
    model = part.adviser.forecaster.model
    figures = finite(long_frame(model, part.found))
    units = pl.Series("unit", [each.unit for each in model.properties] * len(part.keys), pl.String)
    limits = [own[row] for row in range(len(part.keys)) for own in part.limits.properties.values()]
    bands = [
        pl.Series("band", [each.band or None for each in limits], pl.String),
        pl.Series("doubt", [each.doubt or None for each in limits], pl.String),
    ]
    return _keys(part)[figures["position"] - 1].hstack([*figures.drop("position"), units, *bands])
