"""Letting the heats in an export of passes stand for all that were made."""

from dataclasses import replace

import numpy as np

from platctl.analysis.forecast.comparable_heats import SEED
from platctl.analysis.forecast.predictions import Forecaster
from platctl.analysis.optimization.practice import Practice
from platctl.numerics.arrays import Floats, Integers

_MOST_WEIGHT = 10  # so that a few lucky heats cannot decide the practice
_TESTS = 256


def with_failed_heats(practice: Practice, forecaster: Forecaster) -> Practice:
    """A heat that had one chance in three of passing stands for three heats like it."""
    if not forecaster.past.table.cuts:
        return practice
    weights = 1 / _chances_of_passing(forecaster, practice.rows).clip(1 / _MOST_WEIGHT)
    order = np.argsort(weights, kind="stable")
    steps = (np.arange(len(order)) + 0.5) / len(order) * weights.sum()
    picked = order[weights[order].cumsum().searchsorted(steps)]
    picked = np.random.default_rng(SEED).permutation(picked)
    misses = practice.misses[picked]
    misses -= np.median(misses, axis=0) - np.median(practice.misses, axis=0)
    rows, x = practice.rows[picked], practice.x[picked]
    return replace(practice, rows=rows, x=x, misses=misses, own_scatter=misses.std(axis=0))


def _chances_of_passing(forecaster: Forecaster, rows: Integers) -> Floats:
    """(rows,): that a test of each, in its own time, lay inside all the cuts."""
    table = forecaster.past.table
    grades = [grade or None for grade in table.grades[rows].tolist()]
    standing = forecaster.standing(table.x[rows], grades, table.times[rows])
    found = forecaster.predictor.predict(table.x[rows], standing=standing)
    tests = found.value[..., None] + found.scale[..., None] * forecaster.scatter.errors[:, :_TESTS]
    failed = np.zeros(tests.shape, dtype=bool)
    for edge in table.cuts:
        beyond = tests < edge.cut if edge.side == "minimum" else tests > edge.cut
        failed |= beyond & table.cells_of(edge)[rows, :, None]
    return np.asarray(1 - failed.any(axis=1).mean(axis=1))
