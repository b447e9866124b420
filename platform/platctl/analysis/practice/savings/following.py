"""Whether a plant has moved to new aims: how far it has come, as a share of the whole way."""

from collections.abc import Collection
from enum import StrEnum

import numpy as np

from platctl.analysis.practice.savings.levels import Level
from platctl.numerics.arrays import Floats

_A_LITTLE, _SOME, _HALF, _MOST, _NEARLY, _BEYOND = 0.1, 0.25, 0.5, 0.75, 0.9, 1.25


class Following(StrEnum):
    FOLLOWED = "followed"
    PARTLY = "partly_followed"
    OVERSHOT = "overshot"
    NOT_FOLLOWED = "not_followed"
    UNCLEAR = "unclear"


def following_of(way: Level) -> Following:
    """`way` is 0 for the old practice, and 1 for the new."""
    if way.low > _BEYOND:
        return Following.OVERSHOT
    is_short = way.value < _MOST and way.high < _NEARLY
    if way.low > _SOME and not is_short:
        return Following.FOLLOWED
    if way.high < _SOME or (way.low <= _A_LITTLE and way.high < _HALF):
        return Following.NOT_FOLLOWED
    return Following.PARTLY if way.low > _A_LITTLE and is_short else Following.UNCLEAR


def together(whole: Following, each: Collection[Following]) -> Following:
    """The aims were found as a set, so one that is clearly missed spoils it."""
    clear = {whole, *each} - {Following.UNCLEAR}
    if clear == {Following.FOLLOWED, Following.OVERSHOT}:
        return Following.OVERSHOT
    if len(clear) > 1:
        return Following.PARTLY
    is_missed = whole == Following.UNCLEAR and clear - {Following.FOLLOWED}
    return Following.PARTLY if is_missed and clear != {Following.NOT_FOLLOWED} else whole


def way_come(values: Floats, origin: Floats, aims: Floats, scatter: Floats) -> Floats:
    """For each of the (heats, parameters), its place between `origin` and `aims`. A parameter
    counts by the square of its move in units of its scatter, and a blank one not at all."""
    way = aims - origin
    weights = np.where(np.isnan(values), 0, way / scatter**2)
    come, whole = np.nansum(weights * (values - origin), axis=1), weights @ way
    return np.asarray(come / np.where(whole, whole, np.nan))
