"""The views of a table's inputs, each worked out for the rows that are wanted.

Together they would take sixteen numbers for each value. All follow from two: the `plain` value and
its rank. A test holds these formulas to those of `Encoding.write`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from platctl.numerics.arrays import Floats
from platctl.training.committee.encoding import (
    _FAR,
    _RAMPS,
    _SOFT_LIMIT,
    _TOP_RANK,
    Encoding,
    View,
)
from platctl.training.committee.groundwork import encoded
from platctl.training.onnx.graph import Tensor

TERMS: dict[View, int] = {"plain": 1, "soft": 1, "ranked": 2, "ramps": 1 + _RAMPS, "curves": 3}

_MIDDLES = torch.arange(1.0 - _RAMPS, _RAMPS, 2)[:, None]
_ROWS_AT_ONCE = 4096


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
    soft = plain / (plain * plain + _SOFT_LIMIT**2).sqrt_() * _SOFT_LIMIT
    if view == "ramps":
        rank = (rank * (_RAMPS / _TOP_RANK) - _MIDDLES).clamp_(-1, 1)
    return soft if view == "soft" else torch.cat([soft, rank], dim=-2)


@dataclass(frozen=True, eq=False)
class LazyView:
    """Is indexed like a tensor (samples, terms, columns). `[:]` gives the whole of it."""

    compact: torch.Tensor
    encoding: Encoding
    view: View

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.compact), TERMS[self.view], self.compact.shape[2]

    def __getitem__(self, index: Any) -> torch.Tensor:
        rows, *rest = index if isinstance(index, tuple) else (index,)
        compact = self.compact[rows]
        if len(compact) <= _ROWS_AT_ONCE:
            return self._expanded(compact)[:, *rest]
        found = torch.empty(len(compact), *self.shape[1:])
        for part, into in zip(
            *(torch.split(t, _ROWS_AT_ONCE) for t in (compact, found)), strict=True
        ):
            into.copy_(self._expanded(part))
        return found[:, *rest]

    def flatten(self, start: int) -> torch.Tensor:
        return self[:].flatten(start)

    @classmethod
    def __torch_function__(
        cls, function: Callable[..., Any], _: Any, given: tuple[Any, ...], named: Any = None
    ) -> Any:
        return function(*(a[:] if isinstance(a, cls) else a for a in given), **named or {})

    def _expanded(self, compact: torch.Tensor) -> torch.Tensor:
        if self.view != "curves":
            return expanded(compact, self.view)
        lean, stretch = (np.float32(each) for each in (self.encoding.lean, self.encoding.stretch))
        plain, rank = compact.numpy().transpose(1, 0, 2)
        line = plain.clip(-_FAR, _FAR)
        terms = line, (rank - line * lean) * stretch, (rank * rank - 1) * np.sign(stretch)
        return torch.from_numpy(np.stack(terms, axis=1))
