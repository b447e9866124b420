"""A table made ready for learning, with the heats that each member may see."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from platctl.datasets.hidden_results.restoring import expected_results
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import shuffled
from platctl.training.committee.encoding import Encoding, Units, View
from platctl.training.committee.offsets.first_offsets import FirstOffsets

_PARTS = 5


@dataclass(frozen=True, eq=False)
class EncodedTable:
    table: Table
    expected: Floats  # its results, with those restored that the export hides
    offsets: FirstOffsets
    encoding: Encoding
    units: Units
    views: dict[View, torch.Tensor]  # (samples, terms, columns)
    targets: torch.Tensor  # (samples, properties), less the offsets, standardised; or NaN
    bags: Mask  # (members, samples)

    @classmethod
    def of(cls, table: Table, bags: Mask) -> Self:
        encoding, restored = Encoding.of(table), expected_results(table)
        views = {name: torch.from_numpy(view) for name, view in encoding.views(table.x).items()}
        offsets = FirstOffsets.of(restored, views["curves"].flatten(1).double().numpy())
        results = restored.y - offsets.by_grade(table).shift - offsets.level
        units = Units.of(results)
        targets = torch.tensor(units.standardised(results), dtype=torch.float32)
        return cls(table, restored.y, offsets, encoding, units, views, targets, bags)


def deal_bags(heats: Integers, members: int, random: np.random.Generator) -> Mask:
    """Deal heats, or blocks of them, into fifths, anew for every five members: each lacks one."""
    parts = min(_PARTS, len(np.unique(heats)))
    if parts == 1:
        return np.ones((members, len(heats)), dtype=bool)
    deals = [shuffled(heats, random) % parts for _ in range(0, members, parts)]
    return np.array([deals[m // parts] != m % parts for m in range(members)])
