"""A regression that is cheap to fit again and again, to other results of the same samples.

It keeps only the terms that are well established, since whatever it keeps is written into
restored results, where a chance slope would pass for evidence.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.correlation import standardised

_MOST_SAMPLES = 8000  # more only cost time
_UPDATES = 12
_EVIDENCE = 6.0  # squared standard errors
_FREE, _SHUT = 1e-2, 1e9  # penalties, in samples
_LEADERS = 5  # the terms whose products are tried too


class QuickFit:
    """Standardised `terms`, and an offset for each code of each grouping, where -1 is none."""

    def __init__(
        self, terms: Floats, groupings: Sequence[Integers], results: Floats, products: bool
    ) -> None:
        known = np.flatnonzero(~np.isnan(results))
        self._rows, self._groupings = known[:: -(-len(known) // _MOST_SAMPLES)], groupings
        terms = self._choose(terms, results)
        pairs = list(combinations_with_replacement(terms.T[:_LEADERS], 2))
        if products and pairs:
            more = standardised(np.column_stack([a * b for a, b in pairs]))
            self._choose(np.hstack([terms, more]), results)

    @property
    def freedom(self) -> float:
        """The share of the errors' variance that the fit leaves in its residuals."""
        return max(1 - self._used / len(self._rows), 0.25)

    def values(self, results: Floats) -> Floats:
        """The fit at every sample. `results` are blank nowhere that the first ones were not."""
        centre = results[self._rows].mean()
        slopes, *offsets = np.split(self._solver @ (results[self._rows] - centre), self._ends)
        shifts = (
            np.r_[each, 0][codes] for each, codes in zip(offsets, self._groupings, strict=True)
        )
        return np.asarray(centre + slopes[0] + self._terms @ slopes[1:] + sum(shifts))

    def _choose(self, terms: Floats, results: Floats) -> Floats:
        """Settle the penalties by MacKay's rule, and return the terms that stay, largest first."""
        marks = [c[self._rows, None] == np.arange(c.max() + 1) for c in self._groupings]
        design = np.column_stack([np.ones(len(self._rows)), terms[self._rows], *marks])
        sizes = [1 + terms.shape[1], *(each.shape[1] for each in marks)]
        # Each term has a penalty of its own, and the offsets of a grouping share one.
        owner = np.r_[np.arange(sizes[0]), np.repeat(sizes[0] + np.arange(len(marks)), sizes[1:])]
        owner, is_term = owner.astype(int), np.arange(len(owner)) < sizes[0]
        wanted = results[self._rows] - results[self._rows].mean()
        gram, pull, penalty = design.T @ design, design.T @ wanted, np.ones(len(owner))
        for update in range(_UPDATES):
            penalty[0] = _FREE
            inverse = np.linalg.inv(gram + np.diag(penalty))
            found, used = inverse @ pull, (1 - penalty * inverse.diagonal()).clip(1e-12)
            left = max(len(wanted) - used.sum(), len(wanted) / 4)
            noise = ((wanted - design @ found) ** 2).sum() / left + 1e-18
            squares = np.bincount(owner, found**2)[owner] + 1e-18
            penalty = noise * np.bincount(owner, used)[owner] / squares
            # Of two terms that move together, one must be let grow before either is judged.
            price = np.where(is_term & (update >= _UPDATES // 3), 3, 1)
            penalty = (penalty * price).clip(_FREE, _SHUT)
        kept: Mask = ~is_term | (found**2 / (noise * inverse.diagonal() * used) > _EVIDENCE)
        kept[0], penalty[is_term] = True, _FREE
        system = gram[np.ix_(kept, kept)] + np.diag(penalty[kept])
        self._solver = np.linalg.inv(system) @ design[:, kept].T
        self._used = float((self._solver * design[:, kept].T).sum())
        self._terms = terms[:, kept[1 : sizes[0]]]
        self._ends = np.cumsum([kept[is_term].sum(), *sizes[1:]])[:-1]
        return self._terms[:, np.argsort(-np.abs(found[is_term & kept][1:]), kind="stable")]
