"""What a model's errors say of it, in the words that every front end shows.

`judge_accuracy` says which properties it has learned. `judge_trust` weighs each one's weaknesses.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

import polars as pl

from platctl.analysis.evaluation.accuracy import near_copies
from platctl.analysis.evaluation.accuracy_basis import Basis
from platctl.analysis.evaluation.skill import deciding_metrics, skilled_properties
from platctl.analysis.plant_words import PlantWords
from platctl.datasets.table import Edge, Table, Variable
from platctl.errors import listing
from platctl.notebook import as_html
from platctl.numerics.factors import normal_factor
from platctl.plant.text import counted, number
from platctl.registry.uncertainty.intervals import heats_needed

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
_FEW_SETS = 100
_SMALL_GAIN = 0.1
_LUCK = 1.25
_LOW_R2 = 0.5
_RIDGE_MARGIN = 1.05
_DO_NOT_ACT = "Do not act on those predictions or influences."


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


@dataclass(frozen=True)
class AccuracyVerdict:
    """One statement about some properties. `kind` is for programs, and `text` for people."""

    kind: Literal[
        "skill", "no_skill", "untested", "no_interval", "wild_result", "bounds", "only_passes"
    ]
    properties: tuple[str, ...]
    text: str

    @property
    def is_warning(self) -> bool:
        return self.kind != "skill"


class AccuracyVerdicts(list[AccuracyVerdict]):
    """`words` tells whether the model's data have heats and grades to speak of, and `basis` what
    its figures say about coming heats. `lab_floor` tells what that is, if there is one."""

    def __init__(self, words: PlantWords, basis: Basis, lab_floor: str = "") -> None:
        self.words, self.basis, self.lab_floor = words, basis, lab_floor

    def _repr_html_(self) -> str:
        rows = [(name, each.kind) for each in self for name in each.properties]
        table = pl.DataFrame(rows, schema=["property", "verdict"], orient="row")
        return as_html(table, (each.text for each in (self.basis, *self)))


def judge_accuracy(metrics: pl.DataFrame, words: PlantWords, basis: Basis) -> AccuracyVerdicts:
    judged, verdicts = (
        deciding_metrics(metrics),
        AccuracyVerdicts(words, basis, lab_floor_text(metrics)),
    )
    if better := tuple(skilled_properties(metrics)):
        text = f"Better than the mean for {listing(better, 99)}."
        verdicts.append(AccuracyVerdict("skill", better, text))
    if weak := tuple(name for name in judged["property"] if name not in better):
        text = (
            f"The model is no better than the mean for {listing(weak, 99)}: any advantage that it"
            f" shows could be chance. {_DO_NOT_ACT}"
        )
        verdicts.append(AccuracyVerdict("no_skill", weak, text))
    if untested := tuple(sorted(set(metrics["property"]) - set(judged["property"]))):
        text = (
            f"No held-out training {words.heat} has {listing(untested, 99)}, so there is no"
            f" interval and no verdict. {_DO_NOT_ACT}"
        )
        verdicts.append(AccuracyVerdict("untested", untested, text))
    for name, heats, split in judged["property", "heats", "split"].iter_rows():
        if _is_unbounded(heats):
            kind = "calibration" if split == "calibration" else "training"
            text = (
                f"{name} has no finite 90% interval: that needs {heats_needed(LEVEL)} {kind}"
                f" {words.heat}s, and it has {heats}."
            )
            verdicts.append(AccuracyVerdict("no_interval", (name,), text))
    wild = metrics.filter(pl.col("wild_results") > 0, pl.col("split") != "training")
    if count := int(wild["wild_results"].sum()):
        names = tuple(wild["property"].unique(maintain_order=True))
        text = (
            f"R² leaves out {counted(count, 'wild result')} of {listing(names, 99)}, which would"
            " decide it alone; the errors leave out none. `platctl.suspects()` lists such results."
        )
        verdicts.append(AccuracyVerdict("wild_result", names, text))
    return verdicts


def lab_floor_text(metrics: pl.DataFrame) -> str:
    """What the lab floor is and how sure, or nothing where no property has one."""
    if not (sets := metrics.drop_nulls("replicate_mae")["replicates"].sort().to_list()):
        return ""
    fewest = f"{sets[0]:,} to " * (sets[0] < sets[-1])
    rough = f" Under {_FEW_SETS} sets it is rough, and may even exceed the model's error."
    return (
        "The lab floor is the error that a perfect model would have, estimated from the scatter"
        f" within {fewest}{sets[-1]:,} sets of tests with equal inputs."
    ) + (rough if sets[0] < _FEW_SETS else "")


def judge_trust(metrics: pl.DataFrame, training: Table, samples: pl.DataFrame) -> list[Judgement]:
    """A judgement of each property. `samples` are those of the model's dataset."""
    copies, words = near_copies(training), PlantWords.of(samples[training.rows])
    return [judge(output, metrics, words, copies, training.edges) for output in training.properties]


def trust_table(judgements: Sequence[Judgement]) -> pl.DataFrame:
    rows = [
        (j.output.name, j.trust.value, " ".join(j.reasons), j.figures and j.figures["split"])
        for j in judgements
    ]
    schema = dict.fromkeys(("property", "trust", "reasons", "split"), pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row")


def judge(
    output: Variable,
    metrics: pl.DataFrame,
    words: PlantWords,
    copies: Sequence[tuple[str, str, float]] = (),
    edges: Sequence[Edge] = (),
) -> Judgement:
    metrics = metrics.filter(property=output.name)
    splits = {row["split"]: row for row in metrics.to_dicts()}
    inner = next(deciding_metrics(metrics).iter_rows(named=True), None)
    figures = quoted_figures(inner, splits.get("verification"))
    if output.low == output.high:
        reason = f"It is {output.low:g} in every training sample, so there is nothing to learn."
        return Judgement(output, figures, Trust.NONE, [reason])
    if inner is None or figures is None:
        reason = f"No held-out training {words.heat} has a result, so the model is untested."
        return Judgement(output, figures, Trust.NONE, [reason])
    doubts = [
        f"The input {name} alone nearly predicts it (r = {r:.2f}): is that known before the test?"
        for name, copied, r in copies
        if copied == output.name
    ]
    if any(edge.property == output.name for edge in edges):
        doubts.append("Failed tests seem to be missing from the data.")
    if (inner.get("bounds") or 0) > inner["samples"]:
        doubts.append("Most of its results are bounds, which these figures do not count.")
    doubts += _data_doubts(figures, inner, splits["training"]["heats"], words.heat)
    if not skilled_properties(metrics):
        grade = " of its grade" * words.graded
        reason = f"No better than the mean{grade}, once chance is allowed for."
        return Judgement(output, figures, Trust.NONE, [reason, *doubts])
    doubts = [*_accuracy_doubts(figures, f"the {words.mean}"), *doubts]
    if figures["heats"] < _FEW_HEATS and inner["mae"] > _LUCK * figures["mae"]:
        doubts.append(
            f"So few verification {words.heat}s may flatter it: {SPLITS[inner['split']]} gives an"
            f" error of {number(inner['mae'])}."
        )
    praise = [f"{_gain(figures):.0%} less error than the {words.mean}."]
    return Judgement(output, figures, Trust.CARE if doubts else Trust.USABLE, doubts or praise)


def quoted_figures(inner: Row | None, verified: Row | None) -> Row | None:
    """A property's verification figures, unless too few heats are behind them."""
    enough = verified and verified["heats"] >= _FEW_VERIFICATION_HEATS
    return verified if enough else inner or verified


def coverage_margin(heats: int) -> float:
    """How far chance moves the coverage of a sound interval on so many heats, 19 times in 20."""
    return normal_factor(0.95) * math.sqrt(LEVEL * (1 - LEVEL) / heats)


def _gain(figures: Row) -> float:
    guess = figures["grade_mean_mae"]
    return float(1 - figures["mae"] / guess) if guess else 0.0


def _accuracy_doubts(figures: Row, mean: str) -> list[str]:
    gain, doubts = _gain(figures), []
    if gain < 0.005:
        doubts.append(f"Better than {mean} on training samples, but not in verification.")
    elif gain < _SMALL_GAIN:
        doubts.append(f"Only {gain:.0%} less error than {mean}.")
    if figures["r2"] is not None and figures["r2"] < _LOW_R2:
        doubts.append(f"It explains only {max(figures['r2'], 0):.0%} of the variance.")
    if figures["mae"] > _RIDGE_MARGIN * figures["ridge_mae"]:
        doubts.append(f"Ridge regression errs less ({number(figures['ridge_mae'])}).")
    return doubts


def _data_doubts(figures: Row, inner: Row, heats: int, heat: str) -> list[str]:
    doubts = [f"Thin data: {counted(heats, f'training {heat}')}."] if heats < _FEW_HEATS else []
    if _is_unbounded(inner["heats"]):
        doubts.append(
            f"Its 90% interval is unbounded: that needs {heats_needed(LEVEL)} held-out {heat}s,"
            f" and there are {inner['heats']}."
        )
    coverage = figures["coverage"]
    if coverage is not None and coverage < LEVEL - coverage_margin(figures["heats"]):
        doubts.append(f"Its 90% interval is too narrow: it held {coverage:.0%} of the results.")
    return doubts


def _is_unbounded(held_out_heats: int) -> bool:
    return held_out_heats < heats_needed(LEVEL)
