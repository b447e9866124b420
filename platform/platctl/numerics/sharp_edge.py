"""Whether results stop at a cut more abruptly than scatter lets a tail end.

A `depth` is how far inside the cut a result lies, and is negative beyond it.
"""

import numpy as np

from platctl.numerics.arrays import Floats, Integers

_STRIPS = 8
_SHARES = 0.02, 0.05, 0.25, 0.5, 0.75, 0.95, 0.98
_MOST_SKEW, _LEAST_REACH = 1.6, 2.3  # a normal distribution has 1 and 3.05
_OUTERMOST, _LEAST_DENSITY = 15, 0.55
# How much of its density a tail keeps over the whole window, as a logarithm.
_FALLS = np.r_[1e-6, np.geomspace(0.05, 30, 80)]


def sharpness(depths: Floats, spread: float, step: float) -> float:
    """The log likelihood by which a cut explains the outermost results better than a tail that
    fades. It is about 0.3 for each result within `spread` of a true cut, and seldom 5 otherwise.

    Results are rounded to `step`. Unlike the end of a narrow cluster, a true cut is as sharp in a
    window half as wide, and its very last results lie as close together as those before them.
    """
    inside = np.sort(depths[depths >= 0])
    if len(inside) > _OUTERMOST and (reach := inside[_OUTERMOST] + step / 2) < spread / 2:
        half = step * np.ceil(spread / 2 / step)
        if (inside < reach).sum() / reach < _LEAST_DENSITY * (inside < half).sum() / half:
            return 0.0
    beyond = int((depths < 0).sum())
    wide, narrow = (_gain(_strips(depths, width, step), beyond) for width in (spread, spread / 2))
    return min(wide, 2 * narrow)


def piles_up(depths: Floats, spread: float, step: float) -> bool:
    """Whether results are densest at the cut itself, as at a floor that nothing can pass."""
    counts = _strips(depths, spread, step)
    for outer in (1, len(counts) // 2):
        share, total = outer / len(counts), counts.sum()
        if counts[:outer].sum() > share * total + 3 * np.sqrt(total * share * (1 - share)):
            return True
    return False


def is_bell_shaped(errors: Floats) -> bool:
    """False for errors whose low side is short by nature: skewed ones, or evenly spread ones."""
    lowest, low, quarter, middle, upper, high, highest = np.quantile(errors, _SHARES)
    is_even = highest - lowest < _LEAST_REACH * (upper - quarter)
    return bool(high - middle <= _MOST_SKEW * (middle - low) and not is_even)


def _strips(depths: Floats, width: float, step: float) -> Integers:
    """The counts in strips from the cut inwards, each a whole number of steps wide."""
    size = step * np.ceil(width / _STRIPS / step)
    count = max(round(width / size), 2)
    inside = depths[(depths >= 0) & (depths < count * size)]
    return np.bincount((inside / size).astype(int).clip(max=count - 1), minlength=count)


def _gain(counts: Integers, beyond: int) -> float:
    """Outwards, each strip holds the same share of the last: for ever, or only up to the cut."""
    inside, strips = int(counts.sum()), len(counts)
    if inside <= beyond:
        return 0.0
    fall = _FALLS / strips
    shape = inside * np.log(-np.expm1(-fall)) - fall * (counts @ np.arange(strips)[::-1])
    share = beyond / (inside + beyond)
    strays = beyond * np.log(share or 1) + inside * np.log1p(-share)
    cut = shape - inside * np.log(-np.expm1(-_FALLS)) + strays
    fading = shape - beyond * _FALLS
    return float(cut.max() - fading.max()) if share < np.exp(-_FALLS[cut.argmax()]) else 0.0
