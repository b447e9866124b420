"""Whether a model still errs as it did on its own held-out heats, and which inputs have moved.

Every test counts heats, not samples, and compares errors in units of the model's local scale.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.special import stdtr

from platctl.analysis.forecast.constant_inputs import Constants, differs
from platctl.datasets.matrix import Matrix
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import heat_means
from platctl.registry.predictor import Predictor

LEAST_HEATS = 10
# The chance of any false alarm in one check. It is shared out among all the tests.
_FALSE_ALARM = 0.01
# With enough heats every difference is significant. These are the least that matter:
_LEAST_BIAS = 0.25  # of the error's standard deviation
_LEAST_GROWTH = 1.25  # times the expected error
_LEAST_SHIFT = 0.3  # of an input's standard deviation
# A late change would drown among many earlier heats, so the newest are also tested alone.
_NEWEST = (30, 100)
_MOST_PERIODS, _PERIOD_HEATS = 6, 20

_MOVED = pl.Schema(
    {
        "parameter": str,
        "unit": str,
        "training_mean": float,
        "later_mean": float,
        "shift": float,
        "out_of_range": float,
        "moved": bool,
    }
)


def drift(predictor: Predictor, later: Table, samples: pl.DataFrame) -> pl.DataFrame:
    """Bias, error and coverage of each property: overall, lately, by period and by grade.

    `samples` describes the table's rows. `drift` is `bias` or `error` where a test alarms.
    """
    prediction = predictor.predict(later.x, standing=predictor.standing_in(later))
    calibration = predictor.model.calibration
    parts = list(_parts(later.heats, samples))
    tests = 2 * len(later.properties) * sum(scope != "period" for scope, _, _ in parts)
    rows = []
    for column, variable in enumerate(later.properties):
        measured, scale = later.y[:, column], prediction.scale[:, column]
        low, high = prediction.low[:, column], prediction.high[:, column]
        errors = measured - prediction.value[:, column]
        known = ~np.isnan(calibration.residuals[:, column])
        before, before_heats = calibration.residuals[known, column], calibration.heats[known]
        for scope, label, members in parts:
            if not (at := members & ~np.isnan(errors)).any():
                continue
            alarm = scope != "period" and _alarm(
                errors[at] / scale[at], later.heats[at], before, before_heats, _FALSE_ALARM / tests
            )
            inside = (low[at] <= measured[at]) & (measured[at] <= high[at])
            rows.append(
                {
                    "property": variable.name,
                    "scope": scope,
                    "part": label,
                    "heats": len(np.unique(later.heats[at])),
                    "samples": int(at.sum()),
                    "bias": errors[at].mean(),
                    "mae": abs(errors[at]).mean(),
                    "expected_mae": abs(before).mean() * scale[at].mean() if known.any() else None,
                    "unit": variable.unit,
                    "coverage": inside.mean() if np.isfinite(low[at]).all() else None,
                    "drift": alarm or None,
                }
            )
    return pl.DataFrame(rows, infer_schema_length=None, schema_overrides={"drift": pl.String})


def moved_inputs(training: Table, later: Table) -> pl.DataFrame:
    """Each input's shift in training standard deviations, largest first; a text, by level."""
    rows = []
    for variable, before, after in zip(training.inputs, training.x.T, later.x.T, strict=True):
        levels = [
            (f"{variable.name} = {level}", 1.0 * (before == code), 1.0 * (after == code))
            for code, level in enumerate(variable.levels)
        ]
        for name, old, new in levels or [(variable.name, before, after)]:
            shift = (new.mean() - old.mean()) / old.std() if old.std() else np.nan
            chance = _p_value(heat_means(new, later.heats), heat_means(old, training.heats))
            rows.append(
                {
                    "parameter": name,
                    "unit": variable.unit,
                    "training_mean": old.mean(),
                    "later_mean": new.mean(),
                    "shift": shift,
                    "out_of_range": np.mean((new < old.min()) | (new > old.max())),
                    "moved": bool(
                        abs(shift) > _LEAST_SHIFT and chance < _FALSE_ALARM / len(training.inputs)
                    ),
                }
            )
    return (
        pl.DataFrame(rows, _MOVED)
        .fill_nan(None)
        .sort(pl.col("shift").abs(), descending=True, nulls_last=True)
    )


def moved_constants(constants: Constants, later: Matrix, rows: Integers) -> pl.DataFrame:
    """Like `moved_inputs`, for what never varied in training and does in these rows."""
    found = []
    for quantity in later.recorded():
        if (usual := constants.get(quantity.name)) is None:
            continue
        column = later.inputs[quantity.name].gather(rows)
        if (other := differs(column, usual).drop_nulls()).any():
            share = other.to_numpy().mean()
            name, old, new = (
                (f"{quantity.name} = {usual}", 1.0, 1 - share)
                if quantity.is_text
                else (quantity.name, usual, column.mean())
            )
            found.append((name, quantity.unit, old, new, None, share, True))
    return pl.DataFrame(found, _MOVED, orient="row")


def _alarm(
    errors: Floats, heats: Integers, before: Floats, before_heats: Integers, level: float
) -> str | None:
    if not len(before) or not before.std():
        return None
    # One mistyped result is no drift.
    reach = 4 * np.sqrt(np.mean(before**2))
    errors, before = np.clip(errors, -reach, reach), np.clip(before, -reach, reach)
    new, old = heat_means(errors, heats), heat_means(before, before_heats)
    if abs(new.mean()) > _LEAST_BIAS * before.std() and _p_value(new, old) < level:
        return "bias"
    new, old = heat_means(abs(errors), heats), heat_means(abs(before), before_heats)
    if new.mean() > _LEAST_GROWTH * old.mean() and _p_value(new, old) < 2 * level:
        return "error"
    return None


def _p_value(new: Floats, old: Floats) -> float:
    """Two-sided, for equal means. A lucky, narrow handful of heats counts as no narrower than
    the old ones."""
    fewest = min(len(new), len(old))
    if len(new) < LEAST_HEATS or fewest < 2:
        return 1.0
    variance = max(new.var(ddof=1), old.var(ddof=1)) / len(new) + old.var(ddof=1) / len(old)
    if not variance:
        return float(new.mean() == old.mean())
    return float(2 * stdtr(fewest - 1, -abs(new.mean() - old.mean()) / np.sqrt(variance)))


def _parts(heats: Integers, samples: pl.DataFrame) -> Iterator[tuple[str, str, Mask]]:
    """The scope, label and samples of each part. Heats without a time count in order of loading."""
    order = samples.with_columns(group=heats).sort("time", "sample_id", nulls_last=True)
    oldest_first = order["group"].unique(maintain_order=True).to_numpy()
    yield "all", "all later heats", np.ones(len(heats), dtype=bool)
    for count in _NEWEST:
        if len(oldest_first) >= 1.5 * count:
            yield "newest", f"newest {count} heats", np.isin(heats, oldest_first[-count:])
    if (periods := min(len(oldest_first) // _PERIOD_HEATS, _MOST_PERIODS)) > 1:
        for number, period in enumerate(np.array_split(oldest_first, periods), 1):
            members = np.isin(heats, period)
            days = samples["time"].filter(members).drop_nulls().dt.date().sort()
            span = f": {days[0]} to {days[-1]}" if len(days) else ""
            yield "period", f"period {number}{span}", members
    if samples["grade"].n_unique() > 1:
        for grade in samples["grade"].drop_nulls().unique().sort():
            yield "grade", grade, samples["grade"].eq_missing(grade).to_numpy()
