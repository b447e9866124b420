"""One trial of a search: fit on some training heats, and score on the others."""

import os
import platform
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from platctl.datasets.table import Fold
from platctl.numerics.arrays import Floats
from platctl.progress import Progress
from platctl.registry.predictor import Predictor
from platctl.training.recipes import Diverged, Recipe


@dataclass(frozen=True)
class Outcome:
    score: float | None  # None where the fit diverged
    curve: pl.DataFrame  # the splits are training and inner
    seconds: float
    worker: str


@dataclass(frozen=True)
class Problem:
    """All that a trial needs, and none of the verification heats."""

    recipe: Recipe
    inner: Fold
    rounds: list[Fold]  # what the recipe calibrates on
    seed: int

    def run(self, settings: dict[str, Any], progress: Progress) -> Outcome:
        learn, test, started = self.inner.learn, self.inner.test, time.monotonic()
        try:
            fit = self.recipe.fit(learn, self.rounds, test, settings, self.seed, progress)
            predictor = Predictor(fit.model)
            result = score(self.inner, predictor.values(test.x, predictor.standing_in(test)))
        except Diverged:
            result = np.nan
        seconds, worker = time.monotonic() - started, f"{platform.node()}:{os.getpid()}"
        if not np.isfinite(result):
            return Outcome(None, pl.DataFrame(), seconds, worker)
        inner = pl.col("split").replace("verification", "inner")
        return Outcome(result, pl.DataFrame(fit.curve).with_columns(inner), seconds, worker)


def scored_properties(inner: Fold) -> list[int]:
    """Those that vary in the learning heats, and have a result in the others."""
    known = (~np.isnan(inner.test.y)).sum(axis=0)
    return [at for at, p in enumerate(inner.learn.properties) if p.high > p.low and known[at]]


def score(inner: Fold, predicted: Floats) -> float:
    """The mean over properties of the mean absolute error, as a share of the property's own
    mean deviation from its median. Guessing the median scores about 1."""
    columns = scored_properties(inner)
    learned, errors = inner.learn.y[:, columns], inner.test.least_errors(predicted)[:, columns]
    deviations = np.nanmean(abs(learned - np.nanmedian(learned, axis=0)), axis=0)
    tested = ~np.isnan(inner.test.at_face_value[:, columns])
    return float(np.mean(errors.mean(axis=0, where=tested) / deviations))
