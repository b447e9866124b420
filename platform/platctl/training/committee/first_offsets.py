"""The grades' offsets and the plant's level, taken out of the results before the parts learn.

Otherwise a network would credit them to any input that differs between grades or campaigns.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.datasets.grades_and_times import grades_of, groups_of
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Mask
from platctl.numerics.by_heat import votes
from platctl.numerics.correlation import ranks, standardised
from platctl.numerics.mixed_model import regress
from platctl.registry.offsets import DOUBT_PER_VARIANCE, Grades, Standing
from platctl.registry.standardised_columns import Columns

_LEAST_HEATS = 8
_FAR = 4.0  # standard deviations


@dataclass(frozen=True, eq=False)
class FirstOffsets:
    grades: Grades | None  # their scatter is left to the calibration
    level: Floats  # (samples, properties)
    last_level: Floats  # (properties,)
    established: Mask  # (columns, properties): the straight lines that are beyond doubt

    @classmethod
    def of(cls, table: Table, columns: Columns) -> Self:
        z = columns.standardised(table.x).clip(-_FAR, _FAR)
        bends = standardised(standardised(ranks(z[:, columns.level < 0])) ** 2)
        terms, groups = np.hstack([z, bends]), groups_of(table)
        (names, grade), properties = grades_of(table), table.y.shape[1]
        offsets, doubt = np.zeros((2, len(names), properties))
        levels = np.zeros((groups.period_count + 1, properties))  # last for the undated
        established = np.zeros((z.shape[1], properties), dtype=bool)
        unseen = np.zeros(properties)
        for at, results in enumerate(table.y.T):
            known = ~np.isnan(results)
            unseen[at] = results[known].var() if known.any() else 0
            if len(np.unique(table.heats[known])) < _LEAST_HEATS or not unseen[at]:
                continue
            found = regress(terms[known], results[known], groups.of(known))
            levels[:-1, at], established[:, at] = found.level, found.established[: z.shape[1]]
            if count := groups.grade_count:
                noise = found.heat_variance + found.sample_variance
                heats = np.bincount(grade[known] + 1, votes(table.heats[known]), count + 1)[1:]
                offsets[:, at] = found.offsets
                doubt[:, at] = 1 / (1 / found.grade_variance + heats / noise)
                # A few grades show only roughly how far apart grades can be.
                unseen[at] = found.grade_variance * (1 + 6 / count) + 2 * noise
        grades = Grades(
            names,
            offsets,
            np.ones(offsets.shape),
            doubt * DOUBT_PER_VARIANCE,
            unseen * DOUBT_PER_VARIANCE,
            np.zeros(properties),
        )
        last = levels[max(groups.period_count - 1, 0)]
        return cls(grades if names else None, levels[groups.periods], last, established)

    def by_grade(self, table: Table) -> Standing:
        """For the samples of any table. One that states no grade has that of its like."""
        if self.grades is None:
            return Standing.neutral(*table.y.shape)
        shares = table.grades[:, None] == np.array(self.grades.names)
        return self.grades.standing(shares * 1.0, np.zeros(len(shares), dtype=bool))
