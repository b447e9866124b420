"""The heats that a chart shows, in their order, with the tests behind each."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.analysis.quality.control.readings import Readings
from platctl.decisions.quality.history.filters import in_one_condition
from platctl.decisions.quality.history.notes import heat_names, notes_on
from platctl.decisions.quality.history.plant_history import Measure, PlantHistory
from platctl.errors import Code, PlatctlError
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.censoring import Reported, complete

_KEYS = ["heat_group", "day"]
_DIGITS = re.compile(r"\d+")
_NUMBERED = 0.9  # the share of heats whose names must hold a number


@dataclass(frozen=True, eq=False)
class ChartedHeats:
    """`values` are by test, with a bound or an overshoot at its face value.

    Attributes:
        frame: Oldest first: heat, time, grade, dimension, tests, `bound` (">" or "<" where a test
            gave one), `overshoot`, and the `sample_id` of one that has no heat's name.
        place: Each test's row in the frame.
    """

    tests: PlantHistory
    measure: Measure
    values: Floats
    place: Integers
    frame: pl.DataFrame
    notes: list[str]

    @property
    def is_constant(self) -> bool:
        return len(self.frame) > 1 and not np.ptp(self.values)

    def readings(self, values: Floats) -> Readings:
        grades = self.frame["grade"].fill_null("").rank("dense").cast(int).to_numpy() - 1
        dimensions = self.tests.samples["dimension"].cast(float).to_numpy()
        return Readings(values, self.place, dimensions, grades)

    def sound(self) -> tuple[Readings, Readings]:
        """Without overshoots. A bound stands as its expected result, and then as a likely one,
        which scatters as results do."""
        values = np.where(self.frame["overshoot"].to_numpy()[self.place], np.nan, self.values)
        above, below = self.tests.bounds(self.measure)
        exact = np.isnan(above) & np.isnan(below)
        if exact.all() or not exact.any():
            return (self.readings(values),) * 2
        ends, everyone = np.full((len(values), 1), np.inf), np.ones(len(self.frame), dtype=bool)
        measured, grades = np.where(exact, values, np.nan), self.readings(values).grades[self.place]
        found = complete(
            Reported(measured[:, None], above[:, None], below[:, None], -ends, ends, grades),
            lambda results: self.readings(results[:, 0]).centres(everyone)[:, None],
            np.random.default_rng(0),
        )
        return self.readings(found.expected[:, 0]), self.readings(found.drawn[:, 0])


def charted_heats(history: PlantHistory, measure: Measure) -> ChartedHeats:
    overshoots = history.blanked(measure).filter(rule="overshoot")
    conditions = in_one_condition(history, measure).samples["condition"].unique()
    values = np.fmax.reduce([history.values(measure), *history.bounds(measure)])
    far = history.samples.select("row").join(overshoots, "row", "left", maintain_order="left")
    if measure.kind == "property":
        is_alike = pl.col("condition").is_in(conditions.implode(), nulls_equal=True)
        far = far.with_columns(pl.when(is_alike).then("value"))
    above, below = (~np.isnan(side) for side in history.bounds(measure))
    samples = history.samples.with_columns(
        name=heat_names(history.samples),
        value=pl.Series(values).fill_nan(None).fill_null(far["value"]),
        overshoot=far["value"].is_not_null(),
        bound=pl.when(pl.Series(above)).then(pl.lit(">")).when(pl.Series(below)).then(pl.lit("<")),
    ).drop_nulls("value")
    # What stands for a heat, such as a chemistry, may come again months later.
    samples = samples.with_columns(
        day=pl.when(pl.col("heat").is_null()).then(pl.col("time").dt.date())
    )
    frame, notes = _in_order(_by_heat(samples), history)
    places = frame.select(_KEYS).with_row_index("place")
    samples = samples.join(places, _KEYS, nulls_equal=True, maintain_order="left")
    shown = (pl.col("rule") == "overshoot") & (pl.col("parameter") == measure.name)
    inputs = measure.formula.names if measure.formula else ()
    behind = [each for each in history.parameters if each.name in inputs] or [measure]
    return ChartedHeats(
        replace(history, samples=samples.select(history.samples.columns)),
        measure,
        samples["value"].to_numpy(),
        samples["place"].to_numpy().astype(np.int64),
        frame.drop(*_KEYS, "is_named"),
        notes + notes_on(replace(history, corrupt=history.corrupt.remove(shown)), behind),
    )


def _by_heat(samples: pl.DataFrame) -> pl.DataFrame:
    is_named = pl.col("heat").is_not_null().any()
    return samples.group_by(_KEYS, maintain_order=True).agg(
        pl.col("name").first().alias("heat"),
        pl.col("time").min(),
        pl.col("grade", "dimension").drop_nulls().mode().min(),
        pl.len().cast(int).alias("tests"),
        pl.col("bound").drop_nulls().first(),
        pl.col("overshoot").any(),
        pl.when(~is_named).then(pl.col("sample_id").first()).alias("sample_id"),
        is_named.alias("is_named"),
    )


def _in_order(heats: pl.DataFrame, history: PlantHistory) -> tuple[pl.DataFrame, list[str]]:
    """By time, and heats of one time by their numbers. Without times, those alone must do."""
    names = [_DIGITS.sub(lambda digits: digits[0].zfill(20), name) for name in heats["heat"]]
    heats = heats.sort("time", pl.Series(names), maintain_order=True)
    numbered: Mask = (heats["is_named"] & heats["heat"].str.contains(r"\d")).to_numpy()
    dated, has_numbers = heats["time"].count(), numbered.mean() >= _NUMBERED
    if not dated and not has_numbers:
        raise PlatctlError(
            "These samples have neither times nor heat numbers, so a chart would have no order.",
            "Load their times with `platctl.ingest_file()` and `time=`. `platctl.capability()`"
            " needs none.",
            code=Code.NOT_ENOUGH_DATA,
        )
    if not dated:
        return heats, []
    notes = []
    if undated := len(heats) - dated:
        notes.append(f"Left out for lack of a time: {history.counted(undated)}.")
    if dated > 1 and heats["time"].drop_nulls().n_unique() == 1:
        notes.append("All heats have the same time, so they are in the order of their names.")
    return heats.drop_nulls("time"), notes
