"""The stored heats of a window's steel, with how their tests fared against its limits."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import polars as pl

from platctl.analysis.optimization.practice import Practice
from platctl.analysis.practice.window.record import PastTests
from platctl.datasets.request import NO_CONDITION
from platctl.datasets.steels import band_values
from platctl.decisions.optimization.groundwork import Groundwork
from platctl.decisions.optimization.start import Start
from platctl.decisions.quality.history.limits import RowLimits, failures
from platctl.decisions.quality.history.plant_history import PlantHistory
from platctl.decisions.quality.history.reading import read_history
from platctl.decisions.specs.applied import AppliedLimits
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.spelling import grade_spelled
from platctl.progress import Progress
from platctl.store.connection import Connection

_RECORD = pl.Schema(
    {"among": str, "place": str, "heats": int, "share": float, "failed_heats": int, "tests": int}
    | {"failed_tests": int, "passed": float, "low": float, "high": float}
)


@dataclass(frozen=True, eq=False)
class PastHeats:
    groups: dict[str, PastTests]  # "all", and "unseen" by the model
    unrecorded: int  # the tested heats that are left out for lack of a varied parameter

    def record(self, box: Floats) -> pl.DataFrame:
        rows = []
        for among, tests in self.groups.items():
            both = tests.fared(box)
            total = sum(each.heats for each in both)
            rows += [
                {"among": among, "place": place, "share": each.heats / total if total else None}
                | asdict(each)
                for place, each in zip(("inside", "outside"), both, strict=True)
            ]
        return pl.DataFrame(rows, _RECORD)


def past_heats(
    connection: Connection, ground: Groundwork, practice: Practice, progress: Progress
) -> PastHeats:
    """All that the store has now, and so also those that came after the training."""
    adviser = ground.start.adviser
    history = _of_the_steel(read_history(connection, progress), ground.start, practice)
    tested, failed = np.zeros((2, len(history)), dtype=bool)
    for measure in history.properties:
        if limit := ground.limits.get(measure.name):
            low, high, band = (np.full(len(history), same) for same in (limit.low, limit.high, ""))
            tested |= ~np.isnan(history.face_values(measure))
            failed |= failures(history, measure, RowLimits(low, high, band, band != ""))
    measures, blank = {m.name: m for m in history.parameters}, np.full(len(history), np.nan)
    values = np.column_stack(
        [history.values(measures[v.name]) if v.name in measures else blank for v in ground.varied]
    )
    counted, samples = tested & ~np.isnan(values).any(axis=1), history.samples
    learned = samples["sample_id"].is_in(adviser.forecaster.past.training["sample_id"].implode())
    learned = learned.fill_null(False) | adviser.trained_on(samples["heat"]).fill_null(False)
    unseen = ~np.isin(history.heats, history.heats[learned.to_numpy()])

    def tests_of(rows: Mask) -> PastTests:
        heats = np.unique(history.heats[rows], return_inverse=True)[1]
        return PastTests(values[rows], heats, failed[rows])

    lacking = np.setdiff1d(history.heats[tested], history.heats[counted])
    return PastHeats({"all": tests_of(counted), "unseen": tests_of(counted & unseen)}, len(lacking))


def in_band(start: Start, limits: AppliedLimits) -> Mask:
    """Which rows' band gives their properties the limits that the start's does."""
    theirs, ours = (replace(each, required={}).bounds for each in (limits, start.limits))
    return np.asarray((theirs[:, None] == ours).all(axis=(2, 3)).any(axis=1))


def _of_the_steel(history: PlantHistory, start: Start, practice: Practice) -> PlantHistory:
    adviser, record = start.adviser, start.adviser.model.record
    wanted = pl.col("tested") & (pl.col("condition").fill_null(NO_CONDITION) == record.tested_in)
    if record.dimension is not None:
        wanted &= pl.col("dimension") == record.dimension
    past = adviser.forecaster.past
    if grade := past.peers(start.grade).grade:
        wanted &= pl.col("grade") == grade_spelled(grade, history.samples["grade"].unique())
    elif len(practice.rows) < practice.among:
        like = pl.col("sample_id").is_in(past.keys["sample_id"][practice.rows].implode())
        wanted &= like.any().over("heat_group")
    history = history.where(wanted)
    if not (grade and adviser.specs.banded_by and len(history)):
        return history
    values = band_values(adviser.specs, history.whole, history.rows)
    return history.where(in_band(start, adviser.limits(history.samples, values)))
