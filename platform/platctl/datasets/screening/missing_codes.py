"""The numbers that sensors and people write for "not measured".

Each can also be a true reading, so it counts as a code only where no other reading comes near it.
"""

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask

# So seldom true that they never enter a mean of billets.
SENSOR_CODES = (-99999.0, -9999.0, -999.0, 9999.0, 99999.0)

_NINES = [float(f"{'9' * count}.{end}") for count in range(3, 10) for end in ("0", "9", "99")]
_REGISTER_ENDS = [32767, -32767, -32768, 65535, 2**31 - 1, -(2**31), 2**32 - 1]
_LONG = [*_NINES, *(-code for code in _NINES), -999.25, 8888, -8888, *_REGISTER_ENDS]
# Everyday numbers, which must lie much further out.
_SHORT = [99, 99.9, 99.99, 9.99, 9.999, -99, -99.9, -99.99, -9.99, -9, -1]
_CODES = np.array([*_LONG, *_SHORT], dtype=float)
# How many of the nearest readings show how closely readings lie.
_NEIGHBOURS = 8


def codes_among(values: Floats, heats: Integers) -> tuple[float, ...]:
    """The numbers that would be codes among these readings, whether or not they occur."""
    listed = np.isin(values, _CODES)
    levels = np.unique(values[~listed])
    if not len(levels):
        return ()
    size, is_short = abs(_CODES), np.isin(_CODES, _SHORT)
    # Only the readings around each code's place among them.
    around = np.searchsorted(levels, _CODES)[:, None] + np.arange(2 * _NEIGHBOURS)
    padded = np.pad(levels, _NEIGHBOURS, constant_values=np.inf)
    distances = np.sort(abs(_CODES[:, None] - padded[around]), axis=1)[:, :_NEIGHBOURS]
    gap, span = distances[:, 0], np.ptp(np.quantile(levels, [0.02, 0.98], method="nearest"))
    if len(levels) < _NEIGHBOURS:
        # Set points lie far apart, and -1 may be one of them.
        return tuple(_CODES[(gap > span / 2) & (gap > size / 5) & ~is_short].tolist())
    # Chance may put one reading on a code at the edge of the others, but not three heats'.
    coded, their_heats = values[listed], heats[listed]
    repeated = np.array([len(set(their_heats[coded == code])) >= 3 for code in _CODES])
    is_far = np.where(
        is_short, (gap > span) & (gap > size / 3), ((gap > span / 5) | repeated) & (gap > size / 50)
    )
    return tuple(_CODES[is_far & (gap > 4 * np.median(np.diff(distances), axis=1))].tolist())


def is_code(x: Floats, low: Floats, high: Floats) -> Mask:
    """Which of (rows, inputs) are codes, where only each input's training range is known."""
    gap = np.maximum(low - x, x - high)
    if not (gap > 0).any():
        return np.zeros(gap.shape, dtype=bool)
    is_far = (gap > (high - low) / 5) & (gap > abs(x) / 10)
    return np.asarray((np.isin(x, _LONG) & is_far) | (np.isin(x, SENSOR_CODES) & (gap > 0)))
