"""The views of a table's inputs, each worked out for the rows that are wanted.

Together they would take 21 numbers for each value. All follow from two: the `plain` value and
its rank. A test holds these formulas to those of `Encoding.write`.
"""

import numpy as np
import torch

from platctl.numerics.arrays import Floats
from platctl.training.committee.encoding import RAMPS, SOFT_LIMIT, TOP_RANK, Encoding, View
from platctl.training.committee.groundwork import encoded
from platctl.training.onnx.graph import Tensor

TERMS: dict[View, int] = {"plain": 1, "soft": 1, "ranked": 2}
TERMS |= {view: 1 + count for view, count in RAMPS.items()}


def compact_form(encoding: Encoding, x: Floats) -> torch.Tensor:
    """(rows, 2, columns). A column of zeros, as in padding, has ramps that are not zero."""
    ranks = np.arange(columns := len(encoding.columns.source)) + columns

    def wanted(views: dict[View, Tensor]) -> Tensor:
        return views["plain"].apply("Concat", views["ranked"].take(ranks, axis=1), axis=1)

    return torch.from_numpy(encoded(encoding, x, wanted)).view(-1, 2, columns)


def expanded(compact: torch.Tensor, view: View) -> torch.Tensor:
    """(..., terms, columns), for any view but `curves`, which needs its table's encoding."""
    plain, rank = torch.split(compact, 1, dim=-2)
    if view == "plain":
        return plain
    soft = (plain * plain).add_(SOFT_LIMIT**2).rsqrt_().mul_(plain).mul_(SOFT_LIMIT)
    if count := RAMPS.get(view):
        middles = torch.arange(1.0 - count, count, 2)[:, None]
        rank = (rank * (count / TOP_RANK) - middles).clamp_(-1, 1)
    return soft if view == "soft" else torch.cat([soft, rank], dim=-2)
