"""The heats that a chart's limits come from."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import polars as pl

from platctl.analysis.quality.control.limits import ENOUGH_HEATS, LEAST_HEATS
from platctl.errors import Code, PlatctlError, conflict
from platctl.numerics.arrays import Mask

Choice = Literal["stated", "before", "half", "before_step", "after_step", "all"]
_BRIEF = 0.05  # of all heats


@dataclass(frozen=True)
class StatedReference:
    """Both days belong to it."""

    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            cause = "`reference_since=` is after `reference_until=`."
            raise conflict(cause, "Swap them.", "reference_since")


def between(times: pl.Series, since: date | None, until: date | None) -> Mask:
    inside = times.dt.date().is_between(since or date.min, until or date.max)
    return np.asarray(inside.fill_null(not (since or until)).to_numpy())


def reference_heats(
    times: pl.Series, shown: Mask, stated: StatedReference, steps: list[tuple[int, int]]
) -> tuple[Mask, Choice]:
    """`steps` has the earliest and the likeliest first heat of each."""
    allowed, place = between(times, stated.since, stated.until), np.arange(len(times))
    if stated.since or stated.until:
        _check(times, allowed, "reference_since" if stated.since else "reference_until")
    if stated.until:
        return allowed, "stated"
    if (before := allowed & (place < shown.argmax())).sum() >= LEAST_HEATS:
        return before, "before"
    start, count = int(allowed.argmax()), int(allowed.sum())
    if count <= ENOUGH_HEATS:
        return allowed, "all"
    # A few odd heats at the start must not give the limits for all the many after them.
    early = [at for _, at in steps if 0 < at - start < min(ENOUGH_HEATS, _BRIEF * count)]
    end, start = start + max(count // 2, ENOUGH_HEATS), max(early, default=start)
    allowed &= place >= start
    for earliest, at in (step for step in steps if step[1] not in early):
        # A vague date must not cost most of the reference.
        cut = max(earliest, min(at, start + ENOUGH_HEATS), (start + 3 * at) // 4)
        if start + LEAST_HEATS <= cut < end:
            return allowed & (place < cut), "after_step" if early else "before_step"
    return allowed & (place < end), "after_step" if early else "half"


def _check(times: pl.Series, allowed: Mask, argument: str) -> None:
    if not times.count():
        cause = "No heat has a time, so there is no reference period to choose."
        remedy = f"Leave out `{argument}=`."
    elif allowed.sum() < LEAST_HEATS:
        cause = (
            f"Limits need {LEAST_HEATS} heats, and the reference period has {allowed.sum()}. The"
            f" heats run from {times[0]:%Y-%m-%d} to {times[-1]:%Y-%m-%d}."
        )
        remedy = f"Choose another `{argument}=`."
    else:
        return
    raise PlatctlError(cause, remedy, code=Code.NOT_ENOUGH_DATA, argument=argument)
