"""A search: what it varies, how the same request finds it again, and which trials it has."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import polars as pl

from platctl.datasets.dataset import Dataset
from platctl.errors import Code, UsageError, listing
from platctl.mentions import Argument
from platctl.progress import Progress
from platctl.store.connection import Store
from platctl.store.digests import digest_of
from platctl.store.models.searches import Trial, find_or_add_search, read_trials
from platctl.training.recipes import Recipe, Span


@dataclass(frozen=True)
class Space:
    """The settings that a search varies, and those of its first trial."""

    recipe: Recipe
    spans: dict[str, Span]
    defaults: dict[str, Any]

    @staticmethod
    def of(recipe: Recipe, fixed: dict[str, Any]) -> "Space":
        defaults = recipe.resolved(recipe.trial_settings | fixed)
        if spans := {name: span for name, span in recipe.space.items() if name not in fixed}:
            return Space(recipe, spans, defaults)
        raise UsageError(
            f"With {listing(map(Argument, recipe.space))} all given, nothing is left to search.",
            "Leave one out, or use `platctl.train()`.",
            code=Code.CONFLICTING_ARGUMENTS,
            argument="settings",
        )


@dataclass(frozen=True)
class Search:
    store: Store
    id: int
    digest: str
    space: Space
    seed: int
    wanted: int  # trials in all, on every machine together

    def trials(self) -> list[Trial]:
        with self.store.reading() as connection:
            return read_trials(connection, self.id)

    def pending(self) -> list[int]:
        finished = {trial.number for trial in self.trials()}
        return [number for number in range(1, self.wanted + 1) if number not in finished]


def open_search(
    store: Store, dataset: Dataset, space: Space, heats: int, trials: int, progress: Progress
) -> Search:
    """The search for this data and these options, whose trials are scored on so many heats."""
    matrix = dataset.matrix
    samples = matrix.samples.select("sample_id", "heat_group", "split", "grade", "time")
    frames = samples, matrix.inputs, matrix.results, matrix.marks.sort(pl.all())
    hidden = [each for each in (matrix.bounds, pl.DataFrame(matrix.edges)) if len(each)]
    facts = {
        "recipe": space.recipe.name,
        "request": dataset.request.record(),
        "space": {name: asdict(span) for name, span in space.spans.items()},
    }
    data = (digest_of(frame.write_csv().encode()) for frame in (*frames, *hidden))
    digest = digest_of(version("platctl"), facts, space.defaults, *data)
    with store.writing(progress) as connection:
        key = find_or_add_search(connection, digest, scored_heats=heats, **facts)
    return Search(store, key, digest, space, dataset.request.seed, trials)
