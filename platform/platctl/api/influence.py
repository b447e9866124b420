"""Which parameters matter, and how far that can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl
from sqlalchemy import func, select

from platctl.analysis.evaluation.skill import skilled_properties
from platctl.analysis.influence import curves
from platctl.analysis.influence.observed import observed
from platctl.analysis.influence.study import Study
from platctl.analysis.influence.swing import swing
from platctl.api.models import model_accuracy
from platctl.datasets.dataset import Tables
from platctl.errors import UsageError, listing
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress, silent
from platctl.registry.predictor import Predictor
from platctl.registry.stored_model import StoredModel, TrainingData
from platctl.store.analyses.runs import Run, save_run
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
    save_run(store, influence_results(store, model, method, settings, progress), progress)
    return ranking(store, model, method)


def influence_results(
    store: Store,
    model: StoredModel,
    method: str = "swing",
    settings: dict[str, Any] | None = None,
    progress: Progress = silent,
) -> Run:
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
    settings = SETTINGS[method] | (settings or {})
    return Run(model.record.id, method, settings, _results(study, data, method, settings, progress))


def first_swings(
    predictor: Predictor, tables: Tables, data: TrainingData, metrics: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    """The swings of a model that is about to be stored."""
    choices = [(c.parameter.name, c.reason, c.partners) for c in tables.preparation.choices]
    study = _study(predictor, data, choices, metrics)
    return _results(study, data, "swing", SETTINGS["swing"], silent)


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
) -> dict[str, pl.DataFrame]:
    # On one thread, sums come out the same whatever the number of cores.
    with one_blas_thread():
        if method == "swing":
            frames = _swing_frames(study, data, **settings)
        elif method == "observed":
            frames = {"influence": observed(study, **settings, progress=progress)}
        else:
            from platctl.analysis.influence.sobol import sobol  # SciPy takes a second to import

            frames = {"influence": sobol(study, **settings, progress=progress)}
    return frames


def _swing_frames(study: Study, data: TrainingData, points: int) -> dict[str, pl.DataFrame]:
    row = [curves.central_row(data.training)]
    sample_ids = data.samples["sample_id"].gather(data.training.rows[row])
    base = data.training.x[row]
    influences, drawn = swing(study, base[0], points)
    return {
        "base_point": curves.point_frame(data.training.inputs, base, sample_ids),
        "influence": influences,
        "curve_point": drawn,
    }
