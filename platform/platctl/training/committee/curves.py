"""The plainest part of the committee: a curve for each input, added up.

Gates, weight decay, dropout and the kernel all pull an effect towards zero, most where inputs move
together, and they straighten a bend. This part gives an established effect its full size.
"""

from dataclasses import dataclass
from operator import itemgetter
from typing import Self

import numpy as np
from numpy.typing import NDArray

from platctl.numerics.arrays import Floats, Mask
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.groundwork import encoded as encoded_view
from platctl.training.committee.part import Said, Views

_WILD = 5.0  # times the mean absolute error
_LEAST_FREEDOM = 1e-4
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Curves:
    # (fits, 1 + terms, properties): a constant and the slopes over the `curves` view. The first
    # fit is to every heat, and the others are the members'.
    fits: Floats

    @classmethod
    def of(cls, encoded: EncodedTable) -> Self:
        terms = encoded_view(encoded.encoding, encoded.table.x, itemgetter("curves"))
        bags = np.vstack([np.ones(len(terms), dtype=bool), encoded.bags])
        fits = np.zeros((len(bags), 1 + terms.shape[1], encoded.targets.shape[1]))
        for at, results in enumerate(encoded.targets.double().numpy().T):
            freedom, known = np.r_[1e6, encoded.offsets.freedom[:, at]], ~np.isnan(results)
            if known.any():
                used = freedom > _LEAST_FREEDOM
                own = terms[np.ix_(known, used[1:])]
                fits[:, used, at] = _fits(own, results[known], freedom[used], bags[:, known])
        return cls(fits)

    def write(self, views: Views) -> Said:
        terms, slopes = views["curves"], self.fits[:, 1:]
        return Said(terms @ slopes[0] + self.fits[0, 0], terms @ slopes[1:] + self.fits[1:, :1])


def _fits(terms: NDArray[np.float32], y: Floats, freedom: Floats, bags: Mask) -> Floats:
    """(bags, 1 + terms). A bag's sums are those of all samples less the few that it lacks."""

    def sums(among: Mask, y: Floats) -> Floats:
        rows, total = np.flatnonzero(among), np.zeros((len(freedom), len(freedom) + 1))
        for some in np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE)):
            both = np.column_stack([np.ones(len(some)), terms[some], y[some]])
            total += (both.T @ both)[:-1]
        return total

    def solved(sums: Floats) -> Floats:
        return np.asarray(np.linalg.solve(sums[:, :-1] + np.diag(1 / freedom), sums[:, -1]), float)

    first = solved(sums(bags[0], y))
    values = first[0] + terms @ first[1:].astype(np.float32)
    reach = _WILD * np.abs(y - values).mean()
    y = y.clip(values - reach, values + reach)
    whole = sums(bags[0], y)
    return np.array([solved(whole - sums(~bag, y)) for bag in bags])
