"""Finding a batch's heats, billets and samples in the store, and making those that are new."""

from collections.abc import Collection
from dataclasses import dataclass, field

import polars as pl

from platctl.ingest.plans.plan import Plan
from platctl.ingest.writing.lost_rows.purges import PURGED
from platctl.store.connection import Connection
from platctl.store.plant import owners as stored


@dataclass
class Matcher:
    """Remembers what one load has met, so that no stored sample stands for two of its rows."""

    connection: Connection
    plan: Plan
    load_id: int
    own: Collection[int]
    met: pl.Series = field(default_factory=lambda: pl.Series("id", [], pl.Int64))
    known: pl.Series = field(default_factory=lambda: pl.Series("id", [], pl.Int64))
    heats: set[int] = field(default_factory=set)
    created: int = 0
    retests: int = 0

    def identify(self, owners: pl.DataFrame, entries: pl.DataFrame | None = None) -> pl.DataFrame:
        """Add `heat_id`, `billet_id` and `sample_id`, down to the plan's level, and `is_new`.

        `entries` are those of a mapping's source, which say how it last held each sample.
        """
        heats = stored.heats_named(self.connection, owners["heat"])
        owners = self._named("heat", owners, heats, [])
        if self.plan.level != "heat":
            billets = stored.billets_of(self.connection, owners["heat_id"])
            owners = self._named("billet", owners, billets, ["heat_id"])
        if self.plan.level == "sample":
            owners = self._samples(owners, entries)
        self.heats.update(owners["heat_id"].drop_nulls())
        ids = f"{self.plan.level}_id"
        self.met = pl.concat([self.met, owners[ids]])
        self.known = pl.concat([self.known, owners.filter(~pl.col("is_new"))[ids]])
        return owners

    def _named(
        self, level: str, owners: pl.DataFrame, found: pl.DataFrame, scope: list[str]
    ) -> pl.DataFrame:
        key = [*scope, "name"]
        wanted = owners.select(*scope, name=level).drop_nulls().unique(maintain_order=True)
        new = wanted.join(found, on=key, how="anti", maintain_order="left")
        new = new.with_columns(self._create(level, new), is_new=True)
        both = pl.concat([found.with_columns(is_new=False).select(new.columns), new])
        return owners.drop("is_new", strict=False).join(
            both.rename({"id": f"{level}_id", "name": level}),
            on=[*scope, level],
            how="left",
            maintain_order="left",
        )

    def _samples(self, owners: pl.DataFrame, entries: pl.DataFrame | None) -> pl.DataFrame:
        """A row is the sample with its content; failing that, the next one with its key."""
        rows = owners.with_columns(name="sample", id=pl.lit(None, pl.Int64))
        rows = rows.sort("time", "owner", nulls_last=True)
        free = stored.samples_like(self.connection, rows)
        free = free.filter(~pl.col("id").is_in(self.met.implode()))
        last_retest = free.group_by("heat_id", "billet_id", "name").agg(last=pl.max("retest"))
        if entries is None:
            rows = _pair(rows, free, ["heat_id", "name", "content"])
        else:
            rows, free = self._as_last_seen(rows, free, entries)
        ours, keyed = pl.col("load_id").is_in(list(self.own)), pl.col("name").is_not_null()
        if not self.plan.flat and not self.plan.keyless:
            keyed |= ours
        rows = _pair(rows, free.filter(keyed), ["heat_id", "name", "billet_id"])
        rows = _pair(
            rows, free.filter(keyed, ours | pl.col("billet_id").is_null()), ["heat_id", "name"]
        )
        rows = _pair(rows, free.filter(keyed), ["heat_id", "name"], pl.col("billet_id").is_null())
        rows = rows.with_columns(is_new=pl.col("id").is_null()).sort("is_new", maintain_order=True)
        key = ["heat_id", "billet_id", "name"]
        turn = pl.int_range(pl.len()).over(key)
        if entries is not None:
            # The source may have purged the earlier tests.
            rows = rows.join(last_retest, key, "left", nulls_equal=True, maintain_order="left")
            after = pl.col("last").fill_null(-1) + pl.col("is_new").cum_sum().over(key)
            turn = pl.when("is_new").then(after).otherwise(turn)
        rows = rows.with_columns(retest=turn * pl.col("name").is_not_null()).sort("owner")
        self.retests += rows.filter(pl.col("retest") > 0).height
        new = rows.filter("is_new")
        ids = self._create("sample", new.select("heat_id", "name", "retest", "content"))
        rows = pl.concat([rows.filter(~pl.col("is_new")), new.with_columns(ids)])
        return rows.rename({"id": "sample_id"})

    def _as_last_seen(
        self, rows: pl.DataFrame, free: pl.DataFrame, entries: pl.DataFrame
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Pair rows by their values or their age. A purged sample can be paired in no other way."""
        marks = ["fingerprint", "first_time", "first_cursor"]
        entries = entries.filter(level="sample").select(*marks, "fate", id="owner_id")
        free = free.join(entries, on="id", how="left", maintain_order="left")
        key, held = ["heat_id", "name"], pl.col("fate").ne_missing(PURGED)
        rows = _pair(rows, free, [*key, *marks])
        rows = _pair(rows, free.filter(held), [*key, "billet_id", "fingerprint", "first_time"])
        rows = _pair(rows, free, [*key, "content"])
        if not self.plan.keyless:
            for age in ("first_time", "first_cursor"):
                rows = _pair(rows, free.drop_nulls(age), [*key, "billet_id", age])
        # All readings of a key make one sample, whether the first ones are purged or not.
        return rows, free if self.plan.gathers else free.filter(held)

    def _create(self, level: str, rows: pl.DataFrame) -> pl.Series:
        self.created += rows.height
        return stored.create(self.connection, level, rows, self.load_id)


def _pair(
    rows: pl.DataFrame, samples: pl.DataFrame, key: list[str], *conditions: pl.Expr
) -> pl.DataFrame:
    """Give rows without an `id` those of the unused samples with their key, in order."""
    turn = pl.int_range(pl.len()).over(key)
    unused = samples.join(rows, on="id", how="anti", maintain_order="left")
    if unused.is_empty():
        return rows
    pairs = (
        rows.filter(pl.col("id").is_null(), *conditions)
        .select("owner", *key, turn=turn)
        .join(unused.select(*key, found="id", turn=turn), on=[*key, "turn"], nulls_equal=True)
    )
    rows = rows.join(pairs.select("owner", "found"), on="owner", how="left", maintain_order="left")
    return rows.with_columns(id=pl.coalesce("id", "found")).drop("found")
