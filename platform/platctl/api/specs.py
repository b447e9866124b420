"""Grade specifications, alloy prices, formulas and ladle additions."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import polars as pl
from pydantic import Field, Strict

from platctl.api.use_case import use_case
from platctl.arguments import AS_IT_IS, FilePath, Id, Text, give
from platctl.decisions.specs.adding import LoadedSpecs, add_file
from platctl.decisions.specs.editing import edit_entries
from platctl.decisions.specs.entries import SpecEntry
from platctl.decisions.specs.versions import SpecsVersion, entries_of, version_of
from platctl.progress import Progress, silent
from platctl.store.connection import Store

SpecsFile = Annotated[
    Annotated[bytes, Strict()] | FilePath,
    Field(union_mode="left_to_right"),
    give("the path of a file, or its bytes"),
]
Entries = Annotated[Sequence[Annotated[SpecEntry, AS_IT_IS]], give("a list of SpecEntry")]


@use_case
def load_specs(
    store: Store,
    path: SpecsFile,
    progress: Progress = silent,
    *,
    condition: Text | None = None,
    name: Text | None = None,
    replace: bool = False,
) -> LoadedSpecs:
    """Add a version from a TOML file. What it omits is carried over.

    Limits belong to a grade: for steel without one, give `require` to `predict`, `explain` or
    `optimize`.

    Args:
        path: The file, or its bytes.
        condition: The file's limits on properties are for this test condition alone.
        name: What the version's source is called. By default, the path.
        replace: Carry nothing over, so that the new version is just what the file holds.
    """
    source = path if isinstance(path, bytes) else Path(path)
    label = name or ("specs.toml" if isinstance(source, bytes) else str(source))
    return add_file(store, source, label, condition, replace, progress)


@use_case
def edit_specs(
    store: Store, entries: Entries, progress: Progress = silent, *, based_on: Id | None = None
) -> LoadedSpecs:
    """Set or remove limits, prices, formulas and additions, as one new version if any differs.

    They are checked as a file's are. An error's `fields` give the position of the `entry` at
    fault, and its `field`.

    Args:
        based_on: The version that the editor saw, or 0 if there was none. An entry that is as in
            that version is no change. One that somebody else has since changed in another way is
            refused.
    """
    return edit_entries(store, entries, based_on, progress)


@use_case
def list_specs(store: Store, version: Id | None = None) -> pl.DataFrame:
    """A row for each limit, price and formula of one version, by default the one in force.

    An addition has a row for each `element`, with its `content` in mass % and its `recovery`.
    """
    with store.reading() as connection:
        return entries_of(connection, version)


@use_case
def show_specs(store: Store, version: Id | None = None) -> SpecsVersion:
    """One version, by default the one in force: its entries, what it changed, and its file."""
    with store.reading() as connection:
        return version_of(connection, version)
