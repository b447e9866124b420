"""Which parameters matter, and how."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import Table, func, select

from platctl.analysis import curves
from platctl.analysis.swing import swing
from platctl.api.models import StoredModel, TrainingData
from platctl.progress import Progress, silent
from platctl.registry.predictor import Predictor
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.runs import save_run
from platctl.store.tables import analyses

SWING_SETTINGS = {"points": curves.POINTS}


@dataclass(frozen=True)
class Sweep:
    run_id: int
    parameter: str
    property: str
    # point, heat, value (or text_value), predicted, low, high, extrapolation
    curves: pl.DataFrame


def influence(store: Store, model: StoredModel, progress: Progress = silent) -> pl.DataFrame:
    """Compute and store the swing of every input on every property, and return the ranking."""
    with store.reading() as connection:
        data = model.training_data(connection)
    results = swing_results(model.predictor, data)
    with store.writing(progress) as connection:
        save_run(connection, model.record.id, "swing", SWING_SETTINGS, results)
    return ranking(store, model)


def swing_results(predictor: Predictor, data: TrainingData) -> dict[Table, pl.DataFrame]:
    row = [curves.central_row(data.training)]
    sample_ids = data.samples["sample_id"].gather(data.training.rows[row])
    base = data.training.x[row]
    influences, points = swing(predictor, base[0])
    return {
        analyses.base_point: curves.point_frame(data.training.inputs, base, sample_ids),
        analyses.influence: influences,
        analyses.curve_point: points,
    }


def ranking(store: Store, model: StoredModel, method: str = "swing") -> pl.DataFrame:
    """A model's rows of the `influence_ranking` view."""
    run, stored = analyses.analysis_run.c, analyses.influence.c
    newest = select(func.max(run.id)).where(run.model_id == model.record.id, run.method == method)
    query = select(
        run.model_id,
        run.id.label("run_id"),
        run.method,
        *stored["property", "parameter", "step", "rank", "value", "unit", "low", "high", "verdict"],
        *stored["direction", "partners", "first_order", "note"],
    ).where(run.id == stored.analysis_run_id, run.id == newest.correlate(None).scalar_subquery())
    with store.reading() as connection:
        ranked = read_frame(connection, query)
    order = pl.Enum([variable.name for variable in model.predictor.model.properties])
    return ranked.sort(pl.col("property").cast(order), "rank")


def sweep(
    store: Store,
    model: StoredModel,
    parameter: str,
    property: str,
    *,
    points: int = 5,
    seed: int = 0,
    progress: Progress = silent,
) -> Sweep:
    """What-if curves of one property over one input's range, around random training points."""
    with store.reading() as connection:
        column, output = (
            model.input_position(connection, parameter),
            model.property_position(property),
        )
        data = model.training_data(connection)
    rows = curves.random_rows(data.training, points, seed)
    bases, samples = data.training.x[rows], data.samples[data.training.rows[rows]]
    drawn = curves.sweep(model.predictor, bases, column, output)
    names = {"parameter": drawn["parameter"][0], "property": drawn["property"][0]}
    results = {
        analyses.base_point: curves.point_frame(data.training.inputs, bases, samples["sample_id"]),
        analyses.curve_point: drawn,
    }
    with store.writing(progress) as connection:
        settings = names | {"points": points, "seed": seed}
        run_id = save_run(connection, model.record.id, "sweep", settings, results)
    keys = samples["heat", "billet", "sample", "sample_id"][drawn["point"] - 1]
    return Sweep(run_id, **names, curves=drawn.hstack(keys))
