"""All that a report says about one model."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from platctl.datasets.freezing.summary import Summary
from platctl.datasets.table import Floats, Variable
from platctl.registry.model import Model
from platctl.registry.records import ModelRecord
from platctl.store.models.searches import Trial


@dataclass(frozen=True)
class WhatIf:
    """A sweep's curves, with the data around them."""

    output: Variable
    moved: tuple[Variable, ...]  # one input for curves, two for a map, none for a line
    curves: pl.DataFrame  # point, position, predicted, low, high, extrapolation
    names: list[str]  # of the samples that it starts from
    bases: Floats  # (names, moved): those samples' own values
    seen: Floats  # (training samples, moved)

    @property
    def bounded(self) -> bool:
        return bool(self.curves["low"].count() and self.curves["high"].count())


@dataclass(frozen=True)
class Search:
    trials: list[Trial]
    curves: pl.DataFrame  # trial, split, epoch, rms_error, max_relative_error
    chosen: int  # the number of the trial whose settings the model has

    def varied(self, trial: Trial) -> dict[str, Any]:
        """The trial's settings, without those that all trials share."""
        return {
            name: value
            for name, value in trial.settings.items()
            if any(other.settings.get(name) != value for other in self.trials)
        }


@dataclass(frozen=True)
class Memo:
    record: ModelRecord
    model: Model
    descriptions: dict[str, str]  # of the properties
    dataset: Summary
    metrics: pl.DataFrame
    held_out: pl.DataFrame  # each held-out result, with its sample's keys, grade and time
    near_copies: list[tuple[str, str, float]]  # input, property, correlation
    convergence: pl.DataFrame
    search: Search | None
    rankings: dict[str, pl.DataFrame]  # by method, for those that are stored
    centre: str  # the name of the sample that swings start from
    what_ifs: dict[str, list[WhatIf]]  # by property
    loads: pl.DataFrame  # those that gave the dataset a value
    later_loads: int
