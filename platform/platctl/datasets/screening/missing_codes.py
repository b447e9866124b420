"""The numbers that sensors and people write for "not measured".

Each can also be a true reading, so it counts as a code only where no other reading comes near it.
"""

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import heat_count

# So seldom true that they never enter a mean of billets.
SENSOR_CODES = (-99999.0, -9999.0, -999.0, 9999.0, 99999.0)

_NINES = [float(f"{'9' * count}.{end}") for count in range(3, 10) for end in ("0", "9", "99")]
_REGISTER_ENDS = [32767, -32767, -32768, 65535, 2**31 - 1, -(2**31), 2**32 - 1]
_LONG = [*_NINES, *(-code for code in _NINES), -999.25, 8888, -8888, *_REGISTER_ENDS]
# Everyday numbers, which must lie much further out.
_SHORT = [99, 99.9, 99.99, 9.99, 9.999, -99, -99.9, -99.99, -9.99, -9, -1]
_CODES = np.array([*_LONG, *_SHORT], dtype=float)
_RISING_CODES, _IS_SHORT = np.sort(_CODES), np.isin(_CODES, _SHORT)
# How many of the nearest readings show how closely readings lie.
_NEIGHBOURS = 8


def codes_among(values: Floats, heats: Integers) -> tuple[float, ...]:
    """The numbers that would be codes among these readings, whether or not they occur."""
    listed = _RISING_CODES.take(_RISING_CODES.searchsorted(values), mode="clip") == values
    levels = np.unique(values[~listed])
    if not len(levels):
        return ()
    size, ends = abs(_CODES), np.full(_NEIGHBOURS, np.inf)
    # Only the readings around each code's place among them.
    around = np.searchsorted(levels, _CODES)[:, None] + np.arange(2 * _NEIGHBOURS)
    padded = np.concatenate([ends, levels, ends])
    distances = np.sort(abs(_CODES[:, None] - padded[around]), axis=1)[:, :_NEIGHBOURS]
    low, high = (levels[round(share * (len(levels) - 1))] for share in (0.02, 0.98))
    gap, span = distances[:, 0], high - low
    if len(levels) < _NEIGHBOURS:
        # Set points lie far apart, and -1 may be one of them.
        return tuple(_CODES[(gap > span / 2) & (gap > size / 5) & ~_IS_SHORT].tolist())
    # Chance may put one reading on a code at the edge of the others, but not three heats'.
    coded, their_heats = values[listed], heats[listed]
    repeated = np.zeros(len(_CODES), dtype=bool)
    for code in set(coded.tolist()):
        repeated[code == _CODES] = heat_count(their_heats[coded == code]) >= 3
    long_is_far = ((gap > span / 5) | repeated) & (gap > size / 50)
    is_far = np.where(_IS_SHORT, (gap > span) & (gap > size / 3), long_is_far)
    usual = np.sort(np.diff(distances), axis=1)[:, _NEIGHBOURS // 2 - 1]  # the median spacing
    return tuple(_CODES[is_far & (gap > 4 * usual)].tolist())


def are_among(values: Floats, codes: tuple[float, ...]) -> Mask:
    """`np.isin`, for codes of which hardly any lie within the values' range."""
    found = np.zeros(len(values), dtype=bool)
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    for code in codes:
        if low <= code <= high:
            found |= values == code
    return found


def is_code(x: Floats, low: Floats, high: Floats) -> Mask:
    """Which of (rows, inputs) are codes, where only each input's training range is known."""
    gap = np.maximum(low - x, x - high)
    if not (gap > 0).any():
        return np.zeros(gap.shape, dtype=bool)
    is_far = (gap > (high - low) / 5) & (gap > abs(x) / 10)
    return np.asarray((np.isin(x, _LONG) & is_far) | (np.isin(x, SENSOR_CODES) & (gap > 0)))
