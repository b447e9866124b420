"""The sources of a mapping, one after another, and what one of them means for the others."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from platctl.errors import Code, PlatctlError, listing, unknown_name
from platctl.ingest.notation.numbers import Survey
from platctl.ingest.options import Mode
from platctl.ingest.plans import mapped_source
from platctl.ingest.plans.mapping_file import Mapping, Source, read_mapping
from platctl.ingest.plans.plan import Plan
from platctl.ingest.readers.databases import cursors
from platctl.ingest.report import LoadReport, LoadReports
from platctl.ingest.spool import spooling
from platctl.ingest.staging.stage_source import stage
from platctl.ingest.writing.define_quantities import Seen, with_stored_quantities
from platctl.ingest.writing.earlier_loads import past_of
from platctl.ingest.writing.guards.reused_heats import ReusedHeatsError
from platctl.ingest.writing.transaction import commit, snapshot, until_in_turn
from platctl.progress import Progress, shielded
from platctl.store.connection import Store
from platctl.store.loads import history
from platctl.store.loads.tallies import tallies_of
from platctl.store.plant.quantities import stored_quantities
from platctl.store.schema.revisions import is_made

_PLACE = ("database", "table", "query", "path", "sheet", "where")
_log = logging.getLogger(__name__)


class SourcesError(PlatctlError):
    """Some sources failed: by name, `errors` has why, and `failures` has it as text. The others
    are in the store, and `loaded` has their reports."""

    code = Code.SOURCES_FAILED

    def __init__(self, errors: dict[str, Exception], loaded: LoadReports) -> None:
        self.errors, self.loaded = errors, loaded
        self.failures = {name: str(error) for name, error in errors.items()}
        lines = [f"Source {name}: {cause}" for name, cause in self.failures.items()]
        spared = f"Not affected: {listing(report.source for report in loaded)}." if loaded else ""
        super().__init__("\n".join(lines), spared, argument="sources", candidates=errors)


def load_mapping(
    store: Store,
    path: Path,
    names: Iterable[str],
    mode: Mode,
    progress: Progress,
    on_load: Callable[[LoadReport], None] | None,
) -> LoadReports:
    mapping = read_mapping(path)
    is_made(store)  # one that cannot be used fails once, and not for each source
    known, names = [source.name for source in mapping.source], set(names)
    for name in sorted(names - set(known)):
        cause = f"{path} has no source {name}."
        raise unknown_name(cause, name, known, usage=True, argument="sources")
    chosen = [source for source in mapping.source if not names or source.name in names]
    reports, errors = LoadReports(), {}
    for name, outcome in _outcomes(store, mapping, chosen, path.parent, mode, progress):
        if isinstance(outcome, Exception):
            _log.warning("Source %s failed: %s", name, outcome)
            errors[name] = outcome
        else:
            reports.append(outcome)
            if on_load:
                on_load(outcome)
    if errors:
        raise SourcesError(errors, reports)
    return reports


def _outcomes(
    store: Store,
    mapping: Mapping,
    sources: Sequence[Source],
    folder: Path,
    mode: Mode,
    progress: Progress,
) -> Iterator[tuple[str, LoadReport | Exception]]:
    """Each source's name, with its report or the reason why it failed.

    A value that two sources give is stored once. When it leaves with one of them, the other is
    loaded again if its turn has passed.
    """
    plans: dict[str, Plan] = {}

    def outcome_of(source: Source, mode: Mode) -> LoadReport | Exception:
        # What the caller's `progress` raises ends the run, though it may look like a failure here.
        with shielded(progress) as report:
            try:
                plan = plans[source.name] = mapped_source.plan_of(source, mapping)
                load = partial(_read_and_commit, store, source, plan, folder, report)
                if not mode.dry_run and (former := _former_origin(store, plan, mapping)):
                    trial = until_in_turn(partial(load, replace(mode, dry_run=True))).counts
                    if trial.values_unchanged > trial.values_new + trial.values_rejected:
                        with store.writing(report) as connection:
                            history.rename_origin(connection, former, plan.origin)
                return until_in_turn(partial(load, mode))
            except (PlatctlError, OSError) as error:
                return error

    loaded: list[tuple[Source, set[tuple[str, str]]]] = []
    again: dict[str, Source] = {}
    for source in sources:
        outcome = outcome_of(source, mode)
        yield source.name, outcome
        if isinstance(outcome, ReusedHeatsError):
            mode = replace(mode, suspects=mode.suspects | outcome.heats)
        elif isinstance(outcome, LoadReport):
            given = _quantities(source, plans[source.name])
            if outcome.id and (outcome.counts.values_removed or outcome.counts.details_changed):
                again |= {other.name: other for other, theirs in loaded if theirs & given}
            loaded.append((source, given))
    for source in again.values():
        outcome = outcome_of(source, Mode())
        if isinstance(outcome, Exception) or outcome.id:
            yield source.name, outcome


def _read_and_commit(
    store: Store, source: Source, plan: Plan, folder: Path, progress: Progress, mode: Mode
) -> LoadReport:
    with snapshot(store) as connection:
        past = past_of(connection, plan)
        in_full = past.redo or mode.reads_all
        tallies = tallies_of(connection, plan.origin) if connection and not in_full else None
    start = cursors.start_of(past.cursor, source.overlap) if plan.cursor else None
    with spooling() as spool:
        sheets, changes = mapped_source.read_source(
            source, plan, folder, tallies, start, spool, progress
        )
        given = mapped_source.with_written_units(plan, sheets)
        with snapshot(store) as connection:
            seen = Seen(past, stored_quantities(connection), given)
            exact = with_stored_quantities(connection, seen, mode.stored_units)
        labels = {sheet.header(c) for sheet in sheets for c in mapped_source.label_columns(plan)}
        staged = stage(exact, Survey(sheets, labels), spool, progress)
        if changes:
            staged.tallies, staged.unread = changes.tallies, changes.unread
            staged.cursor, staged.overlap_start = changes.mark or past.cursor, start
        return commit(store, staged, seen, mode, progress)


def _former_origin(store: Store, plan: Plan, mapping: Mapping) -> str | None:
    """A source that has left the mapping, and that read the rows which this new one reads."""
    with snapshot(store) as connection:
        loads = history.past_loads(connection) if connection else []
    newest = {past.origin: past for past in history.standing(loads)}
    if plan.origin in newest:
        return None
    names = {other.name for other in mapping.source}
    for origin, past in newest.items():
        theirs, ours = past.options.get("source"), plan.options["source"]
        same = theirs and all(theirs.get(key) == ours.get(key) for key in _PLACE)
        if same and past.source not in names:
            return origin
    return None


def _quantities(source: Source, plan: Plan) -> set[tuple[str, str]]:
    given = {(plan.level_of(slot), slot.quantity.name) for slot in plan.slots}
    return given | ({("sample", "billet")} if source.billet and source.sample else set())
