"""The pace of a plant's heats, and the times that were mistyped or are missing.

A time is in days, and NaN where it is unknown.
"""

import numpy as np

from platctl.numerics.arrays import Floats, Integers
from platctl.numerics.by_heat import numbered
from platctl.numerics.correlation import correlations, ranks
from platctl.numerics.grades_and_time.periods import are_dated, heat_times

_MOST_STRAYS, _STRAY_SHARE = 3, 0.01
# In heats at the usual pace: the least gap before stray ones, and the least for each of them.
_STRAY_GAP, _GAP_PER_STRAY = 15, 5
_IN_ORDER = 0.9  # the rank correlation of heat numbers that run with the times


def pace(times: Floats) -> float:
    """The usual days from heat to heat, of rising times. A standstill does not count."""
    apart = max(len(times) // 10, 1)
    spans = times[apart:] - times[:-apart]
    return float(np.median(spans[spans > 0])) / apart if spans.any() else 0.0


def without_strays(times: Floats, heats: Integers) -> Floats:
    """Blank the times of a few heats that lie far past all others, as with a mistyped year.

    The coming heats would otherwise seem to lie among those that are known.
    """
    of_heats = heat_times(times, heats)
    rising = np.sort(of_heats[~np.isnan(of_heats)])
    most = max(_MOST_STRAYS, int(_STRAY_SHARE * len(rising)))
    usual, kept = pace(rising[len(rising) // 2 :]) or pace(rising), times
    for count in range(1, min(most, len(rising) // 10) + 1):
        if rising[-count] - rising[-count - 1] > usual * max(_STRAY_GAP, _GAP_PER_STRAY * count):
            kept = np.where(of_heats[numbered(heats)] >= rising[-count], np.nan, times)
    return kept if are_dated(kept, heats) else times


def first_day(times: Floats, heats: Integers) -> float:
    """When the heats begin, apart from a few far before all others; -inf if they are undated."""
    if not are_dated(times, heats):
        return -np.inf
    return -float(np.nanmax(without_strays(-times, heats)))


def completed_times(times: Floats, heats: Integers) -> Floats:
    """Where most heats have a time, give one to the others, which belong to campaigns too.

    A heat goes between its neighbours by number, if the numbers run with the times. Otherwise
    such heats go before all others, in the order of their numbers.
    """
    if not are_dated(times, heats):
        return times
    times = without_strays(times, heats)
    of_heats = heat_times(times, heats)
    place, dated = np.arange(len(of_heats)), ~np.isnan(of_heats)
    known, usual = of_heats[dated], pace(np.sort(of_heats[dated]))
    if correlations(ranks(known[:, None]), place[dated, None].astype(float)).item() >= _IN_ORDER:
        beyond = place - place.clip(place[dated][0], place[dated][-1])
        guessed = np.interp(place, place[dated], known) + beyond * usual
    else:
        guessed = known.min() - usual * (~dated)[::-1].cumsum()[::-1]
    return np.where(np.isnan(times), np.where(dated, of_heats, guessed)[numbered(heats)], times)
