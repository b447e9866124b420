"""A table made ready for learning, with the heats that each member may see."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch

from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import shuffled
from platctl.training.committee.encoding import Encoding, Units, View
from platctl.training.committee.groundwork import groundwork_of
from platctl.training.committee.offsets.first_offsets import FirstOffsets
from platctl.training.committee.views import TERMS, LazyView, compact_form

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
    def views(self) -> dict[View, Any]:
        """Each a `LazyView`, which stands in for a tensor."""
        return {view: LazyView(self.compact, self.encoding, view) for view in TERMS}


def deal_bags(heats: Integers, members: int, random: np.random.Generator) -> Mask:
    """Deal heats, or blocks of them, into fifths, anew for every five members: each lacks one."""
    parts = min(_PARTS, len(np.unique(heats)))
    if parts == 1:
        return np.ones((members, len(heats)), dtype=bool)
    deals = [shuffled(heats, random) % parts for _ in range(0, members, parts)]
    return np.array([deals[m // parts] != m % parts for m in range(members)])
