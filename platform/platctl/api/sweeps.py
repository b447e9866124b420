"""What-if curves of one property. Computing a sweep stores nothing; `save_sweep` does."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from platctl.analysis.forecast.constant_inputs import constants_of, departures
from platctl.analysis.forecast.predictions import model_inputs
from platctl.analysis.influence import curves
from platctl.datasets.table import Floats, Variable
from platctl.errors import PlatctlError, UsageError, listing
from platctl.progress import Progress, silent
from platctl.registry.default_model import Chooser, Scope
from platctl.registry.stored_model import StoredModel
from platctl.store.analyses.runs import Run, save_run
from platctl.store.connection import Connection, Store


@dataclass(frozen=True)
class Sweep:
    """`curves` has point, position, value (or text_value), predicted, low, high, extrapolation."""

    method: str
    settings: dict[str, str | int]
    output: Variable
    moved: tuple[Variable, ...]  # one input for curves, two for a map, none for a line
    curves: pl.DataFrame
    bases: pl.DataFrame  # every input's value at each point
    notes: list[str] = field(default_factory=list)


def sweep(
    store: Store,
    model: StoredModel,
    parameter: str,
    property: str,
    *,
    points: int = 5,
    seed: int = 0,
) -> Sweep:
    """Curves over one input's range, around random training points, with their samples' keys."""
    with store.reading() as connection:
        column = model.input_position(connection, parameter)
        data = model.training_data(connection)
    table, output = data.training, model.property_position(property)
    rows = curves.random_rows(table, points, seed)
    bases, samples = table.x[rows], data.samples[table.rows[rows]]
    drawn = curves.sweep(model.predictor, bases, column, output)
    variable, wanted = table.inputs[column], table.properties[output]
    return Sweep(
        "sweep",
        {"parameter": variable.name, "property": wanted.name, "points": points, "seed": seed},
        wanted,
        (variable,),
        drawn.hstack(samples["heat", "billet", "sample", "sample_id"][drawn["point"] - 1]),
        curves.point_frame(table.inputs, bases, samples["sample_id"]),
    )


def sweep_map(
    store: Store, model: StoredModel, parameter: str, second: str, property: str
) -> Sweep:
    """A grid over two inputs' ranges, around the central training point.

    It is a curve over the first input for each `second_value` (or `second_text_value`).
    """
    with store.reading() as connection:
        column, other = (model.input_position(connection, name) for name in (parameter, second))
        data = model.training_data(connection)
    table, output = data.training, model.property_position(property)
    across, up, wanted = table.inputs[column], table.inputs[other], table.properties[output]
    if column == other:
        raise UsageError(f"A map needs two parameters, and both are {up.name}. Name another.")
    row, values = curves.central_row(table), curves.grid(up, curves.MAP_POINTS)
    bases = curves.moved(table.x[row], other, values)
    drawn = curves.sweep(model.predictor, bases, column, output, curves.MAP_POINTS)
    seconds = pl.DataFrame(curves.value_columns(up, values))[drawn["point"] - 1]
    sample_ids = data.samples["sample_id"].gather(np.full(len(bases), table.rows[row]))
    return Sweep(
        "sweep_map",
        {"parameter": across.name, "second": up.name, "property": wanted.name},
        wanted,
        (across, up),
        drawn.with_columns(second_parameter=pl.lit(up.name)).hstack(
            seconds.select(pl.all().name.prefix("second_"))
        ),
        curves.point_frame(table.inputs, bases, sample_ids),
    )


def sweep_line(store: Store, model: StoredModel, start: str, end: str, property: str) -> Sweep:
    """The curve from one stored heat's inputs to another's; `value` is the share of the way."""
    stored, output = model.predictor.model, model.property_position(property)
    with store.reading() as connection:
        billets = [_billets(connection, model, heat) for heat in (start, end)]
        constants = constants_of(model.screened(connection), model.reasons(connection))
    ends = np.array([_mean_point(stored.inputs, values) for values in billets])
    departed = [frozenset().union(*departures(constants, b, len(b))) for b in billets]
    notes = [
        f"Heat {heat} lacks {listing(stored.inputs[at].name for at in np.flatnonzero(blank))},"
        " for which the training median stands in."
        for heat, blank in zip((start, end), np.isnan(ends), strict=True)
        if blank.any()
    ]
    notes += [
        f"Heat {heat} differs in {listing(sorted(names))}, which never varied in training."
        for heat, names in zip((start, end), departed, strict=True)
        if names
    ]
    ends = np.where(np.isnan(ends), [variable.fill for variable in stored.inputs], ends)
    wanted, way = stored.properties[output], pl.col("value")
    beyond = ((way < 1) & bool(departed[0])) | ((way > 0) & bool(departed[1]))
    line = curves.line(model.predictor, ends[0], ends[1], output)
    return Sweep(
        "sweep_line",
        {"from": start.strip(), "to": end.strip(), "property": wanted.name},
        wanted,
        (),
        line.with_columns(pl.col("extrapolation") | beyond),
        curves.point_frame(stored.inputs, ends, pl.Series([None, None], dtype=pl.Int64)),
        notes,
    )


def save_sweep(store: Store, model: StoredModel, found: Sweep, progress: Progress = silent) -> int:
    """Store a sweep as an analysis run, and return the run's id."""
    frames = {"base_point": found.bases, "curve_point": found.curves}
    return save_run(store, Run(model.record.id, found.method, found.settings, frames), progress)


def _billets(connection: Connection, model: StoredModel, heat: str) -> pl.DataFrame:
    """The inputs of the heat's billets of the model's dimension."""
    from platctl.decisions.model_for_rows import billets_in_condition  # only a line needs DuckDB
    from platctl.decisions.stored_heats import heat_records, inputs_at

    chooser = Chooser(connection, model.record.id, Scope())
    _, matrix = billets_in_condition(connection, chooser, heat_records(connection, heat))
    size = model.record.dimension
    fits = [size is None or other in (None, size) for other in matrix.samples["dimension"]]
    if not any(fits):
        raise PlatctlError(
            f"Heat {heat} has no billet of {size:g} mm, which model {model.record.id} is for."
            " Choose another heat, or another --dimension."
        )
    return inputs_at(matrix.inputs, np.flatnonzero(fits).tolist())


def _mean_point(inputs: tuple[Variable, ...], billets: pl.DataFrame) -> Floats:
    """A text takes its commonest level."""
    point = np.full(len(inputs), np.nan)
    for at, column in enumerate(model_inputs(inputs, billets, len(billets)).T):
        if len(known := column[~np.isnan(column)]):
            text = inputs[at].levels
            point[at] = np.bincount(known.astype(int)).argmax() if text else known.mean()
    return point
