"""Looking back at loads, and undoing one."""

from __future__ import annotations

from typing import Annotated

import polars as pl
from pydantic import Field

from platctl.api.use_case import use_case
from platctl.arguments import Id, Text, give
from platctl.ingest.load_details import LoadDetails, details_of
from platctl.ingest.report import LoadReport, stored_report
from platctl.ingest.writing.undo import undo
from platctl.progress import Progress, silent
from platctl.store.connection import Store
from platctl.store.loads.history import loads_overview, numbered, past_loads
from platctl.store.loads.source_rows import row_values

Most = Annotated[int, Field(ge=0, lt=2**63), give("a whole number from 0, or None for all")]


@use_case
def list_loads(store: Store) -> pl.DataFrame:
    """A row for each load, oldest first, with its source, counts, undoing load and author."""
    with store.reading() as connection:
        return loads_overview(connection)


@use_case
def show_load(store: Store, load_id: Id, corrections: Most | None = 20) -> LoadReport:
    """A load's counts, every rejected cell, and so many of the values that it replaced."""
    return stored_report(store, load_id, corrections)


@use_case
def load_details(store: Store, load_id: Id) -> LoadDetails:
    """The role, name and unit that a load gave each column, and what stands against its undo."""
    with store.reading() as connection:
        return details_of(connection, load_id)


@use_case
def source_row(store: Store, load_id: Id, row: Id, file: Text | None = None) -> pl.DataFrame:
    """Every value that one row of a load's source stored, with its heat, billet and sample.

    A value that a later load corrected or removed names that load as `replaced_by`, beside its
    `new_value`. Of a source with several files, the row of each is given unless `file` names one.
    """
    with store.reading() as connection:
        numbered(past_loads(connection), load_id)
        return row_values(connection, load_id, row, file)


@use_case
def undo_load(store: Store, load_id: Id, *, progress: Progress = silent) -> LoadReport:
    """Reverse a load by a new one, unless a later load changed the same values.

    Its values go to the history, and those that it replaced come back. The report is the new
    load's.
    """
    return stored_report(store, undo(store, load_id, progress), corrections=0)
