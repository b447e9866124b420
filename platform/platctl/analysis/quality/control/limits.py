"""The limits of an individuals chart and of its EWMA, from some reference heats."""

from dataclasses import dataclass

import numpy as np

from platctl.analysis.evaluation.campaigns import Campaigns
from platctl.analysis.quality.control.readings import Readings
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import heat_means, numbered

SIGMAS, SMOOTHING = 3.0, 0.2
# With fewer reference heats there are no limits, and with less than enough they are provisional.
LEAST_HEATS, ENOUGH_HEATS = 5, 20
_RANGE_PER_SIGMA = 1.128
_WILD = 5.0  # standard deviations of the other heats
_CLEAR = 0.05  # the chance of independent heats below which campaigns are allowed for
_CLEARLY_WIDER = 2.5  # about three standard errors of one moving range, relative to its mean
_MEMORY = 40  # heats; older ones weigh nothing in the EWMA


@dataclass(frozen=True, eq=False)
class Limits:
    """Arrays are by heat, and NaN for a heat without a value or limits."""

    centre: Floats
    sigma: Floats
    smooth_sigma: Floats  # of the EWMA
    used: Mask  # the reference heats, without the `wild` ones
    wild: Mask
    evidence: Floats  # how many of those are of the heat's grade
    borrows: Mask  # its grade has so few that it takes the spread of the others
    widening: float  # by campaigns, and 1 without them
    has_campaigns: bool
    is_coarse: bool  # the rounding of the values has set some limits, and not their scatter


def ewma(values: Floats, smoothing: float = SMOOTHING, start: float = 0.0) -> Floats:
    """It passes over a NaN, and is NaN there."""
    smooth = np.full(len(values), np.nan)
    for at in np.flatnonzero(~np.isnan(values)).tolist():
        smooth[at] = start = smoothing * values[at] + (1 - smoothing) * start
    return smooth


def control_limits(readings: Readings, reference: Mask) -> Limits:
    reference, grades = reference & ~np.isnan(readings.means), readings.grades
    wild = _wild(readings, reference)
    used = reference & ~wild
    used &= used.sum() >= LEAST_HEATS and np.nanmax(readings.values) > np.nanmin(readings.values)
    of_tests = readings.centres(used)
    centre = readings.by_heat(of_tests)
    gaps, used = readings.means - centre, used & ~np.isnan(centre)
    counts = np.bincount(grades, used)
    evidence, least = np.where(counts > 0, counts, np.nan)[grades], readings.resolution / 2
    spreads = short_term_spreads(gaps, grades, used)[grades]
    short = np.maximum(spreads, least)
    # A grade of few heats has an unsure centre. A chart of one grade is the textbook's.
    borrows = (evidence < ENOUGH_HEATS) & (np.count_nonzero(counts) > 1)
    sigma, centre_doubt = short * np.sqrt(1 + borrows / evidence), 1 / evidence
    inflation, campaigns = 1.0, _campaigns(gaps[used] / short[used])
    if campaigns:
        overall = np.sqrt(np.bincount(grades[used], gaps[used] ** 2, len(counts)) / counts.clip(1))
        doubts = np.ones(len(counts))
        for grade in np.flatnonzero(counts):
            doubts[grade] = _doubt(campaigns, grades[used] == grade, np.ones(1))
        sigma = np.maximum.reduce([sigma, short * np.sqrt(doubts[grades]), overall[grades]])
        everyone = np.ones(used.sum(), dtype=bool)
        weights: Floats = (1 - SMOOTHING) ** np.arange(_MEMORY, 0, -1, dtype=np.float64)
        alone, smoothed = (
            _doubt(campaigns, everyone, np.ones(1)),
            _doubt(campaigns, everyone, weights),
        )
        inflation = max(smoothed / alone * (2 - SMOOTHING) / SMOOTHING, 1)
        centre_doubt = np.zeros(len(grades))  # it is in the doubts
    widening = float(np.median(sigma[used] / short[used])) if campaigns else 1.0
    sigma = sigma * _by_tests(readings, of_tests, sigma, used)
    sigma = np.where(np.isnan(centre), np.nan, np.maximum(sigma, least))
    of_heats = ewma(sigma**2, 1 - (1 - SMOOTHING) ** 2) * SMOOTHING / (2 - SMOOTHING)
    smooth = np.sqrt(inflation * of_heats + ewma(sigma**2 * centre_doubt))
    return Limits(
        np.where(np.isnan(sigma), np.nan, centre),
        sigma,
        smooth,
        used,
        wild,
        evidence,
        borrows,
        widening,
        has_campaigns=bool(campaigns),
        is_coarse=bool((spreads[used] < least).any()),
    )


def short_term_spreads(gaps: Floats, grades: Integers, among: Mask) -> Floats:
    """(grades,): the mean moving range of each grade's heats, as a standard deviation.

    A grade of few heats borrows from all, unless it clearly scatters more than they do.
    """
    order = np.flatnonzero(among)[np.argsort(grades[among], kind="stable")]
    paired, count = np.diff(grades[order]) == 0, grades.max() + 1
    ranges, of = np.abs(np.diff(gaps[order]))[paired] / _RANGE_PER_SIGMA, grades[order][1:][paired]
    if len(ranges) < LEAST_HEATS - 1:
        return np.full(count, np.nan)
    sums, pairs = np.bincount(of, ranges, count), np.bincount(of, minlength=count)
    lacking = np.maximum(ENOUGH_HEATS - 1 - pairs, 0)
    blended = (sums + lacking * ranges.mean()) / (pairs + lacking)
    own = sums / pairs.clip(1)
    is_wider = own > ranges.mean() * (1 + _CLEARLY_WIDER / np.sqrt(pairs.clip(1)))
    return np.asarray(np.where(is_wider, own, blended))


def _wild(readings: Readings, reference: Mask) -> Mask:
    """The reference heats that lie far from the others of their grade."""
    gaps = readings.means - readings.by_heat(readings.centres(reference))
    wild, known = np.zeros(len(gaps), dtype=bool), reference & ~np.isnan(gaps)
    for grade in np.flatnonzero(np.bincount(readings.grades, known) >= 2 * LEAST_HEATS - 2):
        at = np.flatnonzero(known & (readings.grades == grade))
        sizes = np.abs(gaps[at] - np.median(gaps[at]))
        # The inner nine tenths of normal values have 0.79 of the spread. Few heats show it roughly.
        inner = np.sort(sizes)[: int(0.9 * len(at))]
        spread = np.sqrt(np.mean(inner**2)) / 0.79 * (1 + 4 / len(at))
        wild[at] = sizes > _WILD * max(spread, readings.resolution / 2)
    return wild


def _campaigns(scores: Floats) -> Campaigns | None:
    if len(scores) < ENOUGH_HEATS or np.ptp(scores) < 1e-3:
        return None
    found = Campaigns(scores, True)
    return found if found.chance_of_none < _CLEAR else None


def _doubt(campaigns: Campaigns, centred_on: Mask, weights: Floats) -> float:
    """The variance of a weighted mean of heats in a later campaign, about these heats' mean."""
    between = np.zeros(len(centred_on) // 2)
    return campaigns.doubt(np.r_[centred_on / -centred_on.sum(), between, weights / weights.sum()])


def _by_tests(readings: Readings, of_tests: Floats, sigma: Floats, used: Mask) -> Floats:
    """How widely a heat's mean scatters for its number of tests, against its grade's usual heat."""
    heats, counts = readings.heats, np.maximum(readings.counts, 1)
    scores = (readings.values - of_tests) / sigma[heats]
    squares = readings.by_heat((scores - readings.by_heat(scores)[heats]) ** 2) * counts
    if not (freedom := (counts[used] - 1).sum()) or np.isnan(within := squares[used].sum()):
        return np.ones(len(counts))
    usual, grades = np.ones(readings.grades.max() + 1), readings.grades[used]
    usual[np.unique(grades)] = heat_means(1 / counts[used], numbered(grades))
    usual = usual[readings.grades]
    return np.asarray(np.sqrt(1 + np.minimum(within / freedom, 1 / usual) * (1 / counts - usual)))
