"""Finding implausible lab results, and leaving one out of later training."""

from __future__ import annotations

from typing import Annotated

import polars as pl
from pydantic import Field

from platctl.api.use_case import use_case
from platctl.arguments import Count, FilePath, Id, Names, Text, give
from platctl.decisions.author import author_of
from platctl.decisions.suspect_results import decide, ranked_suspects, results_of_sample
from platctl.progress import Progress, silent
from platctl.registry.default_model import ModelChoice, choose_model
from platctl.store.connection import Store
from platctl.store.plant.exclusions import standing_exclusions

Name = Annotated[Text | Annotated[int, Field(strict=True)], give("its name as a text")]


@use_case
def suspects(store: Store, model: ModelChoice = None, count: Count = 20) -> pl.DataFrame:
    """The `count` lab results that lie furthest from a prediction made without their heat.

    `surprise` is that distance in standard errors, and `excluded` tells whether a result is left
    out already. `exclude` takes the `sample_id`.
    """
    with store.reading() as connection:
        return ranked_suspects(connection, choose_model(connection, model).id, count)


@use_case
def list_exclusions(store: Store) -> pl.DataFrame:
    """The lab results that are left out of new datasets, newest first, with who decided and why."""
    with store.reading() as connection:
        return standing_exclusions(connection)


@use_case
def exclude(
    store: Store,
    sample_id: Id | None = None,
    *,
    reason: Text,
    heat: Name | None = None,
    sample: Name | None = None,
    row: Count | None = None,
    file: FilePath | None = None,
    properties: Names = (),
    author: Text | None = None,
    undo: bool = False,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Leave a sample's lab results out of new datasets, and return them.

    No stored value or model changes.

    Args:
        sample_id: As `suspects` lists it. `heat`, `sample` or `row` can name the sample instead.
        reason: Why. It is kept with the author's name.
        row: The sample's row in the file that was loaded.
        file: That file, where several have such a row.
        properties: Only these results. By default all of the sample's.
        author: Who decided. By default the login name.
        undo: Take the results back in.
    """
    heat, sample, file = (None if name is None else str(name) for name in (heat, sample, file))
    with store.writing(progress) as connection:
        results = results_of_sample(connection, sample_id, heat, sample, row, file)
        who = author_of(author)
        return decide(connection, results, properties, excluded=not undo, author=who, reason=reason)
