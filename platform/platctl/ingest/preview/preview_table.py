"""A dry run that shows the columns also where the loader has a question."""

from dataclasses import dataclass, field, replace
from typing import Any

from platctl.errors import PlatctlError
from platctl.ingest.load_table import ReadTable, read_table
from platctl.ingest.options import Mode, Roles
from platctl.ingest.preview import column_views
from platctl.ingest.preview.choices import NAMING, TableChoices, reading_of, role_options
from platctl.ingest.preview.column_views import ColumnView
from platctl.ingest.preview.earlier_choices import recalled
from platctl.ingest.preview.top_cells import examples_in, markers_in, top_cells
from platctl.ingest.readers.given_table import GivenTable
from platctl.ingest.report import LoadReport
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
    cells = top_cells(sheet)
    examples = examples_in(cells)
    views = [replace(view, examples=tuple(examples.get(view.header, ()))) for view in views]
    numeric = (view.header for view in views if view.role in NAMING and view.role != "category")
    told = {header: [*choices.reading.missing, *choices.of(header).missing] for header in numeric}
    markers = markers_in(cells, told)
    return Preview(choices, problem, report, views, options, notes, markers, sheet.pages)
