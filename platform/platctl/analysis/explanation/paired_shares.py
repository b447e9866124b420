"""The change of a model's mean between two periods, shared among its inputs.

Rows of the period are paired with earlier rows of the same steel, and each pair is walked one input
at a time, as for Shapley values. A broken line through each input's gains then carries the result
from those pairs to all rows, which takes out nearly all the luck of the pairing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from platctl.analysis.explanation.periods import Periods
from platctl.analysis.explanation.shapley import gains_along, random_turns
from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import numbered

_BENDS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_RUNS, _FEWEST_PAIRS, _MOST_PAIRS = 8000, 48, 500

Outputs = Callable[[Floats], Floats]  # (rows, inputs) to (fits, rows, properties)


@dataclass(frozen=True, eq=False)
class PairedShares:
    """A fit is the whole model, which comes first, or one of its members."""

    values: Floats  # (fits, rows, properties)
    bases: list[Floats]  # for each input, (rows, terms)
    slopes: list[Floats]  # for each input, (terms, fits, properties)
    misses: Floats  # (pairs, inputs, fits, properties): the gains that the lines leave over

    @classmethod
    def of(
        cls, outputs: Outputs, inputs: Sequence[Variable], x: Floats, periods: Periods, seed: int
    ) -> "PairedShares":
        """`x` has no blanks, and the `periods` are at the same mix."""
        random, values = np.random.default_rng(seed), outputs(x)
        count = np.clip(
            round(_RUNS * periods.share / (len(inputs) + 1)), _FEWEST_PAIRS, _MOST_PAIRS
        )
        old, new = (np.tile(rows, 2) for rows in _pairs(periods, count // 2, random))

        def mixed(is_new: Mask) -> Floats:
            rows = np.where(is_new, x[new, None], x[old, None]).reshape(-1, len(inputs))
            return outputs(rows).transpose(1, 0, 2)

        gains = gains_along(mixed, random_turns(len(inputs), count // 2, random))
        bases = [_basis(v, own, own[np.r_[old, new]]) for v, own in zip(inputs, x.T, strict=True)]
        shape, slopes = (len(values), values.shape[2]), list[Floats]()
        for at, basis in enumerate(bases):
            steps = basis[new] - basis[old]
            fitted = np.linalg.lstsq(steps, gains[:, at], rcond=1e-3)[0]
            gains[:, at] -= steps @ fitted
            slopes.append(np.asarray(fitted, dtype=np.float64).reshape(-1, *shape))
        return cls(values, bases, slopes, gains.reshape(len(old), len(inputs), *shape))

    def shares(self, periods: Periods, column: int) -> Floats:
        """(inputs, fits) for one property. They add up to each fit's change exactly."""
        contrast, misses = periods.contrast, self.misses[..., column]
        lines = zip(self.bases, self.slopes, strict=True)
        shares = np.array([contrast @ basis @ slopes[..., column] for basis, slopes in lines])
        shares += periods.share * misses.mean(axis=0)
        doubts = (misses**2).mean(axis=0) + 1e-12 * shares**2
        left = self.values[..., column] @ contrast - shares.sum(axis=0)
        return np.asarray(shares + left * doubts / doubts.sum(axis=0).clip(1e-300))

    def effect(self, at: int, column: int) -> Floats:
        """(rows,): about what one input adds to a property in each row, but for a constant."""
        return np.asarray(self.bases[at] @ self.slopes[at][:, 0, column])


def without_blanks(x: Floats, inputs: Sequence[Variable], periods: Periods, seed: int) -> Floats:
    """A blank takes the mean of its heat, or else what was usual for its steel, so that nothing is
    credited to a value that nobody recorded. A text takes that of some earlier row."""
    x, heats, random = x.copy(), numbered(periods.heats), np.random.default_rng(seed)
    for at in np.flatnonzero(np.isnan(x).any(axis=0)).tolist():
        own, variable = x[:, at], inputs[at]
        if not variable.levels:
            known = ~np.isnan(own)
            sums, counts = (np.bincount(heats, each) for each in (np.where(known, own, 0), known))
            own[~known] = (sums / np.where(counts, counts, np.nan))[heats[~known]]
        for steel in np.unique(periods.steels[np.isnan(own)]):
            rows, known = periods.steels == steel, ~np.isnan(own)
            before, now = (rows & known & side for side in (~periods.later, periods.later))
            given = own[before if before.any() else now]
            given = given if len(given) else np.array([variable.fill])
            if before.any() and (now.any() or not periods.later[rows].any()):
                blank = rows & ~known
                own[blank] = random.choice(given, blank.sum()) if variable.levels else given.mean()
            else:
                own[rows] = given[0] if variable.levels else given.mean()
    return x


def _pairs(periods: Periods, count: int, random: np.random.Generator) -> list[Integers]:
    """Earlier and later rows by their weights. Both sides give each steel the same share, so
    equally spaced draws meet in the same steel."""
    places, found = (np.arange(count) + random.uniform(0.1, 0.9)) / count, []
    for side in ~periods.later, periods.later:
        rows = random.permutation(np.flatnonzero(side & (periods.weights > 0)))
        rows = rows[np.argsort(periods.steels[rows], kind="stable")]
        reached = np.cumsum(periods.weights[rows])
        found.append(rows[np.searchsorted(reached / reached[-1], places)])
    return found


def _basis(variable: Variable, values: Floats, paired: Floats) -> Floats:
    if variable.levels:
        return np.asarray(1.0 * (values[:, None] == np.unique(paired)))
    bends = np.unique(np.quantile(paired, _BENDS))
    return np.column_stack([values, np.maximum(values[:, None] - bends, 0)])
