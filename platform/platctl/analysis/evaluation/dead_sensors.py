"""Inputs whose sensor has died: the newest heats have blanks, or all have one value.

A heat's reading is live if it is there, or for a stuck sensor if it differs from the stuck value.
"""

import numpy as np
import polars as pl

from platctl.datasets.matrix import Matrix
from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats, Integers, Mask

LEAST_HEATS = 10
# Where so many live readings are due, chance gives none less than once in 2,000 times.
_LEAST_DUE = 8
_STRAY_SHARE = 0.1  # of the further readings that are due: a dead sensor may flicker
# So that campaigns are no alarm. One of irregular length is over 7 times the mean once in 1,000.
_TIMES_LONGEST_SPELL, _TIMES_MEAN_SPELL = 2, 7
_MOST_SET_POINTS = 4
_USUAL_SHARE = 0.5  # a grade with one value in more of its heats holds that input steady

_FOUND = pl.Schema(
    {"parameter": str, "unit": str, "fault": str, "value": float, "heats": int, "samples": int}
)


def readings_by_heat(matrix: Matrix, rows: Integers, inputs: tuple[Variable, ...]) -> pl.DataFrame:
    """Oldest first: each heat's grade, time and samples, and its inputs under their positions.

    A text counts as 0. Heats without a time count in order of loading.
    """
    readings = []
    for position, variable in enumerate(inputs):
        blank = pl.Series(dtype=pl.Float64).clear(len(matrix.samples))
        column = matrix.inputs.get_column(variable.name, default=blank)
        column = 0.0 * column.str.len_bytes() if column.dtype == pl.String else column
        readings.append(column.alias(str(position)))
    samples = matrix.samples["heat_group", "time", "sample_id", "grade"].hstack(readings)[rows]
    heats = samples.sort("time", "sample_id", nulls_last=True).group_by(
        "heat_group", maintain_order=True
    )
    means = pl.col(column.name for column in readings).mean().round_sig_figs(9)
    return heats.agg(pl.col("grade").first().fill_null(""), pl.min("time"), means, samples=pl.len())


def dead_sensors(
    inputs: tuple[Variable, ...], before: pl.DataFrame, later: pl.DataFrame
) -> pl.DataFrame:
    """The rows of the `dead_sensor` table, from two results of `readings_by_heat`."""
    found = []
    for position, variable in enumerate(inputs):
        old, new = (
            heats.select("grade", "samples", reading=str(position)) for heats in (before, later)
        )
        fault, value, heats = "blank", None, _blank_heats(old, new)
        if not len(heats) and not variable.levels:
            fault, (value, heats) = "constant", _stuck_heats(old.drop_nulls(), new.drop_nulls())
        if len(heats):
            about = variable.name, variable.unit, fault, value
            found.append((*about, len(heats), heats["samples"].sum()))
    return pl.DataFrame(found, _FOUND, orient="row")


def _blank_heats(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    live = pl.col("reading").is_not_null()
    old = old.filter(live.cum_max())  # since the sensor was installed
    spell = _longest_habit(old, live, ~live)
    return new.tail(_dead_count(new["reading"].is_not_null(), _due(old, new, live.mean()), spell))


def _stuck_heats(old: pl.DataFrame, new: pl.DataFrame) -> tuple[float | None, pl.DataFrame]:
    if old.is_empty() or new.is_empty():
        return None, new.clear()
    reading, seen = pl.col("reading"), old["reading"].unique()
    value = new["reading"].tail(LEAST_HEATS).mode().sort()[0]
    if len(seen) <= _MOST_SET_POINTS and value in seen:
        return None, new.clear()
    usual = reading.unique_counts().max() / pl.len()
    due = _due(old, new, pl.when(usual <= _USUAL_SHARE).then(1 - usual).otherwise(0.0))
    spell = _longest_habit(old, reading, reading.is_not_null())
    return value, new.tail(_dead_count(new["reading"] != value, due, spell))


def _due(old: pl.DataFrame, new: pl.DataFrame, share: pl.Expr) -> Floats:
    """Each new heat's chance of a live reading, by its grade. A rare grade's is the least."""
    grades = old.group_by("grade").agg(due=share, heats=pl.len())
    known = grades.filter(pl.col("heats") >= LEAST_HEATS)
    least = known["due"].min() if len(known) else old.select(share).item() or 0.0
    due = new.join(known, "grade", "left", maintain_order="left")["due"]
    return np.asarray(due.fill_null(least).to_numpy(), dtype=np.float64)


def _longest_habit(old: pl.DataFrame, alike: pl.Expr, counts: pl.Expr) -> float:
    """How many heats in a row may be alike by habit, going by the old ones that count."""
    spells = old.select(spell=alike.rle_id(), counts=counts).filter("counts")["spell"]
    lengths = spells.unique_counts().to_numpy()
    if not len(lengths):
        return 0
    # A breakdown or two are no campaigns.
    usual = lengths.mean() if len(lengths) > 2 else 0
    return float(max(_TIMES_LONGEST_SPELL * lengths.max(), _TIMES_MEAN_SPELL * usual))


def _dead_count(live: pl.Series, due: Floats, spell: float) -> int:
    """How many of the newest heats the sensor has been dead for; 0 if it lives."""
    newest_first: Mask = live.to_numpy()[::-1]
    missed = _STRAY_SHARE * (np.cumsum(due[::-1]) - _LEAST_DUE) - np.cumsum(newest_first)
    heats = np.arange(1, len(live) + 1)
    long_enough = (heats >= LEAST_HEATS) & (heats > spell)
    dead = long_enough & (missed >= 0) & ~newest_first
    repaired = newest_first[:LEAST_HEATS].sum() > LEAST_HEATS / 2
    return int(heats[dead][missed[dead].argmax()]) if dead.any() and not repaired else 0
