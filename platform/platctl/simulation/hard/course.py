"""What a hard plant's neighbouring heats share: their campaign, and the level of their time."""

from dataclasses import dataclass

import numpy as np

from platctl.simulation.hard import habits as sizes
from platctl.simulation.hard.habits import Habit
from platctl.simulation.hard.inputs import SENSORS, SET_POINTS
from platctl.simulation.truth import Column, Columns

_OWN_SHARE = 0.3  # what is left of an input's own scatter where it follows a campaign or wanders
_SENSOR_PER_HEAT = 0.1


@dataclass(frozen=True, eq=False)
class Course:
    """For each heat in order. The offsets are in MPa, and the inputs in standard deviations."""

    campaign: Column  # its offset
    level: Column  # the wander and the step
    inputs: Columns

    def applied(self, scores: Columns, heats: slice) -> Columns:
        shared = self.inputs.items()
        return scores | {name: _OWN_SHARE * scores[name] + path[heats] for name, path in shared}


def campaign_spread(habits: frozenset[Habit]) -> float:
    return max((sizes.CAMPAIGN_SPREAD.get(habit, 0.0) for habit in habits), default=0.0)


def draw_course(
    habits: frozenset[Habit],
    past: tuple[np.random.Generator, int],
    later: tuple[np.random.Generator, int],
) -> Course:
    """The course of so many past and later heats. Its past does not depend on the later ones."""
    begun = past[0].integers(sizes.CAMPAIGN_HEATS)
    width = 2 + len(SET_POINTS) + len(SENSORS)
    draws = np.vstack([rng.normal(size=(count, width)) for rng, count in (past, later)])
    heat = np.arange(len(draws))
    first_of_campaign = np.maximum(heat - (heat + begun) % sizes.CAMPAIGN_HEATS, 0)
    offset, *set_points = draws[first_of_campaign, : 1 + len(SET_POINTS)].T
    walk, *sensors = draws[:, 1 + len(SET_POINTS) :].cumsum(axis=0).T

    level = np.zeros(len(heat))
    inputs: Columns = {}
    if campaign_spread(habits):
        inputs |= dict(zip(SET_POINTS, set_points, strict=True))
    if Habit.WANDER in habits:
        level += sizes.WANDER_PER_HEAT * walk
        for name, path in zip(SENSORS, sensors, strict=True):
            inputs[name] = 5 * np.tanh(_SENSOR_PER_HEAT * path / 5)  # stays physically possible
    if Habit.STEP in habits:
        level += sizes.STEP * (heat >= 0.8 * past[1])
    return Course(campaign_spread(habits) * offset, level, inputs)
