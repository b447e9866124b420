"""Formulas of parameters, such as a carbon equivalent, and constraints between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

BUILT_IN = {
    "CEV": "C + Mn/6 + (Cr + Mo + V)/5 + (Ni + Cu)/15",
    "Pcm": "C + Si/30 + (Mn + Cu + Cr)/20 + Ni/60 + Mo/15 + V/10 + 5*B",
    "CET": "C + (Mn + Mo)/10 + (Cr + Cu)/20 + Ni/40",
}
# A sum that lies on its limit may miss it by the last bit.
DECIMALS = 12


@dataclass(frozen=True)
class Formula:
    text: str
    steps: tuple[float | str | np.ufunc, ...]  # in postfix order
    left_out: tuple[str, ...] = ()  # unrecorded elements of a built-in formula, which count as 0

    @property
    def names(self) -> tuple[str, ...]:
        """The parameters that it needs, also through the formulas that it names."""
        return tuple(dict.fromkeys(step for step in self.steps if isinstance(step, str)))

    def value(self, values: Mapping[str, Any]) -> NDArray[np.float64]:
        """For numbers, or arrays that broadcast. It is NaN where a value is missing or the result
        is undefined, and infinite for a ratio such as Mn/S without any S. In a built-in formula,
        a missing element other than C and Mn counts as 0."""
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, np.ufunc):
                    stack[-step.nin :] = [step(*stack[-step.nin :])]
                elif isinstance(step, str):
                    stack.append(np.asarray(values.get(step, np.nan), float))
                else:
                    stack.append(step)
        return np.asarray(stack[0], float)


@dataclass(frozen=True)
class Constraint:
    text: str
    sides: tuple[Formula, ...]  # each is at most the next

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for side in self.sides for name in side.names))

    @property
    def left_out(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for side in self.sides for name in side.left_out))

    def room(self, values: Mapping[str, Any]) -> NDArray[np.float64]:
        """How far the values lie inside, in the formula's unit. It is met from 0 upwards, and
        where a side is undefined the room is minus infinity."""
        room = np.asarray(np.inf)
        with np.errstate(all="ignore"):
            for low, high in pairwise(side.value(values) for side in self.sides):
                room = np.minimum(room, np.round(high - low, DECIMALS))
        return np.where(np.isnan(room), -np.inf, room)


def formula_name(typed: str, named: Mapping[str, str]) -> str | None:
    """The plant's own formula of that name, else the built-in one, in any letter case."""
    return next((n for n in (*named, *BUILT_IN) if n.casefold() == typed.strip().casefold()), None)
