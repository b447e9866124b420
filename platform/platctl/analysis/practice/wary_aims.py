"""Aims for a model of which a plant trial has refuted some effect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from platctl.analysis.optimization.aims import Aims, Centres
from platctl.analysis.optimization.levers import ideals
from platctl.numerics.arrays import Floats


@dataclass(frozen=True, order=True)
class Refutation:
    column: int  # of the model's inputs
    output: int
    trial: str
    slope: float  # that the trial measured, for one unit of the input


class WaryAims(Aims):
    """A refuted input's distance from its usual value counts by the model or by the trial,
    whichever is worse for the limits."""

    _refutations: Sequence[Refutation] = ()

    def heed(self, refutations: Sequence[Refutation], usual: Floats, bounds: Floats) -> None:
        """`usual` is (varied,). For these effects, this rule takes the place of the `credit`."""
        self._refutations = sorted(each for each in refutations if each.column in self.varied)
        self._usual, self._ideals = usual, ideals(bounds, np.zeros(len(bounds)))
        if self.credit:
            counted = self.credit.established.copy()
            for each in self._refutations:
                counted[self.varied == each.column, each.output] = True
            self.credit = replace(self.credit, established=counted)

    def at_centres(self, billets: list[int], settings: Floats) -> Centres:
        found = super().at_centres(billets, settings)
        unproven = found.unproven.copy()
        for column, own in groupby(self._refutations, lambda each: each.column):
            is_own = self.varied == column
            usual = self.centres_at(billets, np.where(is_own, self._usual, settings))
            modelled = found.value - self.predictor.values(usual).reshape(found.value.shape)
            distance = (settings - self._usual) @ is_own
            for each in own:
                excess = modelled[..., (at := each.output)] - each.slope * distance
                off = found.value[..., at] - unproven[..., at] - self._ideals[at]
                unproven[..., at] += np.where(abs(off - excess) > abs(off), excess, 0)
        return found._replace(unproven=unproven)
