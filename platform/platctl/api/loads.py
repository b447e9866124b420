"""Looking back at loads, and undoing one."""

from dataclasses import fields

import polars as pl

from platctl.errors import PlatctlError
from platctl.ingest.report import Counts, LoadReport
from platctl.ingest.writing.undo import undo
from platctl.store.connection import Store
from platctl.store.loads import history, source_lists


def list_loads(store: Store) -> pl.DataFrame:
    with store.reading() as connection:
        return history.loads_overview(connection)


def show_load(store: Store, load_id: int, corrections: int | None = 20) -> LoadReport:
    """A load's counts, every rejected cell, and so many of the values that it replaced."""
    with store.reading() as connection:
        found = history.loads_overview(connection).filter(id=load_id)
        if found.is_empty():
            raise PlatctlError(f"There is no load {load_id}. `platctl loads` lists them.")
        row = found.row(0, named=True)
        undone = [f"It was undone by load {row['undone_by']}."] if row["undone_by"] else []
        return LoadReport(
            load_id,
            row["source"],
            row["simulated"],
            Counts(**{field.name: row[field.name] for field in fields(Counts)}),
            [*history.notes_of(connection, load_id), *undone],
            history.rejections_of(connection, load_id),
            history.corrections_of(connection, load_id, corrections),
            lost=source_lists.lost_rows(connection, load_id),
        )


def undo_load(store: Store, load_id: int) -> LoadReport:
    """Reverse a load by a new one, unless a later load changed the same values."""
    return show_load(store, undo(store, load_id), corrections=0)
