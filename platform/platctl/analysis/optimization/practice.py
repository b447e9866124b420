"""Today's practice: the heats that were made to one aim, and how closely they hit it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from platctl.analysis.forecast.comparable_heats import FEWEST_HEATS, SEED, Past
from platctl.analysis.optimization import set_points
from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.grades_and_time.periods import are_dated
from platctl.plant.names import is_chemistry

_IN_CAMPAIGNS = 0.35  # see `set_points.unsteadiness`
_NEARLY_AS_WIDE = 0.8


@dataclass(frozen=True, eq=False)
class Practice:
    varied: Integers
    rows: Integers  # (heats,) positions in `Past`
    x: Floats  # (heats, inputs), as if made since the last lasting change of an aim
    misses: Floats  # (heats, varied): each heat's value less its aim
    own_scatter: Floats  # (varied,) the plant's, whatever the user states
    stated: Mask  # (varied,)
    unknown: Mask  # (varied,): the records cannot show the scatter, so it is taken as 0
    among: int  # the heats of the grade, or of the plant, that these were picked from

    @property
    def scatter(self) -> Floats:
        return np.asarray(self.misses.std(axis=0))

    def with_scatter(self, stated: Mapping[int, float]) -> "Practice":
        """Normal misses of these sizes, by position in `varied`. The heats keep their order, so
        that elements that miss together go on doing so."""
        misses, marked = self.misses.copy(), np.isin(np.arange(len(self.varied)), list(stated))
        scores = ndtri((np.arange(len(misses)) + 0.5) / len(misses))
        for at, scatter in stated.items():
            ties = np.random.default_rng([SEED, at]).random(len(misses))
            misses[np.lexsort((ties, misses[:, at])), at] = scatter * scores / scores.std()
        return replace(self, misses=misses, stated=marked, unknown=self.unknown & ~marked)


def practice_of(
    past: Past,
    grade: str | None,
    start: Floats,
    varied: Integers,
    matters: Mask,
    within: Mask | None = None,
) -> Practice:
    """Of the grade's heats, those of the start's recipe; without a grade, those like the start.

    `start` (inputs,) is NaN where the commonest will do, and `matters` marks the inputs that
    bear on the properties. `within` keeps only some of the grade's heats.
    """
    peers = past.peers(grade)
    if within is not None:
        peers = replace(peers, x=peers.x[within], rows=peers.rows[within])
    x, times, inputs = peers.x.copy(), past.table.times[peers.rows], peers.inputs
    numeric = np.array([not variable.levels for variable in inputs])
    is_varied = np.isin(np.arange(len(inputs)), varied)
    dated = are_dated(times, np.arange(len(x)))
    in_time = np.argsort(times, kind="stable")[: np.isfinite(times).sum() * dated]

    parting = is_varied & matters
    if dated:
        for at in np.flatnonzero(numeric & matters & bool(peers.grade)).tolist():
            x[in_time, at] = set_points.as_of_today(x[in_time, at])
        parting &= np.array([set_points.unsteadiness(c) > _IN_CAMPAIGNS for c in x[in_time].T])
    telling = np.zeros(len(inputs), dtype=bool)
    if peers.grade is None:
        chemistry = numeric & np.array([is_chemistry(v.name, v.step) for v in inputs])
        telling = chemistry if chemistry.any() else numeric
    like = _like_heats(inputs, x, start, parting | telling, telling & ~is_varied)

    misses, runs = x[:, varied] - np.median(x[like][:, varied], axis=0), in_time[like[in_time]]
    for at, column in enumerate(varied if len(runs) >= FEWEST_HEATS else ()):
        if (found := set_points.misses_in_runs(x[runs, column])) is not None:
            misses[like, at] = np.resize(found, like.sum())  # for the undated
            misses[runs, at] = found
    misses, unknown = misses[like], np.zeros(len(varied), dtype=bool)
    for at, column in enumerate(varied):
        as_wide = misses[:, at].std() > _NEARLY_AS_WIDE * past.peers(None).x[:, column].std()
        unknown[at] = as_wide and set_points.is_flat(_unrounded(inputs[column], x[:, column]))
    misses, stated = misses * ~unknown, np.zeros(len(varied), dtype=bool)
    own = misses.std(axis=0)
    return Practice(varied, peers.rows[like], x[like], misses, own, stated, unknown, len(x))


def _like_heats(
    inputs: tuple[Variable, ...], x: Floats, start: Floats, by_valley: Mask, by_shape: Mask
) -> Mask:
    """Part the heats again and again where their values show several aims, and keep one side."""
    like, cuts = np.ones(len(x), dtype=bool), []
    cuts += [(at, set_points.valley) for at in np.flatnonzero(by_valley)]
    cuts += [(at, set_points.flat_middle) for at in np.flatnonzero(by_shape)]
    while True:
        for at, find in cuts:
            if (cut := find(_unrounded(inputs[at], x[like, at]))) is None:
                continue
            above = x[:, at] > cut
            upper = above[like].mean() > 0.5 if np.isnan(start[at]) else start[at] > cut
            if FEWEST_HEATS <= (side := like & (above == upper)).sum() < like.sum():
                like = side
                break
        else:
            return like


def _unrounded(variable: Variable, values: Floats) -> Floats:
    return set_points.unrounded(values, measured=is_chemistry(variable.name, variable.step))
