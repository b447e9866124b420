"""Loading flat files, frames and the sources of a mapping."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from platctl.api.use_case import use_case
from platctl.arguments import FilePath, Location, Names, Text
from platctl.ingest.load_mapping import SourcesError, load_mapping
from platctl.ingest.load_table import load_table
from platctl.ingest.options import Mode, ReadOptions, Roles, SizeOrColumn, Steps, StoredUnits
from platctl.ingest.preview.choices import TableChoices
from platctl.ingest.preview.preview_table import Preview, preview_table
from platctl.ingest.readers.given_table import AnyTable, Frame, given_table
from platctl.ingest.report import LoadReport, LoadReports
from platctl.progress import Progress, silent
from platctl.store.connection import Store

__all__ = [
    "LoadReport",
    "ReadOptions",
    "SourcesError",
    "ingest_file",
    "ingest_frame",
    "ingest_mapping",
]


@use_case
def ingest_file(
    store: Store | Location,
    path: AnyTable,
    *,
    name: Text | None = None,
    heat: Text | Names | None = None,
    billet: Text | None = None,
    sample: Text | None = None,
    grade: Text | None = None,
    time: Text | None = None,
    dimension: SizeOrColumn | None = None,
    condition: Text | None = None,
    void: Text | None = None,
    properties: Names = (),
    composition: Names = (),
    parameters: Names = (),
    categories: Names = (),
    ignore: Names = (),
    steps: Steps | None = None,
    reading: ReadOptions | None = None,
    replace: bool = False,
    append: bool = False,
    dry_run: bool = False,
    stored_units: StoredUnits | None = None,
    progress: Progress = silent,
) -> LoadReport:
    """Load one flat table, in which a row is a sample. The store is made if there is none.

    `path` is a file's path, its bytes, or an open binary file. Later loads know the table by its
    `name`, else by its path, else by its content alone.

    `heat` to `void` name the columns with those roles, where their headers do not: several `heat`
    columns make one key, and `dimension` may be one size in mm. `properties`, `composition`,
    `parameters` and `categories` (codes, such as furnace 1, 2 and 3) are written [NAME=]COLUMN.
    Any other column is a parameter, unless it is in `ignore`.

    `steps` gives parameters their process step, as in `{"FRT": "rolling_mill", "CC_*": "casting"}`.
    The store keeps it until a load names another. A model keeps the steps that it was trained with.

    With `replace`, the table supersedes earlier loads of its rows; with `append`, it is a new
    period. A `dry_run` stores nothing. `stored_units` states, by name, the unit of values that were
    stored without one. The report has counts, notes, rejected cells and each column's role.
    """
    labels = heat, billet, sample, grade, time, dimension, condition, void
    roles = Roles(*labels, properties, composition, parameters, ignore, categories, steps)
    mode = Mode(replace, append, dry_run, stored_units or {})
    return load_table(Store.at(store), path, name, roles, reading or ReadOptions(), mode, progress)


@use_case
def preview_file(
    store: Store,
    path: AnyTable,
    choices: TableChoices | None = None,
    *,
    name: Text | None = None,
    progress: Progress = silent,
) -> Preview:
    """Show how `ingest_file` would take each column of a table, and what it would store.

    Nothing is stored. Whatever would stop the load is not raised, but returned as the `problem`
    beside the columns, so that a front end can ask its user and try again with other `choices`.
    These start from what was said about the last table like this one.
    """
    return preview_table(store, given_table(path, name), name, choices or TableChoices(), progress)


@use_case
def ingest_frame(
    store: Store | Location, frame: Frame, *, name: Text | None = None, **options: Any
) -> LoadReport:
    """Load a polars or pandas frame as if it were saved as a file, with any of `ingest_file`'s
    options.

    Frames with one `name` are states of one table, like a file that is saved again. Without a name,
    each is like a file under a new name: the same rows add nothing, a few changed values under the
    same sample keys are corrections, and other rows are added. Three or more rows that are earlier
    tests by their values, though sorted, rounded or corrected, stop the load: `replace=True` puts
    them in the place of those, and `append=True` adds them. Rows whose results are all new, other
    than by an offset and factor, may pass for retests.
    """
    return ingest_file(store, frame, name=name, **options)


@use_case
def ingest_mapping(
    store: Store | Location,
    path: FilePath = "plant.toml",
    *,
    sources: Names = (),
    full: bool = False,
    replace: bool = False,
    append: bool = False,
    dry_run: bool = False,
    accept: bool = False,
    remove_doubtful: bool = False,
    remove_heats: Names = (),
    stored_units: StoredUnits | None = None,
    progress: Progress = silent,
    on_load: Callable[[LoadReport], None] | None = None,
) -> LoadReports:
    """Load each source of the mapping at `path`, or the `sources` named, as a load of its own.

    The store is made if there is none. `full` compares every row, even those that have not
    changed. `accept` lets a change pass that looks like an accident. `remove_doubtful` says that
    the lost rows which are in doubt were deleted, and `remove_heats` says so of these heats' lost
    rows. `replace`, `append`, `dry_run` and `stored_units` are as for `ingest_file`.

    Returns a list of reports; `on_load` gets each as soon as it is ready. If some sources fail,
    the others are still loaded, and a `SourcesError` has their reports.
    """
    told = full, accept, remove_doubtful, remove_heats
    mode = Mode(replace, append, dry_run, stored_units or {}, *told)
    return load_mapping(Store.at(store), Path(path), sources, mode, progress, on_load)
