"""A dry run that shows the columns also where the loader has a question."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from platctl.errors import PlatctlError
from platctl.ingest.load_table import ReadTable, read_table
from platctl.ingest.options import Mode, Roles
from platctl.ingest.plans.column_glance import first_cells
from platctl.ingest.preview import column_views
from platctl.ingest.preview.choices import NAMING, TableChoices, reading_of, role_options
from platctl.ingest.preview.column_views import ColumnView
from platctl.ingest.preview.earlier_choices import recalled
from platctl.ingest.readers.given_table import GivenTable
from platctl.ingest.report import LoadReport
from platctl.ingest.sheet import NO_VALUE, Sheet
from platctl.ingest.writing.transaction import snapshot, until_in_turn
from platctl.progress import Progress
from platctl.store.connection import Store
from platctl.store.loads.history import past_loads
from platctl.store.plant.quantities import stored_quantities


@dataclass(frozen=True)
class Preview:
    """It has the `report` of a dry run, or else the `problem` that stopped it.

    `ingest_file(store, path, name=name, **options)` loads just what it shows. `choices` include
    those that were `recalled` from an earlier load, as these notes say. `columns` is empty if the
    file could not be read. `markers` are words that stand among numbers, perhaps for "not
    measured", each with the number of such columns. `sheets` are a workbook's.
    """

    choices: TableChoices
    problem: PlatctlError | None = None
    report: LoadReport | None = None
    columns: list[ColumnView] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    recalled: list[str] = field(default_factory=list)
    markers: dict[str, int] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)


def preview_table(
    store: Store, table: GivenTable, name: str | None, choices: TableChoices, progress: Progress
) -> Preview:
    def read_and_try() -> Preview:
        with read_table(table, name, choices.reading, progress) as read:
            return _tried(store, read, choices, progress)

    try:
        return until_in_turn(read_and_try)
    except PlatctlError as error:
        return Preview(choices, error)


def _tried(store: Store, read: ReadTable, given: TableChoices, progress: Progress) -> Preview:
    with snapshot(store) as connection:
        known = {name for _, name in stored_quantities(connection)}
        choices, notes = recalled(given, read, past_loads(connection) if connection else [])
    sheet, report, problem, options = read.sheet, None, None, {}
    reading = reading_of(choices, sheet.headers)
    stated = {header: unit for header in sheet.headers if (unit := choices.of(header).stored_unit)}
    stored_units = {choices.of(header).name or header: unit for header, unit in stated.items()}
    how: dict[str, Any] = {"stored_units": stored_units}
    how |= {mode: choices.mode == mode for mode in ("replace", "append")}
    try:
        roles = role_options(choices, sheet.headers)
        report = read.load(store, Roles(**roles), reading, Mode(**how, dry_run=True), progress)
        options = roles | how | {"reading": reading}
    except PlatctlError as error:
        problem = error
        if error.argument == "stored_units":
            error.fields.setdefault("column", next(iter(stated), None))
    if read.seen:
        views = column_views.planned_views(sheet, read.seen, read.plan or read.seen.given)
        try:
            for view in views:
                column_views.refuse_other_role(view, choices)
        except PlatctlError as error:
            report, problem, options = None, error, {}
    else:
        views = column_views.guessed_views(sheet, choices, known)
    if problem:
        views = [column_views.as_chosen(view, choices) for view in views]
    shown = Preview(choices, problem, report, views, options, notes, sheets=sheet.pages)
    return replace(shown, markers=_markers(sheet, views, choices))


def _markers(sheet: Sheet, views: list[ColumnView], choices: TableChoices) -> dict[str, int]:
    """A word counts where it is nearly all that a column holds beside its numbers."""
    found = Counter[str]()
    for view in views:
        if view.role not in NAMING or view.role == "category":
            continue
        cells = first_cells(sheet, view.header).drop_nulls()
        is_number = cells.str.replace(",", ".").cast(pl.Float64, strict=False).is_not_null()
        told = [*choices.reading.missing, *choices.of(view.header).missing]
        words = cells.filter(~cells.str.contains(r"\d|[=;]") & ~cells.is_in(told))
        words = words.filter(~words.str.to_uppercase().is_in(NO_VALUE))
        if is_number.any() and len(words):
            word = words.mode().sort()[0]
            found[word] += (words == word).sum() > 0.9 * len(words)
    # A sign in a single column, such as + beside 0, is more likely a code.
    return {w: count for w, count in found.most_common(3) if count > (not w[0].isalpha())}
