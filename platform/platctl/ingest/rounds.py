"""The sources of a mapping, one after another, and what one of them means for the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from platctl.errors import PlatctlError
from platctl.ingest.mapped import plan_of
from platctl.ingest.mapping import Mapping, Source
from platctl.ingest.mode import Mode
from platctl.ingest.report import LoadReport
from platctl.ingest.reuse import ReusedHeatsError
from platctl.ingest.runs import load_source
from platctl.progress import Progress
from platctl.store.connection import Store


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

    def outcome_of(source: Source, mode: Mode) -> LoadReport | Exception:
        try:
            return load_source(store, source, plan_of(source, mapping), folder, mode, progress)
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
            given = _quantities(source, mapping)
            if outcome.id and (outcome.counts.values_removed or outcome.counts.details_changed):
                again |= {other.name: other for other, theirs in loaded if theirs & given}
            loaded.append((source, given))
    for source in again.values():
        outcome = outcome_of(source, Mode())
        if isinstance(outcome, Exception) or outcome.id:
            yield source.name, outcome


def _quantities(source: Source, mapping: Mapping) -> set[tuple[str, str]]:
    plan = plan_of(source, mapping)
    given = {(plan.level_of(slot), slot.quantity.name) for slot in plan.slots}
    return given | ({("sample", "billet")} if source.billet and source.sample else set())
