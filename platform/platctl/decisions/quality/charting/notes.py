"""Where a chart's limits and errors come from, and which heats have none."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from platctl.analysis.quality.control.limits import ENOUGH_HEATS, LEAST_HEATS, Limits
from platctl.decisions.quality.charting.findings import place_of
from platctl.decisions.quality.charting.heats import ChartedHeats
from platctl.decisions.quality.charting.reference import Choice
from platctl.decisions.quality.history.models import Modelled
from platctl.errors import listing
from platctl.numerics.arrays import Mask
from platctl.registry.records import ModelRecord

_CHOICES: dict[Choice, str] = {
    "stated": "the {} of the reference period",
    "before": "the {} before the period",
    "half": "the first {}",
    "before_step": "the {} before the first step",
    "after_step": "the {} after an early step",
    "all": "all {}",
}
_WORTH_TELLING = 1.05


def on_limits(
    heats: ChartedHeats,
    rows: pl.DataFrame,
    shown: Mask,
    limits: Limits,
    choice: Choice,
    steps: pl.DataFrame,
) -> list[str]:
    """`rows` and `steps` are of all heats, also those before the period."""
    count, reference, own = heats.tests.counted, rows.filter("reference"), rows.filter(shown)
    if not rows["low"].count():
        needs = f"Limits need {LEAST_HEATS} heats of one grade, and sure ones {ENOUGH_HEATS}."
        return [needs] * (not heats.is_constant)
    first, last = (place_of(reference.row(at, named=True)) for at in (0, -1))
    notes = [
        f"The limits come from {_CHOICES[choice].format(count(len(reference)))}, {first} to {last}."
    ]
    if len(reference) < ENOUGH_HEATS or choice == "all":
        judged = ", and judge the very heats that they come from" * (choice == "all")
        notes[0] += f" They are provisional, since they rest on so few{judged}."
    start, end = np.flatnonzero(rows["reference"])[[0, -1]]
    if len(inside := steps.filter(pl.col("earliest") > start, pl.col("at") <= end)):
        when = place_of(inside.row(-1, named=True))
        notes.append(
            f"The level changed inside the reference period, at {when}, so the limits are wide and"
            " the centre is a mix. Begin it later with `reference_since=`."
        )
    elif limits.has_campaigns:
        wider = f"That makes the limits {limits.widening:.1f} times as wide, and the EWMA's more."
        if limits.widening < _WORTH_TELLING:
            wider = "The EWMA's limits are wider for that."
        notes.append(f"Neighbouring heats move together, as in campaigns. {wider}")
    if len(wild := rows.filter(limits.wild)):
        notes.append(f"Kept out of the limits, as far from all others: {listing(wild['heat'], 3)}.")
    if len(far := own.filter("overshoot")):
        notes.append(
            f"So far out that it may be corrupt: {listing(far['heat'], 3)}. Such a value signals,"
            " but moves neither the limits nor the EWMA."
        )
    if limits.is_coarse:
        notes.append(
            f"{heats.measure.name} varies by less than its rounding, or not at all, in some"
            " reference heats. Their limits leave room for one step of that rounding."
        )
    if bounded := own["bound"].count():
        notes.append(
            f"A result is only a bound in {count(bounded)}. It is drawn at the bound, and counts"
            " in the limits and the EWMA as what probably lies beyond."
        )
    if heats.tests.grouping in ("chemistry", "setting") and own["tests"].sum() > len(own):
        notes.append(
            f"A point is the mean of one {heats.tests.grouping}'s tests on one day, and is named"
            " after the first."
        )
    return notes + _on_grades(heats, rows, shown, limits)


def _on_grades(heats: ChartedHeats, rows: pl.DataFrame, shown: Mask, limits: Limits) -> list[str]:
    def names(wanted: Mask) -> str:
        return listing(
            rows["grade"].filter(wanted).fill_null("no grade").unique(maintain_order=True), 4
        )

    notes, lacking = [], shown & rows["low"].is_null().to_numpy()
    if (few := shown & limits.borrows).any():
        notes.append(
            f"With under {ENOUGH_HEATS} reference heats, these take the spread of all grades"
            f" together: {names(few)}."
        )
    if (new := lacking & np.isnan(limits.evidence)).any():
        notes.append(
            f"No limits for {heats.tests.counted(int(new.sum()))}, since the reference lacks their"
            f" grade: {names(new)}. Chart one alone with `grade=`."
        )
    if (sized := lacking & ~new).any():
        notes.append(
            f"No limits for {heats.tests.counted(int(sized.sum()))}, since the reference has too"
            " few of their dimension. Chart one alone with `dimension=`."
        )
    return notes


def on_errors(
    heats: ChartedHeats,
    rows: pl.DataFrame,
    models: Sequence[Modelled],
    used: Sequence[ModelRecord],
    is_named: bool,
) -> list[str]:
    name = heats.measure.name
    if heats.measure.kind != "property":
        return [f"{name} is no lab result, so no model has errors to chart."] * is_named
    if not models:
        return [
            "No model fits these heats. One from `platctl.train()` would tell whether the inputs or"
            " something unrecorded lie behind a change."
        ]
    if not used:
        adviser = models[0].adviser
        why = "predicts no heat here that it has not learned from"
        why = f"predicts {name} no better than its mean" if name in adviser.unskilled else why
        why = why if name in adviser.properties else f"does not predict {name}"
        return [f"Model {adviser.model.record.id} {why}, so its errors are not charted."]
    ids = listing(str(record.id) for record in used)
    notes = [
        f"An error is the result less what model {ids} predicts from the inputs and the grade,"
        " without having learned from that heat."
    ]
    if lacking := len(rows) - rows["error"].count():
        notes[0] += f" There is no such prediction for {heats.tests.counted(lacking)}."
    return notes + [text for each in models for text in each.adviser.withdrawals]
