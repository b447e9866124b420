"""All the limits of some rows, each by its own band, and how to tell which those are."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import and_
from typing import Any

import numpy as np
import polars as pl

from platctl.datasets.steels import without_codes
from platctl.datasets.table import Variable
from platctl.errors import listing
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.plant.bands import Band
from platctl.plant.specs import Limit, Limits, Specs
from platctl.plant.steel_limits import OwnLimit, OwnLimits, Steels, limits_for
from platctl.plant.text import counted


@dataclass(frozen=True, eq=False)
class AppliedLimits:
    specs: Specs
    steels: Steels
    names: Sequence[str] = ()  # of the properties that matter
    required: Limits = field(default_factory=dict)  # each replaces that end of the grade's

    @cached_property
    def properties(self) -> dict[str, OwnLimits]:
        found = limits_for(self.specs, "property", self.steels, self.names)
        return found | {name: found[name].under(own) for name, own in self.required.items()}

    @cached_property
    def composition(self) -> dict[str, OwnLimits]:
        return limits_for(self.specs, "composition", self.steels)

    @cached_property
    def bounds(self) -> Floats:
        """(rows, properties, 2). Where a row's band is in doubt, the strictest that may apply."""
        return np.stack([own.ends for own in self.properties.values()], axis=1)

    def take(self, rows: Integers | Sequence[int]) -> "AppliedLimits":
        return replace(self, steels=self.steels.take(np.asarray(rows, np.intp)))

    def with_values(self, values: Mapping[str, Any]) -> "AppliedLimits":
        """With these in place of the rows' own. Only those that a band is on play a part."""
        if not (names := self.specs.band_parameters & values.keys()):
            return self
        given = {name: without_codes(values[name]) for name in names}
        return replace(self, steels=replace(self.steels, values={**self.steels.values, **given}))

    def with_inputs(self, inputs: Sequence[Variable], x: Floats) -> "AppliedLimits":
        """`with_values` for (rows, inputs) as a model takes them."""
        return self.with_values(
            {
                v.name: np.array(v.levels, object)[x[:, at].astype(int)] if v.levels else x[:, at]
                for at, v in enumerate(inputs)
                if v.name in self.specs.band_parameters
            }
        )

    def on_properties(self, row: int | None = None) -> dict[str, Limit]:
        """Those of one row, or else the strictest of all rows'."""
        return _strictest(self.properties, row)

    def on_composition(self, row: int | None = None) -> dict[str, Limit]:
        return _strictest(self.composition, row)

    @cached_property
    def kinds(self) -> tuple[Integers, Integers]:
        """The first row of each grade and band, and for every row the position of its own."""
        own = np.zeros(len(self.steels), np.int64)
        for group, rows in enumerate(self.steels.groups.values()):
            own[rows] = group
        for code in (each.at for each in self._all) if self.specs.banded_by and own.size else ():
            own = np.unique(own * (code.max() + 1) + code, return_inverse=True)[1]
        return np.unique(own, return_index=True)[1], own

    def band(self, row: int) -> str:
        """Such as "16 < thickness <= 40" or "thickness is not known"; "" without any band."""
        return band_text(own[row] for own in self._all) if self.specs.banded_by else ""

    def bands(self) -> pl.Series:
        first, own = self.kinds
        texts = [self.band(row) or None for row in first.tolist()]
        return pl.Series("band", texts, pl.String).gather(own)

    def commonest(self) -> Mask:
        """The rows of the band that most have. One in doubt counts only if all are."""
        texts, own = np.unique(self.bands().fill_null("").to_numpy(), return_inverse=True)
        is_sure = np.all([each.doubts == "" for each in self._all], axis=0)
        return np.asarray(own == np.bincount(own, is_sure + 1e-9, len(texts)).argmax())

    def judged(self, values: Mapping[str, Any]) -> Iterable[tuple[str, Floats, Mask, Mask]]:
        """Each composition limit's name and values, and which rows surely miss it and which are
        not judged for lack of a band."""
        for name, own in self.composition.items():
            value = np.broadcast_to(self.specs.limited_value(name, values), len(self.steels))
            yield name, value, *own.misses(value)

    def off_spec(self, values: pl.DataFrame | Mapping[str, Any]) -> pl.Series:
        """For each row, the elements and formulas that lie outside its grade's limits."""
        faults: list[list[str]] = [[] for _ in self.steels.grades]
        if isinstance(values, pl.DataFrame):
            values = values.to_dict() if self.composition else {}
        for name, value, outside, _ in self.judged(values):
            for row in np.flatnonzero(outside).tolist():
                own = self.composition[name][row]
                band = f" for {own.band}" * bool(own.band)
                faults[row].append(f"{name} {value[row]:g} ({own.limit.text(name)}{band})")
        return pl.Series("off_spec", [", ".join(found) or None for found in faults], pl.String)

    def doubts(self, *, counts: bool = True) -> list[str]:
        """Notes for beside a forecast, on the rows whose band is not known."""
        notes = []
        for table, outcome in (
            (self.properties, "the strictest limit on {} that may apply is used"),
            (self.composition, "only a miss of every limit on {} that may apply is off-spec"),
        ):
            names, rows = defaultdict[str, list[str]](list), dict[str, Mask]()
            for name, own in table.items() if self.specs.banded_by else ():
                for doubt in sorted({each.doubt for each in own.distinct} - {""}):
                    names[doubt].append(name)
                    rows[doubt] = rows.get(doubt, False) | (own.doubts == doubt)
            for doubt, own_names in names.items():
                some = not rows[doubt].all()
                count = f" in {counted(int(rows[doubt].sum()), 'row')}"
                count = count * (len(self.steels) > 1) if counts else " in places" * some
                notes.append(f"Since {doubt}{count}, {outcome.format(listing(own_names))}.")
        return notes

    @property
    def _all(self) -> list[OwnLimits]:
        return [*self.properties.values(), *self.composition.values()]


def band_text(limits: Iterable[OwnLimit]) -> str:
    """The steel that all these are for, or why that is not known."""
    shared, others, doubted = Band(), dict[str, set[str]](), set[str]()
    for own in limits:
        band, *more = own.placing.candidates
        if (band := band or own.placing.rest) and not (more or own.doubt):
            shared &= band
        else:
            others[own.doubt or own.band] = {*own.placing.blank} if own.doubt else set()
            doubted |= {*own.placing.outside}
    # Another limit's wider band would contradict a gap, and two blanks say what one of them does.
    shared = Band(tuple(span for span in shared.spans if span.name not in doubted))
    said = [t for t, blank in others.items() if not any(set() < blank < o for o in others.values())]
    return "; ".join(filter(None, dict.fromkeys([str(shared), *said])))


def _strictest(table: Mapping[str, OwnLimits], row: int | None) -> dict[str, Limit]:
    found = {}
    for name, own in table.items():
        each = [own[row]] if row is not None else [own.distinct[at] for at in set(own.at.tolist())]
        if (limit := reduce(and_, (one.limit for one in each))) != Limit():
            found[name] = limit
    return found
