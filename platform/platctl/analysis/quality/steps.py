"""Where the level of a series has stepped: `find_steps(series)`.

A series has a value for each heat, oldest first, with whatever its grade explains taken out. Steps
are placed by least squares. They count if each is more than the campaigns in the rest of the series
would give at one of the many dates that were tried. A series only a few campaigns long cannot tell
their ends from steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from platctl.analysis.evaluation.campaigns import Campaigns
from platctl.numerics.arrays import Floats
from platctl.numerics.by_heat import deviations
from platctl.numerics.factors import t_factor

LEAST_HEATS = 20
LEVEL = 0.9  # of the intervals
LONGEST_CAMPAIGN = 90  # in heats; a level that lasts much longer has changed
LEAST_RUN = 8  # heats on each side of a step
# Any campaigns can be drawn as steps, so a short series is allowed few.
_MOST_STEPS, _HEATS_PER_STEP = 4, 100
_FALSE_STEP = 0.02
_LOOKS = 80.0  # how many separate tests all dates amount to; see benchmarks/quality/steps.py
_PLAUSIBLE = 5.94  # the likelihood ratio statistic that bounds a 90% interval of a change point
_WILD = 3.5  # standard deviations from the neighbours' median


@dataclass(frozen=True)
class Step:
    """Positions are in the series, and sizes in its unit."""

    at: int  # the first heat at the new level
    earliest: int
    latest: int
    size: float  # the mean up to the next step, less that since the last one
    margin: float  # on each side of the size
    p_value: float  # allowing for the search
    gradual: bool  # a steady drift fits these heats better than a step


def find_steps(series: Floats, false_step: float = _FALSE_STEP) -> list[Step]:
    """Oldest first. A NaN is skipped. `false_step` is the p-value that each must stay below."""
    known = np.flatnonzero(~np.isnan(series))
    if len(known) < LEAST_HEATS or not np.ptp(series[known]):
        return []
    values = _tamed(series[known])
    values = values - values.mean()
    steps: list[Step] = []
    for cuts in _candidates(values):
        looks = min(_LOOKS, len(values) / 2)
        if len(cuts) > len(steps) + 1:  # two new steps mark a stretch, and short ones are many
            looks *= (len(values) / np.diff(cuts).min()) ** 1.5
        steps = _judged(values, cuts, looks, false_step) or steps
    place = known.tolist()
    return [
        replace(s, at=place[s.at], earliest=place[s.earliest], latest=place[s.latest])
        for s in steps
    ]


def shifts_at(series: Floats, places: Sequence[int]) -> Floats:
    """(places, 2): the size and margin of a step at each, or NaN with too few values beside it."""
    known, found = np.flatnonzero(~np.isnan(series)), np.full((len(places), 2), np.nan)
    ends = [0, *np.searchsorted(known, places).tolist(), len(known)]
    if len(known) < LEAST_HEATS or not places:
        return found
    values, cuts = _tamed(series[known]), sorted(set(ends) - {0, len(known)})
    campaigns = Campaigns(_less_levels(values, cuts), True, cuts, LONGEST_CAMPAIGN)
    for at, (start, cut, end) in enumerate(zip(ends, ends[1:], ends[2:], strict=False)):
        if min(cut - start, end - cut) >= LEAST_RUN // 2:
            contrast = _contrast(len(values), start, cut, end)
            found[at] = contrast @ values, _margin(campaigns, contrast)
    return found


def _tamed(values: Floats) -> Floats:
    """With lone wild values drawn in. A running median follows a step, so that stays whole."""
    reach = LEAST_RUN - 1
    near = np.median(sliding_window_view(np.pad(values, reach, "reflect"), 2 * reach + 1), axis=1)
    apart = values - near
    for _ in range(3):
        most = _WILD * np.sqrt(np.mean(apart**2))
        apart = apart.clip(-most, most)
    return np.asarray(near + apart)


def _candidates(values: Floats) -> list[list[int]]:
    """The best places for one step, for two, and so on."""
    found, cuts = [], list[int]()
    for _ in range(min(1 + len(values) // _HEATS_PER_STEP, _MOST_STEPS)):
        runs = list(pairwise([0, *cuts, len(values)]))
        gain, cut = max(_best_cut(values, *run) for run in runs)
        if gain <= 1e-12 * (values @ values):
            break
        cuts = sorted([*cuts, cut])
        for at in [*range(len(cuts))] * 2:
            ends = [0, *cuts, len(values)]
            cuts[at] = _best_cut(values, ends[at], ends[at + 2])[1]
        found.append(cuts)
    return found


def _best_cut(values: Floats, start: int, end: int) -> tuple[float, int]:
    gains = _gains(values[start:end])
    return float(gains.max()), start + int(gains.argmax())


def _gains(values: Floats, least: int = LEAST_RUN) -> Floats:
    """How far a step before each heat lowers the sum of squares; -inf too near an end."""
    count, gains = len(values), np.full(len(values), -np.inf)
    before = np.arange(least, count - least + 1)
    sums = np.cumsum(values - values.mean())[before - 1]
    gains[before] = sums**2 * count / (before * (count - before))
    return gains


def _judged(values: Floats, cuts: list[int], looks: float, false_step: float) -> list[Step]:
    """A step for each cut, or none unless all of them hold."""
    ends, rest = [0, *cuts, len(values)], _less_levels(values, cuts)
    spans = list(zip(ends, cuts, ends[2:], strict=False))
    # Campaigns only add doubt, so what would not count without them needs no fit of them.
    if any(_best_cut(values, start, end)[0] < 9 * rest.var() for start, _, end in spans):
        return []
    campaigns, steps = Campaigns(rest, True, cuts, LONGEST_CAMPAIGN), []
    for start, cut, end in spans:
        contrast = _contrast(len(values), start, cut, end)
        size = float(contrast @ values)
        p_value = float(looks * campaigns.p_value_of_step(contrast, size))
        if p_value >= false_step:
            return []
        gains = _gains(values[start:end], 1)
        first, last = (start + at for at in _plausible(gains, cut - start, campaigns, len(values)))
        gradual = bool(_gain_of_a_line(values[start:end]) > gains.max())
        steps.append(Step(cut, first, last, size, _margin(campaigns, contrast), p_value, gradual))
    return steps


def _less_levels(values: Floats, cuts: list[int]) -> Floats:
    return deviations(values, np.searchsorted(cuts, np.arange(len(values)), "right"))


def _contrast(count: int, start: int, cut: int, end: int) -> Floats:
    contrast = np.zeros(count)
    contrast[start:cut], contrast[cut:end] = -1 / (cut - start), 1 / (end - cut)
    return contrast


def _margin(campaigns: Campaigns, contrast: Floats) -> float:
    return t_factor(LEVEL, len(contrast) - 2) * float(np.sqrt(campaigns.doubt(contrast)))


def _plausible(gains: Floats, best: int, campaigns: Campaigns, count: int) -> tuple[int, int]:
    """The first and last place that fits nearly as well as the best.

    Moving a step past some heats changes the fit by their sum, which campaigns make less sure.
    """
    widths = np.unique(np.geomspace(1, count // 2, 6).astype(int))
    place = np.arange(count) - count // 4
    runs = (1.0 * ((place >= 0) & (place < width)) for width in widths)
    noise = [campaigns.doubt(run - run.mean()) / (run.var() * count) for run in runs]
    moved = abs(np.arange(len(gains)) - best)
    near = np.flatnonzero(gains >= gains[best] - _PLAUSIBLE * np.interp(moved, widths, noise))
    return int(near[0]), int(near[-1])


def _gain_of_a_line(values: Floats) -> float:
    place = np.arange(len(values)) - (len(values) - 1) / 2
    return float((place @ values) ** 2 / (place @ place))
