"""The limits that hold for given steel. This is the one way from the specifications to a limit."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import and_
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from platctl.plant.bands import DIMENSION, Band, Placing, Spread, band_names, placings
from platctl.plant.formulas import DECIMALS
from platctl.plant.specs import BandedLimit, Limit, Specs

Kind = Literal["composition", "property"]
_Floats = NDArray[np.float64]
_Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Steels:
    """All that picks the limits of some rows. What is not known is None, NaN or absent."""

    grades: Sequence[str | None]
    conditions: Sequence[str] | str  # for each row, or for all
    dimensions: Any  # in mm: a column, or one for all rows
    values: Mapping[str, Any]  # of the parameters, likewise; each may be a `Spread`

    def __len__(self) -> int:
        return len(self.grades)

    @cached_property
    def groups(self) -> dict[tuple[str | None, str], NDArray[np.intp]]:
        """The rows of each grade and condition."""
        given, rows = self.conditions, defaultdict(list)
        conditions = [given] * len(self) if isinstance(given, str) else given
        for row, key in enumerate(zip(self.grades, conditions, strict=True)):
            rows[key].append(row)
        return {key: np.array(own) for key, own in rows.items()}

    def take(self, rows: NDArray[np.intp]) -> "Steels":
        given = self.conditions
        return Steels(
            [self.grades[row] for row in rows.tolist()],
            given if isinstance(given, str) else [given[row] for row in rows.tolist()],
            self.at(DIMENSION, rows),
            {name: self.at(name, rows) for name in self.values},
        )

    def at(self, name: str, rows: Any) -> Any:
        """Some rows' dimension, or their values of a parameter."""

        def part(column: Any) -> Any:
            return np.broadcast_to(np.asarray(column), len(self))[rows]

        given = self.dimensions if name == DIMENSION else self.values.get(name)
        return Spread(*map(part, given)) if isinstance(given, Spread) else part(given)


@dataclass(frozen=True, eq=False)
class OwnLimit:
    """One limit as it holds for one piece of steel."""

    banded: BandedLimit = field(default_factory=lambda: {Band(): Limit()})
    placing: Placing = Placing((Band(),))  # noqa: RUF009

    @property
    def candidates(self) -> list[Limit]:
        return [self.banded[band] for band in self.placing.candidates]

    @cached_property
    def limit(self) -> Limit:
        """Where the band is not known, the strictest ends of those that it may be."""
        return reduce(and_, self.candidates)

    @cached_property
    def doubt(self) -> str:
        """Why the band is not known, such as "thickness is not known"; else ""."""
        if not any(self.banded):
            return ""
        if names := self.placing.outside:
            return f"{' and '.join(names)} {'are' if names[1:] else 'is'} in no band"
        if len(set(self.candidates)) == 1 and not self.placing.may_lack:
            return ""
        if names := self.placing.blank:
            return f"{' and '.join(names)} {'are' if names[1:] else 'is'} not known"
        return f"{' and '.join(self.placing.spread)} varies from band to band"

    @property
    def band(self) -> str:
        """Such as "16 < thickness <= 40"; "" if the limit has no bands, or the band is in doubt."""
        if self.doubt or not any(self.banded):
            return ""
        other = str(self.placing.rest) or f"other {' or '.join(band_names(self.banded))}"
        return " or ".join(str(band) or other for band in self.placing.candidates)

    def under(self, required: Limit) -> "OwnLimit":
        """With the ends of a limit that is stated ad hoc in place of its own."""
        both = {band: required.over(limit) for band, limit in self.banded.items()}
        banded = {band: each if each.low <= each.high else required for band, each in both.items()}
        if set(banded.values()) == {required}:
            return OwnLimit({Band(): required})
        return OwnLimit(banded, self.placing)


@dataclass(frozen=True, eq=False)
class OwnLimits:
    """One limit as it holds for each of some rows."""

    distinct: Sequence[OwnLimit]
    at: NDArray[np.intp]  # (rows,)

    def __getitem__(self, row: int) -> OwnLimit:
        return self.distinct[int(self.at[row])]

    def take(self, rows: Any) -> "OwnLimits":
        return replace(self, at=self.at[rows])

    def under(self, required: Limit) -> "OwnLimits":
        return replace(self, distinct=[own.under(required) for own in self.distinct])

    @property
    def ends(self) -> _Floats:
        """(rows, 2), as strict as `OwnLimit.limit`."""
        return np.array([(own.limit.low, own.limit.high) for own in self.distinct])[self.at]

    @property
    def bands(self) -> NDArray[np.str_]:
        return np.array([own.band for own in self.distinct])[self.at]

    @property
    def doubts(self) -> NDArray[np.str_]:
        return np.array([own.doubt for own in self.distinct])[self.at]

    def misses(self, values: _Floats) -> tuple[_Mask, _Mask]:
        """Which values surely lie outside, and which are not judged for lack of a band."""
        if not any(own.doubt for own in self.distinct):
            (low, high), rounded = self.ends.T, values.round(DECIMALS)
            return (rounded < low) | (rounded > high), np.zeros(len(values), dtype=bool)
        passes, fails = self.judged(values)
        return fails, ~(passes | fails | np.isnan(values))

    def judged(self, values: Any, above: Any = np.nan, below: Any = np.nan) -> tuple[_Mask, _Mask]:
        """Which rows surely pass, and which surely fail: in every band that they may be in. A row
        has a value, or a number that it is only known to lie `above` or `below`, and else NaN."""
        given = [
            np.broadcast_to(np.round(v, DECIMALS), len(self.at)) for v in (values, above, below)
        ]
        passes, fails = np.ones((2, len(self.at)), dtype=bool)
        order = np.argsort(self.at, kind="stable")
        parts = np.split(order, np.searchsorted(self.at[order], range(1, len(self.distinct))))
        for own, rows in zip(self.distinct, parts, strict=True):
            value, over, under = (each[rows] for each in given)
            for low, high in ((limit.low, limit.high) for limit in own.candidates):
                fails[rows] &= (value < low) | (value > high) | (over >= high) | (under <= low)
                passes[rows] &= (
                    ((value >= low) & (value <= high))
                    | ((over >= low) & np.isinf(high))
                    | ((under <= high) & np.isinf(low))
                )
            if own.placing.beyond:
                passes[rows] = fails[rows] = False
        return passes, fails


def limits_for(
    specs: Specs, kind: Kind, steels: Steels, names: Collection[str] | None = None
) -> dict[str, OwnLimits]:
    """For each of the `names`, or else for all that any of these rows has a limit on."""

    def none_yet() -> tuple[list[OwnLimit], NDArray[np.intp]]:
        return [OwnLimit()], np.zeros(len(steels), np.intp)

    found = defaultdict(none_yet, {name: none_yet() for name in names or ()})
    for (grade, condition), rows in steels.groups.items():
        spec = specs.of(grade)
        table = spec.properties_in(condition) if kind == "property" else spec.composition
        for name in table if names is None else filter(table.__contains__, names):
            (distinct, at), banded = found[name], table[name]
            at[rows] = len(distinct)
            if not (needed := band_names(banded)):
                distinct.append(OwnLimit(banded))
                continue
            placed, codes = placings(banded, {n: steels.at(n, rows) for n in needed}, len(rows))
            at[rows] += codes
            distinct += [OwnLimit(banded, each) for each in placed]
    return {name: OwnLimits(*parts) for name, parts in found.items()}
