"""One load: one transaction that takes a staged source into the store, whole or not at all."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass

import polars as pl
from sqlalchemy import Connection

from platctl.errors import PlatctlError, UsageError, listing
from platctl.ingest.changes import Writer
from platctl.ingest.matching import Matcher
from platctl.ingest.past import Past, past_of
from platctl.ingest.plan import CATALOGUE, KEYS, Plan
from platctl.ingest.report import Counts, LoadReport
from platctl.ingest.rivals import superseded_files
from platctl.ingest.staging import Staged
from platctl.plant.quantities import Quantity
from platctl.progress import Progress
from platctl.store import loads, owners
from platctl.store.connection import Store
from platctl.store.quantities import define, stored_quantities

_CORRECTIONS_SHOWN = 10
_CHANGES = ("values_new", "values_corrected", "values_removed", "details_changed", "others")

Definitions = Mapping[tuple[str, str], Quantity]


class OvertakenError(Exception):
    """Another load came between reading a source and writing it, so it must be read again."""


@dataclass(frozen=True)
class Mode:
    replace: bool = False
    append: bool = False
    dry_run: bool = False
    full: bool = False

    def __post_init__(self) -> None:
        if self.replace and self.append:
            raise UsageError("--replace and --append exclude each other. Give one.")


def commit(
    store: Store, staged: Staged, seen: tuple[Past, Definitions], mode: Mode, progress: Progress
) -> LoadReport:
    """`seen` is the store as it was when the source was read."""
    plan = staged.plan
    with store.writing(progress) as connection:
        past = past_of(connection, plan, staged.digest)
        if not plan.flat and (past.last, past.cursor) != (seen[0].last, seen[0].cursor):
            raise OvertakenError
        redefined = _define(connection, plan, seen[1], staged.notes)
        load_id = _open(connection, staged, redefined)
        replace = mode.replace or (plan.flat and past.redo)
        matcher = Matcher(connection, plan, load_id, past.own)
        writer = Writer(connection, staged, past, load_id, replace)
        for done, (batch_owners, cells) in enumerate(staged.batches):
            progress(f"Storing {plan.name}", done, len(staged.batches))
            writer.write(matcher.identify(batch_owners()), cells())
        if not replace:
            _refuse_overwriting(writer)
        _track_rows(matcher, writer, mode)
        counts = staged.counts + writer.counts
        counts.update(retests=matcher.retests, others=matcher.created + len(redefined))
        rejections = staged.rejections(staged.rejected + writer.rejected)
        keep = _is_news(connection, staged, past, counts, rejections) and not mode.dry_run
        del counts["others"]
        corrections = loads.corrections_of(connection, load_id, _CORRECTIONS_SHOWN)
        if keep:
            loads.add_rejections(connection, load_id, rejections)
            loads.close_load(connection, load_id, notes=staged.notes, **counts)
        else:
            connection.rollback()
    return LoadReport(
        load_id if keep else None,
        plan.name,
        plan.simulated,
        Counts(**counts),
        staged.notes,
        rejections,
        corrections,
        dry_run=mode.dry_run,
    )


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
    load_id = loads.open_load(
        connection,
        source=plan.name,
        origin=plan.origin,
        digest=staged.digest,
        cursor=staged.cursor,
        simulated=plan.simulated,
        options=plan.options | {"redefined": [asdict(quantity) for quantity in redefined]},
    )
    if len(staged.places) > 1:
        loads.add_files(connection, load_id, staged.places)
    return load_id


def _refuse_overwriting(writer: Writer) -> None:
    """A few changes among equal samples are corrections. Many mean that the keys are reused."""
    clashes = writer.clashes
    other_file = 2 * clashes["foreign_samples"] > clashes["samples"]
    rewritten = 2 * clashes["changed_values"] > clashes["values"] and clashes["changed_samples"] > 2
    if other_file or rewritten:
        sources = {past.source for past in writer.past.loads if past.id in writer.overwritten}
        raise PlatctlError(
            f"{writer.staged.plan.name} would overwrite {clashes['changed_samples']:,} samples that"
            f" {listing(sorted(sources))} loaded under the same keys. If it supersedes them, give"
            " --replace; if these are other samples, use another store (--db)."
        )


def _track_rows(matcher: Matcher, writer: Writer, mode: Mode) -> None:
    """Note which rows the source has now, and deal with those that it no longer has."""
    connection, staged, past = writer.connection, writer.staged, writer.past
    plan, origins = staged.plan, set(past.origins)
    if plan.keyless and plan.flat:
        origins |= owners.origins_listing(connection, matcher.known)
    rivals = set() if mode.append else superseded_files(matcher, past, replace=mode.replace)
    origins |= rivals
    before = owners.listed_by(connection, origins)
    met = matcher.met.to_frame("owner_id").with_columns(level=pl.lit(plan.level))
    key = ["level", "owner_id"]
    unlisted = met.join(before.filter(origin=plan.origin), on=key, how="anti")
    owners.add_to_list(connection, plan.level, unlisted["owner_id"], writer.load_id)
    vanished = before.join(met, on=key, how="anti").unique(key) if staged.whole else before.clear()
    if vanished.height:
        writer.counts["rows_vanished"] = vanished.height
        appeared = len(matcher.met) - len(matcher.known)
        _settle_vanished(writer, vanished, appeared, origins, mode, superseded=bool(rivals))
    if writer.replace and (vanished.height or writer.counts["details_changed"]):
        owners.retire_empty(connection, writer.load_id)


def _settle_vanished(
    writer: Writer,
    vanished: pl.DataFrame,
    appeared: int,
    origins: set[str],
    mode: Mode,
    *,
    superseded: bool,
) -> None:
    plan, last = writer.staged.plan, writer.past.last
    keys = {key: list(columns) for key, columns in plan.keys.items()}
    rekeyed = (
        last is not None and {k: c for k, c in last.options["keys"].items() if k in KEYS} != keys
    )
    if not writer.replace and not mode.append:
        if appeared and (plan.keyless or rekeyed):
            cause = "its keys have changed" if rekeyed else "it has no sample key"
            raise PlatctlError(
                f"{plan.name} has {appeared:,} new rows and lacks {vanished.height:,} that were"
                f" loaded before, and {cause}. Give --replace if the rows were corrected, or"
                " --append if it covers a new period."
            )
        return
    whole_rows = plan.keyless and plan.flat and not rekeyed
    for (level,), rows in vanished.group_by("level"):
        ids = rows["owner_id"]
        owners.strike_from_list(writer.connection, origins, level, ids, writer.load_id)
        if writer.replace:
            writer.remove(level, ids, everything=superseded or whole_rows)
    fate = "removed" if writer.replace else "kept as an earlier period"
    writer.staged.notes.append(f"{vanished.height:,} rows of earlier loads were {fate}.")
    writer.counts["rows_vanished"] = 0
    writer.counts["others"] += 1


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
    found = loads.rejections_of(connection, past.last.id)
    unseen = rejections.join(
        found, on=["source_column", "cell", "reason"], how="anti", nulls_equal=True
    )
    return counts["rows_vanished"] > past.last.rows_vanished or not unseen.is_empty()
