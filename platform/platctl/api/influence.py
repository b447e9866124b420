"""Which parameters matter, and how far that can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from sqlalchemy import Connection, Table, func, select
from threadpoolctl import threadpool_limits

from platctl.analysis.evaluation.skill import skilled_properties
from platctl.analysis.influence import curves
from platctl.analysis.influence.observed import observed
from platctl.analysis.influence.study import Study
from platctl.analysis.influence.swing import swing
from platctl.api.models import StoredModel, TrainingData, model_accuracy
from platctl.datasets.dataset import Tables
from platctl.errors import UsageError, listing
from platctl.progress import Progress, silent
from platctl.registry.predictor import Predictor
from platctl.store.analyses.runs import save_run
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.tables import analyses
from platctl.store.tables.datasets import dataset_parameter

# Each method's settings. A run stores them, so that it can be repeated when these have changed.
SETTINGS: dict[str, dict[str, int]] = {
    "swing": {"points": curves.POINTS},
    "sobol": {"samples": 2048, "seed": 0},
    "observed": {"rows": 4000, "seed": 0},
}


@dataclass(frozen=True)
class Results:
    """An analysis run that is not stored yet."""

    method: str
    settings: dict[str, Any]
    frames: dict[Table, pl.DataFrame]


def influence(
    store: Store,
    model: StoredModel,
    method: str = "swing",
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Compute and store the influence of every input on every property; return the ranking."""
    settings = {"seed": seed} if "seed" in SETTINGS.get(method, ()) else {}
    results = influence_results(store, model, method, settings, progress)
    with store.writing(progress) as connection:
        save_results(connection, model.record.id, results)
    return ranking(store, model, method)


def influence_results(
    store: Store,
    model: StoredModel,
    method: str = "swing",
    settings: dict[str, Any] | None = None,
    progress: Progress = silent,
) -> Results:
    """Compute, and store nothing. A stored run's method and settings give its results again."""
    if method not in SETTINGS:
        raise UsageError(f"There is no influence method {method}. Choose from {listing(SETTINGS)}.")
    query = select(*dataset_parameter.c["parameter", "reason", "partners"]).filter_by(
        dataset_id=model.record.dataset_id
    )
    with store.reading() as connection:
        data = model.training_data(connection)
        choices = [tuple(row) for row in connection.execute(query.order_by("position"))]
    study = _study(model.predictor, data, choices, model_accuracy(store, model))
    return _results(study, data, method, SETTINGS[method] | (settings or {}), progress)


def first_swings(
    predictor: Predictor, tables: Tables, data: TrainingData, metrics: pl.DataFrame
) -> Results:
    """The swings of a model that is about to be stored."""
    choices = [(c.parameter.name, c.reason, c.partners) for c in tables.preparation.choices]
    study = _study(predictor, data, choices, metrics)
    return _results(study, data, "swing", SETTINGS["swing"], silent)


def save_results(connection: Connection, model_id: int, results: Results) -> int:
    return save_run(connection, model_id, results.method, results.settings, results.frames)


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


def _study(
    predictor: Predictor,
    data: TrainingData,
    choices: Iterable[tuple[str, str, Sequence[str]]],
    metrics: pl.DataFrame,
) -> Study:
    """`choices` holds each parameter's name, the reason for its fate, and its partners."""
    dropped = defaultdict(list)
    for name, reason, partners in choices:
        for partner in partners if reason in ("redundant", "least_informative") else ():
            dropped[partner].append(name)
    learned = frozenset(skilled_properties(metrics))
    return Study(predictor, data.training, data.verification, dropped, learned)


def _results(
    study: Study, data: TrainingData, method: str, settings: dict[str, Any], progress: Progress
) -> Results:
    # On one thread, sums come out the same whatever the number of cores.
    with threadpool_limits(1, "blas"):
        if method == "swing":
            frames = _swing_frames(study, data, **settings)
        elif method == "observed":
            frames = {analyses.influence: observed(study, **settings, progress=progress)}
        else:
            from platctl.analysis.influence.sobol import sobol  # SciPy takes a second to import

            frames = {analyses.influence: sobol(study, **settings, progress=progress)}
    return Results(method, settings, frames)


def _swing_frames(study: Study, data: TrainingData, points: int) -> dict[Table, pl.DataFrame]:
    row = [curves.central_row(data.training)]
    sample_ids = data.samples["sample_id"].gather(data.training.rows[row])
    base = data.training.x[row]
    influences, drawn = swing(study, base[0], points)
    return {
        analyses.base_point: curves.point_frame(data.training.inputs, base, sample_ids),
        analyses.influence: influences,
        analyses.curve_point: drawn,
    }
