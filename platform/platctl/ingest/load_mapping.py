"""The sources of a mapping, one after another, and what one of them means for the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from platctl.errors import PlatctlError
from platctl.ingest.load_source import load_source
from platctl.ingest.mode import Mode
from platctl.ingest.plans.mapped_source import plan_of
from platctl.ingest.plans.mapping_file import Mapping, Source
from platctl.ingest.plans.plan import Plan
from platctl.ingest.report import LoadReport
from platctl.ingest.writing.guards.reused_heats import ReusedHeatsError
from platctl.progress import Progress
from platctl.store.connection import Store
from platctl.store.loads import history
from platctl.store.schema.revisions import stored_revision

_PLACE = ("database", "table", "query", "path", "sheet", "where")


def load_sources(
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
        try:
            plan = plans[source.name] = plan_of(source, mapping)
            load = partial(load_source, store, source, plan, folder)
            if not mode.dry_run and (former := _former_origin(store, plan, mapping)):
                trial = load(replace(mode, dry_run=True), progress).counts
                if trial.values_unchanged > trial.values_new + trial.values_rejected:
                    with store.writing(progress) as connection:
                        history.rename_origin(connection, former, plan.origin)
            return load(mode, progress)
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


def _former_origin(store: Store, plan: Plan, mapping: Mapping) -> str | None:
    """A source that has left the mapping, and that read the rows which this new one reads."""
    if stored_revision(store) is None:
        return None
    with store.reading() as connection:
        newest = {past.origin: past for past in history.standing(history.past_loads(connection))}
    names = {other.name for other in mapping.source}
    if plan.origin in newest:
        return None
    for origin, past in newest.items():
        theirs, ours = past.options.get("source"), plan.options["source"]
        same = theirs and all(theirs.get(key) == ours.get(key) for key in _PLACE)
        if same and past.source not in names:
            return origin
    return None


def _quantities(source: Source, plan: Plan) -> set[tuple[str, str]]:
    given = {(plan.level_of(slot), slot.quantity.name) for slot in plan.slots}
    return given | ({("sample", "billet")} if source.billet and source.sample else set())
