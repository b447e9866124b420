"""What a normal curve expects beyond a limit, and whether the results bear it out."""

import math

import numpy as np
from scipy.special import gammainc, gammaincc, ndtr, ndtri, owens_t

from platctl.analysis.quality.capability.indices import Results
from platctl.numerics.arrays import Floats
from platctl.numerics.censoring import Reported, complete
from platctl.numerics.sharp_edge import sharpness
from platctl.plant.specs import Limit

# A disagreement must be too rare for chance, and large enough to matter.
_RARE, _LEAST_RATIO = 0.01, 1.5
_SHARP, _STRAYS = 6.0, 0.15  # strays, such as concessions, as a share of the failures expected
_COARSE = 0.75  # with steps of so many sd, any tail ends abruptly


def unrounded(limit: Limit, step: float) -> Limit:
    """The limit before the lab rounds: where it reports whole numbers, 9.5 meets 10."""
    if not step:
        return limit
    low, high = np.ceil(limit.low / step - 1e-6), np.floor(limit.high / step + 1e-6)
    return Limit(float((low - 0.5) * step), float((high + 0.5) * step))


def expected_share(results: Results, limit: Limit, step: float) -> float:
    """Of the tests that fail. Rounding widens the sd too, which Sheppard's correction undoes."""
    sd = math.sqrt(max(results.sd**2 - step**2 / 12, results.sd**2 / 2))
    wider = unrounded(limit, step)
    return float(ndtr((wider.low - results.mean) / sd) + ndtr((results.mean - wider.high) / sd))


def disagreement(results: Results, count: int, share: float) -> int:
    """1 if `count` tests in a tail are plainly more than the `share` expected, -1 if fewer, else 0.

    Failures come in clumps, as tests of a heat or a campaign are alike. The clumps are counted.
    """
    alike, share = results.likeness, min(max(share, 1e-12), 1 - 1e-12)
    z, r = ndtri(share), alike.correlations[1:]
    together = share * (1 - share) - 2 * owens_t(z, np.sqrt((1 - r) / (1 + r)))
    # What moves the mean or the sd moves the expected count too, and so makes no disagreement.
    together -= math.exp(-(z**2)) / (2 * math.pi) * (r + (z * r) ** 2 / 2)
    others = alike.weights @ (alike.pairs[1:] * together).sum(axis=0) / (share * (1 - share))
    clump = 1 + len(results.values) * others
    seen, due = count / clump, share * len(results.values) / clump
    if seen > _LEAST_RATIO * due and gammainc(seen, due) < _RARE:
        return 1
    return -int(due > _LEAST_RATIO * seen and gammaincc(seen + 1, due) < _RARE)


def cut_off_at(results: Results, limit: Limit, step: float) -> float | None:
    """The limit at which the results stop more abruptly than scatter lets a tail end."""
    if step > _COARSE * results.sd:
        return None
    wider = unrounded(limit, step)
    for end, cut, sign in (limit.low, wider.low, 1), (limit.high, wider.high, -1):
        if math.isinf(end):
            continue
        depths = sign * (results.values - cut)
        if (depths < 0).mean() > _STRAYS * ndtr(-depths.mean() / results.sd):
            continue
        nearest = np.full(results.heats.max() + 1, np.inf)
        np.minimum.at(nearest, results.heats, depths)
        if sharpness(nearest, results.sd, step or results.sd / 1000) >= _SHARP:
            return end
    return None


def with_bounds_filled(values: Floats, above: Floats, below: Floats) -> Floats:
    """Each result such as >1200 takes a likely value, by a normal curve fitted to them all."""
    endless, one_grade = np.full((len(values), 1), np.inf), np.zeros(len(values), np.int64)
    reported = Reported(
        values[:, None], above[:, None], below[:, None], -endless, endless, one_grade
    )
    filled = complete(reported, lambda y: np.full(y.shape, y.mean()), np.random.default_rng(0))
    return filled.drawn[:, 0]
