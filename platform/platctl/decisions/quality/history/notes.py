"""What a reader must know of the rows behind a figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from platctl.datasets.screening.rules import RULES
from platctl.decisions.quality.history.limits import doubtful_failures
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.errors import listing
from platctl.numerics.arrays import Mask
from platctl.numerics.grades_and_time.timeline import without_strays
from platctl.plant.specs import Limit
from platctl.plant.text import counted, sample_name

_REASONS = RULES | {"yield_above_tensile": "Rp above Rm", "overshoot": "far beyond all others"}
_STAND_INS = {
    "chemistry": "No heat is named, so tests of one chemistry count as one heat.",
    "setting": "No heat is named, so tests with equal parameters count as one heat.",
    "test": "No heat is named, so each test counts as a heat of its own.",
}


def notes_on(
    history: PlantHistory,
    measures: Sequence[Measure],
    required: Mapping[Measure, Limit] | None = None,
) -> list[str]:
    """What stands for a heat, and what is left out of these numbers."""
    notes = [_STAND_INS[history.grouping]] if history.grouping in _STAND_INS else []
    blanked = [
        (measure.name, row)
        for measure in measures
        for row in history.blanked(measure).iter_rows(named=True)
    ]
    corrupt = [(name, row) for name, row in blanked if not row["rule"].startswith("excluded")]
    if corrupt:
        examples = dict.fromkeys(blanked_text(row | {"name": name}) for name, row in corrupt)
        notes.append(f"Left out as corrupt: {listing(examples, 3)}.")
        results = (
            doubtful_failures(history, m, (required or {}).get(m))
            for m in measures
            if m.kind == "property"
        )
        if failing := [row for each in results for row in each.to_dicts()]:
            newest = sorted(failing, key=lambda row: -row["row"])
            notes.append(
                f"Not counted as failed: {counted(len(failing), 'result')} left out as corrupt that"
                f" would fail if true: {listing(map(blanked_text, newest), 3)}."
            )
    if excluded := len(blanked) - len(corrupt):
        notes.append(f"Left out by a recorded decision: {counted(excluded, 'result')}.")
    if len(history.retests) and any(measure.kind == "property" for measure in measures):
        notes.append(
            f"Left out: {counted(len(history.retests), 'retest')} of failed samples, which would"
            " count the weakest steel several times."
        )
    return notes + far_times(history)


def has_doubtful_time(history: PlantHistory) -> Mask:
    """Which rows have no time, or one far before or after all others."""
    times, heats = history.times, history.heats
    return np.isnan(without_strays(times, heats)) | np.isnan(without_strays(-times, heats))


def far_times(history: PlantHistory) -> list[str]:
    """A mistyped year puts a heat in the wrong period, and nothing else would show it."""
    far = history.samples.filter(has_doubtful_time(history)).drop_nulls("time")
    far = far.unique("heat_group", keep="first")
    far = far.sort("time", "row")
    dated = map("{} ({})".format, heat_names(far), far["time"].dt.date())
    return [f"Dated far from all others, and perhaps mistyped: {listing(dated, 3)}."] * bool(
        len(far)
    )


def blanked_text(row: dict[str, Any]) -> str:
    return f"{row['name']} {row['value']:g} in {sample_name(row)} ({_REASONS[row['rule']]})"


def heat_names(samples: pl.DataFrame) -> pl.Series:
    """What the plant knows each row by: its heat, else its sample, else its row in the file."""
    by_row = pl.format("row {}", "source_row")
    return samples.select(pl.coalesce("heat", "sample", by_row)).to_series()
