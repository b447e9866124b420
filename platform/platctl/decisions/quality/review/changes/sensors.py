"""Parameters that have turned blank, or stuck at one value."""

from dataclasses import replace

import numpy as np
import polars as pl

from platctl.analysis.evaluation.dead_sensors import LEAST_HEATS, dead_sensors
from platctl.datasets.table import Variable
from platctl.decisions.quality.review.changes.watched import Watched
from platctl.decisions.quality.review.finding import ReviewFinding, Trace, amount, days_text
from platctl.decisions.quality.review.period import Period
from platctl.errors import listing

# Nothing fails for it, but a change that would make steel fail could now go unseen.
_DECIDING, _IDLE = 0.01, 0.001
_STILL_NEWS, _SHOWN_BEFORE = 60, 120  # heats


def dead_sensor_findings(period: Period, watched: list[Watched]) -> list[ReviewFinding]:
    """One for those that are blank, as a whole export may be, and one for those that stick."""
    found = [
        finding
        for each in watched
        if not (each.is_result or each.text) and (finding := _of_one(period, each))
    ]
    findings = []
    for is_blank in True, False:
        if alike := [each for each in found if (each.size is None) == is_blank]:
            lead, *rest = sorted(alike, key=lambda each: -each.stake)
            others = [each.name for each in rest]
            more = [f"The same holds for {listing(others)}."] * bool(others)
            findings.append(replace(lead, details=lead.details + more, others=others))
    return findings


def _of_one(period: Period, watched: Watched) -> ReviewFinding | None:
    """A heat that awaits the lab may not have been rolled yet, so its blanks mean nothing."""
    tested = period.history.samples["tested"].to_numpy()
    heats = np.unique(period.places[tested] if tested.any() else period.places)
    readings, measure = period.heat_means(watched.values)[heats], watched.measure
    newest, first = readings[-LEAST_HEATS:], int((heats < period.first).sum())
    if len(np.unique(newest.round(9))) > 3 or not first or first == len(heats):
        return None
    # One that died shortly before the period is still news.
    is_dead = np.isnan(readings) | np.isclose(readings, newest[-1], rtol=1e-9, atol=0)
    spell = int(np.cumprod(is_dead[::-1]).sum())
    first = max(
        len(heats) - min(max(spell, len(heats) - first), len(heats) - first + _STILL_NEWS), 1
    )
    frame = period.heats[heats].with_columns(
        pl.col("grade").fill_null(""),
        pl.Series("0", readings, nan_to_null=True).round_sig_figs(9),
        samples=1,
    )
    variable = Variable(measure.name, measure.step, measure.unit, 0, 0, 0)
    dead = dead_sensors((variable,), frame[:first], frame[first:])
    if dead.is_empty():
        return None
    value, count = dead.select("value", "heats").row(0)
    known = heats if value is None else heats[~np.isnan(readings)]
    days = period.days_of(known[-count:])
    state = "blank" if value is None else f"stuck at {amount(value, measure.unit, 4)}"
    habit = "was recorded" if value is None else "varied"
    points = frame.select("name", "time", value="0", marked=pl.Series(heats >= known[-count]))
    return ReviewFinding(
        "dead_sensor",
        f"{measure.name} is {state} in the newest {period.history.counted(count)},"
        f" {days_text(*days)}.",
        [f"Before, it {habit}, and now a change in it would go unseen."],
        "Check the sensor and its export.",
        _DECIDING if watched.slopes else _IDLE,
        Trace(measure.name, measure.unit, points.tail(count + _SHOWN_BEFORE), period.since),
        measure.name,
        size=value,
        unit=measure.unit,
        heats=count,
        days=days,
    )
