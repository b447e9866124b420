"""Checking a whole source, before the store is touched, and setting it aside in batches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from operator import call

import polars as pl

from platctl.errors import listing
from platctl.ingest import limits
from platctl.ingest.notation.numbers import Survey
from platctl.ingest.parsing.cells import (
    FAULTY,
    SHEET_STRIDE,
    STATED,
    CellReader,
    by_slot,
    count_by_slot,
)
from platctl.ingest.parsing.column_checks import (
    percent_tally,
    refuse_mostly_rejected,
    settle_percent,
)
from platctl.ingest.plans.plan import Plan
from platctl.ingest.read_ahead import one_ahead
from platctl.ingest.readers.databases import cursors
from platctl.ingest.sheet import texts
from platctl.ingest.spool import Piece, Spool
from platctl.ingest.staging.merge_rows import settle
from platctl.ingest.staging.sightings import KEY, LEFT_OUT, count_left_out, sighted
from platctl.progress import Progress
from platctl.store.loads.tallies import TALLY

# A null slot stands for the whole row.
REJECTED = pl.Schema(
    {"row": pl.Int64(), "slot": pl.Int32(), "raw": pl.String(), "problem": pl.String()}
)


@dataclass
class Staged:
    """A batch is the owners and the cells of some heats: all that the source has of them.

    Of a source with a cursor, the families with `tallies` were read, and the `unread` ones have not
    changed. `left_out` counts the rows of each key that `where` or their tag excludes. `signed` are
    the slots whose cells have a percent sign.
    """

    plan: Plan
    places: list[str]
    batches: list[tuple[Piece, Piece]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    rejected: list[pl.DataFrame] = field(default_factory=lambda: [REJECTED.to_frame()])
    notes: list[str] = field(default_factory=list)
    digest: str | None = None
    cursor: str | None = None
    overlap_start: float | None = None
    tallies: pl.DataFrame = field(default_factory=TALLY.to_frame)
    unread: pl.DataFrame = field(default_factory=TALLY.to_frame)
    left_out: pl.DataFrame = field(default_factory=LEFT_OUT.to_frame)
    signed: set[int] = field(default_factory=set)

    def rejections(self, rejected: list[pl.DataFrame]) -> pl.DataFrame:
        """Rejected cells by place, row and column."""
        sheet = pl.col("row") // SHEET_STRIDE
        return (
            pl.concat(rejected)
            .sort("row", "slot")
            .select(
                place=pl.lit(pl.Series(self.places, dtype=pl.String)).gather(sheet),
                source_row=pl.col("row") % SHEET_STRIDE,
                source_column=by_slot([slot.column for slot in self.plan.slots]),
                cell=pl.col("raw").str.head(200),
                reason="problem",
            )
        )


def stage(plan: Plan, survey: Survey, spool: Spool, progress: Progress) -> Staged:
    sheets, reader = survey.sheets, CellReader(plan, survey)
    staged = Staged(plan, [sheet.place for sheet in sheets])
    staged.notes += dict.fromkeys(note for sheet in sheets for note in sheet.notes)
    staged.counts.update(
        rows_read=sum(sheet.rows for sheet in sheets),
        lines_skipped=sum(sheet.lines_skipped for sheet in sheets),
    )
    stated: Counter[int] = Counter()
    heatless = 0
    percents, groups = [], _regroup(reader, staged, spool, progress)
    for done, (rows, cells) in enumerate(one_ahead(partial(_read, reader), groups)):
        progress(f"Checking {plan.name}", done, len(groups))
        stated.update(count_by_slot(cells.filter(STATED | FAULTY)))
        percents.append(percent_tally(cells))
        heatless += rows.filter(~FAULTY)["heat"].null_count()
        _add_batch(staged, rows, cells, spool)
    refuse_mostly_rejected(plan, staged.places, pl.concat(staged.rejected), stated, staged.counts)
    staged.plan = replace(plan, slots=settle_percent(plan, percents))
    staged.signed = {slot for tally in percents for slot in tally.filter("percent")["slot"]}
    empty = [s.column for i, s in enumerate(plan.slots) if not stated[i] and not s.is_detail]
    if empty and groups:
        staged.notes.append(f"No values were read for {listing(empty)}.")
    if heatless and plan.flat and "heat" in plan.keys:
        staged.notes.append(
            f"Rows that name no heat: {heatless:,}. They take nothing from the row above; if they"
            " should, fill those cells in."
        )
    return staged


def _read(reader: CellReader, group: list[tuple[int, Piece]]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A group's rows, each with the position of its `cursor`, and its cells."""
    all_rows, all_cells = [], []
    for number, piece in group:
        chunk, cursor = piece(), pl.lit(None, pl.Float64)
        rows, cells = reader.read(number, chunk)
        if column := reader.plan.cursor:
            cursor = pl.lit(cursors.positions(chunk[reader.survey.sheets[number].position(column)]))
        all_rows.append(rows.with_columns(cursor=cursor))
        all_cells.append(cells)
    return pl.concat(all_rows), pl.concat(all_cells)


def _add_batch(staged: Staged, rows: pl.DataFrame, cells: pl.DataFrame, spool: Spool) -> None:
    plan, counts = staged.plan, staged.counts
    is_value = by_slot([not slot.is_detail for slot in plan.slots])
    counts["values_read"] += cells.select(is_value.sum()).item()
    rows = rows.with_columns(problem=pl.coalesce("problem", _missing_key(plan)))
    broken = rows.filter(FAULTY)
    if broken.height:
        staged.rejected.append(
            broken.select("row", slot=None, raw=None, problem="problem").cast(REJECTED)
        )
        counts["values_rejected"] += (
            cells.join(broken, on="row", how="semi").select(is_value.sum()).item()
        )
        rows, cells = (frame.join(broken, on="row", how="anti") for frame in (rows, cells))
    settled = settle(plan, rows, cells)
    cells = settled.cells
    staged.rejected.append(cells.filter(FAULTY).select(REJECTED.names()))
    counts["values_rejected"] += cells.select((is_value & FAULTY).sum()).item()
    counts["values_skipped"] += cells.select((is_value & ~FAULTY & ~STATED).sum()).item()
    counts["values_skipped"] += settled.folded.to_frame().select(is_value.sum()).item()
    # A rejected cell, like a blank, takes back what its source once said. But a status that cannot
    # be read stands as void.
    if (rejected := cells.filter(FAULTY)).height:
        place = ["owner", "slot"]
        rejected = rejected.sort(~STATED, "row").unique(place, keep="first")
        sound = cells.filter(~FAULTY).join(rejected.filter(STATED), on=place, how="anti")
        cells = pl.concat([sound, rejected.join(sound, on=place, how="anti")])
    cells = cells.select("owner", "row", "slot", "value", "text_value", "qualifier")
    named = pl.col("heat").is_not_null() | pl.col("sample").is_not_null()
    owners = settled.owners if plan.flat else sighted(plan, settled.owners, settled.rows, cells)
    if plan.keyless or plan.flat:
        owners = owners.filter(
            named | pl.col("owner").is_in(cells.filter(STATED)["owner"].unique().implode())
        )
    staged.batches.append((spool(owners), spool(cells)))


def _missing_key(plan: Plan) -> pl.Expr:
    needed = [] if plan.flat else [key for key in ("heat",) if key in plan.keys]
    if plan.level == "billet" or (plan.tag and "sample" in plan.keys):
        needed.append(plan.level)
    elif not plan.flat and not needed and "sample" in plan.keys:
        needed.append("sample")
    reasons = (pl.when(pl.col(key).is_null()).then(pl.lit(f"it names no {key}")) for key in needed)
    return pl.coalesce(*reasons, pl.lit(None, pl.String))


def _regroup(
    reader: CellReader, staged: Staged, spool: Spool, progress: Progress
) -> list[list[tuple[int, Piece]]]:
    """The wanted rows, as pieces of sheets, in groups that fit in memory and split no heat."""
    busy = partial(progress, f"Sorting {reader.plan.name} by heat", 0, None)
    pieces = list(_wanted(reader, staged, spool, busy))
    if len(pieces) <= 1:
        return [pieces] if pieces else []
    families, sizes = [], []
    for number, piece in pieces:
        busy()
        keys = reader.keys_of(number, piece)
        family = keys.select(family=pl.coalesce("heat", "sample", pl.col("row").cast(pl.String)))
        families.append(spool(family))
        sizes.append(family.group_by("family", maintain_order=True).len())
    rows = pl.col("len").cast(pl.Int64)
    most = limits.rows_per_chunk(1 if reader.plan.tag else len(reader.plan.slots))
    groups = pl.concat(sizes).group_by("family", maintain_order=True).agg(rows.sum())
    groups = groups.select("family", group=rows.cum_sum() // most)
    grouped = defaultdict(list)
    # One group ends in the piece in which the next begins.
    fetch = lru_cache(1)(call)
    for (number, piece), names in zip(pieces, families, strict=True):
        busy()
        group = names().join(groups, on="family", maintain_order="left")["group"]
        for index, part in _parts(partial(fetch, piece), group, spool):
            grouped[index].append((number, part))
    return [grouped[index] for index in sorted(grouped)]


def _parts(piece: Piece, group: pl.Series, spool: Spool) -> list[tuple[int, Piece]]:
    def rows_where(wanted: pl.Series) -> Piece:
        return lambda: piece().filter(wanted)

    # A source in the order of its heats needs no second copy.
    if len(indices := group.unique()) <= 2:
        return [(index, rows_where(group == index)) for index in indices]
    parts = piece().with_columns(group).partition_by("group", as_dict=True)
    return [(index, spool(part)) for (index,), part in parts.items()]


def _wanted(
    reader: CellReader, staged: Staged, spool: Spool, busy: Callable[[], None]
) -> Iterator[tuple[int, Piece]]:
    plan, left_out, tags, keys = reader.plan, 0, set(), [staged.left_out]
    for number, sheet in enumerate(reader.survey.sheets):
        for piece in sheet.chunks:
            if not plan.where and not plan.tag:
                yield number, piece
                continue
            busy()
            chunk = piece()
            wanted = reader.wanted(number, chunk)
            left_out += chunk.height - wanted.height
            if wanted.height < chunk.height:
                unwanted = reader.keys(number, chunk.join(wanted, on="row", how="anti"))
                keys.append(count_left_out(plan, unwanted))
            if plan.tag:
                tags |= set(texts(chunk[sheet.position(plan.tag)].unique()).drop_nulls())
            if wanted.height:
                yield number, spool(wanted)
    staged.left_out = pl.concat(keys).group_by(KEY).sum()
    values = left_out * (1 if plan.tag else sum(not slot.is_detail for slot in plan.slots))
    staged.counts.update(values_read=values, values_skipped=values)
    if unmapped := sorted(tags - {slot.column for slot in plan.slots}):
        staged.notes.append(f"Tags that the mapping does not name: {listing(unmapped)}.")
    if left_out:
        staged.notes.append(f"{left_out:,} rows were left out by `where` or by their tag.")
