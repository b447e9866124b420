"""How well a model predicts: its errors, the baselines' errors, and the lab's own scatter."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from platctl.analysis.evaluation.baselines import constant_guesses, grade_mean, ridge
from platctl.datasets.hidden_results.restoring import expected_results, likely_results
from platctl.datasets.matrix import may_be_repeats
from platctl.datasets.table import Fold, Table, Variable, subset
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import bootstrap_mean, deviations
from platctl.numerics.correlation import correlations, ranks
from platctl.numerics.grades_and_time.periods import are_dated
from platctl.numerics.threads import one_blas_thread
from platctl.plant.names import is_chemistry
from platctl.progress import Progress, silent
from platctl.registry.model import Fit, HeldOut
from platctl.registry.predictor import Predictor

GAIN_LEVEL = 0.99
_LEAST_REPLICATES = 5
# A wild result misses by so many times the others' RMS error, and has such a share of all squares.
_WILD_MISS, _WILD_SHARE = 8.0, 0.2
_RESULTS_PER_WILD, _MOST_WILD = 20, 3


@dataclass(frozen=True)
class Evidence:
    metrics: pl.DataFrame  # a row for each property and split
    held_out: pl.DataFrame  # a row for each held-out result


def evaluate(
    fit: Fit,
    training: Table,
    verification: Table | None,
    folds: list[Fold],
    samples: pl.DataFrame,
    progress: Progress = silent,
) -> Evidence:
    """`samples` describes the rows of the dataset's matrix.

    One fold is no cross-validation: the model learned from its `learn`, and calibrated on the rest.
    """
    grades = samples["grade"].rank("dense").fill_null(0).to_numpy().astype(np.int64)
    predictor = Predictor(fit.verified or fit.model).unchecked()

    def predicted(table: Table) -> HeldOut:
        prediction = predictor.predict(table.x, standing=predictor.standing_in(table))
        return HeldOut(prediction.value, prediction.low, prediction.high)

    out_of_fold = np.full((4, *training.y.shape), np.nan)
    for done, fold in enumerate(folds):
        progress("Verifying", done, len(folds) + 1)
        at = np.searchsorted(training.rows, fold.test.rows)
        out_of_fold[:, at] = _baselines(expected_results(fold.learn), fold.test, grades)
    progress("Verifying", len(folds), len(folds) + 1)
    learned, inner = (
        (training, "cross_validation") if folds[1:] else (folds[0].learn, "calibration")
    )
    restored = expected_results(learned)
    splits = {
        "training": (learned, predicted(learned), _baselines(restored, learned, grades)),
        inner: (training, fit.held_out, out_of_fold),
    }
    if verification:
        baselines = _baselines(restored, verification, grades)
        splits["verification"] = verification, predicted(verification), baselines
    replicates, vague = (
        samples[key].to_numpy()[training.rows] for key in ("replicate_group", "billet_mean")
    )
    hidden = {split: _hidden(table, guess) for split, (table, guess, _) in splits.items()}
    metrics, held_out = [], []
    for column, variable in enumerate(training.properties):
        progress("Scoring each property", column, len(training.properties))
        floor, sets = replicate_error(training.y[:, column], replicates, vague)
        for split, (table, guess, baselines) in splits.items():
            results = pl.DataFrame(
                {
                    "sample_id": samples["sample_id"].gather(table.rows),
                    "property": variable.name,
                    "split": split,
                    "measured": table.y[:, column],
                    "predicted": guess.value[:, column],
                    "low": guess.low[:, column],
                    "high": guess.high[:, column],
                }
            )
            known = ~np.isnan(table.y[:, column] + guess.value[:, column])
            if known.any():
                results = results.filter(known)
                own = subset(replace(table, x=table.x[:, :0]), known)
                scores = _scores(results, baselines[:, known, column], own, variable)
                scores |= hidden[split][column]
                metrics.append(
                    scores | {"split": split, "replicate_mae": floor, "replicates": sets}
                )
                held_out.append(results.clear() if split == "training" else results)
    return Evidence(pl.DataFrame(metrics), pl.concat(held_out))


def replicate_error(results: Floats, groups: Integers, billet_mean: Mask) -> tuple[float, int]:
    """The mean absolute error that a perfect model would have, judged by tests with equal inputs,
    and the number of such sets of tests."""
    known = ~np.isnan(results)
    known[known] = may_be_repeats(groups[known], billet_mean[known], _LEAST_REPLICATES)
    _, position, counts = np.unique(groups[known], return_inverse=True, return_counts=True)
    sets = int((counts > 1).sum())
    if sets < _LEAST_REPLICATES:
        return np.nan, sets
    apart = deviations(results[known], position)
    repeated = counts[position] > 1
    size = counts[position][repeated]
    # A result lies closer to the mean of its own few tests than to the true value.
    return float(np.mean(abs(apart[repeated]) * np.sqrt(size / (size - 1)))), sets


def wild_results(errors: Floats) -> Mask:
    """The few results, if any, that would decide R² alone, as a mixed-up specimen does."""
    order = np.argsort(-np.abs(errors), kind="stable")
    squares, wild = errors[order] ** 2, np.zeros(len(errors), dtype=bool)
    for count in range(1, min(len(errors) // _RESULTS_PER_WILD, _MOST_WILD) + 1):
        least, rest = squares[count - 1], squares[count:]
        if least > max(_WILD_MISS**2 * rest.mean(), _WILD_SHARE * (least + rest.sum())):
            wild[order[:count]] = True
    return wild


def near_copies(table: Table) -> list[tuple[str, str, float]]:
    """Inputs that nearly predict a property alone, as one measured on the test piece would.

    Chemistry is known before the test, so it is named only when it is all but the property.
    """
    plain, ranked = correlations(table.x, table.y), correlations(ranks(table.x), ranks(table.y))
    strength = np.maximum(abs(plain), abs(ranked))
    limits = [0.99 if is_chemistry(v.name, v.step) else 0.9 for v in table.inputs]
    return [
        (table.inputs[row].name, table.properties[column].name, float(strength[row, column]))
        for row, column in np.argwhere(strength >= np.array(limits)[:, None])
    ]


def _hidden(table: Table, guess: HeldOut) -> list[dict[str, object]]:
    """For each property: how many results are bounds, and the error if none were hidden."""
    errors = abs(likely_results(table, guess.value).y - guess.value)
    found: list[dict[str, object]] = []
    for bounded, column in zip(table.bounded.T, errors.T, strict=True):
        known = column[~np.isnan(column)]
        estimate = known.mean() if len(known) and (table.cuts or bounded.any()) else np.nan
        found.append({"bounds": int(bounded.sum()), "estimated_mae": estimate})
    return found


def _baselines(learn: Table, test: Table, grades: Integers) -> Floats:
    """(4, samples, properties): ridge, then the guesses that use no input."""
    mean, median = (np.broadcast_to(guess, test.y.shape) for guess in constant_guesses(learn))
    with one_blas_thread():
        return np.stack([ridge(learn, test), grade_mean(learn, test, grades), mean, median])


def _gain(errors: Floats, of_guesses: Floats, table: Table) -> tuple[float, float, float]:
    """The gain and its interval, from signed errors.

    It is against the best guess that uses no input, so that merely being a median is no gain. A
    restless level can hide it, and the errors are then compared within each run of heats.
    """
    guessed, stretches = np.where(np.isnan(of_guesses), errors, of_guesses), table.stretches

    def against_best(errors: Floats, guessed: Floats) -> tuple[float, float, float]:
        gains = min(abs(guessed), key=np.mean) - abs(errors)
        return float(gains.mean()), *bootstrap_mean(gains, stretches, GAIN_LEVEL)

    plain = against_best(errors, guessed)
    if plain[1] > 0 or not are_dated(table.times, table.heats):
        return plain
    own, *others = (deviations(each, stretches) for each in (errors, *guessed))
    within = against_best(own, np.array(others))
    return within if within[1] > 0 else plain


def _scores(
    results: pl.DataFrame, baselines: Floats, table: Table, variable: Variable
) -> dict[str, object]:
    measured, predicted, low, high = results["measured", "predicted", "low", "high"].to_numpy().T
    errors, of_baselines = abs(predicted - measured), abs(baselines - measured)
    of_baselines = np.where(np.isnan(of_baselines), errors, of_baselines)
    gain, gain_low, gain_high = _gain(predicted - measured, baselines[1:] - measured, table)
    bounded, span = np.isfinite(high - low), variable.high - variable.low
    inside = (low <= measured) & (measured <= high)
    tame = ~wild_results(errors)
    spread = measured[tame].var() if np.ptp(measured[tame]) else np.nan
    return {
        "property": variable.name,
        "unit": variable.unit,
        "samples": len(measured),
        "heats": len(np.unique(table.heats)),
        "mae": errors.mean(),
        "rmse": np.sqrt(np.mean(errors**2)),
        "r2": 1 - np.mean(errors[tame] ** 2) / spread,
        "max_relative_error": errors.max() / span if span else np.nan,
        "coverage": inside[bounded].mean() if bounded.any() else np.nan,
        "ridge_mae": of_baselines[0].mean(),
        "grade_mean_mae": of_baselines[1].mean(),
        "gain": gain,
        "gain_low": gain_low,
        "gain_high": gain_high,
        "wild_results": int((~tame).sum()),
    }
