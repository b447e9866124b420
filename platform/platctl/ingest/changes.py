"""Comparing a batch with the store, and writing the difference."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl
from sqlalchemy import Connection

from platctl.ingest.accidents import Losses
from platctl.ingest.cells import SHEET_STRIDE, STATED, by_slot
from platctl.ingest.fates import PARTLY_IN_DOUBT
from platctl.ingest.past import Past
from platctl.ingest.staging import REJECTED, Staged
from platctl.store.quantities import quantity_ids
from platctl.store.values import CONTENT, DETAILS, KEY, SHELVES, Shelf

_NEW_STATED = pl.col("new_value").is_not_null() | pl.col("new_text_value").is_not_null()
_SAME = pl.all_horizontal(pl.col(name).eq_missing(pl.col(f"new_{name}")) for name in CONTENT)


@dataclass
class Writer:
    """`clashes` counts the samples that a flat file shares with the store, and how they differ.

    `cut` has the entries whose first readings are gone, so that a mean or a sum cannot be made
    again; those with a value that would have changed are `held_back`. By slot, `agreed` counts the
    values that the store now shares with the source, and `written` those that it did not before.
    """

    connection: Connection
    staged: Staged
    past: Past
    load_id: int
    replace: bool
    counts: Counter[str] = field(default_factory=Counter)
    clashes: Counter[str] = field(default_factory=Counter)
    overwritten: set[int] = field(default_factory=set)
    rejected: list[pl.DataFrame] = field(default_factory=list)
    cut: pl.DataFrame | None = None
    held_back: set[int] = field(default_factory=set)
    changed_owners: set[int] = field(default_factory=set)
    agreed: Counter[int] = field(default_factory=Counter)
    written: Counter[int] = field(default_factory=Counter)
    losses: Losses = field(default_factory=Losses)

    def __post_init__(self) -> None:
        plan = self.staged.plan
        ids = quantity_ids(self.connection) | {("detail", name): n for name, n in DETAILS.items()}
        self._ids = [ids[slot.kind, slot.quantity.name] for slot in plan.slots]
        self._shelves = [Shelf(slot.kind, plan.level_of(slot)) for slot in plan.slots]
        self._links = plan.level == "sample" and "billet" in plan.keys

    def write(self, owners: pl.DataFrame, cells: pl.DataFrame) -> None:
        level = self.staged.plan.level
        compared = {}
        for shelf in SHELVES:
            if shelf.level == level or shelf in self._shelves:
                there = owners if shelf.level != level else owners.filter(~pl.col("is_new"))
                old = shelf.read(self.connection, there[f"{shelf.level}_id"])
                compared[shelf] = self._compare(shelf, old, self._incoming(shelf, owners, cells))
        self._note_clashes(list(compared.values()))
        for shelf, both in compared.items():
            self._apply(shelf, both, owners)

    def remove(self, level: str, ids: pl.Series, *, everything: bool) -> None:
        """Take back what the source said, or `everything`, about these owners."""
        for shelf in SHELVES:
            if shelf.level == level:
                old = shelf.read(self.connection, ids)
                old = old if everything else old.filter(self._is_own())
                shelf.take_back(self.connection, old, self.load_id)
                self._count(shelf, "values_removed", old.height)

    def _is_own(self) -> pl.Expr:
        return pl.col("load_id").is_in(list(self.past.own))

    def _incoming(self, shelf: Shelf, owners: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
        cells = cells.filter(by_slot([other == shelf for other in self._shelves]))
        cells = cells.with_columns(quantity_id=by_slot(self._ids, pl.Int64()))
        if self._links and shelf.kind == "detail":
            links = owners.filter(pl.col("heat_id").is_not_null()).select(
                "owner", row="owner", text_value="billet", quantity_id=DETAILS["billet"]
            )
            cells = pl.concat([cells, links], how="diagonal_relaxed")
        ids = owners.select("owner", owner_id=f"{shelf.level}_id")
        return cells.join(ids, on="owner").select(
            *KEY, "row", "slot", pl.col(CONTENT).name.prefix("new_")
        )

    def _compare(self, shelf: Shelf, old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
        """Old and new side by side, with what is to be done: the `verdict`."""
        plan = self.staged.plan
        both = new.join(old, on=KEY, how="full", coalesce=True)
        mapped = [n for n, other in zip(self._ids, self._shelves, strict=True) if other == shelf]
        mapped += [DETAILS["billet"]] if self._links and shelf.kind == "detail" else []
        unmapped = pl.col("row").is_null() & ~pl.col("quantity_id").is_in(mapped)
        # Each step of the process has its own time, so sources do not contradict each other in it.
        is_time = (pl.col("quantity_id") == DETAILS["time"]) & (shelf.kind == "detail")
        verdict = (
            pl.when(_NEW_STATED & ~STATED)
            .then(pl.lit("new"))
            .when(_NEW_STATED & _SAME)
            .then(pl.lit("unchanged"))
            .when(self._is_own() & self._needs_lost_readings(shelf) & ~unmapped)
            .then(pl.when(_NEW_STATED).then(pl.lit("skipped")).otherwise(pl.lit("held")))
            .when(_NEW_STATED & (self._is_own() | plan.flat | (self.replace & ~is_time)))
            .then(pl.lit("corrected"))
            .when(_NEW_STATED & ~is_time)
            .then(pl.lit("rejected"))
            .when(~_NEW_STATED & self._is_own() & pl.col("row").is_not_null())
            .then(pl.lit("removed"))
            .when(self._is_own() & ~unmapped & (not plan.flat and shelf.level == plan.level))
            .then(pl.lit("removed"))
            .when(unmapped & self._is_own() & (self.replace or self.past.redo))
            .then(pl.lit("removed"))
        )
        return both.with_columns(verdict=verdict.cast(_VERDICTS))

    def _needs_lost_readings(self, shelf: Shelf) -> pl.Expr:
        plan = self.staged.plan
        if self.cut is None or self.cut.is_empty() or shelf.level != plan.level:
            return pl.lit(False)
        reduced = [
            number
            for number, slot, other in zip(self._ids, plan.slots, self._shelves, strict=True)
            if other == shelf and slot.reduce not in (None, "last")
        ]
        # Without a clock nothing suggests that a purge took one tag whole, and spared the others.
        dated = self.cut.filter(
            (pl.col("fate") != PARTLY_IN_DOUBT) | bool(plan.time or plan.cursor)
        )
        cut, dated_cut = (
            pl.col("owner_id").is_in(rows["owner_id"].implode()) for rows in (self.cut, dated)
        )
        is_reduced, is_read = pl.col("quantity_id").is_in(reduced), pl.col("row").is_not_null()
        return (cut & is_reduced & is_read) | (
            dated_cut & ~_NEW_STATED & (~is_read | (not plan.tag))
        )

    def _note_clashes(self, compared: list[pl.DataFrame]) -> None:
        if not self.staged.plan.flat:
            return
        shared = pl.concat(
            both.filter(STATED, pl.col("verdict").is_not_null()).select(
                "owner_id", "load_id", "verdict"
            )
            for both in compared
        )
        changed = shared.filter(pl.col("verdict") != "unchanged")
        same_file = [past.id for past in self.past.loads if past.origin in self.past.origins]
        foreign = changed.filter(~pl.col("load_id").is_in(same_file))
        self.clashes.update(
            values=shared.height,
            changed_values=changed.height,
            samples=shared["owner_id"].n_unique(),
            changed_samples=changed["owner_id"].n_unique(),
            foreign_samples=foreign["owner_id"].n_unique(),
        )
        self.overwritten |= set(changed["load_id"].unique())

    def _apply(self, shelf: Shelf, both: pl.DataFrame, owners: pl.DataFrame) -> None:
        verdict = pl.col("verdict")
        if self.replace and self.overwritten:
            # Another file's inputs must not stay beside this file's results.
            files = [
                past.id for past in self.past.loads if past.digest and past.id in self.overwritten
            ]
            stale = verdict.is_null() & pl.col("load_id").is_in(files)
            both = both.with_columns(
                verdict=pl.when(stale).then(pl.lit("removed", _VERDICTS)).otherwise(verdict)
            )
        replaced = both.filter(verdict.is_in(["corrected", "removed"]))
        shelf.take_back(self.connection, replaced, self.load_id)
        added = both.filter(verdict.is_in(["new", "corrected"]))
        several = len(self.staged.places) > 1
        shelf.add(
            self.connection,
            added.select(
                *KEY,
                *(pl.col(f"new_{name}").alias(name) for name in CONTENT),
                source_row=pl.col("row") % SHEET_STRIDE,
                source_file=pl.col("row") // SHEET_STRIDE + 1 if several else None,
            ),
            self.load_id,
        )
        self._reject(both.filter(verdict == "rejected"))
        if shelf.level == self.staged.plan.level:
            self.changed_owners.update(replaced["owner_id"].unique())
            self.held_back.update(both.filter(verdict.is_in(["skipped", "held"]))["owner_id"])
        if shelf.kind != "detail" and both.height:
            self._tally(shelf, both, added, owners)
        if shelf.kind == "detail":
            fresh = owners.filter("is_new")[f"{shelf.level}_id"].implode()
            both = both.filter(~(pl.col("owner_id").is_in(fresh) & (verdict == "new")))
        for name, count in both["verdict"].drop_nulls().value_counts().rows():
            if name != "held":
                self._count(shelf, f"values_{name}", count)

    def _tally(
        self, shelf: Shelf, both: pl.DataFrame, added: pl.DataFrame, owners: pl.DataFrame
    ) -> None:
        verdict, slots = pl.col("verdict"), self.staged.plan.slots
        written = Counter(dict(added["slot"].value_counts().rows()))
        unchanged = both.filter(verdict == "unchanged")["slot"].value_counts().rows()
        self.written += written
        self.agreed += written + Counter(dict(unchanged))
        columns = {
            n: s.column for n, s in zip(self._ids, slots, strict=True) if s.kind == shelf.kind
        }
        old = both.filter(STATED, pl.col("quantity_id").is_in(list(columns)))
        heats = owners.select("heat_id", owner_id=f"{shelf.level}_id")
        self.losses.add(columns, old, old.filter(verdict == "removed").join(heats, on="owner_id"))

    def _count(self, shelf: Shelf, name: str, count: int) -> None:
        if shelf.kind != "detail":
            self.counts[name] += count
        elif name not in ("values_unchanged", "values_rejected", "values_skipped"):
            self.counts["details_changed"] += count

    def _reject(self, both: pl.DataFrame) -> None:
        if both.is_empty():
            return
        sources = {past.id: past.source for past in self.past.loads}
        old, new = (
            pl.concat_str(pl.col(prefix + name for name in CONTENT[::-1]), ignore_nulls=True)
            for prefix in ("", "new_")
        )
        source = pl.col("load_id").replace_strict(sources, default="a load", return_dtype=pl.String)
        problem = pl.format("{} already gives {}; --replace overrides it", source, old)
        self.rejected.append(both.select("row", "slot", raw=new, problem=problem).cast(REJECTED))


_VERDICTS = pl.Enum(["new", "unchanged", "corrected", "rejected", "removed", "skipped", "held"])
