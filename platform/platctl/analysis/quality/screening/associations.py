"""Which parameters went with which properties in the past heats, where no model tells."""

import numpy as np

from platctl.numerics.arrays import Floats

_LEAST_PAIRS = 30
# Neighbouring steps share a heat, so their correlation scatters 1.22 times as widely.
_CLEAR = 3.3 * 1.22


def slopes_between(parameters: Floats, properties: Floats) -> Floats:
    """(parameters, properties) from two (heats, columns) of gaps; 0 unless it is clear.

    They come from the steps between neighbouring heats, which share their campaign.
    """
    steps = np.diff(parameters, axis=0), np.diff(properties, axis=0)
    (x, has_x), (y, has_y) = ((np.nan_to_num(each), 1.0 * ~np.isnan(each)) for each in steps)
    pairs, products = has_x.T @ has_y, x.T @ y
    of_x, of_y = (x**2).T @ has_y, has_x.T @ y**2
    is_clear = (products**2 * pairs > _CLEAR**2 * of_x * of_y) & (pairs >= _LEAST_PAIRS)
    return np.asarray(np.where(is_clear, products / np.where(is_clear, of_x, 1), 0))
