"""What every influence method reports about one input, and the arithmetic that they share."""

from dataclasses import dataclass

import numpy as np

from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats, Mask
from platctl.registry.model import Model

LEVEL = 0.9
# Stricter than the intervals, because dozens of inputs are judged at once.
SUPPORT_LEVEL = 0.99
# Rising means that rises make up at least 80% of all movement.
_ONE_WAY = 0.6


@dataclass(frozen=True, eq=False)
class Effect:
    """Each field has an entry for each property."""

    value: Floats
    low: Floats
    high: Floats
    rise: Floats  # of a straight line with as much effect, over the input's range
    steady: Mask  # whether the effect keeps its sign when the heats are resampled
    direction: list[str]
    first_order: Floats | None = None


def is_steady(model: Model, contrast: Floats) -> Mask:
    """Whether a signed figure, given by member on axis 0, is clearly above zero."""
    least = model.margin(SUPPORT_LEVEL) * model.standard_error(contrast)
    return np.asarray(contrast.mean(axis=0) > least)


def bounds(model: Model, value: Floats, error: Floats) -> tuple[Floats, Floats]:
    """The interval of a figure that cannot be negative."""
    half = model.margin(LEVEL) * error
    return np.maximum(value - half, 0), value + half


def along(changes: Floats, by_member: Floats) -> Floats:
    """(members, properties): how much of the (moves, properties) changes each member repeats.

    It is their root mean square for a member that agrees, and negative for one that opposes them.
    """
    return share((by_member * changes).mean(axis=1), rms(changes))


def rise(variable: Variable, start: Floats, end: Floats, changes: Floats) -> Floats:
    """`Effect.rise`, from the changes that these moves of the input bring."""
    return share(rms(changes), stride(variable, start, end))


def stride(variable: Variable, start: Floats, end: Floats) -> Floats:
    """The root mean square of an input's moves, its range or a change of level counting as 1."""
    if variable.levels:
        return rms((start != end) * 1.0)
    return rms((end - start) / (variable.high - variable.low or 1))


def directions(variable: Variable, start: Floats, end: Floats, changes: Floats) -> list[str]:
    """Which way each property goes as the input rises; for a text, the level where it peaks."""
    if variable.levels:
        levels = np.arange(len(variable.levels))
        design = (end[:, None] == levels) * 1.0 - (start[:, None] == levels)
        heights = np.linalg.lstsq(design, changes)[0]
        return [f"highest at {variable.levels[at]}" for at in heights.argmax(axis=0)]
    lean = share(np.sign(end - start) @ changes, abs(changes).sum(axis=0))
    return ["rises" if to >= _ONE_WAY else "falls" if to <= -_ONE_WAY else "mixed" for to in lean]


def rms(values: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(values**2, axis=0)))


def share(part: Floats, whole: Floats) -> Floats:
    """part ÷ whole, and 0 where the whole is 0."""
    return np.asarray(part / np.where(whole > 0, whole, np.inf))
