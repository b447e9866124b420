"""The steel that a limit is for, such as `16 < thickness <= 40`, and finding each row's band."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from platctl.plant.formula_words import needs_quotes
from platctl.plant.formulas import DECIMALS

DIMENSION = "dimension"
_Value = float | str


class Spread(NamedTuple):
    """In place of a value: all from the lowest to the highest, as in a heat of unequal plates."""

    lowest: Any
    highest: Any


@dataclass(frozen=True)
class Span:
    """Some values of one parameter or of the dimension: numbers between two ends, or one text."""

    name: str
    low: float = -math.inf
    high: float = math.inf
    has_low: bool = False  # whether that end itself belongs to it
    has_high: bool = False
    level: str | None = None

    def __and__(self, other: "Span") -> "Span":
        if _folded(self.level) != _folded(other.level):
            return Span(self.name, math.inf, -math.inf)
        low, lacks_low = max((each.low, not each.has_low) for each in (self, other))
        high, has_high = min((each.high, each.has_high) for each in (self, other))
        return replace(self, low=low, high=high, has_low=not lacks_low, has_high=has_high)

    @property
    def is_empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and not self.holds(self.low))

    def holds(self, value: _Value) -> bool:
        if isinstance(value, str):
            return value == _folded(self.level)
        is_above = value > self.low or (self.has_low and value == self.low)
        return is_above and (value < self.high or (self.has_high and value == self.high))

    def __str__(self) -> str:
        is_bare = "-" not in self.name and not needs_quotes(self.name, ())
        name = self.name if is_bare else _quoted(self.name)
        low, high = f"{self.low:.15g}", f"{self.high:.15g}"
        if self.level is not None or self.low == self.high:
            return f"{name} = {low if self.level is None else _quoted(self.level)}"
        if math.isinf(self.high):
            return f"{name} >{'=' * self.has_low} {low}"
        start = f"{low} <{'=' * self.has_low} " * math.isfinite(self.low)
        return f"{start}{name} <{'=' * self.has_high} {high}"


@dataclass(frozen=True)
class Band:
    """The steel that lies in all its spans. Without any, all that no other band covers."""

    spans: tuple[Span, ...] = ()

    @classmethod
    def of(cls, *spans: Span) -> "Band":
        """With one span for each name, in an order that makes equal bands equal."""
        merged: dict[str, Span] = {}
        for span in sorted(spans, key=lambda each: (each.name != DIMENSION, each.name)):
            merged[span.name] = merged.get(span.name, span) & span
        return cls(tuple(merged.values()))

    def __bool__(self) -> bool:
        return bool(self.spans)

    def __and__(self, other: "Band") -> "Band":
        return Band.of(*self.spans, *other.spans)

    @property
    def is_empty(self) -> bool:
        return any(span.is_empty for span in self.spans)

    def holds(self, values: Mapping[str, _Value]) -> bool:
        return all(span.holds(values[span.name]) for span in self.spans)

    def __str__(self) -> str:
        return " and ".join(map(str, self.spans))


@dataclass(frozen=True)
class Placing:
    """Where some steel stands among a limit's bands."""

    candidates: tuple[Band, ...]  # its own, or all that it may belong to
    blank: tuple[str, ...] = ()  # the values that it lacks
    spread: tuple[str, ...] = ()  # those of which it has several
    may_lack: bool = False  # whether those leave it a chance of being in no band
    rest: Band = field(default_factory=Band)  # under the limit for other steel: its stretch
    outside: tuple[str, ...] = ()  # the values that put it in no band
    beyond: bool = False  # not even between bands, so that none of them says anything about it

    @property
    def in_gap(self) -> bool:
        return bool(self.outside)


def band_names(bands: Collection[Band]) -> list[str]:
    return list(dict.fromkeys(span.name for band in bands for span in band.spans))


def placings(
    bands: Collection[Band], values: Mapping[str, Any], count: int
) -> tuple[list[Placing], NDArray[np.intp]]:
    """The different placings of so many rows, and which each has. A value is one for all rows or
    a column, and one that is absent is blank."""
    scales = [_Scale.of(name, bands) for name in band_names(bands)]
    codes = [
        np.broadcast_to(c, count) for each in scales for c in each.codes(values.get(each.name))
    ]
    sizes = [len(each.cells) for each in scales for _ in range(2)]
    distinct, at = np.unique(np.ravel_multi_index(codes, sizes), return_inverse=True)
    cells = np.transpose(np.unravel_index(distinct, sizes)).reshape(len(distinct), -1, 2)
    return [_placing(bands, scales, own) for own in cells.tolist()], at


@dataclass(frozen=True)
class _Scale:
    """One name's values, cut into cells inside which no band begins or ends."""

    name: str
    cells: list[_Value]  # a value from each

    @classmethod
    def of(cls, name: str, bands: Collection[Band]) -> "_Scale":
        spans = [span for band in bands for span in band.spans if span.name == name]
        if levels := {_folded(span.level) for span in spans if span.level is not None}:
            return cls(name, ["", *sorted(levels)])
        ends = sorted({end for s in spans for end in (s.low, s.high) if math.isfinite(end)})
        above = [cell for end in ends for cell in (end, math.nextafter(end, math.inf))]
        return cls(name, [math.nextafter(ends[0], -math.inf), *above])

    def codes(self, values: Any) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The first and the last cell that each value may be in."""
        if isinstance(self.cells[0], str):
            known = {level: at for at, level in enumerate(self.cells)} | {"": -1}
            texts = np.atleast_1d(np.asarray(values, object))
            first = last = np.array([known.get(_folded(text), 0) for text in texts], np.intp)
        else:
            first, last = map(self._cell, values if isinstance(values, Spread) else [values] * 2)
        return first.clip(0), np.where(last < 0, len(self.cells) - 1, last)

    def _cell(self, values: Any) -> NDArray[np.intp]:
        # A change of unit or a mean may leave 16 mm a last bit beyond 16.
        numbers, ends = np.asarray(values, float).round(DECIMALS), np.array(self.cells[1::2])
        codes = np.searchsorted(ends, numbers) + np.searchsorted(ends, numbers, "right")
        return np.where(np.isnan(numbers), -1, codes)


def _placing(bands: Collection[Band], scales: list[_Scale], codes: list[list[int]]) -> Placing:
    places = list(zip(scales, codes, strict=True))
    options = {s.name: s.cells[first : last + 1] for s, (first, last) in places}
    found = set(_reached(bands, options))
    if own := tuple(band for band in bands if band in found):
        blank = tuple(s.name for s in scales if options[s.name] == s.cells)
        spread = tuple(s.name for s in scales if 1 < len(options[s.name]) < len(s.cells))
        is_other = own == (Band(),) and len(scales) == 1 and not isinstance(scales[0].cells[0], str)
        rest = _stretch(bands, scales[0], codes[0][0]) if is_other else Band()
        return Placing(own, blank, spread, None in found, rest)
    between = (
        all(any(_reached(bands, options | {s.name: side})) for side in (s.cells[:at], s.cells[at:]))
        for s, (at, _) in places
        if not isinstance(s.cells[0], str)
    )
    every = {s.name: s.cells for s in scales}
    alone = tuple(n for n in every if not any(_reached(bands, every | {n: options[n]})))
    return Placing(tuple(bands), outside=alone or tuple(every), beyond=not any(between))


def _stretch(bands: Collection[Band], scale: _Scale, at: int) -> Band:
    """The values on both sides of this cell, as far as no band covers them."""
    cells = [-math.inf, *map(float, scale.cells), math.inf]  # so the bands' ends have even places
    taken = [0, *(n for n, b in enumerate(_reached(bands, {scale.name: scale.cells}), 1) if b)]
    below = max(n for n in taken if n <= at)
    above = min((n for n in taken if n > at), default=len(cells) - 1)
    low, high = cells[below + below % 2], cells[above - above % 2]
    return Band((Span(scale.name, low, high, below % 2 == 1, above % 2 == 1),))


def _reached(bands: Collection[Band], options: Mapping[str, list[_Value]]) -> Iterator[Band | None]:
    """The band of each combination of these values, or None in a gap."""
    rest = Band() if Band() in bands else None
    for cell in product(*options.values()):
        values = dict(zip(options, cell, strict=True))
        yield next((band for band in bands if band and band.holds(values)), rest)


def _folded(text: object) -> str:
    return text.strip().casefold() if isinstance(text, str) else ""


def _quoted(text: str) -> str:
    return f"'{text}'" if "'" not in text else f'"{text}"' if '"' not in text else f"“{text}”"
