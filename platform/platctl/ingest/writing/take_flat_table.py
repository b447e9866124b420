"""A flat table beside those loaded before it: a new period, or one that supersedes them."""

import polars as pl

from platctl.ingest.writing.differences import Writer
from platctl.ingest.writing.guards.duplicate_files import (
    refuse_overwriting,
    refuse_unexplained_rows,
    superseded_rows,
)
from platctl.ingest.writing.lost_rows.fates import tells_apart
from platctl.ingest.writing.lost_rows.source_list import OWNER
from platctl.ingest.writing.match_heats import Matcher
from platctl.progress import Progress
from platctl.store.loads import source_lists, tallies
from platctl.store.plant import owners

_REPLACED = ("values_corrected", "values_removed", "details_changed", "others")


def take_table(writer: Writer, progress: Progress) -> None:
    staged = writer.staged
    for done, (batch_owners, cells) in enumerate(staged.batches):
        progress(f"Storing {staged.plan.name}", done, len(staged.batches))
        identified = writer.matcher.identify(batch_owners())
        writer.write(identified, writer.comparer.incoming(identified, cells()))
    if not writer.replace:
        refuse_overwriting(writer)
    _track_rows(writer)
    if writer.mode.replace and not any(writer.counts[name] for name in _REPLACED):
        staged.notes.append("Nothing was replaced: no earlier row was found that this supersedes.")
    if writer.changed_owners or writer.counts["values_removed"]:
        tallies.forget_all(writer.connection)


def supersede_files(writer: Writer) -> None:
    """Take out the rows of flat files whose tests this source holds as new samples."""
    if (rows := superseded_rows(writer)).height:
        _strike(writer, rows.unique(OWNER), set(rows["origin"]), everything=True)
        owners.retire_empty(writer.connection, writer.load_id)


def _track_rows(writer: Writer) -> None:
    """Note which rows the file has now, and deal with those that it no longer has."""
    connection, plan, matcher = writer.connection, writer.plan, writer.matcher
    origins = set(writer.past.origins)
    if plan.keyless:
        origins |= source_lists.origins_listing(connection, matcher.known)
    before = source_lists.listed_by(connection, origins)
    own = before.filter(origin=plan.origin)["owner_id"].implode()
    unlisted = matcher.met.filter(~matcher.met.is_in(own))
    source_lists.add_to_list(connection, plan.level, unlisted, writer.load_id)
    vanished = _unmet(matcher, before)
    if writer.replace or writer.mode.append:
        _strike(writer, vanished, origins, everything=plan.keyless and not writer.past.rekeyed)
    else:
        appeared = len(matcher.met) - len(matcher.known)
        refuse_unexplained_rows(writer, appeared, vanished.height)
        moved = _moved(matcher, vanished["owner_id"])
        writer.counts["rows_vanished"] = vanished.height - len(moved)
        if len(moved):
            source_lists.strike_from_list(connection, origins, "sample", moved, writer.load_id)
            writer.remove("sample", moved, everything=False)
            writer.staged.notes.append(f"Samples that have moved to another heat: {len(moved):,}.")
    supersede_files(writer)
    struck = vanished.height - writer.counts["rows_vanished"]
    emptied = struck or (writer.replace and writer.counts["details_changed"])
    if emptied and not writer.mode.append:
        owners.retire_empty(connection, writer.load_id)


def _moved(matcher: Matcher, vanished: pl.Series) -> pl.Series:
    """The vanished samples that the file now has, with the same key and values, in another heat."""
    if vanished.is_empty():
        return vanished
    mark = ["name", "content"]
    present = owners.samples_numbered(matcher.connection, matcher.met)
    if not tells_apart(present, mark):
        return vanished.clear()
    appeared = present.filter(~pl.col("id").is_in(matcher.known.implode()))
    lost = owners.samples_numbered(matcher.connection, vanished)
    return lost.filter(lost.select(mark).is_unique()).join(appeared, on=mark, how="semi")["id"]


def _unmet(matcher: Matcher, before: pl.DataFrame) -> pl.DataFrame:
    met = matcher.met.to_frame("owner_id").with_columns(level=pl.lit(matcher.plan.level))
    return before.join(met, on=OWNER, how="anti").unique(OWNER)


def _strike(writer: Writer, vanished: pl.DataFrame, origins: set[str], *, everything: bool) -> None:
    if vanished.is_empty():
        return
    for (level,), rows in vanished.group_by("level"):
        ids = rows["owner_id"]
        source_lists.strike_from_list(writer.connection, origins, level, ids, writer.load_id)
        if writer.replace:
            writer.remove(level, ids, everything=everything)
    fate = "removed" if writer.replace else "kept as an earlier period"
    writer.staged.notes.append(f"{vanished.height:,} rows of earlier loads were {fate}.")
    writer.counts["others"] += 1
