"""Which heats lie outside their limits, and how many would by chance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, ndtr, stdtr

from platctl.analysis.quality.control.limits import ENOUGH_HEATS, SIGMAS, Limits
from platctl.numerics.arrays import Floats, Integers, Mask

_UNLIKELY = 0.01
_SEVERAL = 2
_FREEDOM_PER_RANGE = 0.62
_SAME_RUN = 5  # an EWMA that is back inside for fewer heats has not come back
_RUNS_PER_SIGNAL = 0.66  # how often a steady EWMA leaves its limits, for each heat that does


@dataclass(frozen=True)
class Tally:
    """Of signals among some heats. `expected` is what a steady process would give."""

    heats: int
    count: int
    expected: float
    is_beyond_chance: bool


def tally(signals: Mask, limits: Limits, among: Mask) -> Tally:
    judged = among & (signals | ~np.isnan(limits.sigma))
    return _tally(signals, _chances(limits), limits, judged)


def tally_of_runs(signals: Mask, limits: Limits, among: Mask) -> Tally:
    """An EWMA stays outside for several heats, so each time that it leaves counts once."""
    starts = np.zeros(len(signals), dtype=bool)
    starts[np.r_[run_starts(signals & among), run_starts(signals & ~among)]] = True
    judged = among & ~np.isnan(limits.smooth_sigma)
    return _tally(starts, _RUNS_PER_SIGNAL * _chances(limits), limits, judged)


def run_starts(signals: Mask) -> Integers:
    at = np.flatnonzero(signals)
    return at[np.diff(at, prepend=-np.inf) > _SAME_RUN]


def _chances(limits: Limits) -> Floats:
    """Of each heat to signal. It is 0.27% only where centre and spread are known exactly."""
    evidence = np.where(limits.borrows, limits.used.sum(), np.nan_to_num(limits.evidence)).clip(2)
    later = 2 * stdtr(_FREEDOM_PER_RANGE * (evidence - 1), -SIGMAS / np.sqrt(1 + 1 / evidence))
    return np.where(limits.used, 2 * ndtr(-SIGMAS), later)


def _tally(signals: Mask, chances: Floats, limits: Limits, judged: Mask) -> Tally:
    """The count is negative binomial, since limits that chance made tight stay so for all heats,
    and the heats of a far campaign signal together. Values with long tails pass three sigma more
    often, as a reference with several signals shows."""
    reference, count = limits.used | limits.wild, int(signals[judged].sum())
    seen = int(signals[reference].sum())
    if seen >= _SEVERAL and reference.sum() >= 5 * ENOUGH_HEATS:
        chances = np.maximum(chances, seen / reference.sum())
    expected = float(chances[judged].sum())
    shape = 0.5 if limits.has_campaigns else 1 + limits.used.sum() / 100
    chance = betainc(count, shape, expected / (expected + shape)) if count else 1.0
    return Tally(int(judged.sum()), count, expected, bool(chance < _UNLIKELY))
