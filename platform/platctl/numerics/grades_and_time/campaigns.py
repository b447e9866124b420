"""Where one campaign ends and the next begins, judged by the jumps of the set points.

Whatever is not recorded may change at those same moments.
"""

import numpy as np

from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import heat_means, numbered
from platctl.numerics.correlation import standardised
from platctl.numerics.grades_and_time.periods import heat_times, periods

# A slow input has less than this share of its variance between neighbouring heats.
_SLOW = 0.5
_LEAST_WOBBLE = 0.03  # standard deviations, from one heat to the next
# The time of a regression grows with the cube of its periods.
_MOST_EVEN, _MOST_JUMPS = 80, 120


def periods_in_campaigns(
    x: Floats, times: Floats, heats: Integers, count: int
) -> tuple[Integers, Integers]:
    """Each sample's period, or -1, and each period's campaign.

    These are up to `count` periods of equal size, cut again wherever a campaign begins.
    """
    of_heats = heat_times(times, heats)
    order = np.argsort(of_heats, kind="stable")[: int((~np.isnan(of_heats)).sum())]
    even = periods(of_heats, np.arange(len(of_heats)), min(count, _MOST_EVEN))[order]
    means = np.column_stack([heat_means(each, heats)[order] for each in x.T])
    jumps = _jumps(means, min(count, _MOST_JUMPS))
    begins = np.diff(even, prepend=-1) > 0
    begins[jumps] = True
    period = np.full(len(of_heats), -1)
    period[order] = begins.cumsum() - 1
    return period[numbered(heats)], np.searchsorted(jumps, np.flatnonzero(begins), side="right")


def _jumps(x: Floats, most: int) -> Integers:
    """The rows at which the slow columns move far more than they usually do, in rising order."""
    moves = np.diff(standardised(x), axis=0)
    size = (moves**2).mean(axis=0) / 2
    moves = moves[:, (size > 0) & (size < _SLOW)]
    wobble = np.maximum(1.48 * np.median(np.abs(moves), axis=0), _LEAST_WOBBLE)
    squares, slow = ((moves / wobble) ** 2).sum(axis=1), moves.shape[1]
    largest = np.argsort(-squares, kind="stable")[:most]
    # Chance gives `slow` on average, and passes this about once in ten thousand heats.
    return np.sort(largest[squares[largest] > slow + 5 * (2 * slow) ** 0.5 + 6] + 1)
