"""A stored model's influences: computing a run, reading one, and naming its leaders."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from platctl.analysis.influence.methods import SETTINGS, measure_influence
from platctl.analysis.influence.model_with_data import ModelWithData
from platctl.decisions.influence.limited_samples import limited_samples
from platctl.errors import conflict, invalid, listing
from platctl.mentions import Argument
from platctl.plant.names import is_chemistry
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice, choose_model
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.analyses.runs import Run
from platctl.store.analyses.stored_runs import read_influences
from platctl.store.connection import Connection
from platctl.store.plant.specs import read_specs

_COLUMNS = (
    *("method", "property", "parameter", "step", "rank", "value", "unit", "low", "high"),
    *("verdict", "direction", "partners", "note"),
)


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
    limited = None
    if method == "failures":
        if settings["spec_version"] is None:
            settings["spec_version"] = read_specs(connection).version or 0
        limited = limited_samples(connection, model, settings)
    frames = measure_influence(fitted, data.samples, method, settings, progress, limited)
    return Run(model.record.id, method, settings, frames)


def stored_ranking(
    connection: Connection, model: StoredModel, method: str, run_id: int | None = None
) -> pl.DataFrame:
    """That run, or else the method's newest, in the order of the model's properties."""
    order = pl.Enum([variable.name for variable in model.predictor.model.properties])
    ranked = read_influences(connection, model.record.id, method, run_id)
    return ranked.sort(pl.col("property").cast(order), "rank")


def checked_ranking(ranked: pl.DataFrame) -> pl.DataFrame:
    """A ranking that comes back from a user, who may have filtered or joined it."""
    if missing := [name for name in _COLUMNS if name not in ranked.schema]:
        fault = f"lacks the columns {listing(missing)}"
    elif ranked.is_empty():
        fault = "has no rows"
    elif any(ranked[key].n_unique() > 1 for key in {"model_id", "method"} & ranked.schema.keys()):
        fault = "mixes several models or methods"
    else:
        return ranked
    raise invalid(
        f"The ranking {fault}.",
        "Give the table of `platctl.influence()`, or some of its rows.",
        "ranked",
    )


def leaders(ranked: pl.DataFrame) -> pl.DataFrame:
    """The paper's Table 4, and each property's first parameter that is no element."""
    moving = ranked.filter(pl.col("value") > 0)
    chemistry = [is_chemistry(*row) for row in moving["parameter", "step"].iter_rows()]
    process = pl.col("leading_process")
    return (
        moving.with_columns(leading_process=~pl.Series(chemistry, dtype=pl.Boolean))
        .with_columns(
            top_three=pl.col("rank") <= 3,
            leading_process=process & (process.cum_sum().over("property", order_by="rank") == 1),
        )
        .filter(pl.col("top_three") | process)
    )


def model_behind(connection: Connection, wanted: ModelChoice, maker: ModelChoice) -> ModelRecord:
    """The model that made a result, which must not be stored or drawn under another's name."""
    record = choose_model(connection, wanted if maker is None else maker)
    if wanted is not None and (other := choose_model(connection, wanted).id) != record.id:
        cause = f"Model {record.id} gave this result, and not model {other}."
        raise conflict(cause, f"Give {Argument('model', record.id)}.", "model")
    return record
