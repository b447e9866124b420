"""Setting a batch's cells beside the stored values, and deciding what is to be done with each."""

from dataclasses import dataclass

import polars as pl

from platctl.ingest.parsing.cells import STATED, by_slot
from platctl.ingest.plans.plan import Plan
from platctl.ingest.writing.earlier_loads import Past
from platctl.ingest.writing.lost_rows.fates import PARTLY_PURGED
from platctl.store.connection import Connection
from platctl.store.plant.quantities import quantity_ids
from platctl.store.plant.values import CONTENT, DETAILS, KEY, SHELVES, Shelf

# A value that lost readings went into is `held`, or `skipped` if the others would give a new one.
VERDICTS = pl.Enum(["new", "unchanged", "corrected", "rejected", "removed", "skipped", "held"])
_NEW_STATED = pl.col("new_value").is_not_null() | pl.col("new_text_value").is_not_null()
_SAME = pl.all_horizontal(pl.col(name).eq_missing(pl.col(f"new_{name}")) for name in CONTENT)
_IS_READ = pl.col("row").is_not_null()


@dataclass
class Comparer:
    """`cut` has the entries whose first readings are gone, so that no mean can be made again."""

    connection: Connection
    plan: Plan
    past: Past
    replace: bool
    cut: pl.DataFrame | None = None

    def __post_init__(self) -> None:
        plan = self.plan
        ids = quantity_ids(self.connection) | {("detail", name): n for name, n in DETAILS.items()}
        self.ids = [ids[slot.kind, slot.quantity.name] for slot in plan.slots]
        self.shelves = [Shelf(slot.kind, plan.level_of(slot)) for slot in plan.slots]
        self.is_own = pl.col("load_id").is_in(list(self.past.own))
        self._links = plan.level == "sample" and "billet" in plan.keys

    def compare(self, shelf: Shelf, owners: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
        """Old and new side by side, with what is to be done: the `verdict`."""
        there = owners if shelf.level != self.plan.level else owners.filter(~pl.col("is_new"))
        # Only these loads can take back what they do not map. Others leave it unread.
        reads_all = self.plan.flat or self.replace or self.past.redo or shelf.kind == "detail"
        mapped = None if reads_all else list(self.slots_on(shelf))
        old = shelf.read(self.connection, there[f"{shelf.level}_id"], mapped)
        if old.is_empty():
            nothing = (
                pl.lit(None, kind).alias(name) for name, kind in old.drop(KEY).schema.items()
            )
            return new.filter(_NEW_STATED).with_columns(*nothing, verdict=pl.lit("new", VERDICTS))
        both = new.join(old, on=KEY, how="full", coalesce=True, maintain_order="left")
        return both.with_columns(verdict=self._verdict(shelf).cast(VERDICTS))

    def slots_on(self, shelf: Shelf) -> dict[int, int]:
        """The plan's slots that belong on this shelf, by the id of their quantity."""
        return {self.ids[slot]: slot for slot, other in enumerate(self.shelves) if other == shelf}

    def incoming(self, owners: pl.DataFrame, cells: pl.DataFrame) -> dict[Shelf, pl.DataFrame]:
        """A batch's cells by shelf, under the store's ids. This needs no connection."""
        shelves = (s for s in SHELVES if s.level == self.plan.level or s in self.shelves)
        return {shelf: self._incoming(shelf, owners, cells) for shelf in shelves}

    def _incoming(self, shelf: Shelf, owners: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
        cells = cells.filter(by_slot([other == shelf for other in self.shelves]))
        cells = cells.with_columns(quantity_id=by_slot(self.ids, pl.Int64()))
        if self._links and shelf.kind == "detail":
            links = owners.filter(pl.col("heat_id").is_not_null()).select(
                "owner", row="owner", text_value="billet", quantity_id=DETAILS["billet"]
            )
            cells = pl.concat([cells, links], how="diagonal_relaxed")
        ids = owners.select("owner", owner_id=f"{shelf.level}_id")
        keys = cells.select("owner", "quantity_id").with_row_index().join(ids, on="owner")
        # In the order of KEY, by one number, which sorts far more quickly than two.
        keys = keys.sort(pl.col("owner_id") * 2**31 + pl.col("quantity_id"))
        new = cells.select("row", "slot", pl.col(CONTENT).name.prefix("new_"))
        return keys.select(KEY).hstack(new[keys["index"]])

    def _verdict(self, shelf: Shelf) -> pl.Expr:
        plan, own = self.plan, self.is_own
        mapped = [*self.slots_on(shelf)]
        mapped += [DETAILS["billet"]] if self._links and shelf.kind == "detail" else []
        unmapped = ~_IS_READ & ~pl.col("quantity_id").is_in(mapped)
        # Each step of the process has its own time, so sources do not contradict each other in it.
        is_time = (pl.col("quantity_id") == DETAILS["time"]) & (shelf.kind == "detail")
        # A mapping's batch has all that the source says of its owners.
        withdrawn = _IS_READ | (~unmapped & (not plan.flat and shelf.level == plan.level))
        return (
            pl.when(_NEW_STATED & ~STATED)
            .then(pl.lit("new"))
            .when(_NEW_STATED & _SAME)
            .then(pl.lit("unchanged"))
            .when(own & ~unmapped & self._needs_lost_readings(shelf))
            .then(pl.when(_NEW_STATED).then(pl.lit("skipped")).otherwise(pl.lit("held")))
            .when(_NEW_STATED & is_time & ~own & plan.time_is_found)
            .then(None)
            .when(_NEW_STATED & (own | plan.flat | (self.replace & ~is_time)))
            .then(pl.lit("corrected"))
            .when(_NEW_STATED & ~is_time)
            .then(pl.lit("rejected"))
            .when(own & ~_NEW_STATED & (withdrawn | (unmapped & (self.replace or self.past.redo))))
            .then(pl.lit("removed"))
        )

    def _needs_lost_readings(self, shelf: Shelf) -> pl.Expr:
        plan = self.plan
        if self.cut is None or self.cut.is_empty() or shelf.level != plan.level:
            return pl.lit(False)
        slots = self.slots_on(shelf).items()
        reduced = [
            number for number, slot in slots if plan.slots[slot].reduce not in (None, "last")
        ]
        made_anew = _IS_READ & pl.col("quantity_id").is_in(reduced)
        absent = ~_IS_READ if plan.tag else ~_NEW_STATED
        # Only a sure purge is believed to have taken one tag whole, and spared the others.
        purged = self.cut.filter(fate=PARTLY_PURGED)
        owner = pl.col("owner_id")
        return (made_anew & owner.is_in(self.cut["owner_id"].implode())) | (
            absent & owner.is_in(purged["owner_id"].implode())
        )
