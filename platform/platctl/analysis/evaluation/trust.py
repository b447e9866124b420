"""Whether to trust the model, property by property."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import polars as pl

from platctl.analysis.evaluation.skill import deciding_metrics, skilled_properties
from platctl.datasets.table import Variable
from platctl.numerics.factors import normal_factor
from platctl.plant.text import counted, number
from platctl.registry.intervals import heats_needed

Row = Mapping[str, Any]

LEVEL = 0.9
SPLITS = {
    "verification": "verification",
    "cross_validation": "cross-validation",
    "calibration": "calibration",
    "training": "training",
}
_FEW_HEATS = 30
_FEW_VERIFICATION_HEATS = 5
_SMALL_GAIN = 0.1
_LUCK = 1.25
_LOW_R2 = 0.5
_RIDGE_MARGIN = 1.05


class Trust(StrEnum):
    USABLE = "Usable"
    CARE = "Use with care"
    NONE = "Do not use"


@dataclass(frozen=True)
class Judgement:
    output: Variable
    figures: Row | None  # the held-out metrics to quote
    trust: Trust
    reasons: list[str]


def judge(
    output: Variable,
    metrics: pl.DataFrame,
    near_copies: Sequence[tuple[str, str, float]] = (),
    graded: bool = False,
) -> Judgement:
    splits = {row["split"]: row for row in metrics.filter(property=output.name).to_dicts()}
    inner = next(deciding_metrics(metrics).filter(property=output.name).iter_rows(named=True), None)
    verified = splits.get("verification")
    enough = verified and verified["heats"] >= _FEW_VERIFICATION_HEATS
    figures = verified if enough else inner or verified
    mean = "the grade mean" if graded else "the mean"
    if output.low == output.high:
        reason = f"It is {output.low:g} in every training sample, so there is nothing to learn."
        return Judgement(output, figures, Trust.NONE, [reason])
    if inner is None or figures is None:
        reason = "No held-out training heat has a result, so the model is untested."
        return Judgement(output, figures, Trust.NONE, [reason])
    doubts = [
        *(
            f"The input {name} alone nearly predicts it (r = {r:.2f}): is that known"
            " before the test?"
            for name, copied, r in near_copies
            if copied == output.name
        ),
        *_thin_data(inner, splits["training"]["heats"]),
        *_interval_doubts(figures),
    ]
    if output.name not in skilled_properties(metrics):
        reason = f"No better than the mean{' of its grade' * graded}, once chance is allowed for."
        return Judgement(output, figures, Trust.NONE, [reason, *doubts])
    doubts = [*_accuracy_doubts(figures, mean), *doubts]
    if figures["heats"] < _FEW_HEATS and inner["mae"] > _LUCK * figures["mae"]:
        doubts.append(
            f"So few verification heats may flatter it: {SPLITS[inner['split']]} gives an error of"
            f" {number(inner['mae'])}."
        )
    if doubts:
        return Judgement(output, figures, Trust.CARE, doubts)
    return Judgement(
        output, figures, Trust.USABLE, [f"{_gain(figures):.0%} less error than {mean}."]
    )


def coverage_margin(heats: int) -> float:
    """How far chance moves the coverage of a sound interval on so many heats, 19 times in 20."""
    return normal_factor(0.95) * math.sqrt(LEVEL * (1 - LEVEL) / heats)


def _gain(figures: Row) -> float:
    guess = figures["grade_mean_mae"]
    return float(1 - figures["mae"] / guess) if guess else 0.0


def _accuracy_doubts(figures: Row, mean: str) -> list[str]:
    gain, doubts = _gain(figures), []
    if gain < 0.005:
        doubts.append(f"Better than {mean} on training heats, but not on the verification heats.")
    elif gain < _SMALL_GAIN:
        doubts.append(f"Only {gain:.0%} less error than {mean}.")
    if figures["r2"] is not None and figures["r2"] < _LOW_R2:
        doubts.append(f"It explains only {max(figures['r2'], 0):.0%} of the variance.")
    if figures["mae"] > _RIDGE_MARGIN * figures["ridge_mae"]:
        doubts.append(f"Ridge regression errs less ({number(figures['ridge_mae'])}).")
    return doubts


def _thin_data(inner: Row, heats: int) -> list[str]:
    doubts = [f"Thin data: {counted(heats, 'training heat')}."] if heats < _FEW_HEATS else []
    if inner["heats"] < heats_needed(LEVEL):
        doubts.append(
            f"Its 90% interval is unbounded: that needs {heats_needed(LEVEL)} held-out heats,"
            f" and there are {inner['heats']}."
        )
    return doubts


def _interval_doubts(figures: Row) -> list[str]:
    coverage = figures["coverage"]
    if coverage is None or coverage >= LEVEL - coverage_margin(figures["heats"]):
        return []
    return [f"Its 90% interval is too narrow: it held {coverage:.0%} of the results."]
