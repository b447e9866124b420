"""What was left out of the period, where that could hide a failure or a change."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from platctl.decisions.quality.history.limits import doubtful_failures, verdicts_of
from platctl.decisions.quality.history.notes import blanked_text, has_doubtful_time, heat_names
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.review.finding import ReviewFinding, Trace
from platctl.decisions.quality.review.period import Period
from platctl.errors import listing
from platctl.plant.text import counted

_SHOWN = 200  # tests


def uncounted_failures(period: Period) -> Iterator[ReviewFinding]:
    """Results beyond a limit that were taken for corrupt."""
    history, new = period.history, period.history.where(period.inside)
    found = [(each, doubtful_failures(new, each)) for each in history.properties]
    if not (found := [(measure, rows) for measure, rows in found if len(rows)]):
        return
    (measure, own), rows = found[0], pl.concat(rows for _, rows in found)
    tests, heats = rows["row"].n_unique(), rows["heat_group"].n_unique()
    points = history.samples.with_columns(
        name=heat_names(history.samples), value=pl.Series(history.values(measure)).fill_nan(None)
    ).join(own.head(1), ["grade", "condition"], "semi", nulls_equal=True)
    points = points.update(own["row", "value"], on="row").drop_nulls("value").sort("time", "row")
    points = points.select(
        "name", "time", "value", marked=pl.col("row").is_in(own["row"].implode())
    )
    yield ReviewFinding(
        "far_results",
        f"{counted(tests, 'test')} would fail, but look{'s' * (tests == 1)} corrupt:"
        f" {listing(map(blanked_text, rows.to_dicts()), 3)}.",
        ["Such a result counts in no figure here. If it is true, its heat has failed."],
        "Check the specimen and its record before the steel is released, and correct a wrong one at"
        " its source.",
        tests / int(new.samples["tested"].sum()),
        Trace(measure.name, measure.unit, points.tail(len(new) + _SHOWN), period.since),
        measure.name,
        heats=heats,
        days=(rows["time"].dt.date().sort()[0], rows["time"].dt.date().sort()[-1]),
    )


def undated_failures(steel: PlantHistory, every_age: PlantHistory, period: Period) -> list[str]:
    """Failed heats that may be the period's, for all that their time tells."""
    is_outside = ~np.isin(steel.rows, period.history.rows[period.inside])
    is_far = steel.among(every_age.where(has_doubtful_time(every_age)))
    doubtful = steel.where(is_far & is_outside)
    if not len(doubtful):
        return []
    failed = np.zeros(len(doubtful), dtype=bool)
    for measure in doubtful.properties:
        failed |= verdicts_of(doubtful, measure).failed
    heats = doubtful.samples.filter(failed).unique("heat_group").sort("sample_id", descending=True)
    return [
        f"The period leaves out {steel.counted(len(heats))} that failed a test, but whose time is"
        f" blank or may be mistyped: {listing(heat_names(heats), 5)}."
    ] * bool(len(heats))


def unscreened_readings(period: Period) -> list[str]:
    """A parameter's jump may be so large that it passes for a fault."""
    new = period.history.where(period.inside)
    corrupt = set(new.corrupt.join(new.samples, "row", "semi")["parameter"])
    texts = dict.fromkeys(
        blanked_text(row | {"name": each.name})
        for each in new.parameters
        if each.name in corrupt
        for row in new.blanked(each).to_dicts()
    )
    return [f"Not screened, as they look corrupt: {listing(texts, 3)}."] if texts else []
