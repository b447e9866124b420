"""Parameters that have turned blank, or stuck at one value."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from platctl.analysis.evaluation.dead_sensors import LEAST_HEATS, dead_sensors
from platctl.analysis.quality.steps import LONGEST_CAMPAIGN
from platctl.datasets.table import Variable
from platctl.decisions.quality.history.plant_history import Measure
from platctl.decisions.quality.review.changes.watched import Watched
from platctl.decisions.quality.review.finding import ReviewFinding, Trace, amount, days_text
from platctl.decisions.quality.review.period import Period
from platctl.errors import listing
from platctl.numerics.arrays import Integers, Mask

# Nothing fails for it, but a change that would make steel fail could now go unseen.
_DECIDING, _IDLE = 0.01, 0.001
_STILL_NEWS, _SHOWN_BEFORE = 60, 120  # heats
_OFTEN_BLANK = 0.1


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
    if spell > len(heats) - first + _STILL_NEWS:
        return None
    first = max(min(first, len(heats) - spell), 1)
    if np.isnan(readings[-1]) and _comes_and_goes(np.isnan(readings[:first])):
        return None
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
    if value is None and 2 * _corrupt_heats(period, measure, known[-count:]) > count:
        state = "corrupt"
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


def _comes_and_goes(blank: Mask) -> bool:
    """What is recorded only in some campaigns may well be blank for another one or two."""
    installed = int(np.argmin(blank))
    if len(blank) - installed >= 2 * LONGEST_CAMPAIGN:
        blank = blank[installed:]
    if len(blank) < LEAST_HEATS:
        return False
    in_spells = sliding_window_view(blank, LEAST_HEATS).all(axis=1).mean()
    return bool(in_spells > _OFTEN_BLANK)


def _corrupt_heats(period: Period, measure: Measure, heats: Integers) -> int:
    """How many of these are blank because the screen took their readings out."""
    rows = np.isin(period.history.rows, period.history.blanked(measure)["row"].to_numpy())
    return len(np.intersect1d(period.places[rows], heats))
