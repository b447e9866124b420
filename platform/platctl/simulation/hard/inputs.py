"""Draws what a hard plant records of each heat. Every input scatters around its grade's aim."""

import numpy as np

from platctl.simulation.hard.habits import CORRELATION, LOOSE_V, Habit
from platctl.simulation.truth import Columns

# The usual aim, the standard deviation around it, and the decimals that are recorded.
INPUTS = {
    "C": (0.50, 0.015, 3),
    "Mn": (0.90, 0.05, 3),
    "Cr": (1.00, 0.05, 3),
    "V": (0.10, 0.005, 4),
    "S": (0.010, 0.003, 4),
    "Cu": (0.18, 0.03, 3),
    "casting_speed": (1.4, 0.05, 2),
    "mould_water_flow": (1850, 50, 0),
    "mould_level": (72, 2.5, 1),
    "zone_1_water_temp": (25, 3, 1),
    "spray_1_flow": (64, 5, 1),
    "furnace_temp": (1180, 20, 0),
    "reheating_time": (120, 10, 0),
    "descaler_pressure": (18, 1, 1),
    "bed_cooling_rate": (0.7, 0.09, 3),
    "bed_air_temp": (24, 4, 1),
}
SET_POINTS = ("mould_water_flow", "spray_1_flow", "reheating_time", "descaler_pressure")
SENSORS = ("mould_level", "zone_1_water_temp", "bed_air_temp")
_CORRELATED = ("C", "Mn", "Cr")
_OWN_AIMS = {
    "B": {"C": 0.52, "Mn": 0.85, "V": 0.11},
    "C": {"C": 0.48, "Cr": 1.05, "V": 0.13},
    "D": {"Mn": 0.95, "Cr": 0.95, "V": 0.08},
}


def aims_of(grade: str) -> dict[str, float]:
    return {name: aim for name, (aim, _, _) in INPUTS.items()} | _OWN_AIMS.get(grade, {})


def scatter_of(habits: frozenset[Habit]) -> dict[str, float]:
    usual: dict[str, float] = {name: spread for name, (_, spread, _) in INPUTS.items()}
    return usual | ({"V": LOOSE_V} if Habit.AIM_SCATTER in habits else {})


def draw_scores(rng: np.random.Generator, habits: frozenset[Habit], count: int) -> Columns:
    """How many standard deviations each input lands from its aim, in independent heats."""
    scores = {name: rng.normal(size=count) for name in INPUTS}
    if Habit.CORRELATED in habits:
        shared = np.sqrt(CORRELATION) * rng.normal(size=count)
        scores |= {name: shared + np.sqrt(1 - CORRELATION) * scores[name] for name in _CORRELATED}
    scores["S"] = np.maximum(scores["S"], -3)  # no analysis is negative
    return scores
