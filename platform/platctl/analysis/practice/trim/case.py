"""Some limits on properties, and the steel that a melt must meet them as."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from platctl.analysis.forecast.predictions import Forecast, Forecaster
from platctl.analysis.optimization.aims import Aims, Credit
from platctl.analysis.optimization.levers import ideals
from platctl.analysis.optimization.practice import Practice
from platctl.analysis.practice.wary_aims import Refutation, WaryAims
from platctl.numerics.arrays import Floats, Mask
from platctl.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Case:
    """`x` is (inputs,), with NaN for all that is not known."""

    forecaster: Forecaster
    grade: str | None
    bounds: Floats
    refutations: Sequence[Refutation] = ()  # of inputs that are known

    def forecast(self, x: Floats) -> Forecast:
        standing, every = self.forecaster.standing(x[None], [self.grade]), self.bounds[None]
        counted = {each.column: np.ones(len(self.bounds), dtype=bool) for each in self.refutations}
        if counted:
            unproven = self.aims(x, counted).at_centres([0], x[None, [*counted]]).unproven[0]
            standing = replace(standing, shift=standing.shift - unproven)
        return self.forecaster.forecast(x[None], [self.grade], every, standing=standing)

    def aims(self, x: Floats, counted: Mapping[int, Mask], progress: Progress = silent) -> Aims:
        """For the `counted` inputs, each with the properties on which it may gain. Weighed
        additions land as the mass balance says, so no aim is missed."""
        peers, varied = self.forecaster.past.peers(self.grade), np.array([*counted])
        misses, none = np.zeros((len(peers.x), len(varied))), np.zeros(len(varied), dtype=bool)
        exact = Practice(varied, peers.rows, peers.x, misses, misses[0], none, none, len(peers.x))
        aims = WaryAims(self.forecaster, x[None], self.grade, exact, progress)
        aims.predictor = aims.predictor.unchecked()  # a search asks for the novelty itself
        wanted = ideals(self.bounds, np.zeros(len(self.bounds)))
        aims.credit = Credit(np.array([*counted.values()]), wanted)
        aims.heed(self.refutations, np.median(peers.x[:, varied], axis=0), self.bounds)
        return aims
