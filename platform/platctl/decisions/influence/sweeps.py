"""What-if curves of a stored model: around training samples, as a map, or between two heats."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from platctl.analysis.evaluation.accuracy_verdicts import Trust, judge
from platctl.analysis.forecast.constant_inputs import constants_of, departures
from platctl.analysis.forecast.predictions import model_inputs
from platctl.analysis.influence import curves
from platctl.analysis.plant_words import PlantWords
from platctl.datasets.table import Variable
from platctl.errors import Code, PlatctlError, UsageError, listing
from platctl.notebook import as_html
from platctl.numerics.arrays import Floats
from platctl.plant.text import sample_name
from platctl.progress import Progress, silent
from platctl.registry.default_model import Chooser, Scope
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel, TrainingData
from platctl.store.analyses.runs import Run
from platctl.store.connection import Connection

SAMPLES = 5  # as in the paper's Figure 5


@dataclass(frozen=True)
class Sweep:
    """What-if curves of one property.

    Attributes:
        output: The property.
        moved: One input for curves, two for a map, and none for a line.
        curves: point, position, value (or text_value), predicted, low, high and extrapolation.
        bases: Every input's value at each point that a curve starts from.
        names: What the plant calls the samples that it starts from, or a line's two ends.
        notes: Warnings to show with it.
    """

    model: ModelRecord
    method: str
    settings: dict[str, str | int]
    output: Variable
    moved: tuple[Variable, ...]
    curves: pl.DataFrame
    bases: pl.DataFrame
    names: list[str]
    notes: list[str]
    # The moved inputs' values in the named samples, and in all training samples.
    own: Floats = field(default_factory=lambda: np.empty((0, 0)), repr=False, compare=False)
    seen: Floats = field(default_factory=lambda: np.empty((0, 0)), repr=False, compare=False)

    @property
    def title(self) -> str:
        if self.moved:
            return f"{self.output.name} against {' and '.join(v.name for v in self.moved)}"
        return f"{self.output.name} from {self.names[0]} to {self.names[1]}"

    @property
    def bounded(self) -> bool:
        """Whether the model has enough heats for a finite 90% interval."""
        return bool(self.curves["low"].count() and self.curves["high"].count())

    def as_run(self) -> Run:
        frames = {"base_point": self.bases, "curve_point": self.curves}
        return Run(self.model.id, self.method, self.settings, frames)

    def _repr_html_(self) -> str:
        return as_html(self.curves, [self.title, *self.notes])


@dataclass(frozen=True)
class Sweeper:
    """Makes the sweeps of one property around a model's training samples."""

    model: StoredModel
    data: TrainingData
    output: int
    notes: list[str]

    @classmethod
    def of(cls, connection: Connection, model: StoredModel, property: str) -> "Sweeper":
        output = model.property_position(property, "property")
        data = model.training_data(connection)
        return cls(model, data, output, _warnings(connection, model, output, data.samples))

    def around_samples(
        self, column: int, count: int = SAMPLES, seed: int = 0, progress: Progress = silent
    ) -> Sweep:
        table = self.data.training
        rows = curves.random_rows(table, count, seed).tolist()
        bases, samples = table.x[rows], self.data.samples[table.rows[rows]]
        drawn = curves.sweep(self.model.predictor, bases, column, self.output, progress=progress)
        drawn = drawn.hstack(samples["heat", "billet", "sample", "sample_id"][drawn["point"] - 1])
        starts = curves.point_frame(table.inputs, bases, samples["sample_id"])
        return self._sweep("sweep", [column], rows, drawn, starts, points=count, seed=seed)

    def as_map(self, column: int, other: int, progress: Progress = silent) -> Sweep:
        table, size = self.data.training, curves.MAP_POINTS
        up = table.inputs[other]
        if column == other:
            raise UsageError(
                f"A map needs two parameters, and both are {up.name}.",
                "Name another.",
                code=Code.CONFLICTING_ARGUMENTS,
                argument="second",
                candidates=[v.name for v in table.inputs if v is not up],
            )
        row, values = curves.central_row(table), curves.grid(up, size)
        bases = curves.moved(table.x[row], other, values)
        drawn = curves.sweep(self.model.predictor, bases, column, self.output, size, progress)
        seconds = pl.DataFrame(curves.value_columns(up, values))[drawn["point"] - 1]
        seconds = seconds.select(pl.all().name.prefix("second_"))
        drawn = drawn.with_columns(second_parameter=pl.lit(up.name)).hstack(seconds)
        sample_ids = self.data.samples["sample_id"].gather(np.full(len(bases), table.rows[row]))
        starts = curves.point_frame(table.inputs, bases, sample_ids)
        return self._sweep("sweep_map", [column, other], [row], drawn, starts)

    def _sweep(
        self,
        method: str,
        columns: list[int],
        rows: list[int],
        drawn: pl.DataFrame,
        bases: pl.DataFrame,
        **options: int,
    ) -> Sweep:
        table = self.data.training
        moved, wanted = tuple(table.inputs[at] for at in columns), table.properties[self.output]
        named = {key: v.name for key, v in zip(("parameter", "second"), moved, strict=False)}
        settings: dict[str, str | int] = {**named, "property": wanted.name, **options}
        names = [sample_name(sample) for sample in self.data.samples[table.rows[rows]].to_dicts()]
        seen, record = table.x[:, columns], self.model.record
        return Sweep(
            record,
            method,
            settings,
            wanted,
            moved,
            drawn,
            bases,
            names,
            self.notes,
            seen[rows],
            seen,
        )


def line_between(
    connection: Connection, model: StoredModel, start: str, end: str, property: str
) -> Sweep:
    """From one stored heat or sample to another."""
    stored, output = model.predictor.model, model.property_position(property, "property")
    first, first_rows, first_notes = _end(connection, model, start, "start")
    last, last_rows, last_notes = _end(connection, model, end, "end")
    names, values, notes = [first, last], [first_rows, last_rows], first_notes + last_notes
    screened = model.screened(connection)
    constants = constants_of(screened, model.reasons(connection), stored.learned_splits)
    ends = np.array([_mean_point(stored.inputs, rows) for rows in values])
    departed = [frozenset().union(*departures(constants, rows, len(rows))) for rows in values]
    for name, blank, changed in zip(names, np.isnan(ends), departed, strict=True):
        subject = name[0].upper() + name[1:]
        if lacking := listing(stored.inputs[at].name for at in np.flatnonzero(blank)):
            notes.append(f"{subject} lacks {lacking}, for which the training median stands in.")
        if others := listing(sorted(changed)):
            notes.append(f"{subject} differs in {others}, which never varied in training.")
    ends = np.where(np.isnan(ends), [variable.fill for variable in stored.inputs], ends)
    wanted, way = stored.properties[output], pl.col("value")
    beyond = ((way < 1) & bool(departed[0])) | ((way > 0) & bool(departed[1]))
    line = curves.line(model.predictor, ends[0], ends[1], output)
    return Sweep(
        model.record,
        "sweep_line",
        {"from": start.strip(), "to": end.strip(), "property": wanted.name},
        wanted,
        (),
        line.with_columns(pl.col("extrapolation") | beyond),
        curves.point_frame(stored.inputs, ends, pl.Series([None, None], dtype=pl.Int64)),
        names,
        notes + _warnings(connection, model, output, screened.samples),
    )


def _warnings(
    connection: Connection, model: StoredModel, output: int, samples: pl.DataFrame
) -> list[str]:
    wanted = model.predictor.model.properties[output]
    judged = judge(wanted, model.metrics(connection), PlantWords.of(samples))
    if judged.trust != Trust.NONE:
        return []
    return [" ".join([f"Do not act on this sweep of {wanted.name}.", *judged.reasons])]


def _end(
    connection: Connection, model: StoredModel, typed: str, argument: str
) -> tuple[str, pl.DataFrame, list[str]]:
    """The name of a line's end, the inputs of its rows of the model's dimension, and notes."""
    from platctl.decisions.stored_heats import inputs_at  # only a line needs DuckDB
    from platctl.decisions.stored_samples import find_heat_or_sample

    try:
        found = find_heat_or_sample(connection, Chooser(connection, model, Scope()), typed)
    except PlatctlError as error:
        error.argument = argument
        raise
    size, sizes = model.record.dimension, found.matrix.samples["dimension"]
    fits = [size is None or other in (None, size) for other in sizes]
    if not any(fits):
        raise PlatctlError(
            f"Model {model.record.id} is for {size:g} mm, and {found.label} is of"
            f" {listing(f'{other:g}' for other in sizes.unique().sort())} mm.",
            "Choose another heat or sample, or another model.",
            code=Code.NO_MODEL,
            argument=argument,
        )
    inputs = inputs_at(found.matrix.inputs, np.flatnonzero(fits).tolist())
    return found.label, inputs, found.notes if found.is_in_doubt else []


def _mean_point(inputs: tuple[Variable, ...], rows: pl.DataFrame) -> Floats:
    """A text takes its commonest level."""
    point = np.full(len(inputs), np.nan)
    for at, column in enumerate(model_inputs(inputs, rows, len(rows)).T):
        if len(known := column[~np.isnan(column)]):
            text = inputs[at].levels
            point[at] = np.bincount(known.astype(int)).argmax() if text else known.mean()
    return point
