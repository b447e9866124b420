"""A stored model's influences: computing a run, and reading the newest one."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from platctl.analysis.influence.methods import SETTINGS, measure_influence
from platctl.analysis.influence.model_with_data import ModelWithData
from platctl.progress import Progress, silent
from platctl.registry.stored_model import StoredModel
from platctl.store.analyses.influences import read_influences
from platctl.store.analyses.runs import Run
from platctl.store.connection import Connection


def influence_run(
    connection: Connection,
    model: StoredModel,
    method: str,
    settings: Mapping[str, Any],
    progress: Progress = silent,
) -> Run:
    """Compute, and store nothing. A stored run's method and settings give its results again."""
    progress("Reading the model's records", 0, None)
    data = model.training_data(connection)
    fates = [(name, fate.reason, fate.partners) for name, fate in model.fates(connection).items()]
    metrics, settings = model.metrics(connection), SETTINGS[method] | dict(settings)
    fitted = ModelWithData.of(model.predictor, data.training, data.verification, fates, metrics)
    frames = measure_influence(fitted, data.samples, method, settings, progress)
    return Run(model.record.id, method, settings, frames)


def stored_ranking(
    connection: Connection, model: StoredModel, method: str, run_id: int | None = None
) -> pl.DataFrame:
    """That run, or else the method's newest, in the order of the model's properties."""
    order = pl.Enum([variable.name for variable in model.predictor.model.properties])
    ranked = read_influences(connection, model.record.id, method, run_id)
    return ranked.sort(pl.col("property").cast(order), "rank")
