"""A table made ready for learning, with the heats that each member may see."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
import torch

from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import numbered, shuffled
from platctl.training.committee.encoding import Encoding, Units
from platctl.training.committee.groundwork import groundwork_of
from platctl.training.committee.offsets.first_offsets import FirstOffsets
from platctl.training.committee.views import compact_form

_PARTS = 5


@dataclass(frozen=True, eq=False)
class EncodedTable:
    table: Table
    expected: Floats  # its results, with those restored that the export hides
    offsets: FirstOffsets
    encoding: Encoding
    units: Units
    compact: torch.Tensor  # (samples, 2, columns), from which every view follows
    targets: torch.Tensor  # (samples, properties), less the offsets, standardised; or NaN
    bags: Mask  # (members, samples)

    @classmethod
    def of(cls, table: Table, bags: Mask) -> Self:
        settled = groundwork_of(table)
        expected, offsets, encoding = settled.expected, settled.offsets, settled.encoding
        results = expected - offsets.by_grade(table).shift - offsets.level
        units, compact = Units.of(results), compact_form(encoding, table.x)
        targets = torch.tensor(units.standardised(results), dtype=torch.float32)
        return cls(table, expected, offsets, encoding, units, compact, targets, bags)

    @property
    def columns(self) -> int:
        return self.compact.shape[2]

    @cached_property
    def targets_and_places(self) -> torch.Tensor:
        """(samples, 2 × properties). A place is the share of the targets that are lower."""
        known = pl.DataFrame(self.targets.numpy(), orient="row", nan_to_null=True)
        places = known.select(((pl.all().rank() - 0.5) / pl.all().count()).fill_null(0.5))
        return torch.cat([self.targets, torch.tensor(places.to_numpy(), dtype=torch.float32)], 1)

    @cached_property
    def between_heats(self) -> torch.Tensor:
        """(columns,): the share of each one's variance that lies between heats.

        A learner can tell a heat by such inputs, and so learn its luck by heart.
        """
        ranks, heat = self.compact[:, 1], torch.from_numpy(numbered(self.table.heats))
        sums = torch.zeros(int(heat.max()) + 1, self.columns).index_add_(0, heat, ranks)
        means = (sums / heat.bincount()[:, None])[heat]
        return (means.var(0, correction=0) / (ranks.var(0, correction=0) + 1e-6)).clamp(max=1)


def deal_bags(heats: Integers, members: int, random: np.random.Generator) -> Mask:
    """Deal heats, or blocks of them, into fifths, anew for every five members: each lacks one."""
    parts = min(_PARTS, len(np.unique(heats)))
    if parts == 1:
        return np.ones((members, len(heats)), dtype=bool)
    deals = [shuffled(heats, random) % parts for _ in range(0, members, parts)]
    return np.array([deals[m // parts] != m % parts for m in range(members)])
