"""One load: what it did, what one of its source's rows stored, and its undo."""

from functools import partial
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Query
from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.data import load_tables, words
from platctl_web.shell import forms
from platctl_web.shell.tables import Row
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter(prefix="/loads")
_CORRECTIONS_SHOWN = 5000


@routes.get("/{load_id}")
def load_page(
    visit: Visiting,
    load_id: int,
    row: Annotated[int | None, Query(ge=0)] = None,
    file: str | None = None,
) -> Response:
    store = visit.store
    report = visit.remembered(
        ("load", load_id), lambda: platctl.show_load(store, load_id, _CORRECTIONS_SHOWN)
    )
    load = platctl.list_loads(store).filter(id=load_id).row(0, named=True)
    if row is not None:
        return _row_page(visit, load, report, row, file or None)
    details = platctl.load_details(store, load_id)
    tables = load_tables.of_report(report)
    if len(details.columns):
        tables.append(load_tables.of_columns(details.columns))
    return visit.page(
        "data/load.html", load=load, report=report, details=details, tables=tables, words=words
    )


def _row_page(
    visit: Visit, load: Row, report: platctl.LoadReport, row: int, file: str | None
) -> Response:
    values = platctl.source_row(visit.store, load["id"], row, file)
    rejections = report.rejections.filter(source_row=row)
    if file:
        rejections = rejections.filter(pl.col("place").str.ends_with(file))
    return visit.page(
        "data/source_row.html",
        load=load,
        row=row,
        file=file,
        owners=values["heat", "billet", "sample", "sample_id"]
        .unique(maintain_order=True)
        .to_dicts(),
        values=load_tables.of_row(values),
        rejected=load_tables.rejected(rejections, None),
    )


@routes.post("/{load_id}/undo")
def undo(visit: Visiting, load_id: int) -> Response:
    if obstacle := platctl.load_details(visit.store, load_id).obstacle:
        raise obstacle
    return forms.follow(visit.start(f"Undoing load {load_id}", partial(_undo, load_id)))


def _undo(load_id: int, store: platctl.Store, progress: platctl.Progress) -> Outcome:
    report = platctl.undo_load(store, load_id, progress=progress)
    return Outcome(f"/loads/{report.id}", f"Load {load_id} is undone.")
