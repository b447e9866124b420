"""What can be checked of a run whose method is gone: that its values are still the model's."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from platctl.audits.agreement import disagreements, misranked, property_spans
from platctl.datasets.matrix import encode
from platctl.registry.predictor import Predictor
from platctl.store.analyses.stored_runs import rows_of
from platctl.store.connection import Connection


def value_faults(
    connection: Connection, run_id: int, predictor: Predictor, samples: pl.DataFrame
) -> Iterator[str]:
    """`samples` are those of the model's dataset."""
    ranking, ranking_keys = rows_of(connection, run_id, "influence")
    yield from misranked(ranking)
    (curves, keys), (base, _) = (
        rows_of(connection, run_id, table) for table in ("curve_point", "base_point")
    )
    if curves.is_empty():
        return
    spans, predicted = property_spans(predictor.model), pl.col("predicted")
    fresh = curves.select(*keys, predicted=_predicted(predictor, curves, base, samples))
    yield from disagreements(curves, fresh, keys, spans)
    swings = curves.group_by(ranking_keys).agg(value=predicted.max() - predicted.min())
    yield from disagreements(ranking, swings, ranking_keys, spans)


def _predicted(
    predictor: Predictor, curves: pl.DataFrame, base: pl.DataFrame, samples: pl.DataFrame
) -> pl.Series:
    """The model's value at each point of the curves; NaN where the records do not give one."""
    model, columns = predictor.model, []
    for variable in model.inputs:
        field = "text_value" if variable.levels else "value"
        usual = pl.lit(base.filter(parameter=variable.name)[field]).first()
        moves = pl.col("parameter") == variable.name
        columns.append(pl.when(moves).then(field).otherwise(usual).alias(variable.name))
    x = encode(curves.select(columns), model.inputs, len(curves))
    grade = samples.join(base, "sample_id", "semi")["grade"].first()
    known, filled = ~np.isnan(x).any(axis=1), np.nan_to_num(x)
    standing = predictor.standing(filled[:1], [str(grade) if grade else None])
    own = curves["property"].to_numpy()[:, None] == [v.name for v in model.properties]
    values = (predictor.values(filled, standing) * own).sum(axis=1)
    return pl.Series(np.where(known, values, np.nan))
