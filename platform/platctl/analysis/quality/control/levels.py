"""The steps of a number across grades and dimensions, whose changing mix is no step."""

from collections.abc import Sequence

import numpy as np

from platctl.analysis.quality.control.limits import short_term_spreads
from platctl.analysis.quality.control.readings import Readings
from platctl.analysis.quality.steps import Step, find_steps
from platctl.numerics.arrays import Floats

_LEAST_OF_A_GRADE = 3  # fewer heats lie at their own centre, whatever the level


def steps_in(readings: Readings) -> list[Step]:
    """Their sizes are in each grade's spread. A grade that was made mostly on one side of a step
    has taken some of it into its centre, so the search is repeated with that given back."""
    steps = find_steps(_scores(readings, []))
    if steps and (readings.grades.any() or len(np.unique(readings.dimensions)) > 1):
        return find_steps(_scores(readings, [step.at for step in steps]))
    return steps


def gaps_beside(readings: Readings, cuts: Sequence[int]) -> Floats:
    """Each heat's distance from its centre, where the level may step before these heats."""
    known, grades = ~np.isnan(readings.means), readings.grades
    known &= np.bincount(grades, known)[grades] >= _LEAST_OF_A_GRADE
    runs = np.searchsorted(cuts, np.arange(len(grades)), "right")
    return readings.means - readings.by_heat(readings.centres(known, runs))


def _scores(readings: Readings, cuts: Sequence[int]) -> Floats:
    gaps = gaps_beside(readings, cuts)
    spreads = short_term_spreads(gaps, readings.grades, ~np.isnan(gaps))
    return np.asarray(gaps / np.maximum(spreads, readings.resolution / 2)[readings.grades]).round(6)
