"""What the date does in the simulated plant: its campaigns, its seasons and its slow level.

All of it follows from the time alone, so that the truth is the same whatever the seed.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

CAMPAIGN_DAYS = 21
CAMPAIGN_SPREAD = LEVEL_SPREAD = 5.0  # standard deviations of Rm, in MPa
_LEVEL_DAYS = 120
_START = np.datetime64("2024-01-01T00:00")
_OFFSET, _LEVEL, _FIRST_SET_POINT = range(3)
_CYCLE = 1000  # campaigns, or turns of the level, before they repeat

# Settings without effect that each campaign sets anew, and their standard deviations.
_SET_POINTS = {"hydrogen_removal_temp": 15, "mould_level": 2, "spray_2_flow": 2}


def strength_shift(times: ArrayLike) -> NDArray[np.float64]:
    """What campaign and level add to Rm, in MPa. It is 0 where the time is unknown."""
    days = _days(times)
    known = np.nan_to_num(days)
    turn, share = np.divmod(known / _LEVEL_DAYS, 1)
    eased = np.sin(share * np.pi / 2) ** 2
    level = (1 - eased) * _drawn(_LEVEL, turn) + eased * _drawn(_LEVEL, turn + 1)
    shift = CAMPAIGN_SPREAD * _drawn(_OFFSET, known // CAMPAIGN_DAYS) + LEVEL_SPREAD * level
    return np.where(np.isnan(days), 0, shift)


def input_shifts(times: ArrayLike) -> dict[str, NDArray[np.float64]]:
    """What the campaign adds to its set points, and the season to the cooling water."""
    days = _days(times)
    shifts = {
        name: (spread * _drawn(_FIRST_SET_POINT + at, days // CAMPAIGN_DAYS)).round()
        for at, (name, spread) in enumerate(_SET_POINTS.items())
    }
    return shifts | {"zone_1_water_temp": (-4 * np.cos(2 * np.pi * (days - 30) / 365)).round()}


def _days(times: ArrayLike) -> NDArray[np.float64]:
    return np.asarray((np.asarray(times, "datetime64[us]") - _START) / np.timedelta64(1, "D"))


def _drawn(purpose: int, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """A standard normal value for each whole number, and always the same one."""
    return np.asarray(
        np.random.default_rng(purpose).normal(size=_CYCLE)[numbers.astype(int) % _CYCLE]
    )
