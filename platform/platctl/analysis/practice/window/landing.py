"""Where to aim inside a box, and how often a heat then lands in it."""

import numpy as np

from platctl.analysis.practice.window.rounding import plain, round_steps
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.formulas import DECIMALS

_CLEAR = 2.5  # standard deviations between an aim and a side


def inside(box: Floats, values: Floats) -> Mask:
    """Like `values` (..., inputs). Both ends belong to the box."""
    values, (low, high) = np.round(values, DECIMALS), np.round(box, DECIMALS)
    return np.asarray((values >= low) & (values <= high))


def aim_in(
    box: Floats, today: Floats, scatter: Floats, safe: Floats, stays: Mask, readings: Floats
) -> Floats:
    """The middle, or as near to today's aim as is well clear of both sides. It then moves towards
    the `safe` box, but not out of the middle half. An input that `stays` keeps today's value,
    or the nearest in the box."""
    half = np.ptp(box, axis=0) / 2
    clear = np.where(scatter > 0, np.minimum(_CLEAR * scatter, half), half)
    aim, least = today.clip(box[0] + clear, box[1] - clear), np.minimum(clear, half / 2)
    aim = np.where(safe[0] <= safe[1], aim.clip(*safe).clip(box[0] + least, box[1] - least), aim)
    aim = np.where(stays, today, aim)
    steps = round_steps(np.where(scatter > 0, np.minimum(half, 2 * scatter), half), readings)
    steps = np.where(stays & (readings > 0), np.minimum(steps, readings), steps)
    return np.asarray(plain(np.round(aim / steps) * steps).clip(*box))


def landing_shares(box: Floats, aim: Floats, misses: Floats) -> tuple[Floats, float]:
    """For each input, and for all at once. The heat still to come has a vote too, as in a chance
    of passing."""
    landed = inside(box, np.where(box[0] >= 0, np.maximum(aim + misses, 0), aim + misses))
    counts = np.r_[landed.sum(axis=0), landed.all(axis=1).sum()]
    shares = (counts + 0.5) / (len(misses) + 1)
    return shares[:-1], float(shares[-1])
