"""One flat table, from reading to commit: a file, a file's bytes, or a frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from platctl.ingest.options import Mode, ReadOptions, Roles
from platctl.ingest.plans import column_roles
from platctl.ingest.plans.found_time import earlier_load
from platctl.ingest.plans.plan import NAMED, UNNAMED, Plan
from platctl.ingest.readers.files import read_file
from platctl.ingest.readers.given_table import GivenTable, given_table, unreadable
from platctl.ingest.report import LoadReport
from platctl.ingest.sheet import Sheet
from platctl.ingest.spool import Spool, spooling
from platctl.ingest.staging.stage_source import stage
from platctl.ingest.writing.define_quantities import Seen, with_stored_quantities
from platctl.ingest.writing.earlier_loads import past_of
from platctl.ingest.writing.guards.forgotten_options import refuse_forgotten_options
from platctl.ingest.writing.transaction import commit, snapshot, until_in_turn
from platctl.progress import Progress
from platctl.store.connection import Store
from platctl.store.loads.history import past_loads
from platctl.store.plant.quantities import stored_quantities
from platctl.store.schema.revisions import is_made


@dataclass
class ReadTable:
    """`seen` and `plan` show how far its load came, also if that fails."""

    table: GivenTable
    sheet: Sheet
    spool: Spool
    label: str
    origin: str
    digest: str
    seen: Seen | None = None
    plan: Plan | None = None

    def load(
        self, store: Store, roles: Roles, reading: ReadOptions, mode: Mode, progress: Progress
    ) -> LoadReport:
        with snapshot(store) as connection:
            known = stored_quantities(connection)
            loads = past_loads(connection) if connection else []
            earlier = earlier_load(loads, self.sheet, self.origin, self.digest)
            given, survey = column_roles.flat_plan(
                self.sheet, self.origin, roles, reading, {n for _, n in known}, earlier
            )
            given = replace(given, name=given.name.replace(self.table.name, self.label, 1))
            self.seen = Seen(past_of(connection, given, self.digest), known, given)
            self.plan = with_stored_quantities(connection, self.seen, mode.stored_units)
        refuse_forgotten_options(self.plan, self.seen.past, replace=mode.replace)
        staged = stage(self.plan, survey, self.spool, progress)
        staged.digest, self.plan = self.digest, staged.plan
        report = commit(store, staged, self.seen, mode, progress)
        return replace(report, columns=column_roles.describe(staged.plan, self.sheet))


@contextmanager
def read_table(
    table: GivenTable, name: str | None, reading: ReadOptions, progress: Progress
) -> Iterator[ReadTable]:
    """Later loads know a table by its `name`, else by its path, else by its content alone.

    So two tables without a name are never taken for two states of one source.
    """
    with spooling() as spool:
        sheet = read_file(table, reading, spool, progress)
        if not sheet.rows:
            raise unreadable(f"{table} has a header but no rows.", "Check the export.")
        digest, label = table.digest, table.name
        if name:
            origin = f"{NAMED}{name}"
        elif table.path:
            origin = str(table.path.resolve())
        else:
            origin, label = f"{UNNAMED}{digest}", f"{label.removeprefix('the ')} {digest[:6]}"
        origin, digest = (f"{text} {sheet.page}".strip() for text in (origin, digest))
        yield ReadTable(table, sheet, spool, label, origin, digest)


def load_table(
    store: Store,
    content: object,
    name: str | None,
    roles: Roles,
    reading: ReadOptions,
    mode: Mode,
    progress: Progress,
) -> LoadReport:
    is_made(store)  # one that cannot be used fails before any reading
    table = given_table(content, name)

    def read_and_commit() -> LoadReport:
        with read_table(table, name, reading, progress) as read:
            return read.load(store, roles, reading, mode, progress)

    return until_in_turn(read_and_commit)
