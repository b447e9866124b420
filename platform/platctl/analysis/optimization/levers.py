"""Which parameters a proposal may rest on: those that the plant sets, and whose effect is known."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from platctl.datasets.grades_and_times import groups_of
from platctl.datasets.table import Table, Variable
from platctl.numerics.arrays import Floats, Mask
from platctl.numerics.by_heat import deviations
from platctl.numerics.correlation import correlations
from platctl.numerics.grades_and_time.mixed_model import regress
from platctl.plant.names import element_of, is_carbon_equivalent, is_chemistry
from platctl.plant.verdict_of_trial import Verdict
from platctl.registry.standardised_columns import Columns
from platctl.registry.uncertainty.tails import Tail

# Mass %. Up to about so much of an element comes with the ore, the scrap and the other alloys.
_TRACES = {
    **{"C": 0.0, "Mn": 0.0, "Si": 0.04, "Al": 0.008, "B": 0.0005, "Ca": 0.0005},
    **{"Nb": 0.006, "Ti": 0.007, "Zr": 0.007, "V": 0.012, "Mo": 0.05, "W": 0.05, "Co": 0.05},
    **{"Cr": 0.13, "Ni": 0.15, "Cu": 0.2, "P": 0.04, "S": 0.02, "N": 0.01},
    **{"Sn": 0.04, "As": 0.04, "Sb": 0.02, "Pb": 0.02, "Zn": 0.02, "O": 0.1, "H": 0.01},
}
# Scatter as a share of the level. What is weighed in lands closer than either.
_LOOSE, _UNCONTROLLED = 0.2, 0.4
_TIED = 0.5  # the least correlation within grades


def is_residual(variable: Variable, level: float, scatter: float) -> bool:
    """Whether heats that have this level of an element, and scatter so, were given none of it."""
    if not is_chemistry(variable.name, variable.step):
        return False
    trace = _TRACES.get(element_of(variable.name) or "")
    if trace is None or "%" not in (variable.unit or "%"):
        return scatter >= _UNCONTROLLED * level
    return level < trace * (2 if scatter > _LOOSE * level else 1)


@dataclass(frozen=True)
class Tried:
    """The verdict of a plant trial, and the steel and the levels that it was run on."""

    trial: str
    is_refuted: bool
    grade: str | None
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each is (inputs, properties)."""

    real: Mask  # the effect is there, though it may belong to a partner
    partners: list[list[frozenset[str]]]
    tried: Mapping[tuple[int, int], Tried] = field(default_factory=dict)  # where a trial decided

    @classmethod
    def from_verdicts(cls, table: Table, ranked: pl.DataFrame) -> Self:
        """An input that the model gives no effect of its own has none to offer. And inputs that
        go together only from grade to grade are no partners for a move within one."""
        grade = np.unique(table.grades, return_inverse=True)[1]
        within = np.column_stack([deviations(column, grade) for column in table.x.T])
        tied = abs(correlations(within, within)) >= _TIED
        apart = {
            variable.name: {v.name for v, t in zip(table.inputs, row, strict=True) if not t}
            - {v.name for v in table.inputs if v.levels}
            for variable, row in zip(table.inputs, tied, strict=True)
        }
        rows = ranked["parameter", "property", "verdict", "low", "partners"].iter_rows()
        found = {
            (name, output): frozenset(partners.split(", ") if partners else ()) - apart[name]
            for name, output, verdict, low, partners in rows
            if verdict == "supported"
            or (verdict == "inseparable" and (low or "grade" in partners.split(", ")))
        }
        pairs = [[(i.name, output.name) for output in table.properties] for i in table.inputs]
        real = np.array([[pair in found for pair in row] for row in pairs])
        return cls(real, [[found.get(pair, frozenset()) for pair in row] for row in pairs])

    @classmethod
    def from_lines(cls, table: Table) -> Self:
        """A single fit has no verdicts, so straight lines and bends through the data decide."""
        columns, groups = Columns.of(table.inputs, table.x), groups_of(table)
        z = columns.standardised(table.x)
        bends = z**2 - (z**2).mean(axis=0) - z * (z**3).mean(axis=0)
        terms, source = np.hstack([z, bends * (columns.level < 0)]), np.tile(columns.source, 2)
        real = np.zeros((len(table.inputs), len(table.properties)), dtype=bool)
        for at, results in enumerate(table.y.T):
            if len(np.unique(results[known := ~np.isnan(results)])) > 2:
                found = regress(terms[known], results[known], groups.of(known))
                real[source[found.established], at] = True
        return cls(real, [[frozenset()] * real.shape[1]] * len(real))

    def with_tails(self, tails: Sequence[Tail]) -> Self:
        """A cause of rare failures is established too, though it may hardly move the mean."""
        real = self.real.copy()
        for tail in tails:
            real[[term.column for term in tail.terms], tail.output] = True
        return replace(self, real=real)

    def with_trials(self, table: Table, verdicts: pl.DataFrame) -> Self:
        """A trial overrules the records. It parts an input from all that did not move with it.

        What may carry its effect becomes a partner, unless the records alone leave no doubt.
        """
        real, partners, tried = self.real.copy(), [list(row) for row in self.partners], {}
        inputs, outputs = ([v.name for v in own] for own in (table.inputs, table.properties))
        for row in verdicts.iter_rows(named=True):
            if row["parameter"] not in inputs:
                continue
            at, output = inputs.index(row["parameter"]), outputs.index(row["property"])
            if row["carried_by"] and (partners[at][output] or not real[at, output]):
                partners[at][output] |= frozenset(row["carried_by"].split(", "))
            elif row["verdict"] != Verdict.INCONCLUSIVE:
                real[at, output] = row["verdict"] == Verdict.CONFIRMED
                partners[at][output] &= frozenset((row["moved_along"] or "").split(", "))
                where = row["grade"], row["low_level"], row["high_level"]
                tried[at, output] = Tried(row["trial"], not real[at, output], *where)
        return replace(self, real=real, partners=partners, tried=tried)

    def trials_of(self, position: int, properties: Mask) -> list[Tried]:
        """Those that decided this input's effect on any of these."""
        return [each for (at, on), each in self.tried.items() if at == position and properties[on]]

    def refuting(self, position: int, properties: Mask) -> list[Tried]:
        return [each for each in self.trials_of(position, properties) if each.is_refuted]

    def matters(self, properties: Mask) -> Mask:
        """(inputs,): those that bear on any of these, or may do so otherwise than modelled."""
        refuted = [bool(self.refuting(at, properties)) for at in range(len(self.real))]
        return np.asarray(self.real[:, properties].any(axis=1) | np.array(refuted))

    def in_the_way(self, position: int, moving: Collection[str]) -> list[frozenset[str]]:
        """For each property, the partners that stay behind when these parameters move.

        A carbon equivalent follows its elements. The grade never moves.
        """
        return [
            frozenset(
                name for name in partners if name not in moving and not is_carbon_equivalent(name)
            )
            for partners in self.partners[position]
        ]

    def established(self, position: int, moving: Collection[str]) -> Mask:
        """(properties,)"""
        clear = [not partners for partners in self.in_the_way(position, moving)]
        return np.asarray(self.real[position] & clear)


def ideals(bounds: Floats, signs: Floats) -> Floats:
    """(properties,): what a gain moves each towards. `signs` make less of a goal better."""
    low, high = np.isfinite(bounds).T
    far = 1e9 * np.where(low | high, 1.0 * low - high, -signs)
    return np.where(low & high, np.nan_to_num(bounds, posinf=0, neginf=0).mean(axis=1), far)
