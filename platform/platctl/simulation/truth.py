"""What really decides the simulated steel's properties. No model may ever see this module.

Hardness follows Maynier's formula for ferrite and pearlite, with a weaker silicon term in the
cooling rate's factor, since the original leaves silicon without effect in air. Strength is a
linear conversion of hardness. All process effects, the yield ratio, A and Z are invented, and so
is what grade and date add to the hardness.
"""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from platctl.simulation.campaigns import strength_shift
from platctl.simulation.grades import GRADES

Column = NDArray[np.float64]
Columns = dict[str, Column]

# The standard deviation of a lab result, as a share of the true value.
LAB_SCATTER = {"A": 0.03, "Rm": 0.009, "Rp": 0.014, "HB": 0.015, "Z": 0.03}

_MPA_PER_VICKERS = 3.734
_HARDENING = frozenset(
    {"C", "Si", "Mn", "Cr", "Ni", "Mo", "V"}
    | {"mould_temp_difference", "furnace_temp", "bed_cooling_rate"}
)

# The parameters on which each property depends. All others have no effect on it.
ACTIVE = {
    "A": _HARDENING | {"S", "liquid_steel_temp", "finish_rolling_temp"},
    "Rm": _HARDENING,
    "Rp": _HARDENING | {"finish_rolling_temp"},
    "HB": _HARDENING | {"reheating_time"},
    "Z": _HARDENING | {"S", "P", "H", "hydrogen_removal_time", "liquid_steel_temp", "spray_1_flow"},
}

INPUTS = tuple(sorted(frozenset().union(*ACTIVE.values())))


def response(values: Mapping[str, ArrayLike] | pl.DataFrame) -> Columns:
    """Each property without lab scatter. `values` holds all of INPUTS, as numbers or columns.

    If it holds `grade` or `time`, what they add is included.
    """
    columns = np.broadcast_arrays(*(np.asarray(values[name], dtype=float) for name in INPUTS))
    x = dict(zip(INPUTS, columns, strict=True))
    vickers = _vickers(x) + unrecorded(values) / _MPA_PER_VICKERS
    strength = _MPA_PER_VICKERS * vickers - 99.8
    decarburisation = 9 * np.log(x["reheating_time"] / 120)
    return {
        "A": _elongation(x, strength),
        "Rm": strength,
        "Rp": strength * _yield_ratio(x),
        "HB": 0.95 * vickers - decarburisation,
        "Z": _necking(x, strength),
    }


def unrecorded(values: Mapping[str, ArrayLike] | pl.DataFrame) -> Column:
    """What `grade` and `time` add to Rm, in MPa. The other properties follow it."""
    shift = strength_shift(values["time"]) if "time" in values else np.zeros(())
    if "grade" in values:
        names = np.asarray(values["grade"])
        shift = shift + sum(grade.offset * (names == grade.name) for grade in GRADES)
    return np.asarray(shift)


def lab_test(true: Mapping[str, ArrayLike], rng: np.random.Generator) -> Columns:
    """One lab result for each true value, with independent normal scatter."""
    return {
        name: np.asarray(value, dtype=float) * rng.normal(1, LAB_SCATTER[name], np.shape(value))
        for name, value in true.items()
    }


def swings(
    ranges: Mapping[str, tuple[float, float]], base: Mapping[str, float], points: int = 101
) -> dict[str, dict[str, float]]:
    """The true swing, by property and then by parameter of `ranges`, around `base`."""
    return swings_of(response, ranges, base, points)


def swings_of(
    respond: Callable[[Mapping[str, ArrayLike]], Columns],
    ranges: Mapping[str, tuple[float, float]],
    base: Mapping[str, float],
    points: int = 101,
) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {name: {} for name in respond(base)}
    for parameter, (low, high) in ranges.items():
        curves = respond({**base, parameter: np.linspace(low, high, points)})
        for name, curve in curves.items():
            found[name][parameter] = float(np.ptp(curve))
    return found


def rise(value: Column, middle: float, width: float) -> Column:
    """A smooth step from 0 to 1."""
    return 0.5 + 0.5 * np.tanh((value - middle) / width)


def _dissolved_vanadium(x: Columns) -> Column:
    """Vanadium hardens only as far as reheating has dissolved its carbides."""
    return x["V"] * (0.72 + 0.28 * rise(x["furnace_temp"], 1165, 40))


def _vickers(x: Columns) -> Column:
    log_rate = np.log10(3600 * x["bed_cooling_rate"])
    alloy = 223 * x["C"] + 53 * x["Si"] + 30 * x["Mn"] + 12.6 * x["Ni"] + 7 * x["Cr"] + 19 * x["Mo"]
    per_decade = 10 - 5 * x["Si"] + 4 * x["Ni"] + 8 * x["Cr"] + 130 * _dissolved_vanadium(x)
    hardenability = 0.5 * x["Mn"] + 0.5 * x["Cr"] + 2 * x["Mo"]
    bainite = 14 * hardenability * rise(x["bed_cooling_rate"], 0.75, 0.3)
    shell = 9 * (rise(x["mould_temp_difference"], 7.5, 1.8) - 0.5)
    return 42 + alloy + log_rate * per_decade + bainite + shell


def _yield_ratio(x: Columns) -> Column:
    coarse_grain = rise(x["finish_rolling_temp"], 930, 45)
    return 0.645 + 0.3 * _dissolved_vanadium(x) + 0.015 * x["Si"] - 0.055 * coarse_grain


def _segregation(x: Columns) -> Column:
    return rise(x["liquid_steel_temp"], 1526, 9)


def _elongation(x: Columns, strength: Column) -> Column:
    off_best_finish = 1 - np.exp(-(((x["finish_rolling_temp"] - 900) / 80) ** 2))
    loss = 1.6 * (x["C"] - 0.52) + 7 * x["S"] + 0.10 * _segregation(x) + 0.10 * off_best_finish
    elongation: Column = 15.5 * (1000 / strength) ** 1.1 * np.exp(0.04 * x["Si"] - loss)
    return elongation


def _necking(x: Columns, strength: Column) -> Column:
    hydrogen_left = 1e4 * x["H"] * np.exp(-x["hydrogen_removal_time"] / 1800)
    cracks = rise(x["spray_1_flow"], 68, 9)
    loss = 2.4 * (x["C"] - 0.52) + 9 * x["S"] + 4 * x["P"] + 0.14 * hydrogen_left
    loss += 0.13 * _segregation(x) + 0.10 * cracks
    return 50 * (1000 / strength) ** 0.8 * np.exp(0.6 * x["V"] - 0.06 * x["Si"] - loss)
