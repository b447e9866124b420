"""How much some tests are worth as evidence, where those of a heat or a campaign are alike.

Two tests that are drawn at random are the same test, or of one heat, or of one campaign, or
unrelated. The chances of these, and the correlation in each case, give the doubt about a mean and a
standard deviation. The campaigns are not recorded. So many patterns of them are tried against the
cosine transform of the heats' means, and each counts by how well it fits.
"""

from dataclasses import dataclass

import numpy as np
from scipy.fft import dct
from scipy.special import expit, softmax

from platctl.analysis.evaluation.campaigns import campaign_spectra
from platctl.numerics.arrays import Floats, Integers

# Fewer heats are taken as independent, unless they plainly are not.
FEW_HEATS, _PLAINLY = 20, 0.05
_LENGTHS = 1.5 * 1.4 ** np.arange(22)  # of a campaign, in heats
_SHARES = expit(np.arange(-4, 4, 0.4))  # of the heats' variance, that campaigns may have
# What is believed beforehand, set so that the intervals hold in benchmarks/quality/ppk_coverage.py.
_CHANCE_OF_NONE, _IRREGULAR, _RARER_WITH_LENGTH = 0.3, 0.15, 0.6
# A history of so few campaigns hides most of their variance, so those get the benefit of the doubt.
_FEW_CAMPAIGNS, _BENEFIT = 4, 5
_BANDS = 150  # fast waves are judged together, which saves time and loses little
# Few heats hardly show how alike their tests are. So many more are assumed whose tests are equal.
_CAUTION = 2


@dataclass(frozen=True, eq=False)
class Likeness:
    """For each pattern of campaigns, the first of which is that there are none.

    Attributes:
        pairs: (3, patterns), the chances of the same test, the same heat and the same campaign.
        correlations: (3, patterns), of two results in each of those cases.
        within: The variance among the tests of a heat.
    """

    weights: Floats
    pairs: Floats
    correlations: Floats
    within: float

    @property
    def of_mean(self) -> Floats:
        """The mean's variance, in units of a test's: 1/n for independent tests."""
        return np.asarray((self.pairs * self.correlations).sum(axis=0))

    @property
    def seen(self) -> Floats:
        """The share of the variance that the sample is expected to show."""
        return np.asarray((1 - self.of_mean) / (1 - self.pairs[0]))

    @property
    def freedom(self) -> Floats:
        """Of the variance: n - 1 for independent tests."""
        squares = (self.pairs * self.correlations**2).sum(axis=0)
        return np.asarray((1 - self.of_mean) ** 2 / (squares - self.of_mean**2))


def likeness_of(values: Floats, heats: Integers, ordered: int) -> Likeness:
    """`heats` are numbered from 0, and the first `ordered` of them are in the order of casting."""
    counts, tests = np.bincount(heats), len(values)
    means = np.bincount(heats, values) / counts
    within = float(((values - means[heats]) ** 2).sum() / max(tests - len(counts), 1))
    same_heat = float((counts**2).sum() / tests**2)
    between = counts @ (means - values.mean()) ** 2 - (len(counts) - 1) * within
    between = max(between / (tests * (1 - same_heat)), 0)
    of_heat = 1 - within / (between + within) * len(counts) / (len(counts) + _CAUTION)
    weights, shares, together = _campaigns(means[:ordered], len(counts))
    of_campaign = np.minimum(shares * means.var(ddof=1) / (between + within), of_heat)
    pairs = np.broadcast_arrays(1 / tests, same_heat - 1 / tests, (1 - same_heat) * together)
    correlations = np.broadcast_arrays(1.0, of_heat, of_campaign)
    return Likeness(weights, np.array(pairs), np.array(correlations), within)


def _campaigns(series: Floats, heats: int) -> tuple[Floats, Floats, Floats]:
    """Each pattern's weight, its share of the variance, and the chance that two heats share one."""
    none = np.ones(1), np.zeros(1), np.zeros(1)
    if len(series) < 3 or not np.ptp(series):
        return none
    lengths = _LENGTHS[len(series) >= _LENGTHS]
    starts = np.unique(np.geomspace(1, len(series), _BANDS, endpoint=False).astype(int)) - 1
    waves = np.diff(starts, append=len(series) - 1)
    power = np.add.reduceat(dct(series - series.mean(), norm="ortho")[1:] ** 2, starts)
    shapes = np.add.reduceat(campaign_spectra(lengths, len(series)), starts, axis=1) / waves
    spectra = 1 + _SHARES[:, None, None] * (shapes - 1)
    spectra = np.vstack([np.ones(len(waves)), spectra.reshape(-1, len(waves))])
    fit = -(waves.sum() * np.log((power / spectra).sum(axis=1)) + np.log(spectra) @ waves) / 2
    prior = np.where(_FEW_CAMPAIGNS * lengths > len(series), _BENEFIT, 1)
    prior = prior / lengths**_RARER_WITH_LENGTH
    prior = np.tile(np.r_[prior, _IRREGULAR * prior], len(_SHARES))
    prior = np.r_[_CHANCE_OF_NONE, (1 - _CHANCE_OF_NONE) * prior / prior.sum()]
    weights = softmax(fit + np.log(prior))
    if len(series) < FEW_HEATS and weights[0] > _PLAINLY:
        return none
    together = np.tile(_together(lengths, heats), len(_SHARES))
    return weights, np.r_[0, _SHARES.repeat(len(shapes))], np.r_[0, together]


def _together(lengths: Floats, heats: int) -> Floats:
    """The chance that two heats share a campaign, for equal lengths and then irregular ones."""
    stays = (lengths - 1) / (lengths + 1)
    equal = lengths - (lengths**2 - 1) / (3 * heats)
    irregular = lengths - 2 * stays * (1 - stays**heats) / (heats * (1 - stays) ** 2)
    return np.asarray((np.r_[equal, irregular] - 1) / (heats - 1))
