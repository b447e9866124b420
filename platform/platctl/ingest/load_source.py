"""A flat file or a mapping's source, from reading to commit.

Everything is read and checked before the store is made or locked: a failure leaves no trace, and
a slow source keeps no other writer waiting.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from platctl.errors import Code, PlatctlError
from platctl.ingest.notation.numbers import Survey
from platctl.ingest.options import Mode, ReadOptions, Roles
from platctl.ingest.plans import column_roles, mapped_source
from platctl.ingest.plans.mapping_file import Source
from platctl.ingest.plans.plan import Plan
from platctl.ingest.readers.databases import cursors
from platctl.ingest.readers.files import read_file
from platctl.ingest.readers.given_table import given_table
from platctl.ingest.report import LoadReport
from platctl.ingest.spool import spooling
from platctl.ingest.writing.earlier_loads import past_of, with_stored_quantities
from platctl.ingest.writing.guards.forgotten_options import refuse_forgotten_options
from platctl.ingest.writing.staging import Staged, stage
from platctl.ingest.writing.transaction import OvertakenError, Seen, commit
from platctl.progress import Progress
from platctl.store.connection import Connection, Store
from platctl.store.loads.tallies import tallies_of
from platctl.store.plant.quantities import stored_quantities
from platctl.store.schema.revisions import open_store, stored_revision

_ATTEMPTS = 10


def load_file(
    store: Store, path: Path, roles: Roles, reading: ReadOptions, mode: Mode, progress: Progress
) -> LoadReport:
    def attempt() -> LoadReport:
        with spooling() as spool:
            sheet = read_file(path, reading, spool, progress)
            if not sheet.rows:
                cause = f"{path} has a header but no rows."
                raise PlatctlError(cause, "Check the export.", code=Code.UNREADABLE_FILE)
            digest = f"{given_table(path).digest} {sheet.page}".strip()
            with _snapshot(store) as connection:
                known = stored_quantities(connection) if connection else {}
                origin = f"{path.resolve()} {sheet.page}".strip()
                given, survey = column_roles.flat_plan(
                    sheet, origin, roles, reading, {n for _, n in known}
                )
                past = past_of(connection, given, digest)
                plan = with_stored_quantities(connection, given, past, mode.stored_units)
            refuse_forgotten_options(plan, past)
            staged = stage(plan, survey, spool, progress)
            staged.digest = digest
            report = _commit(store, staged, Seen(past, known, given), mode, progress)
            return replace(report, columns=column_roles.describe(staged.plan, sheet))

    existing(store)  # one that cannot be used fails before any reading
    return _until_in_turn(attempt)


def load_source(
    store: Store, source: Source, plan: Plan, folder: Path, mode: Mode, progress: Progress
) -> LoadReport:
    def attempt() -> LoadReport:
        with _snapshot(store) as connection:
            past = past_of(connection, plan)
            in_full = past.redo or mode.reads_all
            tallies = tallies_of(connection, plan.origin) if connection and not in_full else None
        start = cursors.start_of(past.cursor, source.overlap) if plan.cursor else None
        with spooling() as spool:
            sheets, changes = mapped_source.read_source(
                source, plan, folder, tallies, start, spool, progress
            )
            given = mapped_source.with_written_units(plan, sheets)
            with _snapshot(store) as connection:
                known = stored_quantities(connection) if connection else {}
                exact = with_stored_quantities(connection, given, past, mode.stored_units)
            labels = {
                sheet.header(c) for sheet in sheets for c in mapped_source.label_columns(plan)
            }
            staged = stage(exact, Survey(sheets, labels), spool, progress)
            if changes:
                staged.tallies, staged.unread = changes.tallies, changes.unread
                staged.cursor, staged.overlap_start = changes.mark or past.cursor, start
            return _commit(store, staged, Seen(past, known, given), mode, progress)

    return _until_in_turn(attempt)


def _until_in_turn(attempt: Callable[[], LoadReport]) -> LoadReport:
    for _ in range(_ATTEMPTS):
        try:
            return attempt()
        except OvertakenError:
            continue
    cause = "Other programs keep loading the same source."
    raise PlatctlError(cause, "Let them finish, and rerun.", code=Code.STORE_BUSY)


def existing(store: Store) -> Store | None:
    """The store, unless it is yet to be made. One with another schema is refused."""
    return None if stored_revision(store) is None else open_store(store)


def _snapshot(store: Store) -> AbstractContextManager[Connection | None]:
    return store.reading() if existing(store) else nullcontext()


def _commit(store: Store, staged: Staged, seen: Seen, mode: Mode, progress: Progress) -> LoadReport:
    if mode.dry_run and not existing(store):
        with TemporaryDirectory() as folder:
            scratch = open_store(Path(folder, "plant.db"), create=True)
            return commit(scratch, staged, seen, mode, progress)
    return commit(open_store(store, create=True), staged, seen, mode, progress)
