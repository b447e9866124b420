"""Writing the difference between a batch and the store, and counting it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from platctl.ingest.options import Mode
from platctl.ingest.parsing.cells import SHEET_STRIDE, STATED, count_by_slot
from platctl.ingest.staging.stage_source import REJECTED, Staged
from platctl.ingest.writing.compare_values import VERDICTS, Comparer
from platctl.ingest.writing.earlier_loads import Past
from platctl.ingest.writing.match_heats import Matcher
from platctl.store.connection import Connection
from platctl.store.plant.values import CONTENT, DETAILS, KEY, SHELVES, Shelf


@dataclass
class Losses:
    """By column or tag: how many stored values were compared, and how many left in which heats."""

    had: Counter[str] = field(default_factory=Counter)
    lost: Counter[str] = field(default_factory=Counter)
    heats: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def add(self, columns: Mapping[int, str], stored: pl.DataFrame, lost: pl.DataFrame) -> None:
        self.had.update(
            {columns[n]: count for n, count in stored["quantity_id"].value_counts().rows()}
        )
        for (number,), values in lost.group_by("quantity_id"):
            self.lost[columns[number]] += values.height
            self.heats[columns[number]].update(values["heat_id"].fill_null(-values["owner_id"]))


@dataclass
class Writer:
    """`clashes` counts the samples that a flat file shares with the store, and how they differ.

    Owners are `held_back` if a value of theirs would have changed but for lost readings, and
    are `mostly_same` if no more than half of their values did. By slot,
    `written` counts the values that are new or corrected, and `unchanged` the others.
    """

    connection: Connection
    staged: Staged
    past: Past
    load_id: int
    mode: Mode
    counts: Counter[str] = field(default_factory=Counter)
    clashes: Counter[str] = field(default_factory=Counter)
    overwritten: set[int] = field(default_factory=set)
    rejected: list[pl.DataFrame] = field(default_factory=list)
    held_back: set[int] = field(default_factory=set)
    changed_owners: set[int] = field(default_factory=set)
    unchanged: Counter[int] = field(default_factory=Counter)
    mostly_same: set[int] = field(default_factory=set)
    written: Counter[int] = field(default_factory=Counter)
    losses: Losses = field(default_factory=Losses)

    def __post_init__(self) -> None:
        self.plan = self.staged.plan
        self.replace = self.mode.replace or (self.plan.flat and self.past.redo)
        self.matcher = Matcher(self.connection, self.plan, self.load_id, self.past.own)
        self.comparer = Comparer(self.connection, self.plan, self.past, self.replace)

    def write(self, owners: pl.DataFrame, incoming: Mapping[Shelf, pl.DataFrame]) -> None:
        compared = {s: self.comparer.compare(s, owners, new) for s, new in incoming.items()}
        self._note_clashes([self._contested(shelf, both) for shelf, both in compared.items()])
        for shelf, both in compared.items():
            self._apply(shelf, both, owners)

    def remove(self, level: str, ids: pl.Series, *, everything: bool) -> None:
        """Take back what the source said, or `everything`, about these owners."""
        for shelf in SHELVES:
            if shelf.level == level:
                old = shelf.read(self.connection, ids)
                old = old if everything else old.filter(self.comparer.is_own)
                shelf.take_back(self.connection, old, self.load_id)
                self._count(shelf, "values_removed", old.height)

    def _contested(self, shelf: Shelf, both: pl.DataFrame) -> pl.DataFrame:
        """A time that another table gave unasked yields to one that is named."""
        if shelf.kind != "detail":
            return both
        unasked = {past.id for past in self.past.loads if "found_time" in past.options}
        yields = pl.col("load_id").is_in([*unasked - self.past.own])
        return both.remove(yields & (pl.col("quantity_id") == DETAILS["time"]))

    def _note_clashes(self, compared: list[pl.DataFrame]) -> None:
        if not self.plan.flat:
            return
        shared = pl.concat(
            both.filter(STATED).select("owner_id", "load_id", "verdict").drop_nulls("verdict")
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
            files = list(self.overwritten & {past.id for past in self.past.loads if past.digest})
            stale = verdict.is_null() & pl.col("load_id").is_in(files)
            both = both.with_columns(
                verdict=pl.when(stale).then(pl.lit("removed", VERDICTS)).otherwise(verdict)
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
        if shelf.level == self.plan.level:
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
        self.written.update(count_by_slot(added))
        slots, verdict = self.comparer.slots_on(shelf), pl.col("verdict")
        old = both.filter(STATED).filter(pl.col("quantity_id").is_in(list(slots)))
        if old.is_empty():
            return
        self.unchanged.update(count_by_slot(old.filter(verdict == "unchanged")))
        shares = old.group_by("owner_id").agg(same=(verdict == "unchanged").mean())
        self.mostly_same.update(shares.filter(pl.col("same") >= 0.5)["owner_id"])
        columns = {number: self.plan.slots[slot].column for number, slot in slots.items()}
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
        problem = pl.format("{} already gives {}; load with replace to override it", source, old)
        self.rejected.append(both.select("row", "slot", raw=new, problem=problem).cast(REJECTED))
