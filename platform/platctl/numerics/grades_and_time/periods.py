"""Heats in the order of their times, cut into runs of neighbours.

A time is in days, and NaN where it is unknown.
"""

import numpy as np

from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import numbered

# With fewer different times, or most heats undated, the order of the heats is taken as unknown.
_LEAST_TIMES = 10
_LEAST_DATED = 0.5


def heat_times(times: Floats, heats: Integers) -> Floats:
    """(heats,), in the order of the codes: the earliest of each heat's samples."""
    heat = numbered(heats)
    earliest = np.full(heat.max(initial=-1) + 1, np.nan)
    np.fmin.at(earliest, heat, times)
    return earliest


def are_dated(times: Floats, heats: Integers) -> bool:
    of_heats = heat_times(times, heats)
    known = of_heats[~np.isnan(of_heats)]
    return len(np.unique(known)) >= _LEAST_TIMES and len(known) >= _LEAST_DATED * len(of_heats)


def periods(times: Floats, heats: Integers, count: int) -> Integers:
    """Each sample's run of about equally many heats, from 0 to below `count`; -1 if undated."""
    of_heats = heat_times(times, heats)
    dated = int((~np.isnan(of_heats)).sum())
    place = np.argsort(np.argsort(of_heats, kind="stable"))
    period = np.where(place < dated, place * min(count, dated) // max(dated, 1), -1)
    return period[numbered(heats)]


def blocks(times: Floats, heats: Integers, count: int) -> Integers:
    """A code for the samples that are left out or resampled together.

    Neighbouring heats share their campaign, so these are `count` runs of them. Without times,
    each heat stands alone.
    """
    if not are_dated(times, heats):
        return heats
    period = periods(times, heats, count)
    return np.where(period < 0, numbered(heats) % (period.max() + 1), period)
