"""One load: one transaction that takes a staged source into the store, whole or not at all."""

from collections import Counter
from dataclasses import asdict, dataclass

import polars as pl

from platctl.errors import listing
from platctl.ingest.options import Mode
from platctl.ingest.plans.plan import CATALOGUE, Plan
from platctl.ingest.report import Counts, LoadReport
from platctl.ingest.writing.differences import Writer
from platctl.ingest.writing.earlier_loads import Definitions, Past, past_of
from platctl.ingest.writing.following.follower import Follower
from platctl.ingest.writing.guards.missing_units import refuse_borrowing, refuse_relabelling
from platctl.ingest.writing.staging import Staged
from platctl.ingest.writing.supersede_files import take_file
from platctl.plant.quantities import Quantity
from platctl.progress import Progress
from platctl.store.bulk import update_statistics
from platctl.store.connection import Connection, Store
from platctl.store.loads import history, source_lists, tallies
from platctl.store.plant.quantities import define, stored_quantities

_CORRECTIONS_SHOWN = 10
_LARGE_LOAD = 500_000
_CHANGES = ("values_new", "values_corrected", "values_removed", "details_changed", "others")


class OvertakenError(Exception):
    """Another load came between reading a source and writing it, so it must be read again."""


@dataclass(frozen=True)
class Seen:
    """The store as it was when the source was read, and the plan as it was `given`."""

    past: Past
    quantities: Definitions
    given: Plan


def commit(store: Store, staged: Staged, seen: Seen, mode: Mode, progress: Progress) -> LoadReport:
    plan = staged.plan
    with store.writing(progress) as connection:
        past = past_of(connection, plan, staged.digest)
        if not plan.flat and _is_overtaken(connection, staged, past, seen):
            raise OvertakenError
        redefined = _define(connection, plan, seen.quantities, staged.notes)
        load_id = _open(connection, staged, redefined)
        writer = Writer(
            connection, staged, past, load_id, mode.replace or (plan.flat and past.redo)
        )
        if plan.flat:
            matcher = take_file(writer, mode, progress)
        else:
            matcher = Follower(writer, mode, progress).follow()
        refuse_relabelling(writer, redefined, mode.stored_units)
        refuse_borrowing(writer, seen.given)
        counts = staged.counts + writer.counts
        counts.update(retests=matcher.retests, others=matcher.created + len(redefined))
        rejections = staged.rejections(staged.rejected + writer.rejected)
        keep = _is_news(connection, staged, past, counts, rejections) and not mode.dry_run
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


def _is_overtaken(connection: Connection, staged: Staged, past: Past, seen: Seen) -> bool:
    if past.last != seen.past.last:
        return True
    stored = tallies.tallies_of(connection, staged.plan.origin)
    return not staged.unread.join(stored, on=["family", "checksum"], how="anti").is_empty()


def _define(
    connection: Connection, plan: Plan, seen: Definitions, notes: list[str]
) -> list[Quantity]:
    """Store the plant's own quantities, and return the definitions that this displaces."""
    stored, displaced, added = stored_quantities(connection), [], []
    for slot in plan.slots:
        key = slot.kind, slot.quantity.name
        old = stored.get(key)
        if slot.is_detail or slot.quantity.name in CATALOGUE or old == slot.quantity:
            continue
        if old != seen.get(key):
            raise OvertakenError
        define(connection, slot.quantity)
        displaced += [old] if old else []
        added += [] if old else [slot.quantity.name]
    if added and not plan.flat:
        notes.append(f"Not in the catalogue, so added as new: {listing(added)}.")
    return displaced


def _open(connection: Connection, staged: Staged, redefined: list[Quantity]) -> int:
    plan = staged.plan
    load_id = history.open_load(
        connection,
        source=plan.name,
        origin=plan.origin,
        digest=staged.digest,
        cursor=staged.cursor,
        simulated=plan.simulated,
        options=plan.options | {"redefined": [asdict(quantity) for quantity in redefined]},
    )
    if len(staged.places) > 1:
        history.add_files(connection, load_id, staged.places)
    return load_id


def _is_news(
    connection: Connection,
    staged: Staged,
    past: Past,
    counts: Counter[str],
    rejections: pl.DataFrame,
) -> bool:
    """Whether the load changed or found anything. One that only repeats the last is not kept."""
    if any(counts[name] for name in _CHANGES):
        return True
    if past.last is None:
        return not staged.plan.flat or not rejections.is_empty()
    if not staged.plan.flat and (past.redo or staged.cursor != past.cursor):
        return True
    found = history.rejections_of(connection, past.last.id)
    unseen = rejections.join(
        found, on=["source_column", "cell", "reason"], how="anti", nulls_equal=True
    )
    return counts["rows_vanished"] > past.last.rows_vanished or not unseen.is_empty()
