"""Grade specifications, alloy prices and formulas."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from platctl.api.use_case import use_case
from platctl.arguments import FilePath, Id, Text
from platctl.decisions.specs import LoadedSpecs, add_specs, entries_of
from platctl.progress import Progress, silent
from platctl.store.connection import Store


@use_case
def load_specs(
    store: Store, path: FilePath, progress: Progress = silent, *, condition: Text | None = None
) -> LoadedSpecs:
    """Add a version from a TOML file. A grade, price or formula that it omits is carried over.

    With a `condition`, the file's limits on properties are for that test condition alone. Limits
    belong to a grade: for steel without one, give `require` to `predict`, `explain` or `optimize`.
    """
    return add_specs(store, Path(path), condition, progress)


@use_case
def list_specs(store: Store, version: Id | None = None) -> pl.DataFrame:
    """A row for each limit, price and formula of one version, by default the one in force."""
    with store.reading() as connection:
        return entries_of(connection, version)
