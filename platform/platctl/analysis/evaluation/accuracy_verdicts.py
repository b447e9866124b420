"""What a model's errors say of it, in the words that every front end shows."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

from platctl.analysis.evaluation.skill import deciding_metrics, skilled_properties
from platctl.errors import listing
from platctl.notebook import as_html
from platctl.registry.intervals import heats_needed

_DO_NOT_ACT = "Do not act on those predictions or influences."


@dataclass(frozen=True)
class AccuracyVerdict:
    """One statement about some properties. `kind` is for programs, and `text` for people."""

    kind: Literal["skill", "no_skill", "untested", "no_interval"]
    properties: tuple[str, ...]
    text: str

    @property
    def is_warning(self) -> bool:
        return self.kind != "skill"


class AccuracyVerdicts(list[AccuracyVerdict]):
    def _repr_html_(self) -> str:
        rows = [(name, each.kind) for each in self for name in each.properties]
        table = pl.DataFrame(rows, schema=["property", "verdict"], orient="row")
        return as_html(table, (each.text for each in self))


def judge_accuracy(metrics: pl.DataFrame) -> AccuracyVerdicts:
    judged, verdicts = deciding_metrics(metrics), AccuracyVerdicts()
    if better := tuple(skilled_properties(metrics)):
        text = f"Better than the mean for {listing(better, 99)}."
        verdicts.append(AccuracyVerdict("skill", better, text))
    if weak := tuple(name for name in judged["property"] if name not in better):
        text = (
            f"The model is no better than the mean for {listing(weak, 99)}: its gain, resampled by"
            f" heat, does not exclude zero. {_DO_NOT_ACT}"
        )
        verdicts.append(AccuracyVerdict("no_skill", weak, text))
    if untested := tuple(sorted(set(metrics["property"]) - set(judged["property"]))):
        text = (
            f"No held-out training heat has {listing(untested, 99)}, so there is no interval and"
            f" no verdict. {_DO_NOT_ACT}"
        )
        verdicts.append(AccuracyVerdict("untested", untested, text))
    needed = heats_needed(0.9)
    for name, heats, split in judged["property", "heats", "split"].iter_rows():
        if heats < needed:
            kind = "calibration" if split == "calibration" else "training"
            text = (
                f"{name} has no finite 90% interval: that needs {needed} {kind} heats, and it has"
                f" {heats}."
            )
            verdicts.append(AccuracyVerdict("no_interval", (name,), text))
    return verdicts
