"""To what step some values were rounded. It is 0 where they were not."""

import numpy as np

from platctl.numerics.arrays import Floats

_STEPS = [digit * 10.0**power for power in range(4, -7, -1) for digit in (5, 2.5, 2, 1)]
_NEARLY_ALL = 0.95
_LAST_BITS = 1e-12


def rounding_step(recorded: Floats) -> float:
    """The step between values: a round number, or what a change of unit made of one."""
    distinct = np.unique(recorded[~np.isnan(recorded)])
    # The mean of equal values may differ from them in its last bit.
    distinct = distinct[np.diff(distinct, prepend=-np.inf) > _LAST_BITS * abs(distinct)]
    if len(distinct) < 2:
        return 0
    least = float(np.diff(distinct).min())
    grids = [(distinct, step) for step in _STEPS if step <= np.ptp(distinct)]
    for values, step in [*[(np.diff(distinct), least)] * (len(distinct) >= 10), *grids]:
        multiples = values / step
        if np.mean(abs(multiples - multiples.round()) < 1e-3) >= _NEARLY_ALL:
            return step
    return 0
