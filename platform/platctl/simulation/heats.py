"""Draws what is recorded once per heat: its analysis, its temperatures, its hydrogen removal."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from platctl.errors import Code, UsageError, listing
from platctl.numerics.arrays import Integers
from platctl.simulation.grades import GRADES, Grade
from platctl.simulation.truth import Column, Columns

Aims = Mapping[str, Mapping[str, float]]  # by grade and then by element, in mass %

# Elements that a grade does not aim at: median in mass %, spread of the logarithm, and the
# correlation with the quality of the scrap.
_RESIDUALS = {
    "Si": (0.26, 0.13, 0.0),
    "P": (0.012, 0.25, 0.3),
    "S": (0.008, 0.40, 0.0),
    "Ni": (0.10, 0.30, 0.7),
    "Mo": (0.03, 0.30, 0.5),
    "V": (0.005, 0.35, 0.0),
    "Cu": (0.17, 0.22, 0.85),
    "Al": (0.018, 0.25, 0.0),
    "Ti": (0.004, 0.45, 0.0),
    "Nb": (0.002, 0.35, 0.0),
    "Sn": (0.011, 0.22, 0.8),
    "As": (0.007, 0.20, 0.5),
    "B": (0.0003, 0.30, 0.0),
    "Ca": (0.0012, 0.30, 0.0),
    "N": (0.008, 0.17, 0.2),
    "O": (0.0012, 0.25, 0.0),
    "H": (0.00016, 0.25, 0.0),
}


def draw_heats(
    rng: np.random.Generator, count: int, aims: Aims, ordered: Mapping[int, object]
) -> pl.DataFrame:
    """Each heat's grade and parameters, in catalogue names and units. The heats at some positions
    are of an `ordered` grade."""
    _check(aims)
    grade_of = rng.choice(len(GRADES), count, p=[grade.share for grade in GRADES])
    for at, name in ordered.items():
        grade_of[at] = next((n for n, g in enumerate(GRADES) if g.name == name), grade_of[at])
    analysis = _residuals(rng, count)
    for index, grade in enumerate(GRADES):
        _alloy(rng, analysis, grade, np.flatnonzero(grade_of == index), aims.get(grade.name, {}))
    analysis = {element: _as_reported(element, values) for element, values in analysis.items()}
    analysis["O"][rng.random(count) > 0.15] = np.nan
    grades = np.array([grade.name for grade in GRADES])[grade_of]
    return pl.DataFrame(
        {"grade": grades, **analysis, **_tundish(rng, analysis), **_hydrogen_removal(rng, count)},
        nan_to_null=True,
    )


def _check(aims: Aims) -> None:
    alloyed = {grade.name: grade.alloyed for grade in GRADES}
    for grade, elements in aims.items():
        for element in elements:
            if element not in alloyed.get(grade, ()):
                known = (f"{name} ({listing(ranges)})" for name, ranges in alloyed.items())
                raise UsageError(
                    f"The simulated plant has no aim for {element} in {grade}.",
                    f"Choose from {listing(known)}.",
                    code=Code.UNKNOWN_NAME,
                    argument="aims",
                )


def _residuals(rng: np.random.Generator, count: int) -> Columns:
    scrap = rng.normal(size=count)
    analysis = {element: np.zeros(count) for element in ("C", "Mn", "Cr")}
    for element, (median, spread, link) in _RESIDUALS.items():
        score = link * scrap + np.sqrt(1 - link**2) * rng.normal(size=count)
        analysis[element] = median * np.exp(spread * score)
    return analysis


def aim_misses(rng: np.random.Generator, grade: Grade, element: str, count: int) -> Column:
    """How far an element lands from its aim. The standard deviation is a sixth of its range."""
    low, high = grade.alloyed[element]
    return (high - low) * (rng.beta(4, 4, count) - 0.5)


def _alloy(
    rng: np.random.Generator,
    analysis: Columns,
    grade: Grade,
    rows: Integers,
    aims: Mapping[str, float],
) -> None:
    """Alloys these heats. Unless another aim is given, it is the middle of the grade's range."""
    for element, limits in grade.composition.items():
        if element in grade.alloyed:
            aim = aims.get(element, sum(grade.alloyed[element]) / 2)
            values = np.maximum(aim + aim_misses(rng, grade, element, len(rows)), 0)
        else:
            values = np.clip(analysis[element][rows], *limits)
        analysis[element][rows] = values


def _as_reported(element: str, values: Column) -> Column:
    decimals = {"H": 6, "O": 5, "N": 5, "B": 5, "Ca": 5}.get(element, 4)
    return values.round(3 if element in {"C", "Si", "Mn", "Cr"} else decimals)


def _tundish(rng: np.random.Generator, analysis: Columns) -> Columns:
    liquidus = np.full_like(analysis["C"], 1536)
    for element, slope in {"C": 78, "Si": 7.6, "Mn": 4.9, "Cr": 1.3}.items():
        liquidus -= slope * analysis[element]
    liquid = (liquidus + 18 + 32 * rng.beta(3, 3.5, len(liquidus))).round()
    return {
        "liquid_steel_temp": liquid,
        "liquidus_temp": liquidus.round(4),
        "superheat": (liquid - liquidus).round(4),
    }


def _hydrogen_removal(rng: np.random.Generator, count: int) -> Columns:
    return {
        "hydrogen_removal_temp": rng.normal(620, 18, count).round(),
        "hydrogen_removal_time": (60 * rng.integers(16, 49, count)).astype(np.float64),
    }
