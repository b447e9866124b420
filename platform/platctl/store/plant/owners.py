"""Heats, billets and samples: making them, finding them, and retiring empty ones."""

from collections.abc import Mapping

import polars as pl
from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from platctl.store.bulk import in_parts, insert_rows, read_among
from platctl.store.frames import read_frame
from platctl.store.plant.values import OWNERS, SHELVES
from platctl.store.tables.loads import listed, retired
from platctl.store.tables.plant import billet, heat, sample

_KEPT = ("heat_id", "name", "retest", "content", "load_id")


def create(connection: Connection, level: str, rows: pl.DataFrame, load_id: int) -> pl.Series:
    """Insert heats, billets or samples under ids that none has ever had."""
    table = OWNERS[level]
    taken = max(
        connection.scalar(select(func.max(table.c.id))) or 0,
        connection.scalar(select(func.max(retired.c.owner_id)).filter_by(level=level)) or 0,
    )
    ids = pl.int_range(taken + 1, taken + 1 + rows.height, eager=True).alias("id")
    insert_rows(connection, table, rows.with_columns(ids), load_id=load_id)
    return ids


def heats_named(connection: Connection, names: pl.Series) -> pl.DataFrame:
    return read_among(connection, select(heat.c.id, heat.c.name), heat.c.name, names)


def heats_cast(connection: Connection) -> pl.DataFrame:
    """The `grade` and `cast_at` of the heats that have a time."""
    query = select(heat.c.name.label("heat"), heat.c.grade, heat.c.cast_at)
    return read_frame(connection, query.where(heat.c.cast_at.is_not(None)))


def rename_heats(connection: Connection, names: Mapping[int, str]) -> None:
    statement = update(heat).where(heat.c.id == bindparam("heat")).values(name=bindparam("new"))
    connection.execute(statement, [{"heat": number, "new": n} for number, n in names.items()])


def billets_of(connection: Connection, heats: pl.Series) -> pl.DataFrame:
    query = select(billet.c.id, billet.c.heat_id, billet.c.name)
    return read_among(connection, query, billet.c.heat_id, heats)


def samples_numbered(connection: Connection, ids: pl.Series) -> pl.DataFrame:
    return read_among(connection, select(*sample.c["id", "name", "content"]), sample.c.id, ids)


def heat_names_of(connection: Connection, samples: pl.Series) -> pl.DataFrame:
    """Each sample's `id`, with its `heat` where it has one."""
    query = select(sample.c.id, heat.c.name.label("heat")).join_from(sample, heat, isouter=True)
    return read_among(connection, query, sample.c.id, samples)


def samples_like(connection: Connection, rows: pl.DataFrame) -> pl.DataFrame:
    """The stored samples that rows with a `heat_id`, `name` and `content` might be."""
    query = select(*sample.c["id", "heat_id", "billet_id", "name", "retest", "content", "load_id"])
    loose = rows.filter(pl.col("heat_id").is_null())
    heatless = query.where(sample.c.heat_id.is_(None))
    found = [
        read_among(connection, query, sample.c.heat_id, rows["heat_id"]),
        read_among(connection, heatless, sample.c.name, loose["name"]),
        read_among(connection, heatless, sample.c.content, loose["content"]),
    ]
    return pl.concat(found).unique("id").sort("retest", "id")


def retire_empty(connection: Connection, load_id: int, heats: pl.Series | None = None) -> None:
    """Take out every sample, billet and heat that has no values and that nothing refers to.

    With `heats`, only those are searched, and a sample that awaits its results at a source stays.
    """
    for level in ("sample", "billet", "heat"):
        table = OWNERS[level]
        kept = [name for name in _KEPT if name in table.c]
        rows = select(literal(level), table.c.id, literal(load_id), *table.c[*kept])
        rows, heat_id = rows.where(*_is_empty(level)), table.c.get("heat_id", table.c.id)
        if level != "sample" or heats is not None:
            still_listed = listed.c.level == level, listed.c.closed_by.is_(None)
            rows = rows.where(~exists().where(listed.c.owner_id == table.c.id, *still_listed))
        parts = [rows]
        if heats is not None:
            parts = [rows.where(heat_id.in_(part)) for part in in_parts(heats)]
            parts += [rows.where(heat_id.is_(None))] if heats.has_nulls() else []
        for part in parts:
            names = ["level", "owner_id", "retired_by", *kept]
            connection.execute(insert(retired).from_select(names, part))
        gone = select(retired.c.owner_id).filter_by(level=level, retired_by=load_id)
        connection.execute(delete(table).where(table.c.id.in_(gone)))


def retired_by(connection: Connection, level: str, ids: pl.Series) -> set[int]:
    query = select(retired.c.retired_by).filter_by(level=level).distinct()
    return set(read_among(connection, query, retired.c.owner_id, ids)["retired_by"])


def revive(connection: Connection, retired_by: int) -> bool:
    """Bring back what a load retired. False if a later load took its name or its heat."""
    for level, table in OWNERS.items():
        kept = [name for name in _KEPT if name in table.c]
        of_load = retired.c.level == level, retired.c.retired_by == retired_by
        rows = select(retired.c.owner_id, *retired.c[*kept]).where(*of_load)
        same = [table.c.name == retired.c.name]
        if level != "heat":
            same.append(table.c.heat_id.is_not_distinct_from(retired.c.heat_id))
        later = exists().where(*same, table.c.load_id > retired_by)
        orphan = retired.c.heat_id.is_not(None) & ~exists().where(heat.c.id == retired.c.heat_id)
        if connection.execute(rows.where(later | orphan).limit(1)).first():
            return False
        connection.execute(insert(table).from_select(["id", *kept], rows))
        connection.execute(delete(retired).where(*of_load))
    return True


def _is_empty(level: str) -> list[ColumnElement[bool]]:
    owner = OWNERS[level].c.id
    uses = [
        exists().where(shelf.columns["owner_id"] == owner, *shelf.scope)
        for shelf in SHELVES
        if shelf.level == level
    ]
    if level != "sample":
        uses.append(exists().where(sample.c[f"{level}_id"] == owner))
    if level == "heat":
        uses.append(exists().where(billet.c.heat_id == owner))
    return [~use for use in uses]
