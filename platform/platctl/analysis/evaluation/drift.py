"""Whether a model still errs as it did on its own held-out heats, and which inputs have moved.

Every test counts heats, not samples, and compares errors in units of the model's local scale.
Where the earlier heats have times, it allows for the campaigns that they show.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from platctl.analysis.evaluation.campaigns import Campaigns
from platctl.analysis.evaluation.error_tests import LEAST_HEATS, Errors, ErrorTests, places
from platctl.analysis.forecast.constant_inputs import Constants, differs
from platctl.datasets.matrix import Matrix
from platctl.datasets.table import Table
from platctl.numerics.arrays import Integers, Mask
from platctl.numerics.by_heat import heat_means
from platctl.numerics.grades_and_time.periods import are_dated
from platctl.registry.predictor import Predictor

# The chance of a false alarm in one check: from the bias of all later heats and of the newest,
# which campaigns make the hardest to see, and from all other tests together.
_FALSE_BIAS, _FALSE_ALARM = {"all": 0.01, "newest": 0.001}, 0.002
_FALSE_MOVE = 0.01
_LEAST_SHIFT = 0.3  # of an input's standard deviation; with enough heats any is significant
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


def drift(
    predictor: Predictor, learned: Table, later: Table, samples: pl.DataFrame
) -> pl.DataFrame:
    """Bias, error and coverage of each property: overall, lately, by period and by grade.

    `learned` has the heats of the model's held-out errors, and `samples` describes the rows of
    `later`. `drift` is `bias` or `error` where a test alarms. A grade that the model never saw is
    expected to be off: it is shown on its own, and not tested.
    """
    prediction = predictor.predict(later.x, standing=predictor.standing_in(later))
    model, unseen = predictor.model, predictor.model.unseen(later.grades)
    parts = list(_parts(later, samples, unseen))
    level = _FALSE_ALARM / (2 * sum(part[0] != "period" for part in parts) * len(later.properties))
    all_errors = later.y - prediction.value
    judged = ~np.isnan(all_errors) & ~unseen[:, None]
    olds = [Errors.held_out(model, column, learned) for column in range(len(later.properties))]
    tested = {}
    for column, old in enumerate(olds):
        if old.can_be_tested and judged[:, column].any():
            figures = all_errors[:, column], prediction.scale[:, column]
            new = Errors.later(model, column, later, *figures).where(judged[:, column])
            tested[column] = ErrorTests(model, column, old, new)
    # A property without campaigns shows its bias plainly, and needs little of the allowance.
    needs = {at: each.inflation for at, each in tested.items()}
    rows = []
    for column, variable in enumerate(later.properties):
        measured, scale = later.y[:, column], prediction.scale[:, column]
        low, high = prediction.low[:, column], prediction.high[:, column]
        errors, before = all_errors[:, column], olds[column].missed
        for scope, label, members in parts:
            if not (at := members & ~np.isnan(errors)).any():
                continue
            alarm = None
            if column in tested and scope != "period":
                tests, own = tested[column], members[judged[:, column]]
                of_bias = _FALSE_BIAS.get(scope, 0) * needs[column] / sum(needs.values())
                if tests.leans(own, max(of_bias, level)) or (
                    scope == "grade" and tests.stands_apart(own, level)
                ):
                    alarm = "bias"
                elif tests.has_grown(own, level):
                    alarm = "error"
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
                    "expected_mae": abs(before).mean() * scale[at].mean() if len(before) else None,
                    "unit": variable.unit,
                    "coverage": inside.mean() if np.isfinite(low[at]).all() else None,
                    "drift": alarm,
                }
            )
    return pl.DataFrame(rows, infer_schema_length=None, schema_overrides={"drift": pl.String})


def moved_inputs(training: Table, later: Table) -> pl.DataFrame:
    """Each input's shift in training standard deviations, largest first; a text, by level."""
    rows, dated = [], are_dated(training.times, training.heats)
    old_places, new_places = places(training), places(later)
    for variable, before, after in zip(training.inputs, training.x.T, later.x.T, strict=True):
        levels = [
            (f"{variable.name} = {level}", 1.0 * (before == code), 1.0 * (after == code))
            for code, level in enumerate(variable.levels)
        ]
        for name, old, new in levels or [(variable.name, before, after)]:
            shift = (new.mean() - old.mean()) / old.std() if old.std() else np.nan
            moved = abs(shift) > _LEAST_SHIFT and new_places.max() + 1 >= LEAST_HEATS
            if moved:
                past = Campaigns(heat_means(old, old_places), dated)
                evenly = np.full(len(past.series), 1 / len(past.series))
                chance = past.p_value(heat_means(new, new_places), [evenly])
                moved = chance < _FALSE_MOVE / len(training.inputs)
            rows.append(
                {
                    "parameter": name,
                    "unit": variable.unit,
                    "training_mean": old.mean(),
                    "later_mean": new.mean(),
                    "shift": shift,
                    "out_of_range": np.mean((new < old.min()) | (new > old.max())),
                    "moved": bool(moved),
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


def _parts(later: Table, samples: pl.DataFrame, unseen: Mask) -> Iterator[tuple[str, str, Mask]]:
    """The scope, label and samples of each part."""
    place = np.where(unseen, -1, places(later))
    oldest_first = np.unique(place[~unseen])
    yield "all", "all later heats" + " of known grades" * bool(unseen.any()), ~unseen
    for count in _NEWEST:
        if len(oldest_first) >= 1.5 * count:
            yield "newest", f"newest {count} heats", np.isin(place, oldest_first[-count:])
    if (periods := min(len(oldest_first) // _PERIOD_HEATS, _MOST_PERIODS)) > 1:
        for number, period in enumerate(np.array_split(oldest_first, periods), 1):
            members = np.isin(place, period)
            days = samples["time"].filter(members).drop_nulls().dt.date().sort()
            span = f": {days[0]} to {days[-1]}" if len(days) else ""
            yield "period", f"period {number}{span}", members
    if samples["grade"].n_unique() > 1 or unseen.any():
        for grade in samples["grade"].drop_nulls().unique().sort():
            yield "grade", grade, samples["grade"].eq_missing(grade).to_numpy()
