"""Each input's share of a prediction's variance, with all inputs free over their ranges."""

import numpy as np
import polars as pl
from scipy.stats import qmc, sobol_indices

from platctl.analysis.influence.effects import (
    Effect,
    along,
    bounds,
    directions,
    is_steady,
    rise,
    share,
    stride,
)
from platctl.analysis.influence.model_with_data import ModelWithData
from platctl.analysis.influence.verdicts import ranked
from platctl.datasets.table import Variable
from platctl.numerics.arrays import Floats
from platctl.progress import Progress, silent

UNIT = "share of variance"
_UNDEFINED = "The Sobol indices of {} are undefined: its prediction has no variance to share out."
# The members run on the first points alone: they give only the error.
_MEMBER_POINTS = 256


def sobol(
    fitted: ModelWithData, samples: int, seed: int, progress: Progress = silent
) -> pl.DataFrame:
    """The ranked total indices, with the first-order ones. `samples` is a power of two."""
    inputs, predictor = fitted.model.inputs, fitted.predictor
    unit_cube = qmc.Sobol(2 * len(inputs), rng=np.random.default_rng(seed)).random(samples)
    a, b = (_spread(inputs, half) for half in np.hsplit(unit_cube, 2))
    at_a, at_b = predictor.values(a), predictor.values(b)
    members_at_a = predictor.members(a[:_MEMBER_POINTS])
    at_mixed, contrasts = [], []
    for column in range(len(inputs)):
        progress("Varying each input", column, len(inputs))
        mixed = np.where(np.arange(len(inputs)) == column, b, a)
        at_mixed.append(predictor.values(mixed))
        by_member = predictor.members(mixed[:_MEMBER_POINTS]) - members_at_a
        contrasts.append(along((at_mixed[-1] - at_a)[:_MEMBER_POINTS], by_member))
    first, total = _indices(at_a, at_b, at_mixed)

    # The root of a total index is the changes' root mean square ÷ (√2 × the spread).
    spreads = np.sqrt(2) * members_at_a.std(axis=1)
    spread = np.where(np.ptp(at_a, axis=0) > 0, np.sqrt(2) * at_a.std(axis=0), np.nan)
    effects = []
    for column, variable in enumerate(inputs):
        moves = a[:, column], b[:, column], at_mixed[column] - at_a
        least = fitted.resolution[column] * stride(variable, *moves[:2]) / spread
        error = fitted.model.standard_error(share(contrasts[column], spreads))
        low, high = bounds(fitted.model, np.sqrt(total[column]), np.maximum(error, least))
        effects.append(
            Effect(
                total[column],
                low**2,
                np.minimum(high**2, 1),
                rise(variable, *moves),
                is_steady(fitted.model, contrasts[column]),
                directions(variable, *moves),
                first[column],
            )
        )
    why = pl.format(_UNDEFINED, "property")
    explained = pl.concat_str("note", why, separator=" ", ignore_nulls=True)
    return ranked(fitted, effects, UNIT).with_columns(
        note=pl.when(pl.col("value").is_null()).then(explained).otherwise("note")
    )


def _spread(inputs: tuple[Variable, ...], unit_cube: Floats) -> Floats:
    """Numbers uniform over their training ranges, and each level of a text equally often."""
    return np.column_stack(
        [
            np.floor(u * len(v.levels)) if v.levels else v.low + u * (v.high - v.low)
            for v, u in zip(inputs, unit_cube.T, strict=True)
        ]
    )


def _indices(at_a: Floats, at_b: Floats, at_mixed: list[Floats]) -> tuple[Floats, Floats]:
    """First-order and total, each (inputs, properties); NaN for a prediction that never moves."""
    # SciPy fails on one input with one output, so it is given a spare input that moves nothing.
    pages = np.array([*at_mixed, at_a]).mT
    found = sobol_indices(func={"f_A": at_a.T, "f_B": at_b.T, "f_AB": pages}, n=len(at_a))
    varies = np.ptp(np.vstack([at_a, at_b]), axis=0) > 0
    first, total = (
        np.where(varies, np.reshape(index, (len(varies), -1)).T[:-1].clip(0, 1), np.nan)
        for index in (found.first_order, found.total_order)
    )
    return np.minimum(first, total), total
