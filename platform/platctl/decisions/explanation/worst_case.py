"""How badly each candidate needs explaining, and for which properties."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecast
from platctl.datasets.matrix import Matrix, days, encode
from platctl.datasets.steels import band_values
from platctl.decisions.adviser import Adviser
from platctl.decisions.prediction.scored_rows import with_known_grades
from platctl.decisions.specs.applied import AppliedLimits
from platctl.decisions.stored_heats import inputs_at
from platctl.numerics.arrays import Floats
from platctl.progress import Progress
from platctl.registry.offsets import Standing


@dataclass(frozen=True)
class Case:
    """A sample or, where the lab has no result, a billet."""

    adviser: Adviser
    keys: pl.DataFrame  # one row: heat, billet, sample, grade
    sample_id: int | None
    time: float  # in days, or NaN
    standing: Standing
    found: Forecast
    limits: AppliedLimits
    measured: Floats
    bounds: dict[int, str]  # by property, the results such as >1200
    failed: list[int]  # the properties whose result or bound is surely beyond a limit
    properties: list[int]  # those to explain
    urgency: tuple[float, ...]  # the least is explained
    failing: bool
    off_spec: str | None


def cases_of(
    adviser: Adviser, matrix: Matrix, rows: list[int], asked: Iterable[str], progress: Progress
) -> list[Case]:
    samples, values = matrix.samples[rows], inputs_at(matrix.inputs, rows)
    grades = samples["grade"].to_list()
    standing = adviser.standing(values, samples)
    spelled = with_known_grades(
        samples, adviser.specs.grades.keys() | adviser.forecaster.past.grades
    )
    limits = adviser.limits(spelled, band_values(adviser.specs, matrix, rows))
    found = adviser.forecast(values, limits, standing, progress=progress)
    properties = adviser.forecaster.model.properties
    measured, above, below = reported = np.array(
        [
            encode(results, properties, len(matrix.samples))[rows]
            for results in (matrix.results, matrix.beyond(">"), matrix.beyond("<"))
        ]
    )
    # The model says nothing of a result in another condition, such as after quenching.
    reported[:, samples["condition"].ne_missing(adviser.model.record.condition).to_numpy()] = np.nan
    wanted = list(dict.fromkeys(adviser.model.property_position(n, "properties") for n in asked))
    among = np.array(wanted or range(len(adviser.properties)))
    times = days(samples["time"]) if "time" in samples.schema else np.full(len(rows), np.nan)
    tested, cases = adviser.inside(limits, measured, above, below), []
    predicted = adviser.inside(limits, found.value)
    for row, off_spec in enumerate(limits.off_spec(values)):
        untested = np.isnan(measured[row, among]).all()
        results = found.value[row] if untested else measured[row]
        typical = adviser.forecaster.typical(grades[row])
        untested &= ~(tested[row, among] < 0).any()
        inside = (predicted if untested else tested)[row, among]
        unusual = np.nanmax((np.abs(results - typical.value) / typical.scale)[among])
        order = np.argsort(inside, kind="stable")
        tight = among[order[: max((inside < 0).sum(), 1)]] if np.isfinite(inside).any() else among
        cases.append(
            Case(
                adviser,
                samples["heat", "billet", "sample", "grade"][row],
                samples["sample_id"][row],
                times[row],
                standing.take([row]),
                found.take([row]),
                limits.take([row]),
                measured[row],
                {
                    at: f"{qualifier}{value:g}"
                    for qualifier, values in ((">", above[row]), ("<", below[row]))
                    for at, value in enumerate(values)
                    if not np.isnan(value)
                },
                np.flatnonzero(tested[row] < 0).tolist(),
                wanted or tight.tolist(),
                (untested, inside.min(), -unusual),
                not untested and inside.min() < 0,
                off_spec,
            )
        )
    return cases
