"""The constraints that an aim must keep: those stated, and the grade's limits on formulas."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from platctl.analysis.optimization.aims import Aims
from platctl.analysis.optimization.region import Rule
from platctl.datasets.matrix import numbers
from platctl.decisions.optimization.start import Start
from platctl.decisions.optimization.varied import Varied
from platctl.errors import conflict, listing
from platctl.mentions import Argument
from platctl.numerics.arrays import Floats
from platctl.plant.formula_reader import parse_constraint, parse_formula
from platctl.plant.formulas import BUILT_IN, Constraint, Formula
from platctl.plant.names import is_carbon_equivalent
from platctl.plant.specs import Limit
from platctl.store.connection import Connection


@dataclass(frozen=True)
class Rules:
    constraints: list[Constraint]
    recorded: pl.DataFrame  # every number of the model's dataset, also those that are no input

    @classmethod
    def of(
        cls, connection: Connection, start: Start, varied: Sequence[Varied], stated: Sequence[str]
    ) -> Self:
        specs, names = start.adviser.specs, {each.name for each in varied}
        own = start.limits.on_composition()
        limited = [name for name in own if name in specs.formulas or name in BUILT_IN]
        if loose := [n for n in own if is_carbon_equivalent(n) and n not in (*limited, *names)]:
            start.notes.append(
                f"The limit on {listing(loose)} is on a recorded number, which does not follow a"
                " changed element. Define it under [formulas], or give `constraints=`."
            )
        if not (stated or limited):
            return cls([], pl.DataFrame())
        every = start.adviser.model.screened(connection).inputs
        recorded = every[[c.name for c in every if c.dtype.is_numeric() and c.count()]]
        known = recorded.columns
        constraints = [parse_constraint(text, specs.formulas, known) for text in stated]
        for text, constraint in zip(stated, constraints, strict=True):
            if not names & set(constraint.names):
                raise conflict(
                    f"{Argument('constraints', text)} holds no varied parameter, so no aim can"
                    " change it.",
                    "Add one to `vary=`. For a recorded number that follows from the elements,"
                    " write its formula.",
                    "constraints",
                )
        for name in limited:
            formula = parse_formula(name, specs.formulas, known)
            if names & set(formula.names):
                constraints.append(_between(own[name], name, formula))
        if absent := list(dict.fromkeys(n for each in constraints for n in each.left_out)):
            start.notes.append(f"There is no record of {listing(absent)}, so it counts as 0.")
        return cls(constraints, recorded)

    def for_scenarios(self, start: Start, aims: Aims) -> list[Rule]:
        if not self.constraints:
            return []
        names = {name for constraint in self.constraints for name in constraint.names}
        each = [self._values(start, aims, names, billet) for billet in range(len(aims.x))]
        return [Rule(constraint, each) for constraint in self.constraints]

    def _values(self, start: Start, aims: Aims, names: set[str], billet: int) -> dict[str, Floats]:
        """A parameter that is no input has the billet's value, else those of like heats."""
        inputs = [variable.name for variable in aims.forecaster.model.inputs]
        values = dict(zip(inputs, aims.scenarios(billet, aims.start[None])[0].T, strict=True))
        rows = aims.forecaster.past.table.rows[aims.practice.rows]
        for name in names - values.keys():
            own = start.values[name][billet] if name in start.values.schema else None
            column = self.recorded[name].cast(pl.Float64)
            like = column[rows] if column[rows].count() else column
            drawn = numbers(column[rows].fill_null(like.median()))[aims.donors]
            values[name] = drawn if own is None else np.full(len(drawn), own)
        return values


def _between(limit: Limit, name: str, formula: Formula) -> Constraint:
    low, high = ([Formula(str(end), (float(end),))] for end in (limit.low, limit.high))
    sides = low * bool(np.isfinite(limit.low)) + [formula] + high * bool(np.isfinite(limit.high))
    return Constraint(limit.text(name), tuple(sides))
