"""Tables as an Excel workbook."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import polars as pl

from platctl.api.use_case import use_case
from platctl.arguments import AS_IT_IS, FilePath, Location, Names
from platctl.errors import invalid
from platctl.files import write_whole
from platctl.progress import Progress, silent
from platctl.report.files import WORKBOOKS, checked_path
from platctl.report.workbook.about import Origin, origin_of
from platctl.report.workbook.book import workbook
from platctl.report.workbook.worksheet import Worksheet
from platctl.store.connection import Store

Table = pl.DataFrame | Annotated[Worksheet, AS_IT_IS]


@use_case
def save_workbook(
    tables: Table | list[Table],
    path: FilePath | None = None,
    store: Store | None = None,
    *,
    facts: Mapping[str, Any] | None = None,
    notes: Sequence[str] = (),
    progress: Progress = silent,
) -> bytes:
    """Write tables as an Excel workbook, whole or not at all, and return its bytes.

    Each table is a sheet with its columns' names in the first row. A last sheet, About, says what
    made them.

    Args:
        tables: A polars frame or a `Worksheet`, or a list of them.
        path: A name that ends in .xlsx. Without it, nothing is written.
        store: Where the tables come from. It gives the units of its properties and parameters,
            and About then names it, its newest load and its limits.
        facts: Further lines of About, by their names. A None leaves that line out.
        notes: Sentences for About.
    """
    listed = tables if isinstance(tables, list) else [tables]
    sheets = [each if isinstance(each, Worksheet) else Worksheet("Table", each) for each in listed]
    if not sheets:
        raise invalid("There is no table to save.", "Give at least one table.", "tables")
    target = path and checked_path(path, WORKBOOKS, store.path if store else None)
    for sheet in sheets:
        if not isinstance(sheet.rows, pl.DataFrame | list | tuple):
            cause = f"The rows of {sheet.name} are of the type {type(sheet.rows).__name__}."
            raise invalid(cause, "Give a polars frame, or a list of rows.", "tables")
        sheet.check()
    origin = origin_of(store, sheets[0]) if store else Origin()
    content = workbook(sheets, facts or {}, notes, origin, progress)
    if target:
        write_whole({target: content})
    return content


@use_case
def workbook_path(store: Store | Location, path: FilePath, inputs: Names = ()) -> Path:
    """The path, if a workbook can be written there. Call it before long work, to fail early.

    It is refused where it is the store, one of the `inputs`, or a file that a mapping among them
    reads. The store need not exist yet.
    """
    target = checked_path(path, WORKBOOKS, Store.at(store).path)
    files = [Path(each) for each in inputs]
    if target.exists():
        from platctl.ingest.plans.mapped_source import files_read_by

        mappings = [each for each in files if each.suffix.lower() == ".toml"]
        files += [file for mapping in mappings for file in files_read_by(mapping)]
        if any(file.exists() and file.samefile(target) for file in files):
            cause = f"{target} is read as input, and would be lost."
            raise invalid(cause, "Give another name.", "path")
    return target
