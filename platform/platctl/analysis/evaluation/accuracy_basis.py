"""What a model's reported accuracy can say about heats that are still to come."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from platctl.analysis.plant_words import PlantWords
from platctl.datasets.matrix import days
from platctl.numerics.grades_and_time.periods import are_dated, heat_times
from platctl.numerics.grades_and_time.timeline import without_strays
from platctl.registry.model import Model


@dataclass(frozen=True)
class Basis:
    kind: Literal["later_heats", "mixed_heats", "independent_heats"]
    text: str
    remedy: str = ""


def accuracy_basis(model: Model, split: str, samples: pl.DataFrame) -> Basis:
    """`split` is the request's, and `samples` are those of the model's dataset."""
    samples = samples.drop_nulls("split")
    heats = f"{PlantWords.of(samples).steel}s"
    if split == "time":
        first = samples.filter(split="verification")["time"].dt.date().min()
        text = (
            f"The verification {heats} are the newest, from {first!s} on, and were predicted from"
            f" the earlier ones. Theirs is the accuracy to expect on coming {heats}."
        )
        if model.verification_digest:
            text += " The model has then learned from them too."
        return Basis("later_heats", text + _without_times(samples, heats))
    if are_dated(days(samples["time"]), samples["heat_group"].to_numpy()):
        return Basis(
            "mixed_heats",
            f"The model was tested on {heats} of the period that it learned from, and coming ones"
            " may be harder to predict." + _without_times(samples, heats),
            "`split='time'` tests on the newest.",
        )
    return Basis(
        "independent_heats",
        f"The order of the {heats} is unknown, so all figures assume that they are independent."
        " Campaigns or a moving level would make errors larger, and verdicts less sure, than"
        " shown.",
        "If the records have times, load them with `time=`.",
    )


def _without_times(samples: pl.DataFrame, heats: str) -> str:
    groups = samples["heat_group"].to_numpy()
    times = days(samples["time"])
    undated = np.isnan(heat_times(without_strays(times, groups), groups))
    if not are_dated(times, groups) or not undated.any():
        return ""
    return (
        f" For {undated.sum():,} of the {len(undated):,} {heats} the time is missing, or lies far"
        " past all others, so their place in time is guessed."
    )
