"""Predictions on their way to the user and the store."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.forecast.comparable_heats import DRAWS
from platctl.datasets.matrix import days
from platctl.decisions.adviser import grades_of
from platctl.decisions.cautions import cautions, how_to_set_limits, limit_lines
from platctl.decisions.prediction.scored_rows import Scored
from platctl.decisions.requests import PredictRequest
from platctl.errors import listing
from platctl.notebook import as_html
from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.registry.records import ModelRecord
from platctl.registry.uncertainty.intervals import heats_needed
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store


@dataclass(frozen=True)
class Predictions:
    """`rows` holds the keys; for each property P the columns P, P_low, P_high and, with a limit,
    P_chance; the `chance` of meeting all limits; what makes a row less sure (`extrapolation`,
    `extrapolated`, `filled`); and `off_spec`, `trained_on`, `model_id` and `own_results`. Where
    any limit has bands, `band` names the row's, or says why it is not known."""

    rows: pl.DataFrame
    models: list[ModelRecord]
    notes: list[str]
    limits: list[str]  # a line for each grade and band
    level: float  # the share of results that an interval holds
    receipt: Receipt
    # For a stored heat: rank, heat, billet, sample, grade, distance, property, measured
    similar: pl.DataFrame | None = None
    # For what awaits the lab: those of the notes that tell of steel which no model fits
    unfitted: tuple[str, ...] = ()

    def _repr_html_(self) -> str:
        models = [f"Model {record}." for record in self.models]
        return as_html(self.rows, [*models, *self.notes, *self.limits])


def answer(
    store: Store,
    parts: list[Scored],
    notes: list[str],
    request: PredictRequest,
    about: dict[str, Any],
    progress: Progress,
) -> Predictions:
    answers, limits, level = [], [], request.level
    for part in parts:
        adviser = part.adviser
        results = adviser.results(part.keys.hstack(part.flags), part.found)
        if part.similar is not None:
            results["similar_heat"] = part.similar
        settings = about | adviser.settings()
        settings |= {"level": level, "set": dict(part.changed), "draws": DRAWS}
        method = "what_if" if part.changed else "predict"
        answers.append(Run(adviser.model.record.id, method, settings, results))
        notes = notes + _cautions(part, level)
        limits += limit_lines(adviser, part.limits)
    if parts and not limits and request.frame is None and request.rows is None:
        grades = [grade for part in parts for grade in grades_of(part.keys)]
        notes = [*notes, f"For a chance of passing, {how_to_set_limits(grades)}."]
    rows = pl.concat([part.frame() for part in parts] or [pl.DataFrame()], how="diagonal")
    return Predictions(
        rows,
        [part.adviser.model.record for part in parts],
        list(dict.fromkeys(notes)),
        list(dict.fromkeys(limits)),
        level,
        save_answers(store, answers, progress) if answers and request.save else Receipt(),
    )


def on_standing(part: Scored) -> list[str]:
    """Where the rows' grades or dates leave the model unsure."""
    model, notes, steel = part.adviser.forecaster.model, [], part.adviser.forecaster.words.steel
    unstated = np.array([not grade for grade in grades_of(part.keys)]) & ~part.standing.has_own
    if model.grades and len(model.grades.names) > 1 and unstated.any():
        notes.append(
            f"No grade is stated in {counted(int(unstated.sum()), 'row')}, so it is guessed from"
            " the inputs, and the intervals allow for that. A grade column makes it sure."
        )
    if model.level and "time" in part.keys.columns:
        times, newest = days(part.keys["time"]), model.level.newest
        if late := int((times > model.level.stale_after).sum()):
            notes.append(
                f"The model knows the plant's level up to {np.datetime64(int(newest), 'D')}, and"
                f" {counted(late, 'row')} {'lies' if late == 1 else 'lie'} up to"
                f" {np.nanmax(times) - newest:,.0f} days later. Load the newer {steel}s' results,"
                " and update it with `platctl.refresh()`."
            )
    return notes


def unbounded_notes(part: Scored, level: float) -> list[str]:
    unbounded = np.array(part.adviser.properties)[np.isinf(part.found.low[0])].tolist()
    return [
        f"There is no finite {100 * level:g}% interval for {listing(unbounded)}: that needs"
        f" {heats_needed(level)} training {part.adviser.forecaster.words.heat}s with a result."
    ] * bool(unbounded)


def _cautions(part: Scored, level: float) -> list[str]:
    adviser, found, words = part.adviser, part.found, part.adviser.forecaster.words
    notes, own = cautions(adviser, part.limits, found), part.standing.has_own
    notes += unbounded_notes(part, level) + on_standing(part) + adviser.on_refuted(part.changed)
    if beside := sorted(part.changed.keys() - {v.name for v in adviser.forecaster.model.inputs}):
        notes.append(f"The model does not take {listing(beside)}, so that moves the limits alone.")
    if part.averaged:
        notes.append(
            f"A heat's samples differ in {listing(part.averaged)}. The prediction is for the mean,"
            " the interval spans them all, and the chance is the riskiest's."
        )
    for marked, note in (
        (
            np.isnan(found.x).any(axis=1),
            "Inputs are unknown in {rows}. They are drawn from comparable training {steel}s, and"
            " the intervals and chances allow for that.",
        ),
        (
            found.extrapolation(),
            "Inputs are unlike the training {steel}s' in {rows}: the intervals and chances may not"
            " hold.",
        ),
        (
            np.array(part.flags["off_spec"].to_list(), bool),
            "The composition is outside its grade's limits in {rows}. `chance` is for the lab"
            " test alone.",
        ),
        (
            own,
            "The {steel}'s own lab results count in {rows}, marked `own_results`, so the figures"
            " are for a further test of that {steel}. No result is used to predict itself.",
        ),
        (
            np.array(part.flags["trained_on"].to_list(), bool) & ~own,
            "The model learned from the heat of {rows}, so it has seen those results.",
        ),
    ):
        if count := int(marked.sum()):
            notes.append(note.format(rows=counted(count, "row"), steel=words.steel))
    return notes
