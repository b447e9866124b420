"""A window, on its way to the user and the store."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecast
from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.analysis.plant_words import PlantWords
from platctl.analysis.practice.window.landing import landing_shares
from platctl.decisions.optimization.bands import band_of
from platctl.decisions.optimization.limits import present_bounds
from platctl.decisions.practice.proposals.in_practice import InPractice
from platctl.decisions.practice.window.adopted import adopted_for, with_adopted_aims
from platctl.decisions.practice.window.notes import steel_notes, warnings_of, window_notes
from platctl.decisions.practice.window.request import WindowRequest
from platctl.decisions.practice.window.search import Found, widest_window
from platctl.decisions.practice.window.steel import WindowFigures, WindowSteel
from platctl.errors import invalid
from platctl.notebook import as_html
from platctl.numerics.arrays import Floats
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import Limit, limits_text, percent
from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.registry.records import ModelRecord
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store


@dataclass(frozen=True)
class Window:
    """A range for each varied parameter, with its chances and the past heats' record.

    Attributes:
        rows: For each `parameter`: its `unit`, `low`, `aim` and `high`, what ends the range
            (`low_set_by`, `high_set_by`), its `present_aim` and `scatter`, and the share of heats
            that `lands_inside` its range. The other columns are the whole window's: the worst
            `chance`, `mean_chance`, `lands_in_window`, the `aim_chance` of all heats that are made
            to the aim, wherever they land, the `present_chance`, and any `shortfall`.
        record: The past `heats` in each `place`, inside or outside, `among` all or among those
            unseen by the model. `passed` is their share of passed tests, with one vote for each
            heat, and `low` and `high` are its 90% interval.
        steel: Such as "grade 51CrV4" or "51CrV4 made like heat H1".
        heat_word: What the record counts, which is "heat" where the plant names its heats.
        shortfalls: Why a window that was judged `as_given` is not fit for use.
        warnings: What the control room must know too.
    """

    rows: pl.DataFrame
    record: pl.DataFrame
    steel: str
    heat_word: str
    limits: str  # with the constraints
    required: dict[str, Limit]  # those that were stated
    confidence: float
    shortfalls: list[str]
    warnings: list[str]
    notes: list[str]
    model: ModelRecord
    receipt: Receipt

    @property
    def summary(self) -> list[str]:
        """The chances, and how often the window is and was hit, in sentences."""
        row, heat = self.rows.row(0, named=True), self.heat_word
        within, outside = self.record.filter(among="all")["heats"]
        lands, each = row["lands_in_window"], PlantWords(heat).steel
        lines = [
            "In the window, the chance that one lab test meets every limit is"
            f" {percent(row['chance'])} at worst, and {percent(row['mean_chance'])} on average."
        ]
        if lands is not None:
            lines.append(
                f"At the aim, {percent(lands)} of {each}s land in the window. Wherever they land,"
                f" they pass with a chance of {percent(row['aim_chance'])}, against"
                f" {percent(row['present_chance'])} today."
            )
        if total := within + outside:
            lines.append(
                f"{within:,} of {counted(total, f'past {heat}')} lay inside ({within / total:.0%})."
            )
        return lines

    @property
    def record_caution(self) -> str:
        """How far the record is a test of the window."""
        every, unseen = (sum(self.record.filter(among=g)["heats"]) for g in ("all", "unseen"))
        group = "A group is the samples of one steel. " * (self.heat_word == "group")
        if every == unseen:
            return f"{group}The model learned from none of these {self.heat_word}s."
        rest = "Only the others test it." if unseen else "So they are no independent test of it."
        return (
            f"{group}The model learned from {f'{every - unseen:,}' if unseen else 'all'} of these"
            f" {self.heat_word}s, and the window rests on their results. {rest}"
        )

    def _repr_html_(self) -> str:
        lines = [f"Model {self.model}, for {self.steel}.", f"Limits: {self.limits}."]
        lines += [*self.shortfalls, *self.summary, *self.warnings, *self.notes]
        return as_html(self.rows, lines) + as_html(self.record, [self.record_caution])


def window_of(store: Store, request: WindowRequest, save: bool, progress: Progress) -> Window:
    def stored(settings: dict[str, Any], frames: dict[str, pl.DataFrame]) -> Receipt:
        run = Run(record.id, "window", _settings(steel, request) | settings, frames)
        return save_answers(store, [run], progress) if save else Receipt()

    with one_blas_thread():  # the matrices are small, so more would only wait for each other
        with store.reading() as connection:
            steel = WindowSteel(connection, request, progress)
            adopted = adopted_for(connection, steel.ground.start)
        start, record = steel.ground.start, steel.ground.start.adviser.model.record
        try:
            found = _given(steel) if request.as_given else widest_window(steel, progress)
        except InfeasibleError as error:
            unstored = " This answer was not stored." * bool(
                stored({"infeasible": error.cause}, {}).failure
            )
            raise InfeasibleError(
                f"Model {record}, for {_label(steel)}{band_of(start)}: {error.cause}{unstored}",
                " ".join([error.remedy, *steel_notes(steel), *start.limits.doubts()]),
                argument=error.argument,
                blocking=error.fields.get("blocking", []),
                best_chance=error.fields.get("best_chance"),
            ) from None
        answer = _described(steel, found, adopted)
    tables = {"window_range": answer.rows, "window_record": answer.record}
    frames = {name: frame.with_row_index("position", 1) for name, frame in tables.items()}
    return replace(answer, receipt=stored({"warnings": answer.warnings}, frames))


def _given(steel: WindowSteel) -> Found:
    for each in steel.ground.varied:
        if len(each.ranges) > 1 or not np.isfinite([each.ranges[0].low, each.ranges[0].high]).all():
            cause = f"`as_given=True` judges one whole range, and {each.typed} is not one."
            raise invalid(cause, f"Write it like {each.name}=LOW:HIGH.", "vary")
    box = steel.checked({v.name: (v.ranges[0].low, v.ranges[0].high) for v in steel.ground.varied})
    return Found(box, steel.reach_of(box), [[None] * box.shape[1]] * 2)


def _described(steel: WindowSteel, found: Found, adopted: list[InPractice]) -> Window:
    aims, ground = steel.aims, steel.ground
    figures = steel.figures(found.box, found.reach)
    aim, clashes, taken = with_adopted_aims(steel, adopted, found.box, steel.aim_in(found.box))
    forecast = aims.forecast(aim, ground.bounds)[1]
    rows = _rows(steel, found, figures, aim, forecast)
    limits = limits_text(ground.limits) + band_of(ground.start)
    warnings = clashes + warnings_of(steel, rows, figures, aim)
    notes = taken + window_notes(steel, found.box, forecast, is_wider=found.reach is not steel.own)
    return Window(
        rows,
        figures.record,
        _label(steel),
        aims.forecaster.words.heat,
        ", ".join([limits, *(each.text for each in ground.rules.constraints)]),
        dict(ground.start.adviser.required),
        steel.confidence,
        figures.shortfalls,
        warnings,
        [note for note in notes if note not in warnings],
        ground.start.adviser.model.record,
        Receipt(),
    )


def _rows(
    steel: WindowSteel, found: Found, figures: WindowFigures, aim: Floats, forecast: Forecast
) -> pl.DataFrame:
    aims, practice, start = steel.aims, steel.aims.practice, steel.ground.start
    each, together = landing_shares(found.box, aim, practice.misses)
    known, all_known = np.where(practice.unknown, np.nan, 1), not practice.unknown.any()
    columns = {
        "parameter": steel.names,
        "unit": [aims.forecaster.model.inputs[column].unit for column in aims.varied],
        "low": found.box[0],
        "aim": aim,
        "high": found.box[1],
        "chance": figures.chance,
        "mean_chance": figures.mean_chance,
        "low_set_by": found.ends[0],
        "high_set_by": found.ends[1],
        "present_aim": aims.start,
        "scatter": practice.scatter * known,
        "lands_inside": each * known,
        "lands_in_window": together if all_known else np.nan,
        "aim_chance": float(forecast.chance[0]) if all_known else np.nan,
        "present_chance": float(aims.forecast(aims.start, present_bounds(start))[1].chance[0]),
        "grade": [start.grade] * len(aim),
        "shortfall": [" ".join(figures.shortfalls) or None] * len(aim),
    }
    texts = dict.fromkeys(("unit", "low_set_by", "high_set_by", "grade", "shortfall"), pl.String)
    return pl.DataFrame(columns, schema_overrides=texts).fill_nan(None)


def _label(steel: WindowSteel) -> str:
    start = steel.ground.start
    if not start.values.width:
        return start.label
    return f"{start.grade or 'steel'} made like {start.label}"


def _settings(steel: WindowSteel, request: WindowRequest) -> dict[str, Any]:
    start, inputs = steel.ground.start, steel.aims.forecaster.model.inputs
    known = [Limit(inputs[v.position].low, inputs[v.position].high) for v in steel.ground.varied]
    return start.adviser.settings() | {
        "heat": start.keys["heat"][0],
        "grade": start.grade,
        "start": start.label,
        "vary": [
            {
                "parameter": each.name,
                "unit": inputs[each.position].unit,
                "ranges": [[(ends := own.over(seen)).low, ends.high] for own in each.ranges],
            }
            for each, seen in zip(steel.ground.varied, known, strict=True)
        ],
        "as_given": request.as_given,
        "scatter": request.about_aims().scatters(),
        "limits": limits_text(steel.ground.limits),
        "constraints": [each.text for each in steel.ground.rules.constraints],
        "confidence": request.confidence,
    }
