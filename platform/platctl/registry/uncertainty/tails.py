"""Inputs that make far misses likelier, as sulphur makes rare low elongations."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from platctl.numerics.arrays import Floats

_MOST = 0.45  # so that a property's two tails never meet


@dataclass(frozen=True, eq=False)
class Term:
    """What one input adds to the log odds: straight between the knots, and level beyond them."""

    column: int
    knots: Floats
    heights: Floats


@dataclass(frozen=True, eq=False)
class Tail:
    """The outermost `share` of a property's held-out errors, and how likely a row is to get one."""

    output: int  # the property's position
    side: int  # -1 for low results, and 1 for high ones
    share: float
    intercept: float
    terms: tuple[Term, ...]

    def chance(self, x: Floats, added: Floats | float = 0.0) -> Floats:
        """(...,) for (..., inputs), with something `added` to the log odds."""
        odds = np.full(x.shape[:-1], self.intercept) + added
        for term in self.terms:
            odds += np.interp(x[..., term.column], term.knots, term.heights)
        return np.asarray((1 / (1 + np.exp(-odds.clip(-12, 12)))).clip(max=_MOST))

    @classmethod
    def from_description(cls, described: dict[str, Any]) -> Self:
        terms = (
            Term(term["column"], np.array(term["knots"]), np.array(term["heights"]))
            for term in described["terms"]
        )
        return replace(cls(**described), terms=tuple(terms))


def moved(places: Floats, old: tuple[Floats, Floats], new: tuple[Floats, Floats]) -> Floats:
    """Places among the errors, from 0 to 1, after the shares of the low and the high tail have
    changed. Each part keeps its order and its shape."""
    (low, high), (new_low, new_high) = old, new
    below, above = np.minimum(places, low), np.maximum(places - (1 - high), 0)
    return np.asarray(
        below * (new_low / np.maximum(low, 1e-12))
        + (places - below - above) * ((1 - new_low - new_high) / (1 - low - high))
        + above * (new_high / np.maximum(high, 1e-12))
    )


def tail_shares(
    tails: list[Tail], x: Floats, added: dict[int, Floats] | None = None
) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
    """For one property: the usual shares of its two tails, and those of the rows.

    `added` holds more log odds, by side.
    """
    usual, own = ({side: np.zeros(shape) for side in (-1, 1)} for shape in ((), x.shape[:-1]))
    for tail in tails:
        usual[tail.side] = np.array(tail.share)
        own[tail.side] = tail.chance(x, (added or {}).get(tail.side, 0.0))
    return (usual[-1], usual[1]), (own[-1], own[1])
