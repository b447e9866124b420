"""The runs that tell most, among the settings whose heats will probably pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from platctl.analysis.forecast.comparable_heats import SEED
from platctl.analysis.optimization.aims import Aims, Anchor, Demand
from platctl.analysis.optimization.region import Rule
from platctl.analysis.practice.trials.exchange import best_runs, main_effects
from platctl.numerics.arrays import Floats, Integers, Mask

_PROBES_PER_PARAMETER, _MOST_PROBES = 16, 64
_ROUNDS, _SPARE = 10, 0.002


@dataclass(frozen=True, eq=False)
class Field:
    """Where a trial's runs may lie. `runs` is (runs, varied parameters).

    Attributes:
        modelled: The varied parameters that are inputs of the model, in the order of the `aims`.
        misses: (draws,) for each of the others, by its position and name.
    """

    aims: Aims
    levels: Sequence[Floats]
    today: Floats
    modelled: Integers
    misses: Mapping[tuple[int, str], Floats]
    rules: Sequence[Rule]
    bounds: Floats

    def chances(self, runs: Floats) -> Floats:
        """(runs,), NaN without limits."""
        distinct, which = np.unique(runs, axis=0, return_inverse=True)
        found = [self.aims.forecast(run[self.modelled], self.bounds)[1].chance for run in distinct]
        return np.concatenate(found)[which.ravel()]

    def are_novel(self, runs: Floats) -> Mask:
        return self.aims.novelty(0, runs[:, self.modelled]) > 1

    def keep_rules(self, runs: Floats) -> Mask:
        kept = np.ones(len(runs), dtype=bool)
        for row, run in enumerate(runs if self.rules else ()):
            own = {name: run[at] + misses for (at, name), misses in self.misses.items()}
            for rule in self.rules:
                moved = Rule(rule.constraint, [{**rule.fixed[0], **own}])
                kept[row] &= moved.room(self.aims, run[None, self.modelled])[0] >= 0
        return kept


def safe_runs(
    field: Field, count: int, confidence: float, wanted: Floats, *, novel: bool
) -> tuple[Floats, Floats] | None:
    """The runs and their chances, or None if too few settings are safe to show every effect.

    Those `wanted` are among the runs if they are safe. `novel` admits combinations that are
    unlike the training heats.
    """
    low, high = np.array([(own[0], own[-1]) for own in field.levels]).T
    terms, random = main_effects(low, high), np.random.default_rng(SEED)
    anchor, probes = Anchor(field.aims, field.today[field.modelled]), _probes(field, random)
    given = wanted[~(field.chances(wanted) < confidence)] if len(wanted) else wanted
    demanded, failed = confidence, set[bytes]()
    for again in range(_ROUNDS):
        allowed = _Allowed(field, anchor, demanded, failed, novel=novel)
        if not len(pool := np.vstack([given, probes[allowed(probes)]])):
            return None
        added = best_runs(field.levels, count - len(given), terms, allowed, pool, given, random)
        runs = np.vstack([given, added])
        if np.linalg.matrix_rank(terms(runs)) <= len(low):
            return None
        chances = field.chances(runs)
        if not (chances < confidence).any():
            return runs, chances
        # The quick judgement was too kind to these, and if it is so again, to their neighbours.
        failed |= {run.tobytes() for run in runs[chances < confidence]}
        demanded += again * (_SPARE + (confidence - chances.min()) / 2)
    return None


class _Allowed:
    """Judges runs quickly from one anchor, and each only once."""

    def __init__(
        self, field: Field, anchor: Anchor, confidence: float, failed: set[bytes], *, novel: bool
    ) -> None:
        scatter, bounds = field.aims.forecaster.scatter, field.bounds
        share = scatter.share_needed(confidence, bounds) if np.isfinite(bounds).any() else 1.0
        self._demand = Demand(scatter.unrounded(bounds), min(share, 1.0))
        self._field, self._anchor, self._novel = field, anchor, novel
        self._known = dict.fromkeys(failed, False)

    def __call__(self, runs: Floats) -> Mask:
        new = runs[[run.tobytes() not in self._known for run in runs]]
        if len(new):
            found = self._anchor.figures([0], new[:, self._field.modelled], self._demand)
            safe = (found.margin[:, 0] >= 0) & ((found.novelty[:, 0] <= 1) | self._novel)
            safe[safe] = self._field.keep_rules(new[safe])
            self._known |= {run.tobytes(): ok for run, ok in zip(new, safe, strict=True)}
        return np.array([self._known[run.tobytes()] for run in runs])


def _probes(field: Field, random: np.random.Generator) -> Floats:
    """Corners, and settings on the way from today's to them."""
    count = min(_PROBES_PER_PARAMETER * len(field.levels), _MOST_PROBES)
    ends = np.column_stack([random.choice(own[[0, -1]], count) for own in field.levels])
    shares = np.linspace(0, 1.5, count).clip(max=1)[:, None]
    aimed = field.today + shares * (ends - field.today)
    nearest = [
        own[np.abs(column[:, None] - own).argmin(axis=1)]
        for own, column in zip(field.levels, aimed.T, strict=True)
    ]
    return np.unique(np.column_stack(nearest), axis=0)
