"""What-if curves of a stored model: along one parameter, as a map, or between two heats."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.evaluation.accuracy_verdicts import Trust, judge
from platctl.analysis.influence import curves
from platctl.datasets.table import Variable, subset
from platctl.decisions.adviser import Adviser
from platctl.decisions.influence.sweep_axes import Axis
from platctl.decisions.influence.sweep_starts import KEYS, Start, Starts
from platctl.decisions.specs.applied import AppliedLimits, band_text
from platctl.errors import Code, UsageError, conflict, listing
from platctl.notebook import as_html
from platctl.numerics.arrays import Floats, Mask
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import Limit, limits_text
from platctl.plant.text import number
from platctl.progress import Progress, silent
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.analyses.runs import Run
from platctl.store.connection import Connection

SAMPLES = 5  # as in the paper's Figure 5


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What a chart draws beside the curves."""

    own: Floats  # (starts, moved)
    seen: Floats  # (training samples, moved)
    in_grade: Mask  # (training samples,)
    # The composition limits that the moves bear on, each with its (curves, positions, 2) ends and
    # (curves, positions) values.
    composition: dict[str, tuple[Floats, Floats]]
    edges: list[float]  # where a band of the first moved parameter begins or ends
    in_gap: Mask  # (positions,) of the first curve: the property's limit has no band there


@dataclass(frozen=True)
class Sweep:
    """What-if curves of one property.

    Attributes:
        output: The property.
        moved: One input or formula for curves, two for a map, and none for a line. Its `low` and
            `high` are the swept range.
        curves: point, position, value (or text_value), predicted, low, high and extrapolation;
            the curve's grade, and outside_grade where its training samples had no such value;
            outside_training where those of no grade had; the property's minimum and maximum; and
            off_spec for the composition.
        bases: Every input's value at each point that a curve starts from.
        names: What the plant calls the steel that it starts from, or a line's two ends.
        grade: That of all this steel, if it shares one.
        limit: On the property, if all this steel shares one all along the curves.
        remarks: Sentences on what it starts from, how it moves, and the limits.
        notes: Warnings to show with it.
        formulas: The names of those of `moved` that move by their inputs.
    """

    model: ModelRecord
    method: str
    settings: dict[str, Any]
    output: Variable
    moved: tuple[Variable, ...]
    curves: pl.DataFrame
    bases: pl.DataFrame
    names: list[str]
    grade: str | None
    limit: Limit
    remarks: list[str]
    notes: list[str]
    formulas: list[str]
    surroundings: Surroundings = field(repr=False, compare=False)

    @property
    def title(self) -> str:
        if not self.moved:
            return f"{self.output.name} from {self.names[0]} to {self.names[1]}"
        steel = f", for {self.names[0]}" * (len(self.names) == 1)
        return f"{self.output.name} against {' and '.join(v.name for v in self.moved)}{steel}"

    @property
    def bounded(self) -> bool:
        """Whether the model has enough heats for a finite 90% interval."""
        return bool(self.curves["low"].count() and self.curves["high"].count())

    def as_run(self) -> Run:
        frames = {"base_point": self.bases, "curve_point": self.curves}
        return Run(self.model.id, self.method, self.settings, frames)

    def _repr_html_(self) -> str:
        return as_html(self.curves, [self.title, *self.remarks, *self.notes])


@dataclass(frozen=True)
class Sweeper:
    """Makes the sweeps of one property."""

    starts: Starts
    output: int
    notes: Sequence[str] = ()
    asked: dict[str, Any] = field(default_factory=dict)  # the settings that chose the steel

    @classmethod
    def of(
        cls, connection: Connection, model: StoredModel, property: str, require: Iterable[str]
    ) -> "Sweeper":
        output = model.property_position(property, "property")
        adviser = Adviser.load(connection, model.record, require)
        wanted = model.predictor.model.properties[output]
        judged = judge(wanted, model.metrics(connection), adviser.forecaster.words)
        warning = " ".join([f"Do not act on this sweep of {wanted.name}.", *judged.reasons])
        return cls(Starts.of(connection, adviser), output, [warning] * (judged.trust == Trust.NONE))

    def chosen(
        self, connection: Connection, grade: str | None, heat: str | None, points: int | None = None
    ) -> Start | None:
        if heat is not None and (grade is not None or points):
            other = "points" if grade is None else "grade"
            raise conflict("A heat gives one start.", f"Give `heat=` or `{other}=`.", other)
        if heat is not None:
            return self.starts.stored(connection, heat, "heat")
        return None if grade is None else self.starts.typical(self.starts.known_grade(grade))

    def samples(
        self, count: int | None = None, seed: int = 0, grade: str | None = None
    ) -> list[Start]:
        """Random training samples, each of another heat."""
        among = np.flatnonzero(self.starts.in_grade(grade) | (grade is None))
        rows = among[curves.random_rows(subset(self.starts.table, among), count or SAMPLES, seed)]
        return [self.starts.sample(row) for row in rows.tolist()]

    def along(self, axis: Axis, steel: list[Start], progress: Progress = silent) -> Sweep:
        """The paper's Figure 5: a curve for each of the starts."""
        values, parts, paths = curves.grid(axis.variable), [], []
        for point, start in enumerate(steel, 1):
            progress("Sweeping", point - 1, len(steel))
            paths.append(axis.points(start, start.x, values))
            keys = [pl.lit(start.keys.get(key), kind).alias(key) for key, kind in KEYS.items()]
            parts.append(self._curve(axis, start, point, values, paths[-1]).with_columns(keys))
        bases = np.array([start.x for start in steel])
        return self._sweep("sweep", [axis], steel, parts, paths, bases)

    def as_map(self, across: Axis, up: Axis, start: Start | None, progress: Progress) -> Sweep:
        _check_apart(across, up)
        start = start or self.starts.sample(curves.central_row(self.starts.table))
        values, seconds = (curves.grid(axis.variable, curves.MAP_POINTS) for axis in (across, up))
        bases, parts, paths = up.points(start, start.x, seconds), [], []
        for at, base in enumerate(bases):
            progress("Sweeping", at, len(bases))
            paths.append(across.points(start, base, values))
            second = np.full(len(values), seconds[at])
            columns = curves.value_columns(up.variable, second)
            parts.append(
                self._curve(across, start, at + 1, values, paths[-1]).with_columns(
                    pl.col("outside_grade") | pl.Series(up.leaves(start.grade, second)),
                    pl.col("outside_training") | pl.Series(up.leaves_training(second)),
                    second_parameter=pl.lit(up.variable.name),
                    **{f"second_{name}": column for name, column in columns.items()},
                )
            )
        return self._sweep("sweep_map", [across, up], [start], parts, paths, bases)

    def line(self, start: Start, end: Start) -> Sweep:
        """What grade, date and lab results add changes evenly too, so that each end is its heat."""
        predictor, way = self.starts.adviser.model.predictor, pl.col("value")
        first, last = (curves.as_a_shift(predictor, s.x, s.standing) for s in (start, end))
        with one_blas_thread():
            line = curves.line(predictor, start.x, end.x, first, last, self.output)
        foreign = ((way < 1) & start.is_foreign) | ((way > 0) & end.is_foreign)
        line = line.with_columns(pl.col("extrapolation") | foreign)
        found = self._sweep("sweep_line", [], [start, end], [line], [], np.array([start.x, end.x]))
        if not (gap := (last.shift - first.shift)[0, self.output]):
            return found
        remark = (
            f"Of the change in {found.output.name}, {number(gap)} does not come from the inputs,"
            " but with the other steel's grade, date or lab results."
        )
        return replace(found, remarks=[remark, *found.remarks])

    def _curve(
        self, axis: Axis, start: Start, point: int, values: Floats, x: Floats
    ) -> pl.DataFrame:
        held = self.starts.adviser.model.predictor.held(start.standing)
        with one_blas_thread():
            curve = curves.banded(held, axis.variable, self.output, point, values, x)
        return curve.with_columns(
            pl.col("extrapolation") | start.is_foreign,
            outside_grade=axis.leaves(start.grade, values),
            outside_training=axis.leaves_training(values),
        )

    def _with_limits(
        self, curve: pl.DataFrame, start: Start, x: Floats, limits: AppliedLimits
    ) -> pl.DataFrame:
        ends = np.where(np.isfinite(own := limits.bounds[:, self.output]), own, np.nan)
        return curve.with_columns(
            grade=pl.lit(start.grade, pl.String),
            minimum=pl.Series(ends[:, 0], nan_to_null=True),
            maximum=pl.Series(ends[:, 1], nan_to_null=True),
            off_spec=limits.off_spec(start.values(self.starts.table.inputs, x)),
        )

    def _limit_lines(
        self, grade: str | None, applied: list[AppliedLimits], crossed: Iterable[str]
    ) -> list[str]:
        """One for each band that the curves pass through."""
        wanted, lines = self.starts.adviser.properties[self.output], dict[str, None]()
        for limits in applied:
            for row in sorted(limits.kinds[0].tolist()):
                own = {wanted: limits.properties[wanted][row]}
                own |= {name: limits.composition[name][row] for name in crossed}
                band = band_text(own.values())
                place = f" for {grade}" * bool(grade) + f" ({band})" * bool(band)
                if shown := {n: each.limit for n, each in own.items() if each.limit != Limit()}:
                    lines[f"Limits{place}: {limits_text(shown)}."] = None
        return list(lines)

    def _sweep(
        self,
        method: str,
        axes: list[Axis],
        steel: list[Start],
        parts: list[pl.DataFrame],
        paths: list[Floats],
        bases: Floats,
    ) -> Sweep:
        """`paths` has the (values, inputs) of each part, and `bases` the point that it left."""
        adviser, table = self.starts.adviser, self.starts.table
        of_base = steel * (len(bases) // len(steel))
        applied = [start.limits for start in steel]
        if paths:
            applied = [s.limits_at(table.inputs, x) for s, x in zip(of_base, paths, strict=True)]
            parts = list(map(self._with_limits, parts, of_base, paths, applied))
        ends = np.unique(np.vstack([each.bounds[:, self.output] for each in applied]), axis=0)
        limit = Limit(*ends[0].tolist()) if len(ends) == 1 else Limit()
        grades = {start.grade for start in steel}
        grade, wanted = steel[0].grade if len(grades) == 1 else None, table.properties[self.output]
        composition = self._crossed(of_base, paths, applied) if grade and paths else {}
        remarks = [start.origin for start in steel if start.origin]
        remarks += [_how_it_moves(axis, steel) for axis in axes if axis.formula]
        remarks += filter(None, map(_beyond_the_data, axes))
        if len(grades) == 1 or len(ends) == 1:
            remarks += self._limit_lines(grade, applied, composition)
        else:
            remarks.append("The steel is of several grades, whose limits differ.")
        doubts = (note for each in applied for note in each.doubts(counts=False))
        settings = {"property": wanted.name, **self.asked}
        settings |= {key: adviser.settings()[key] for key in ("spec_version", "require")}
        for key, axis in zip(("parameter", "second"), axes, strict=False):
            settings |= {key: axis.variable.name}
            settings |= {f"{key}_range": [axis.variable.low, axis.variable.high]}
        sample_ids = pl.Series([start.keys.get("sample_id") for start in of_base], dtype=pl.Int64)
        own, moving = applied[0].properties[wanted.name], [n for a in axes for n in a.inputs]
        if not axes:
            moving = [v.name for v, a, b in zip(table.inputs, *bases, strict=True) if a != b]
        return Sweep(
            adviser.model.record,
            method,
            settings,
            wanted,
            tuple(axis.variable for axis in axes),
            pl.concat(parts),
            curves.point_frame(table.inputs, bases, sample_ids),
            [start.name for start in steel],
            grade,
            limit,
            remarks,
            [
                *(note for start in steel for note in start.notes),
                *self.notes,
                *adviser.on_refuted(moving),
                *dict.fromkeys(doubts),
            ],
            [axis.variable.name for axis in axes if axis.formula],
            Surroundings(
                np.array([[axis.own(start) for axis in axes] for start in steel]),
                np.array([axis.seen for axis in axes]).T,
                self.starts.in_grade(grade),
                composition,
                adviser.specs.band_edges(axes[0].variable.name) if axes else [],
                np.array([each.placing.in_gap for each in own.distinct])[own.at],
            ),
        )

    def _crossed(
        self, steel: list[Start], paths: list[Floats], applied: list[AppliedLimits]
    ) -> dict[str, tuple[Floats, Floats]]:
        specs, inputs, found = self.starts.adviser.specs, self.starts.table.inputs, {}
        for name in applied[0].composition:
            ends = np.array([limits.composition[name].ends for limits in applied])
            values = np.array(
                [
                    np.broadcast_to(specs.limited_value(name, start.values(inputs, x)), len(x))
                    for start, x in zip(steel, paths, strict=True)
                ]
            )
            is_one_steel = len({start.name for start in steel}) == 1
            first = values[0, 0] if is_one_steel else values[:, :1]
            steps = ends != (ends[0, 0] if is_one_steel else ends[:, :1])
            if (((values != first) | steps.any(axis=2)) & ~np.isnan(values)).any():
                found[name] = ends, values
        return found


def _check_apart(across: Axis, up: Axis) -> None:
    if shared := [name for name in up.inputs if name in across.inputs]:
        both = "are" if across.variable.name == up.variable.name else "move"
        raise UsageError(
            f"A map needs two parameters, and both {both} {listing(shared)}.",
            "Name another.",
            code=Code.CONFLICTING_ARGUMENTS,
            argument="second",
            candidates=[v.name for v in across.starts.table.inputs if v.name not in across.inputs],
        )


def _beyond_the_data(axis: Axis) -> str | None:
    if axis.variable.levels or not axis.leaves_training(curves.grid(axis.variable, 2)).any():
        return None
    return (
        f"In the training samples, {axis.variable.name} runs from {number(np.nanmin(axis.seen))} to"
        f" {number(np.nanmax(axis.seen))}. Beyond that, the prediction rests on no data."
    )


def _how_it_moves(axis: Axis, steel: list[Start]) -> str:
    names, start = axis.inputs, steel[0]
    if len(steel) == 1:
        ends = axis.points(start, start.x, curves.grid(axis.variable, 2))[:, axis.columns].T
        names = [f"{n} {number(a)} to {number(b)}" for n, (a, b) in zip(names, ends, strict=True)]
    return (
        f"{axis.variable.name} moves by its inputs, in the proportions in which they vary among"
        f" like heats: {listing(names, 12)}."
    )
