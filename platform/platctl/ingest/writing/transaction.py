"""One load: one transaction that takes a staged source into the store, whole or not at all.

Everything is read and checked before the store is made or locked: a failure leaves no trace, and
a slow source keeps no other writer waiting.
"""

import logging
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import polars as pl

from platctl.errors import Code, PlatctlError
from platctl.ingest.options import Mode
from platctl.ingest.report import Counts, LoadReport
from platctl.ingest.staging.stage_source import Staged
from platctl.ingest.writing.define_quantities import Seen, apply_steps, define_new
from platctl.ingest.writing.differences import Writer
from platctl.ingest.writing.earlier_loads import OvertakenError, past_of
from platctl.ingest.writing.follow_source import Follower
from platctl.ingest.writing.guards.missing_units import refuse_borrowing, refuse_relabelling
from platctl.ingest.writing.take_flat_table import take_table
from platctl.progress import Progress
from platctl.store.bulk import update_statistics
from platctl.store.connection import Connection, Store
from platctl.store.loads import history, source_lists
from platctl.store.loads.simulated import a_source
from platctl.store.schema.revisions import is_made, open_store

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")
_ATTEMPTS = 10
_CORRECTIONS_SHOWN = 10
_LARGE_LOAD = 500_000
_BESIDE_SIMULATED = (
    "The store also holds simulated data, from which a model would learn too."
    " Give real data a store of their own, with `location=`."
)
_CHANGES = ("values_new", "values_corrected", "values_removed", "details_changed", "others")


def snapshot(store: Store) -> AbstractContextManager[Connection | None]:
    return store.reading() if is_made(store) else nullcontext()


def until_in_turn(read_and_commit: Callable[[], _Result]) -> _Result:
    for _ in range(_ATTEMPTS):
        with suppress(OvertakenError):
            return read_and_commit()
        _log.info("Another load came between, so the source is read again")
    cause = "Other programs keep loading the same source."
    raise PlatctlError(cause, "Let them finish, and rerun.", code=Code.STORE_BUSY)


def commit(store: Store, staged: Staged, seen: Seen, mode: Mode, progress: Progress) -> LoadReport:
    if mode.dry_run and not is_made(store):
        with TemporaryDirectory() as folder:
            scratch = open_store(Path(folder, "plant.db"), create=True)
            return _write(scratch, staged, seen, mode, progress)
    report = _write(open_store(store, create=True), staged, seen, mode, progress)
    if report.id:
        _log.info("Load %d, %s: %s", report.id, report.source, report.counts)
    return report


def _write(store: Store, staged: Staged, seen: Seen, mode: Mode, progress: Progress) -> LoadReport:
    plan = staged.plan
    with store.writing(progress) as connection:
        past = past_of(connection, plan, staged.digest)
        if not plan.flat and past.last != seen.past.last:
            raise OvertakenError
        if not plan.simulated and a_source(connection, simulated=True):
            staged.notes.append(_BESIDE_SIMULATED)
        redefined = define_new(connection, plan, seen.quantities, staged.notes)
        effects: dict[str, Any] = {"redefined": [asdict(quantity) for quantity in redefined]}
        if former_steps := apply_steps(connection, plan, seen.quantities, staged.notes):
            effects["former_steps"] = former_steps
        load_id = _open(connection, staged, effects)
        writer = Writer(connection, staged, past, load_id, mode)
        if plan.flat:
            take_table(writer, progress)
        else:
            Follower(writer, progress).follow()
        refuse_relabelling(writer, redefined)
        refuse_borrowing(writer, seen.given)
        counts = staged.counts + writer.counts
        counts["retests"] += writer.matcher.retests
        counts["others"] += writer.matcher.created + len(redefined) + len(former_steps)
        rejections = staged.rejections(staged.rejected + writer.rejected)
        keep = _is_news(writer, counts, rejections) and not mode.dry_run
        del counts["others"]
        corrections = history.corrections_of(connection, load_id, _CORRECTIONS_SHOWN)
        lost = source_lists.lost_rows(connection, load_id)
        if keep:
            history.add_rejections(connection, load_id, rejections)
            history.close_load(connection, load_id, notes=staged.notes, **counts)
            if counts["values_new"] >= _LARGE_LOAD:
                update_statistics(connection)
        elif plan.flat or mode.dry_run:
            connection.rollback()
        else:
            # No value has changed, but the ages and tallies of rows may have.
            history.forget_load(connection, load_id)
    return LoadReport(
        load_id if keep else None,
        plan.name,
        plan.simulated,
        Counts(**counts),
        staged.notes,
        rejections,
        corrections,
        dry_run=mode.dry_run,
        lost=lost,
    )


def _open(connection: Connection, staged: Staged, effects: dict[str, Any]) -> int:
    plan = staged.plan
    load_id = history.open_load(
        connection,
        source=plan.name,
        origin=plan.origin,
        digest=staged.digest,
        cursor=staged.cursor,
        simulated=plan.simulated,
        options=plan.options | effects,
    )
    if len(staged.places) > 1:
        history.add_files(connection, load_id, staged.places)
    return load_id


def _is_news(writer: Writer, counts: Counter[str], rejections: pl.DataFrame) -> bool:
    """Whether the load changed or found anything. One that only repeats the last is not kept."""
    staged, past = writer.staged, writer.past
    if any(counts[name] for name in _CHANGES):
        return True
    if past.last is None:
        return not staged.plan.flat or not rejections.is_empty()
    if not staged.plan.flat and (past.redo or staged.cursor != past.cursor):
        return True
    found = history.rejections_of(writer.connection, past.last.id)
    unseen = rejections.join(
        found, on=["source_column", "cell", "reason"], how="anti", nulls_equal=True
    )
    return counts["rows_vanished"] > past.last.rows_vanished or not unseen.is_empty()
