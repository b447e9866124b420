"""The numbers that a recipe learns from, and a model is run on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask, Texts
from platctl.numerics.periods import blocks

# Runs of heats in time that are left out together, and that are resampled together.
_BLOCKS, STRETCHES = 10, 30
_BY_SAMPLE = ("x", "y", "heats", "rows", "grades", "times")


@dataclass(frozen=True)
class Variable:
    """A model's input or property, as the training heats showed it.

    `low` and `high` are the training range, and `fill` stands in for a blank. A text parameter
    is one column that holds a position in `levels`.
    """

    name: str
    step: str
    unit: str | None
    low: float
    high: float
    fill: float
    levels: tuple[str, ...] = ()


def ranges_of(variables: Sequence[Variable]) -> Floats:
    """(2, variables): the low ends of the training ranges, and the high ones."""
    return np.array([(variable.low, variable.high) for variable in variables]).T


@dataclass(frozen=True)
class Table:
    """Screened samples, in physical units."""

    inputs: tuple[Variable, ...]
    properties: tuple[Variable, ...]
    x: Floats  # (samples, inputs), blanks filled
    y: Floats  # (samples, properties), NaN where the lab has no result
    heats: Integers  # (samples,) equal for samples that must stay on one side of any split
    rows: Integers  # (samples,) each sample's row in the dataset's matrix
    grades: Texts = field(default_factory=lambda: np.array([""]))  # (samples,), "" for none
    times: Floats = field(default_factory=lambda: np.array([np.nan]))  # (samples,) see `days`

    def __post_init__(self) -> None:
        for name in ("grades", "times"):
            object.__setattr__(self, name, np.broadcast_to(getattr(self, name), len(self.rows)))

    @property
    def blocks(self) -> Integers:
        """What a round or a member leaves out together: a heat, or with times a run of heats."""
        return blocks(self.times, self.heats, _BLOCKS)

    @property
    def stretches(self) -> Integers:
        """Like `blocks`, but shorter, so that there are enough to resample."""
        return blocks(self.times, self.heats, STRETCHES)


def subset(table: Table, keep: Mask | Integers) -> Table:
    return replace(table, **{name: getattr(table, name)[keep] for name in _BY_SAMPLE})


def stacked(training: Table, verification: Table | None) -> Table:
    tables = [table for table in (training, verification) if table]
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(t, name) for t in tables]) for name in _BY_SAMPLE
    }
    return replace(training, **joined)


@dataclass(frozen=True)
class Fold:
    """One round of cross-validation.

    Screening, fill values and selection are learned anew from `learn`, so its inputs may differ
    from those of the whole training table. Its properties are the same.
    """

    learn: Table
    test: Table
