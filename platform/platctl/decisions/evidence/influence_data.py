"""What one influence rests on: the model's stored curves, and the samples' own values."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from platctl.datasets.matrix import numbers
from platctl.decisions.evidence.model_samples import KEYS, with_fates
from platctl.numerics.correlation import correlations
from platctl.plant.spelling import resolve_name
from platctl.registry.stored_model import StoredModel
from platctl.store.analyses.stored_runs import newest_curves, rows_of
from platctl.store.connection import Connection

_MOST_COMPANIONS = 5


@dataclass(frozen=True)
class InfluenceData:
    """One parameter against one property.

    Attributes:
        samples: Those that the model learned from and that have both: their keys, the
            parameter's `value` or `text_value`, and the `measured` result. The order is random.
        blanks: How many more have the result, but not the parameter.
        curves: The stored curve of the swing and those of the newest sweep, each under its
            `method` and `run_id`. A parameter that is no input has none.
        centre: The keys of the sample that the swing's curve starts from.
        companions: The inputs that follow the parameter most closely in these samples, with
            their correlation `r`.
    """

    property: str
    property_unit: str | None
    parameter: str
    unit: str | None
    step: str
    description: str
    is_input: bool
    samples: pl.DataFrame
    blanks: int
    curves: pl.DataFrame
    centre: pl.DataFrame
    companions: pl.DataFrame


def read_influence_data(
    connection: Connection, model: StoredModel, result: str, parameter: str
) -> InfluenceData:
    known, matrix = model.predictor.model, model.screened(connection)
    output = known.properties[model.property_position(result, "property")]
    recorded = {quantity.name: quantity for quantity in matrix.recorded()}
    quantity = recorded[resolve_name(parameter, recorded, "recorded parameter", "parameter")]
    own = matrix.inputs.get_column(quantity.name)
    tested = (
        with_fates(connection, model.record.dataset_id, matrix.samples.with_row_index("row"))
        .with_columns(
            value=pl.lit(None, pl.Float64) if quantity.is_text else own,
            text_value=own if quantity.is_text else pl.lit(None, pl.String),
            measured=matrix.results.get_column(output.name),
        )
        .filter(pl.col("split").is_in(known.learned_splits), pl.col("measured").is_not_null())
    )
    samples = tested.filter(own.gather(tested["row"]).is_not_null())
    curves = newest_curves(connection, model.record.id, output.name, quantity.name)
    starts = [
        rows_of(connection, run_id, "base_point")[0]["sample_id"][0]
        for run_id in curves.filter(method="swing")["run_id"].unique()
    ]
    others = [v.name for v in known.inputs if not v.levels and v.name != quantity.name]
    rows = samples["row"].to_list()
    return InfluenceData(
        output.name,
        output.unit,
        quantity.name,
        quantity.unit,
        quantity.step.value,
        quantity.description,
        any(variable.name == quantity.name for variable in known.inputs),
        samples.select(*KEYS, "value", "text_value", "measured").sample(
            fraction=1, shuffle=True, seed=0
        ),
        len(tested) - len(samples),
        curves,
        matrix.samples.filter(pl.col("sample_id").is_in(starts)).select(KEYS),
        _companions(samples["value"], [matrix.inputs.get_column(n).gather(rows) for n in others]),
    )


def _companions(own: pl.Series, others: list[pl.Series]) -> pl.DataFrame:
    found = []
    if own.count() > 2 and others:
        x = np.column_stack([numbers(other) for other in others])
        r = correlations(x, numbers(own)[:, None])[:, 0]
        found = [(other.name, each) for other, each in zip(others, r.tolist(), strict=True)]
    frame = pl.DataFrame(found, {"parameter": str, "r": float}, orient="row").drop_nans()
    return frame.sort(-pl.col("r").abs(), maintain_order=True).head(_MOST_COMPANIONS)
