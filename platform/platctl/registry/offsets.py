"""What a row's grade and date add to the prediction from its inputs.

Arrays end in (properties,), in physical units. A doubt is a variance in units of the local scale,
whose square it adds to. A time is in days since 1970, and NaN where it is unknown.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.spelling import grade_spelled

# The local scale is a mean absolute error. This turns a variance into its square.
DOUBT_PER_VARIANCE = 2 / np.pi
UNSEEN, UNSTATED = -1, -2
_FRESH_DAYS = 14  # for so long no level is called stale, however fast the plant works


@dataclass(frozen=True, eq=False)
class Standing:
    """For each row, or in one row for all: what is known of it beside its inputs."""

    shift: Floats  # added to the prediction
    stretch: Floats  # multiplies the local scale
    doubt: Floats
    own: NDArray[np.object_] | None = None  # (rows,): its heat's `OwnResults`, or None

    @classmethod
    def neutral(cls, rows: int, properties: int) -> Self:
        shape = rows, properties
        return cls(np.zeros(shape), np.ones(shape), np.zeros(shape))

    @property
    def has_own(self) -> Mask:
        return np.zeros(len(self.shift), dtype=bool) if self.own is None else self.own.astype(bool)

    def take(self, rows: Integers | Sequence[int]) -> "Standing":
        own = None if self.own is None else self.own[rows]
        return Standing(self.shift[rows], self.stretch[rows], self.doubt[rows], own)

    def repeated(self, times: int) -> "Standing":
        """Each row so many times running, as for its scenarios."""
        return self.take(np.arange(len(self.shift)).repeat(times))

    def scale(self, local: Floats) -> Floats:
        return np.asarray(np.sqrt((local * self.stretch) ** 2 + self.doubt))


@dataclass(frozen=True, eq=False)
class Grades:
    names: tuple[str, ...]  # "" stands for the training heats that state none
    offsets: Floats  # (grades, properties)
    scatter: Floats  # (grades, properties), as a multiple of the usual
    doubt: Floats  # (grades, properties) of the offset
    unseen_doubt: Floats  # of a grade that the model never saw
    guess_doubt: Floats  # what guessing the grade errs by, beyond what its shares admit

    def codes(self, grades: Sequence[str | None]) -> Integers:
        """Each grade's position, UNSEEN or UNSTATED. Case and spaces count only between twins."""
        known = {name: at for at, name in enumerate(self.names)}
        found = {
            grade: known.get(grade_spelled(grade, known), UNSEEN) if grade else UNSTATED
            for grade in set(grades)
        }
        return np.array([found[grade] for grade in grades], dtype=np.int64)

    def standing(self, shares: Floats, guessed: Mask) -> Standing:
        """From each row's chance of being each grade. A row of zeros is of an unseen one."""
        shift, unseen = shares @ self.offsets, 1 - shares.sum(axis=1, keepdims=True)
        doubt = shares @ (self.doubt + DOUBT_PER_VARIANCE * self.offsets**2)
        doubt += guessed[:, None] * self.guess_doubt - DOUBT_PER_VARIANCE * shift**2
        stretch = np.sqrt(shares @ self.scatter**2 + unseen * self.scatter.max(axis=0) ** 2)
        return Standing(shift, stretch, np.maximum(doubt + unseen * self.unseen_doubt, 0))


@dataclass(frozen=True, eq=False)
class Level:
    """Where the plant's results lay in time, and where they are expected to lie."""

    times: Floats  # (knots,) rising; past the newest heat they are a forecast
    path: Floats  # (knots, properties)
    doubt: Floats  # (knots, properties)
    newest: float  # the time of the newest heat with a result
    undated: float  # the time that a row without one is taken to have: some campaigns ahead
    steps: Floats | None = None  # (knots, properties): the part of the path that is lasting steps

    def at(self, times: Floats) -> tuple[Floats, Floats]:
        """The level and its doubt."""
        times = np.where(np.isnan(times), self.undated, times)
        path, doubt = (
            np.column_stack([np.interp(times, self.times, column) for column in part.T])
            for part in (self.path, self.doubt)
        )
        return path, doubt

    @property
    def stale_after(self) -> float:
        """The time past which a heat is too new for it."""
        return max(self.undated, self.newest + _FRESH_DAYS)

    @property
    def moves(self) -> Mask:
        return np.asarray(self.path.any(axis=0))


@dataclass(frozen=True, eq=False)
class History:
    """The held-out errors that a level is drawn from, in the order of `Calibration.heats`."""

    times: Floats  # (samples,)
    errors: Floats  # (samples, properties): measured less predicted, with no level in the latter
    scale: Floats  # (samples, properties): the local scale, without the level's doubt


@dataclass(frozen=True)
class Refresh:
    """The results, newer than the model's dataset, that its level and intervals have learned."""

    digest: str
    heats: int
    names: tuple[str, ...]  # of the heats that have one
