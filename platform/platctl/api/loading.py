"""Loading flat files and the sources of a mapping."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from platctl.api.stores import Location
from platctl.api.use_case import use_case
from platctl.arguments import FilePath, Names, Text
from platctl.ingest.load_mapping import SourcesError, load_mapping
from platctl.ingest.load_source import load_file
from platctl.ingest.options import Mode, ReadOptions, Roles, SizeOrColumn, StoredUnits
from platctl.ingest.report import LoadReport, LoadReports
from platctl.progress import Progress, silent
from platctl.store.connection import Store

__all__ = ["LoadReport", "ReadOptions", "SourcesError", "ingest_file", "ingest_mapping"]


@use_case
def ingest_file(
    store: Store | Location,
    path: FilePath,
    *,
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
    reading: ReadOptions | None = None,
    replace: bool = False,
    append: bool = False,
    dry_run: bool = False,
    stored_units: StoredUnits | None = None,
    progress: Progress = silent,
) -> LoadReport:
    """Load one flat table, in which a row is a sample. The store is made if there is none."""
    labels = heat, billet, sample, grade, time, dimension, condition, void
    roles = Roles(*labels, properties, composition, parameters, ignore, categories)
    mode = Mode(replace, append, dry_run, stored_units or {})
    return load_file(Store.at(store), Path(path), roles, reading or ReadOptions(), mode, progress)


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
