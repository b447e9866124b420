"""What each parameter does to one property's far misses, and how sure that is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.analysis.forecast.tail_fit import fitted_tail, suspects_in
from platctl.analysis.influence.partners import TIGHT
from platctl.datasets.table import Table, subset
from platctl.numerics.arrays import Floats
from platctl.numerics.correlation import correlations
from platctl.numerics.rare_events import FAR, Finding, Suspects, Weighed
from platctl.registry.standardised_columns import Columns
from platctl.registry.uncertainty.tails import Tail

# In standard errors: for an effect to be shown at all, and for two columns to be told apart.
_HINT, _APART = 2.6, 3.0
_BY_CHANCE = 2.0  # what the clearest of many inert columns shows
_LARGEST_SLOPE = 2.0  # of the log odds for a standard deviation
_ALIKE = 0.4  # the correlation from which on a column might stand in for another


@dataclass(frozen=True, eq=False)
class FarMisses:
    """On one side of the predictions."""

    tail: Tail
    columns: Columns
    weighed: list[Weighed]  # each column, beside the established causes
    rivals: dict[int, list[int]]  # for each cause's input, those that could as well be the cause

    @classmethod
    def of(cls, table: Table, errors: Floats, output: int, side: int) -> Self | None:
        """From the held-out errors in local scales. None without a miss."""
        known = ~np.isnan(errors)
        if not known.any():
            return None
        table = subset(table, known)
        columns = Columns.of(table.inputs, table.x)
        suspects = suspects_in(table, columns)
        found = suspects.search(errors[known], side)
        if not found.missed.any():
            return None
        weighed = [
            suspects.weigh(found.missed, at, [cause for cause in found.causes if cause != at])
            for at in range(len(columns.source))
        ]
        rivals = {
            int(columns.source[cause]): columns.source[_rivals(suspects, found, cause)].tolist()
            for cause in found.causes
        }
        tail = fitted_tail(table, columns, found.causes, found.missed, output, side)
        return cls(tail, columns, weighed, rivals)

    def group(self, position: int) -> set[int]:
        """The inputs with which this one shares an established effect, itself included."""
        groups = ({cause, *rivals} for cause, rivals in self.rivals.items())
        return set().union(*(group for group in groups if position in group))

    def hinted(self, position: int) -> bool:
        return self._clearest(position)[1].evidence >= _HINT

    def added(self, position: int, x: Floats) -> tuple[Floats, Floats]:
        """What the input adds to the log odds of (..., inputs) beyond the `tail`, and what one
        standard error more would. A mere hint is shrunk, since the clearest of many overstates."""
        at, weighed = self._clearest(position)
        z = self.columns.standardised(x.reshape(-1, x.shape[-1]))[:, at].clip(-FAR, FAR)
        slope = 0.0
        if self.hinted(position) and position not in self.rivals:
            slope = weighed.slope * (1 - (_BY_CHANCE / weighed.evidence) ** 2)
        z = z.reshape(x.shape[:-1])
        return slope * z, min(weighed.error, _LARGEST_SLOPE) * z

    def _clearest(self, position: int) -> tuple[int, Weighed]:
        own = np.flatnonzero(self.columns.source == position).tolist()
        at = max(own, key=lambda column: self.weighed[column].evidence)
        return at, self.weighed[at]


def _rivals(suspects: Suspects, found: Finding, cause: int) -> list[int]:
    """The columns that are near copies of the cause, or that show an effect and leave it none."""
    others, z = [other for other in found.causes if other != cause], suspects.z
    alike = np.abs(correlations(z, z[:, [cause]])[:, 0])

    def stands_in(at: int) -> bool:
        alone, left = (
            suspects.weigh(found.missed, *pair) for pair in ((at, others), (cause, [*others, at]))
        )
        return alike[at] >= TIGHT or (alone.evidence >= _HINT and left.evidence < _APART)

    return [
        at
        for at in np.flatnonzero(alike > _ALIKE).tolist()
        if at not in found.causes and stands_in(at)
    ]
