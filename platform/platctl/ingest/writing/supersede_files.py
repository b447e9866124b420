"""A flat file beside the files loaded before it: a new period, or one that supersedes them."""

import polars as pl

from platctl.errors import Code, PlatctlError, listing
from platctl.ingest.options import Mode
from platctl.ingest.plans.plan import Plan
from platctl.ingest.writing.differences import Writer
from platctl.ingest.writing.following.lost_rows import tells_apart
from platctl.ingest.writing.following.source_list import OWNER
from platctl.ingest.writing.guards.duplicate_files import superseded_files
from platctl.ingest.writing.match_heats import Matcher
from platctl.progress import Progress
from platctl.store.loads import source_lists, tallies
from platctl.store.plant import owners


def take_file(writer: Writer, mode: Mode, progress: Progress) -> Matcher:
    staged, past = writer.staged, writer.past
    matcher = Matcher(writer.connection, staged.plan, writer.load_id, past.own)
    for done, (batch_owners, cells) in enumerate(staged.batches):
        progress(f"Storing {staged.plan.name}", done, len(staged.batches))
        identified = matcher.identify(batch_owners())
        writer.write(identified, writer.comparer.incoming(identified, cells()))
    if not writer.replace:
        _refuse_overwriting(writer)
    _track_rows(matcher, writer, mode)
    if writer.changed_owners or writer.counts["values_removed"]:
        tallies.forget_all(writer.connection)
    return matcher


def supersede_files(matcher: Matcher, writer: Writer, mode: Mode) -> None:
    """Take out the flat files whose tests a mapping's new source holds."""
    if not mode.append and (rivals := superseded_files(matcher, writer.past, replace=mode.replace)):
        before = source_lists.listed_by(writer.connection, rivals)
        _strike(writer, _unmet(matcher, before), rivals, everything=True)
        owners.retire_empty(writer.connection, writer.load_id)


def refuse_unexplained_rows(plan: Plan, appeared: int, vanished: int, *, rekeyed: bool) -> None:
    if appeared and vanished and (plan.keyless or rekeyed):
        cause = "its keys have changed" if rekeyed else "it has no sample key"
        raise PlatctlError(
            f"{plan.name} has {appeared:,} new rows and lacks {vanished:,} that were"
            f" loaded before, and {cause}.",
            "Give `replace=True` if the rows were corrected, or `append=True` if it covers a new"
            " period.",
            code=Code.DUPLICATE_DATA,
            argument="replace",
        )


def _refuse_overwriting(writer: Writer) -> None:
    """A few changes among equal samples are corrections. Many mean that the keys are reused."""
    clashes = writer.clashes
    other_file = 2 * clashes["foreign_samples"] > clashes["samples"]
    rewritten = 2 * clashes["changed_values"] > clashes["values"] and clashes["changed_samples"] > 2
    if other_file or rewritten:
        sources = {past.source for past in writer.past.loads if past.id in writer.overwritten}
        raise PlatctlError(
            f"{writer.staged.plan.name} would overwrite {clashes['changed_samples']:,} samples that"
            f" {listing(sorted(sources))} loaded under the same keys.",
            "If it supersedes them, give `replace=True`; if these are other samples, use another"
            " store.",
            code=Code.DUPLICATE_DATA,
            argument="replace",
        )


def _track_rows(matcher: Matcher, writer: Writer, mode: Mode) -> None:
    """Note which rows the file has now, and deal with those that it no longer has."""
    connection, past, plan = writer.connection, writer.past, writer.staged.plan
    origins, rekeyed = set(past.origins), past.rekeyed(plan)
    if plan.keyless:
        origins |= source_lists.origins_listing(connection, matcher.known)
    rivals = set() if mode.append else superseded_files(matcher, past, replace=mode.replace)
    origins |= rivals
    before = source_lists.listed_by(connection, origins)
    own = before.filter(origin=plan.origin)["owner_id"].implode()
    unlisted = matcher.met.filter(~matcher.met.is_in(own))
    source_lists.add_to_list(connection, plan.level, unlisted, writer.load_id)
    vanished = _unmet(matcher, before)
    if writer.replace or mode.append:
        _strike(
            writer, vanished, origins, everything=bool(rivals) or (plan.keyless and not rekeyed)
        )
    else:
        appeared = len(matcher.met) - len(matcher.known)
        refuse_unexplained_rows(plan, appeared, vanished.height, rekeyed=rekeyed)
        moved = _moved(matcher, vanished["owner_id"])
        writer.counts["rows_vanished"] = vanished.height - len(moved)
        if len(moved):
            source_lists.strike_from_list(connection, origins, "sample", moved, writer.load_id)
            writer.remove("sample", moved, everything=False)
            writer.staged.notes.append(f"Samples that have moved to another heat: {len(moved):,}.")
    struck = vanished.height - writer.counts["rows_vanished"]
    if not mode.append and (struck or (writer.replace and writer.counts["details_changed"])):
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
