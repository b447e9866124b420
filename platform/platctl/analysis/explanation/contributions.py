"""Why a sample differs from a typical heat, parameter by parameter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from platctl.analysis.explanation.shapley import shapley
from platctl.analysis.forecast.comparable_heats import SEED
from platctl.numerics.arrays import Floats
from platctl.registry.offsets import Standing
from platctl.registry.predictor import Predictor

ORDERS = 64

_MEMBER_ORDERS = 8
_SCHEMA = dict.fromkeys(("property", "kind", "parameter", "step"), str) | dict.fromkeys(
    ("contribution", "low", "high"), float
)


@dataclass(frozen=True, eq=False)
class Circumstance:
    """What the grade or the level adds to a sample beyond the typical heat, by property."""

    kind: Literal["grade", "level"]
    shift: Floats
    reach: Floats | None = None  # half its 90% interval


def contributions(
    predictor: Predictor,
    typical: Floats,
    standing: Standing,
    x: Floats,
    circumstances: Sequence[Circumstance],
    predicted: Floats,
    measured: Floats,
    properties: Sequence[int],
) -> pl.DataFrame:
    """Rows that add up, for each property, to the measured result minus the typical prediction.

    The inputs move while the typical heat's `standing` stays, so none is credited with a
    circumstance. `x` and `measured` are NaN where unknown. `predicted` allows for the unknown
    inputs, and what that adds is the row `unrecorded`. Parameters are ranked by size.
    """
    model, known, predictor = predictor.model, ~np.isnan(x), predictor.held(standing)
    filled = np.where(known, x, typical)
    shares = shapley(predictor.values, typical, filled, ORDERS, SEED)
    by_member = shapley(
        lambda rows: np.hstack(list(predictor.members(rows))), typical, filled, _MEMBER_ORDERS, SEED
    ).reshape(len(x), -1, len(model.properties))
    reach = model.margin(0.9) * model.standard_error(by_member.transpose(1, 0, 2))
    # By differences of predictions, since a physical limit may cut a shift short.
    shifts = standing.shift + np.cumsum([0 * predicted, *(c.shift for c in circumstances)], axis=0)
    stages = [predictor.values(filled[None], replace(standing, shift=s[None]))[0] for s in shifts]
    added = np.diff(stages, axis=0)
    unrecorded = predicted - predictor.values(typical[None])[0] - shares.sum(0) - added.sum(0)
    if known.all():  # then that is only the graph's rounding, which differs with the batch
        shares += unrecorded * np.abs(shares) / np.abs(shares).sum(axis=0).clip(1e-300)
    rows: list[tuple[object, ...]] = []
    for at in properties:
        name = model.properties[at].name
        for column in np.argsort(-np.abs(shares[:, at]), kind="stable"):
            if known[column]:
                variable, share, half = model.inputs[column], shares[column, at], reach[column, at]
                figures = share, share - half, share + half
                rows.append((name, "parameter", variable.name, variable.step, *figures))
        for circumstance, size in zip(circumstances, added[:, at], strict=True):
            half = np.nan if circumstance.reach is None else circumstance.reach[at] or np.nan
            rows.append((name, circumstance.kind, None, None, size, size - half, size + half))
        if not known.all():
            rows.append((name, "unrecorded", None, None, unrecorded[at], None, None))
        if not np.isnan(measured[at]):
            rows.append((name, "unexplained", None, None, measured[at] - predicted[at], None, None))
    frame = pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)
    return frame.insert_column(1, pl.int_range(1, pl.len() + 1).over("property").alias("rank"))
