"""What a sweep moves, an input or a formula of inputs, and over which range."""

import math
from dataclasses import dataclass, replace

import numpy as np

from platctl.analysis.influence import curves
from platctl.analysis.influence.formula_path import points_with, usual_direction
from platctl.datasets.table import Variable, ranges_of
from platctl.decisions.influence.sweep_starts import Start, Starts
from platctl.errors import Code, PlatctlError, invalid, listing
from platctl.mentions import Argument
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.formulas import BUILT_IN, DECIMALS, Formula, formula_name
from platctl.plant.quantities import Quantity, Step
from platctl.plant.specs import Limit, finite_number
from platctl.plant.spelling import spelled
from platctl.store.connection import Connection
from platctl.store.plant.current_values import read_parameters

_BEYOND_THE_GRADE = 0.5  # of its own range, on each side


@dataclass(frozen=True, eq=False)
class Axis:
    starts: Starts
    variable: Variable  # `low` and `high` are where the curves end
    columns: list[int]  # the inputs that move
    seen: Floats  # its value in each training sample, or NaN
    formula: Formula | None = None
    argument: str = "parameter"

    @classmethod
    def of_input(cls, starts: Starts, column: int, argument: str = "parameter") -> "Axis":
        table = starts.table
        return cls(starts, table.inputs[column], [column], table.x[:, column], None, argument)

    def own(self, start: Start) -> float:
        return float(self._value(start, start.x))

    def points(self, start: Start, base: Floats, values: Floats) -> Floats:
        """(values, inputs): the base point, moved to each of the values."""
        if self.formula is None:
            return curves.moved(base, self.columns[0], values)
        floor = np.where(ranges_of(self.starts.table.inputs)[0] >= 0, np.minimum(base, 0), -np.inf)
        x = points_with(values, lambda x: self._value(start, x), base, self._way(start), floor)
        if len(missed := values[np.isnan(x).any(axis=1)]):
            raise PlatctlError(
                f"Moving {listing(self.inputs)} does not give {start.name} a {self.variable.name}"
                f" of {missed[0]:g}; it has {self.own(start):g}.",
                "Give a range nearer to that, or start from other steel.",
                code=Code.BAD_VALUES,
                argument=self.argument,
            )
        return x

    def leaves(self, grade: str | None, values: Floats) -> Mask:
        """Which values lie outside those of the grade's training samples."""
        if not len(own := self._seen_in(grade)):
            return np.full(len(values), grade is not None)
        return self._outside(own, values)

    def leaves_training(self, values: Floats) -> Mask:
        """Which values lie outside those of all training samples."""
        return self._outside(self.seen[np.isfinite(self.seen)], values)

    def _outside(self, own: Floats, values: Floats) -> Mask:
        if self.variable.levels:
            return ~np.isin(values, own)
        return Limit(*np.round([own.min(), own.max()], DECIMALS)).excludes(values)

    @property
    def inputs(self) -> list[str]:
        return [self.starts.table.inputs[at].name for at in self.columns]

    def around(self, start: Start) -> Limit:
        """A range with the start, its grade's data and their surroundings, and near limits."""
        whole, own = self.variable, self._seen_in(start.grade)
        ends = [whole.low, whole.high]
        if len(own) and (margin := _BEYOND_THE_GRADE * np.ptp(own)):
            ends = [max(own.min() - margin, whole.low), min(own.max() + margin, whole.high)]
        limit = start.limits.on_composition().get(whole.name, Limit())
        reach = ends[1] - ends[0]
        ends += [end for end in (limit.low, limit.high) if ends[0] - reach < end < ends[1] + reach]
        ends.append(self.own(start))
        return Limit(float(min(ends)), float(max(ends)))

    def _seen_in(self, grade: str | None) -> Floats:
        return self.seen[self.starts.in_grade(grade) & np.isfinite(self.seen)]

    def _value(self, start: Start, x: Floats) -> Floats:
        if self.formula is None:
            return x[..., self.columns[0]]
        return self.formula.value(start.values(self.starts.table.inputs, x))

    def _way(self, start: Start) -> Floats:
        """As within the start's grade, or within all grades where its own heats show too little."""
        table, rows = self.starts.table, ~np.isnan(self.seen)
        own = rows & self.starts.in_grade(start.grade)
        has_peers = self.starts.adviser.forecaster.past.peers(start.grade).grade
        if has_peers and len(np.unique(self.seen[own])) > 1:
            rows = own
        grades = np.unique(table.grades[rows], return_inverse=True)[1]
        way = usual_direction(table.x[rows], self.seen[rows], grades)
        return np.where(np.isin(np.arange(len(way)), self.columns), way, 0)


def axis_of(
    connection: Connection, starts: Starts, text: str, argument: str, chosen: Start | None
) -> Axis:
    """From NAME or NAME=LOW:HIGH. An open end is that of the training range, or lies around the
    `chosen` start. An input of the model is meant rather than a formula of its name."""
    adviser, stored = starts.adviser, {q.name: q for q in read_parameters(connection).values()}
    is_name = spelled(text, stored) in stored
    typed, asked = (text, Limit()) if is_name else _parse_range(text, argument)
    name = formula_name(typed, adviser.specs.formulas)
    is_input = spelled(typed, stored) in [variable.name for variable in starts.table.inputs]
    if name and not is_input and (formula := adviser.specs.formula(name)):
        axis = _of_formula(starts, name, formula, argument)
    else:
        column = adviser.model.input_position(connection, typed, argument)
        axis = Axis.of_input(starts, column, argument)
        _check_possible(stored[axis.variable.name], asked, Argument(argument, text))
    whole = axis.variable
    if whole.levels:
        return axis
    if chosen and not math.isfinite(axis.own(chosen)):
        raise PlatctlError(
            f"{whole.name} has no value for {chosen.name}.",
            "Start from steel that has every parameter of the formula.",
            code=Code.BAD_VALUES,
            argument=argument,
        )
    ends = asked.over(axis.around(chosen) if chosen else Limit(whole.low, whole.high))
    if asked != Limit() and ends.low >= ends.high:
        raise invalid(
            f"{Argument(argument, text)} leaves no range, from {ends.low:g} to {ends.high:g}.",
            "Give both ends, the lower first.",
            argument,
        )
    return replace(axis, variable=replace(whole, low=ends.low, high=ends.high))


def _of_formula(starts: Starts, name: str, formula: Formula, argument: str) -> Axis:
    table, model = starts.table, starts.adviser.model.record.id
    columns = [at for at, variable in enumerate(table.inputs) if variable.name in formula.names]
    inputs = {variable.name: x for variable, x in zip(table.inputs, table.x.T, strict=True)}
    seen = formula.value({**starts.recorded.to_dict(), **inputs})
    if not columns or not np.isfinite(seen).any():
        lacking = [name for name in formula.names if name not in inputs]
        raise PlatctlError(
            f"{name} rests on {listing(lacking or formula.names)}, and model {model} cannot"
            " follow it.",
            "Choose an input, or a formula of recorded parameters with an input among them.",
            code=Code.NOT_AN_INPUT,
            argument=argument,
            candidates=inputs,
        )
    known, steps = seen[np.isfinite(seen)], {table.inputs[at].step for at in columns}
    unit = "%" if name in BUILT_IN and name not in starts.adviser.specs.formulas else None
    step = steps.pop() if len(steps) == 1 else Step.OTHER
    variable = Variable(name, step, unit, float(known.min()), float(known.max()), math.nan)
    return Axis(starts, variable, columns, seen, formula, argument)


def _parse_range(text: str, argument: str) -> tuple[str, Limit]:
    name, equals, ends = text.rpartition("=")
    if not equals:
        return text, Limit()
    place, (low, colon, high) = Argument(argument, text), ends.partition(":")
    if not colon:
        raise invalid(f"{place} is not NAME or NAME=LOW:HIGH.", "Write C=0.4:0.6.", argument)
    return name, Limit(
        finite_number(low, place) if low.strip() else -math.inf,
        finite_number(high, place) if high.strip() else math.inf,
    )


def _check_possible(quantity: Quantity, asked: Limit, place: Argument) -> None:
    if quantity.is_text and asked != Limit():
        raise invalid(f"{place}: a text has no range.", "Give its name alone.", place.name)
    low = -math.inf if quantity.low is None else quantity.low
    high = math.inf if quantity.high is None else quantity.high
    if not all(low <= end <= high for end in (asked.low, asked.high) if math.isfinite(end)):
        raise PlatctlError(
            f"{place}: allowed {low:g} to {high:g} in {quantity.unit or 'its own unit'}.",
            "Is the unit right?",
            code=Code.BAD_VALUES,
            argument=place.name,
        )
