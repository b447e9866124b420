"""The steel that a what-if curve starts from: a training sample, a grade, or a stored heat."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import model_inputs
from platctl.analysis.influence.curves import central_row
from platctl.datasets.steels import band_values
from platctl.datasets.table import Table, Variable, subset
from platctl.decisions.adviser import Adviser
from platctl.decisions.specs.applied import AppliedLimits
from platctl.errors import Code, PlatctlError, listing
from platctl.numerics.arrays import Floats, Mask
from platctl.plant.bands import Spread
from platctl.plant.spelling import grade_spelled, resolve_name
from platctl.plant.text import sample_name
from platctl.registry.default_model import Chooser, Scope
from platctl.registry.offsets import Standing
from platctl.store.connection import Connection

KEYS = pl.Schema({"heat": str, "billet": str, "sample": str, "sample_id": int})


@dataclass(frozen=True, eq=False)
class Start:
    name: str
    x: Floats  # (inputs,), with no blank
    recorded: Mapping[str, Any]  # its numbers by name, also those that the model does not take
    grade: str | None
    standing: Standing  # held along the curve, so that no move turns it into another grade
    limits: AppliedLimits  # of one row
    keys: Mapping[str, Any] = field(default_factory=dict)  # those of KEYS that it has
    origin: str | None = None  # a sentence on what it is
    notes: tuple[str, ...] = ()
    is_foreign: bool = False  # whether it is an extrapolation whatever its inputs are

    def values(self, inputs: tuple[Variable, ...], x: Floats) -> dict[str, Any]:
        """Its numbers by name, with these (..., inputs) in place of its own."""
        return {**self.recorded, **{v.name: x[..., at] for at, v in enumerate(inputs)}}

    def limits_at(self, inputs: tuple[Variable, ...], x: Floats) -> AppliedLimits:
        """For these (rows, inputs). One that stays keeps its record, which may be a blank."""
        moved = np.flatnonzero((x != self.x).any(axis=0))
        return self.limits.take([0] * len(x)).with_inputs([inputs[at] for at in moved], x[:, moved])


@dataclass(frozen=True, eq=False)
class Starts:
    """A model's training samples. The frames have a row for each of the table's."""

    adviser: Adviser
    table: Table
    samples: pl.DataFrame
    recorded: pl.DataFrame  # every numeric parameter, with its blanks
    limits: AppliedLimits

    @classmethod
    def of(cls, connection: Connection, adviser: Adviser) -> "Starts":
        data, inputs = adviser.model.training_data(connection), adviser.model.screened(connection)
        rows = data.training.rows
        recorded = pl.DataFrame([c.gather(rows) for c in inputs.inputs if c.dtype.is_numeric()])
        limits = adviser.limits(data.samples[rows], band_values(adviser.specs, inputs, rows))
        return cls(adviser, data.training, data.samples[rows], recorded, limits)

    def in_grade(self, grade: str | None) -> Mask:
        grades = self.samples["grade"]
        known = grade and grade_spelled(grade, grades.unique())
        return (grades.eq_missing(known) & (grade is not None)).to_numpy()

    def known_grade(self, typed: str) -> str:
        if grades := self.samples["grade"].drop_nulls().unique().sort().to_list():
            typed = grade_spelled(typed, grades)
            return resolve_name(typed, grades, "training sample of grade", "grade")
        raise PlatctlError(
            f"The samples of model {self.adviser.model.record.id} have no grades.",
            "Leave out `grade=`, or start from one of them with `heat=`.",
            code=Code.UNKNOWN_NAME,
            argument="grade",
        )

    def sample(self, row: int) -> Start:
        keys, one = self.samples.row(row, named=True), subset(self.table, np.array([row]))
        recorded = {column.name: column[row] for column in self.recorded}
        standing, limits = self.adviser.model.predictor.standing_in(one), self.limits.take([row])
        return Start(sample_name(keys), one.x[0], recorded, keys["grade"], standing, limits, keys)

    def typical(self, grade: str) -> Start:
        """Undated, as the grade's next heats are."""
        forecaster, own = self.adviser.forecaster, self.in_grade(grade)
        if forecaster.past.peers(grade).grade:
            x, origin = forecaster.typical(grade).x, forecaster.typical(grade).origin
        else:
            real = self.sample(np.flatnonzero(own)[central_row(subset(self.table, own))].item())
            x, origin = real.x, f"{grade} has few training samples, so {real.name} stands for it."
        recorded = {column.name: column.filter(own).median() for column in self.recorded}
        standing = forecaster.standing(x[None], [grade])
        limits = self.usual_limits(own, x)
        if band := limits.band(0):
            origin += f" Its limits are those of its usual band: {band}."
        return Start(f"grade {grade}", x, recorded, grade, standing, limits, origin=origin)

    def usual_limits(self, among: Mask, x: Floats) -> AppliedLimits:
        """Of steel with the inputs `x`, and otherwise in the commonest band of these samples."""
        limits = self.limits.take(np.flatnonzero(among))
        if not self.adviser.specs.band_parameters:
            return limits.take([0])
        limits = limits.with_inputs(self.table.inputs, np.tile(x, (among.sum(), 1)))
        return limits.take(np.flatnonzero(limits.commonest())[:1])

    def stored(self, connection: Connection, typed: str, argument: str) -> Start:
        """A heat, sample or row: the mean of its billets, with its own grade and date."""
        adviser, inputs = self.adviser, self.table.inputs
        name, keys, rows, banded, notes = self._found(connection, typed, argument)
        grade, subject = keys["grade"][0], name[0].upper() + name[1:]
        x = _mean_point(inputs, model_inputs(inputs, rows, len(keys)))
        if lacking := listing(inputs[at].name for at in np.flatnonzero(np.isnan(x))):
            notes.append(f"{subject} lacks {lacking}, for which similar past heats stand in.")
            x = _mean_point(inputs, adviser.forecaster.past.peers(grade).draws(x[None])[0])
        departed = frozenset().union(*adviser.departures(rows, [grade] * len(keys)))
        if "grade" in departed:
            notes.append(f"{subject} is of {grade}, a grade that the model never saw.")
        if others := listing(sorted(departed - {"grade"})):
            notes.append(f"{subject} differs in {others}, which never varied in training.")
        standing = adviser.with_results(connection, keys).standing(rows, keys).take([0])
        tested = f"The curve allows for the lab results of {name}, and is for a further test."
        # The curves are for the billets' mean, so an input's band is that of its mean.
        means = {
            v.name: x[at]
            for at, v in enumerate(inputs)
            if v.name in banded and not v.levels and rows[v.name].count()
        }
        limits = adviser.limits(keys[:1], {n: _of_all(own) for n, own in banded.items()} | means)
        return Start(
            name,
            x,
            {column.name: column.mean() for column in rows if column.dtype.is_numeric()},
            grade,
            standing,
            limits,
            {key: keys[key][0] for key in KEYS if key in keys.schema and keys[key].n_unique() == 1},
            origin=tested if standing.has_own.any() else None,
            notes=tuple(notes),
            is_foreign=bool(departed),
        )

    def _found(
        self, connection: Connection, typed: str, argument: str
    ) -> tuple[str, pl.DataFrame, pl.DataFrame, dict[str, Any], list[str]]:
        """Its name; the keys, inputs and bands of its rows of the model's dimension; and notes."""
        from platctl.decisions.stored_heats import inputs_at  # only stored heats need DuckDB
        from platctl.decisions.stored_samples import find_heat_or_sample

        model = self.adviser.model
        try:
            found = find_heat_or_sample(connection, Chooser(connection, model, Scope()), typed)
        except PlatctlError as error:
            error.argument = argument
            raise
        size, sizes = model.record.dimension, found.matrix.samples["dimension"]
        rows = [at for at, other in enumerate(sizes) if size is None or other in (None, size)]
        if not rows:
            raise PlatctlError(
                f"Model {model.record.id} is for {size:g} mm, and {found.label} is of"
                f" {listing(f'{other:g}' for other in sizes.unique().sort())} mm.",
                "Choose another heat or sample, or another model.",
                code=Code.NO_MODEL,
                argument=argument,
            )
        inputs, notes = inputs_at(found.matrix.inputs, rows), found.notes * found.is_in_doubt
        banded = band_values(self.adviser.specs, found.matrix, rows)
        return found.label, found.matrix.samples[rows], inputs, banded, notes


def _of_all(values: Any) -> Any:
    """One of `band_values` for several rows together."""
    if isinstance(values, Spread):
        return Spread(np.fmin.reduce(values.lowest), np.fmax.reduce(values.highest))
    return values[0] if len(set(values)) == 1 else None


def _mean_point(inputs: tuple[Variable, ...], x: Floats) -> Floats:
    """A text takes its commonest level."""
    point = np.full(len(inputs), np.nan)
    for at, column in enumerate(x.T):
        if len(known := column[~np.isnan(column)]):
            text = inputs[at].levels
            point[at] = np.bincount(known.astype(int)).argmax() if text else known.mean()
    return point
