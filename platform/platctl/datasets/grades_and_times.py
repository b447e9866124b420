"""The grade and the period of each of a table's samples, as codes."""

from dataclasses import replace

import numpy as np

from platctl.datasets.table import Table
from platctl.numerics.arrays import Integers
from platctl.numerics.grades_and_time.campaigns import periods_in_campaigns
from platctl.numerics.grades_and_time.design import Groups
from platctl.numerics.grades_and_time.mixed_model import period_count

# Beyond these, the rarest count as unseen.
_MOST_GRADES = 200


def grades_of(table: Table) -> tuple[tuple[str, ...], Integers]:
    """The grades that get an offset, and each sample's position among them or -1."""
    names, codes, counts = np.unique(table.grades, return_inverse=True, return_counts=True)
    if not any(names):
        return (), np.full(len(codes), -1)
    kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_GRADES])
    position = np.full(len(names), -1)
    position[kept] = np.arange(len(kept))
    return tuple(names[kept].tolist()), position[codes]


def groups_of(table: Table) -> Groups:
    """A single grade is no group: its offset would be the mean."""
    names, grades = grades_of(table)
    count, several = period_count(table.times, table.heats), len(names) > 1
    groups = Groups(
        table.heats,
        np.where(several, grades, -1),
        np.full(len(grades), -1),
        len(names) * several,
        0,
    )
    if not count:
        return groups
    period, campaigns = periods_in_campaigns(table.x, table.times, table.heats, count)
    return replace(groups, periods=period, period_count=len(campaigns), campaigns=campaigns)
