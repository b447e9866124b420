"""What is physically certain about the built-in properties, whatever a model says."""

import math

import numpy as np

from platctl.datasets.table import Floats, Variable

_CEILINGS = {"A": math.inf, "Rm": math.inf, "Rp": math.inf, "HB": math.inf, "Z": 100.0}


def physical_limits(properties: tuple[Variable, ...]) -> tuple[Floats, Floats]:
    """The least and the most that each property can be, unless the training results deny it."""
    least = [0.0 if p.name in _CEILINGS and p.low >= 0 else -math.inf for p in properties]
    ceilings = np.array([_CEILINGS.get(p.name, math.inf) for p in properties])
    return np.array(least), np.where(ceilings >= [p.high for p in properties], ceilings, math.inf)


def interval(
    value: Floats, half_width: Floats, limits: tuple[Floats, Floats]
) -> tuple[Floats, Floats]:
    """The interval's ends, cut at the physical limits. An unbounded one stays unbounded."""
    unbounded = np.isinf(half_width)
    low, high = value - half_width, value + half_width
    return (
        np.where(unbounded, low, np.maximum(low, limits[0])),
        np.where(unbounded, high, np.minimum(high, limits[1])),
    )
