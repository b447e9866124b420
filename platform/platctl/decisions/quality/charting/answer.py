"""Charting a number: its heats, their reference, the limits, the model's errors and the steps."""

from dataclasses import replace

import numpy as np
import polars as pl

from platctl.analysis.quality.control.limits import control_limits
from platctl.analysis.quality.control.signals import tally, tally_of_runs
from platctl.datasets.request import NO_CONDITION
from platctl.decisions.quality.charting import findings, notes
from platctl.decisions.quality.charting.causes import explained_steps, untried_heats
from platctl.decisions.quality.charting.control_chart import ControlChart
from platctl.decisions.quality.charting.heats import charted_heats
from platctl.decisions.quality.charting.model_errors import model_errors
from platctl.decisions.quality.charting.reference import StatedReference, between, reference_heats
from platctl.decisions.quality.charting.tables import heat_rows, named_steps, usual_limits
from platctl.decisions.quality.history.filters import Filters, in_one_condition
from platctl.decisions.quality.history.measures import measure_named
from platctl.decisions.quality.history.models import models_if_clear
from platctl.decisions.quality.history.next_steps import of_same_steel
from platctl.decisions.quality.history.spans import outline_of, read_days
from platctl.errors import Code, PlatctlError
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress
from platctl.registry.default_model import ModelChoice
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store

_COLUMNS = (
    *("heat", "time", "grade", "value", "centre", "low", "high", "signal"),
    *("ewma", "ewma_low", "ewma_high", "ewma_signal", "reference"),
    *("error", "error_centre", "error_low", "error_high", "error_signal", "cause"),
    *("dimension", "tests", "bound", "sample_id"),
)


def control_chart(
    store: Store,
    name: str,
    filters: Filters,
    stated: StatedReference,
    model: ModelChoice,
    save: bool,
    progress: Progress,
) -> ControlChart:
    with store.reading() as connection:
        if outline := outline_of(connection, progress):
            filters.chosen(outline)
        # The limits come from all earlier heats, unless their first day is stated.
        first_day = filters.since and stated.since and min(filters.since, stated.since)
        history = read_days(connection, first_day, None, progress)
        measure, steel = measure_named(history, name, "name"), filters.steel(history)
        in_one_condition(filters.period(steel), measure)
        last = filters.until and max(filters.until, stated.until or filters.until)
        heats = charted_heats(Filters(until=last).period(steel), measure)
        is_asked = measure.kind == "property" or model is not None
        models, unclear = (
            models_if_clear(connection, heats.tests, model) if is_asked else ([], None)
        )
    times, missed = heats.frame["time"], np.full(len(heats.tests), np.nan)
    if not (shown := between(times, filters.since, filters.until)).any():
        cause = f"No heat with a value of {measure.name} was begun in the period."
        raise PlatctlError(cause, "Widen it.", code=Code.NOT_ENOUGH_DATA, argument="since")
    if measure.kind == "property":
        missed = model_errors(heats.tests, models, progress)[measure.name]
    progress("Finding limits and steps", 0, None)
    with one_blas_thread():
        (values, scattered), errors = heats.sound(), heats.readings(missed)
        untried, has_errors = untried_heats(heats, models), not np.isnan(missed).all()
        steps = explained_steps(values, errors if has_errors else None, untried)
        reference, choice = reference_heats(times, shown, stated, steps["earliest", "at"].rows())
        limits, of_errors = (control_limits(each, reference) for each in (scattered, errors))
    rows = heat_rows(heats, values, errors, limits, of_errors, untried).with_columns(
        reference=reference
    )
    tallies = findings.Tallies(
        tally(rows["signal"].to_numpy(), limits, shown),
        tally_of_runs(rows["ewma_signal"].to_numpy(), limits, shown),
        tally(rows["error_signal"].to_numpy(), of_errors, shown),
    )
    steps = named_steps(steps, rows)
    first, end = np.flatnonzero(shown)[[0, -1]]
    own_steps = steps.filter(pl.col("latest") >= first, pl.col("at") <= end)
    used = [each.adviser.model.record for each in models if not np.isnan(missed[each.at]).all()]
    said, is_steady = findings.findings(heats, rows, shown, own_steps, tallies)
    named = models if model is not None else []
    condition = heats.tests.samples["condition"][0] or NO_CONDITION
    on_errors = notes.on_errors(heats, rows.filter(shown), models, used, model is not None)
    found = ControlChart(
        measure.name,
        measure.unit,
        rows.filter(shown).select(_COLUMNS),
        own_steps.with_columns(position=(pl.col("at") - first + 1).clip(1)).drop(
            "at", "earliest", "latest", "lasted"
        ),
        usual_limits(rows.filter(shown)),
        [of_same_steel(text, steel, filters, named, condition) for text in said],
        is_steady,
        [
            *notes.on_limits(heats, rows, shown, limits, choice, steps),
            *([unclear] if unclear else on_errors),
            *heats.notes,
        ],
        used,
        history.simulated,
        Receipt(),
    )
    if not save:
        return found
    days = {f"reference_{end}": day and day.isoformat() for end, day in vars(stated).items()}
    settings = {measure.kind: measure.name, **filters.record(), **days, **history.settings}
    about = {"name": pl.lit(measure.name), "unit": pl.lit(measure.unit, pl.String)}
    frames = {
        "chart_point": found.rows.with_row_index("position", 1).with_columns(**about),
        "chart_step": found.steps.with_row_index("number", 1).with_columns(**about),
    }
    settings |= {"model_ids": [record.id for record in used]} if used[1:] else {}
    run = Run(used[0].id if used else None, "chart", settings, frames)
    return replace(found, receipt=save_answers(store, [run], progress))
