"""The grades' offsets and the plant's level, taken out of the results before the parts learn.

Otherwise a network would credit them to any input that differs between grades or campaigns.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.datasets.grades_and_times import grades_of, groups_of
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Terms
from platctl.numerics.by_heat import heat_count, votes
from platctl.numerics.grades_and_time.mixed_model import regress
from platctl.registry.offsets import DOUBT_PER_VARIANCE, Grades, Standing

_LEAST_HEATS = 8


@dataclass(frozen=True, eq=False)
class FirstOffsets:
    grades: Grades | None  # their scatter is left to the calibration
    level: Floats  # (samples, properties)
    last_level: Floats  # (properties,)
    freedom: Floats  # (terms, properties); see `Regression`

    @classmethod
    def of(cls, table: Table, terms: Terms) -> Self:
        """`terms` are the `curves` view of the inputs."""
        varies, groups = np.ptp(terms, axis=0) > 0, groups_of(table)
        (names, grade), properties = grades_of(table), table.y.shape[1]
        offsets, doubt = np.zeros((2, len(names), properties))
        levels = np.zeros((groups.period_count + 1, properties))  # last for the undated
        freedom = np.zeros((terms.shape[1], properties))
        unseen, terms = np.zeros(properties), terms if varies.all() else terms.compress(varies, 1)
        for at, results in enumerate(table.y.T):
            known = ~np.isnan(results)
            unseen[at] = results[known].var() if known.any() else 0
            if heat_count(table.heats[known]) < _LEAST_HEATS or not unseen[at]:
                continue
            found = regress(terms, results, groups)
            levels[:-1, at], freedom[varies, at] = found.level, found.freedom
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
        return cls(grades if names else None, levels[groups.periods], last, freedom)

    def by_grade(self, table: Table) -> Standing:
        """For the samples of any table. One that states no grade has that of its like."""
        if self.grades is None:
            return Standing.neutral(*table.y.shape)
        shares = table.grades[:, None] == np.array(self.grades.names)
        return self.grades.standing(shares * 1.0, np.zeros(len(shares), dtype=bool))
