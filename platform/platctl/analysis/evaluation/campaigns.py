"""How far the mean of some heats strays by chance, where neighbouring heats are alike.

A series has a value for each heat, oldest first. Its cosine transform says how much it varies over
windows of each length. Many patterns of campaigns are tried against that, and each counts by how
well it fits, so that a short history gives a cautious answer.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.fft import dct
from scipy.special import softmax, stdtr

from platctl.numerics.arrays import Floats

_LENGTHS = 3 * 1.4 ** np.arange(20)  # of a campaign, in heats; the longest are a level that wanders
# The shares of the variance that campaigns may have.
_SHARES = 1 / (1 + np.exp(-np.arange(-4, 5, 0.5)))
_CHANCE_OF_NONE = 0.3
# Long campaigns are rarer. So few that the series can hardly refute them need strong evidence.
_FEW, _RARER_IF_FEW = 6, 20
_MOST_HEATS = 3000
_STANDS_OUT = 0.35  # as a share of the variance
_LEAST_FREEDOM = 4  # a level that wanders shows its pace in every heat


class Campaigns:
    def __init__(
        self, series: Floats, ordered: bool, steps: Sequence[int] = (), longest: float = np.inf
    ) -> None:
        """The heats of a series that is not `ordered` are taken as independent. Whatever a step
        before each heat of `steps` could explain counts neither for campaigns nor against them.
        No campaign has more heats than `longest`."""
        self.series, series = series, series[-_MOST_HEATS:]
        self._lengths = _LENGTHS[: max((min(len(series), longest) >= _LENGTHS).sum(), 1)]
        self._shares = np.r_[0, _SHARES if ordered else []][:, None]
        self._patterns = cache(self._spectra)
        shares, waves = self._shares[..., None], dct(series, norm="ortho")[1:]
        spectra = 1 - shares + shares * self._patterns(len(series))  # (shares, patterns, waves)
        squares, volume = (waves**2 / spectra).sum(axis=2), np.log(spectra).sum(axis=2)
        start = len(self.series) - len(series)
        if inside := [at - start for at in steps if at > start]:
            shapes = dct(1.0 * (np.arange(len(series)) >= np.c_[inside]), norm="ortho")[:, 1:]
            seen = (1 / spectra) @ (shapes * waves).T
            overlap = np.tensordot(1 / spectra, shapes[:, None] * shapes, (2, 2))
            squares -= (seen * np.linalg.solve(overlap, seen[..., None])[..., 0]).sum(axis=2)
            volume += np.linalg.slogdet(overlap)[1]
        freedom = len(waves) - len(inside)
        self._variances = (squares / freedom).clip(1e-200)
        fit = -(freedom * np.log(self._variances) + volume) / 2
        fit[0] += np.log(len(_SHARES) * _CHANCE_OF_NONE / (1 - _CHANCE_OF_NONE))
        few = (_FEW * self._lengths > len(series)) & (not steps)  # steps would stand in for them
        rarity = self._lengths * np.where(few, _RARER_IF_FEW, 1)
        self._weights = softmax(fit - np.log(np.tile(rarity, 2)))

    def p_value(self, later: Floats, references: Sequence[Floats]) -> float:
        """Two-sided, for the later heats having the mean of some of the series.

        `later` continues the series, and is NaN for a heat that does not count. Each reference is
        a set of weights for the series, and that is taken which should come nearest by chance.
        """
        new, (reference, variances) = later[~np.isnan(later)], self._nearest(later, references)
        return self._beyond(new.mean() - reference @ self.series, variances, [new])

    def p_value_apart(self, later: Sequence[Floats], references: Sequence[Floats]) -> float:
        """For two kinds of later heats lying as far apart as their two references. Whatever
        campaigns they share cancels."""
        counts, new = [~np.isnan(each) for each in later], [each[~np.isnan(each)] for each in later]
        one, other = (np.r_[-r, c / c.sum()] for r, c in zip(references, counts, strict=True))
        gap = new[0].mean() - new[1].mean() - (references[0] - references[1]) @ self.series
        return self._beyond(gap, self._of(one - other), new)

    def variance(self, later: Floats, references: Sequence[Floats]) -> float:
        """Of the difference that `p_value` judges."""
        return float((self._weights * self._nearest(later, references)[1]).sum())

    def doubt(self, contrast: Floats) -> float:
        """The variance of a weighted sum of the series and of heats that continue it."""
        return float((self._weights * self._of(contrast)).sum())

    def p_value_of(self, contrast: Floats, gap: float, more: float = 0.0) -> float:
        """Two-sided, for such a sum reaching `gap` where it has `more` variance too.

        It holds far out in the tail, for the campaigns' part is only as sure as they are many.
        """
        variances, count = self._of(contrast) + more, len(self.series)
        own = self._variances * (1 - self._shares) * (contrast**2).sum() + more
        campaigns = np.maximum(count / np.tile(self._lengths, 2) - 1, _LEAST_FREEDOM)
        # Only campaigns that stand out from the heats' own scatter make the fit seem too sure.
        campaigns = np.minimum(
            campaigns / (self._shares / _STANDS_OUT).clip(0.01, 1) ** 2, count - 1
        )
        freedom = variances**2 / (own**2 / (count - 1) + (variances - own) ** 2 / campaigns)
        return float((self._weights * 2 * stdtr(freedom, -abs(gap) / np.sqrt(variances))).sum())

    def p_value_of_step(self, contrast: Floats, gap: float) -> float:
        """The same for one of the `steps`, whose fit has allowed for how few the campaigns are."""
        sizes = abs(gap) / np.sqrt(self._of(contrast))
        return float((self._weights * 2 * stdtr(len(self.series) - 2, -sizes)).sum())

    @property
    def chance_of_none(self) -> float:
        """That the heats are independent."""
        return float(self._weights[0].sum())

    def _beyond(self, gap: float, variances: Floats, new: Sequence[Floats]) -> float:
        """New heats that scatter more than the series are given that room too."""
        usual = self.series.var(ddof=1)
        variances = variances + sum(max(each.var(ddof=1) - usual, 0) / len(each) for each in new)
        freedom = min(len(self.series), *map(len, new)) - 1
        return float((self._weights * 2 * stdtr(freedom, -abs(gap) / np.sqrt(variances))).sum())

    def _nearest(self, later: Floats, references: Sequence[Floats]) -> tuple[Floats, Floats]:
        counts = ~np.isnan(later)
        each = ((r, self._of(np.r_[-r, counts / counts.sum()])) for r in references)
        return min(each, key=lambda pair: (self._weights * pair[1]).sum())

    def _of(self, contrast: Floats) -> Floats:
        """(shares, patterns): the variance of this weighted sum of heats."""
        power = dct(contrast, norm="ortho")[1:] ** 2
        alike = self._patterns(len(contrast)) @ power
        return np.asarray(
            self._variances * ((1 - self._shares) * power.sum() + self._shares * alike)
        )

    def _spectra(self, heats: int) -> Floats:
        return campaign_spectra(self._lengths, heats)


def campaign_spectra(lengths: Floats, heats: int) -> Floats:
    """(patterns, waves): for campaigns of each length, equal and then irregular."""
    angles, lengths = np.pi * np.arange(1, heats) / heats, lengths[:, None]
    equal = (np.sin(angles * lengths / 2) / np.sin(angles / 2)) ** 2 / lengths
    stays = (lengths - 1) / (lengths + 1)
    irregular = (1 - stays**2) / (1 - 2 * stays * np.cos(angles) + stays**2)
    return np.vstack([equal, irregular])
