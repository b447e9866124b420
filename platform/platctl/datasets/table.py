"""The numbers that a recipe learns from, and a model is run on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import numpy as np

from platctl.numerics.arrays import Floats, Integers, Mask, Texts
from platctl.numerics.grades_and_time.periods import blocks

# Runs of heats in time that are left out together, and that are resampled together.
_BLOCKS, STRETCHES = 10, 30
_STRAYS = 0.03  # the share of results that may lie beyond an edge
_BY_SAMPLE = ("x", "y", "heats", "rows", "grades", "times", "above", "below")

Side = Literal["minimum", "maximum"]
Outcome = TypeVar("Outcome")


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
class Edge:
    """Where a property's results stop, as they do in an export that holds only passes."""

    property: str
    grade: str | None  # None for all
    side: Side
    last_pass: float  # the specified limit, else the outermost result
    cut: float  # the same, before the lab rounds
    specified: bool
    beyond: int  # how many results lie past it
    due: float  # how many should, at the least
    corrected: bool  # else the evidence is enough only for a warning
    # Where only this steel of the grade is cut. A correction takes one cut for a whole grade, so
    # such an edge gives only a warning.
    band: str | None = None


@dataclass(frozen=True)
class Table:
    """Screened samples, in physical units."""

    inputs: tuple[Variable, ...]
    properties: tuple[Variable, ...]
    x: Floats  # (samples, inputs), blanks filled
    y: Floats  # (samples, properties), NaN where the lab measured no result
    heats: Integers  # (samples,) equal for samples that must stay on one side of any split
    rows: Integers  # (samples,) each sample's row in the dataset's matrix
    grades: Texts = field(default_factory=lambda: np.array([""]))  # (samples,), "" for none
    times: Floats = field(default_factory=lambda: np.array([np.nan]))  # (samples,) see `days`
    # Like `y`: what a result such as >1200 or <5 is known to lie above or below, else NaN.
    above: Floats = field(default_factory=lambda: np.array([[np.nan]]))
    below: Floats = field(default_factory=lambda: np.array([[np.nan]]))
    edges: tuple[Edge, ...] = ()
    _outcomes: dict[object, Any] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        for name in ("grades", "times", "above", "below"):
            values = getattr(self, name)
            shape = len(self.rows), *np.shape(values)[1:]
            object.__setattr__(self, name, np.broadcast_to(values, shape))

    def once(self, work: Callable[["Table"], Outcome]) -> Outcome:
        """`work(self)`, which then stays with this table, also in another process. A table that is
        made from it by `replace` begins anew."""
        if work not in self._outcomes:
            self._outcomes[work] = work(self)
        outcome: Outcome = self._outcomes[work]
        return outcome

    @property
    def at_face_value(self) -> Floats:
        """`y`, with each bound's own number for its result."""
        return np.asarray(np.fmax(self.y, np.fmax(self.above, self.below)))

    @property
    def bounded(self) -> Mask:
        return np.asarray(np.isnan(self.y) & ~np.isnan(self.at_face_value))

    @property
    def cuts(self) -> list[Edge]:
        """The edges to correct for. A later export may hold the failures that the first lacked."""

        def holds(edge: Edge) -> bool:
            results = self.y[self.cells_of(edge)]
            beyond = results < edge.cut if edge.side == "minimum" else results > edge.cut
            return bool(beyond.sum() <= 1 + _STRAYS * len(results))

        return [edge for edge in self.edges if edge.corrected and holds(edge)]

    @property
    def hides_results(self) -> bool:
        return bool(self.cuts or self.bounded.any())

    def cells_of(self, edge: Edge) -> Mask:
        """Like `y`: the results that an edge is about."""
        columns = np.array([variable.name == edge.property for variable in self.properties])
        return np.asarray(((self.grades == edge.grade) | (edge.grade is None))[:, None] & columns)

    def least_errors(self, predicted: Floats) -> Floats:
        """The absolute errors. Against a bound, how far the prediction falls short of it."""
        short = np.fmax(self.above - predicted, predicted - self.below).clip(0)
        return np.where(np.isnan(self.y), short, abs(self.y - predicted))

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
