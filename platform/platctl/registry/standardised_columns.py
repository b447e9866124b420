"""A model's inputs as standardised columns: one for each number, and one for each text level."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats, Integers

_LARGEST = 1e100  # keeps squares finite


@dataclass(frozen=True, eq=False)
class Columns:
    source: Integers  # the input that a column comes from
    level: Integers  # the level that it marks, or -1 for a number
    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, inputs: tuple[Variable, ...], x: Floats) -> Self:
        pairs = [(i, k) for i, v in enumerate(inputs) for k in range(len(v.levels)) or [-1]]
        source, level = np.array(pairs, dtype=np.int64).T
        raw = cls(source, level, np.zeros(len(pairs)), np.ones(len(pairs))).standardised(x)
        spread = np.where(np.ptp(raw, axis=0) > 0, raw.std(axis=0), 1.0)
        spread[level >= 0] = 0.5  # else a rare level would count as a great distance
        return cls(source, level, raw.mean(axis=0), spread)

    def standardised(self, x: Floats) -> Floats:
        """(rows, inputs) to (rows, columns)."""
        z = x[:, self.source].astype(np.float64, copy=False)
        np.maximum(np.minimum(z, _LARGEST, out=z), -_LARGEST, out=z)
        if (texts := self.level >= 0).any():
            z[:, texts] = z[:, texts] == self.level[texts]
        z -= self.centre
        z /= self.spread
        return z
