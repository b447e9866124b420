"""Which heats, billets and samples each source holds, and what became of those that it lost."""

from collections.abc import Collection

import polars as pl
from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Text,
    cast,
    column,
    delete,
    exists,
    func,
    null,
    or_,
    select,
    table,
    update,
)

from platctl.store.bulk import in_parts, insert_rows, read_among
from platctl.store.frames import read_frame
from platctl.store.plant.values import OWNERS, SHELVES
from platctl.store.tables.loads import listed
from platctl.store.tables.plant import billet, heat, load, sample

ENTRY = [entry.name for entry in listed.c]
_OPEN = (
    select(load.c.origin)
    .join_from(listed, load, load.c.id == listed.c.load_id)
    .where(listed.c.closed_by.is_(None))
)


def entries_of(connection: Connection, origin: str) -> pl.DataFrame:
    """A source's open entries, each with its `heat_id`, `heat`, own `name` and `grade`."""
    named = heat.c.id.label("heat_id"), heat.c.name.label("heat")
    query = select(listed, *named).where(_open_in([origin]))
    owned = {level: owners.c.id == listed.c.owner_id for level, owners in OWNERS.items()}
    by_level = {
        "heat": query.add_columns(cast(null(), Text).label("name"), heat.c.grade).join_from(
            listed, heat, owned["heat"]
        ),
        "billet": query.add_columns(billet.c.name, heat.c.grade)
        .join_from(listed, billet, owned["billet"])
        .join(heat, heat.c.id == billet.c.heat_id),
        "sample": query.add_columns(sample.c.name, sample.c.grade)
        .join_from(listed, sample, owned["sample"])
        .outerjoin(heat, heat.c.id == sample.c.heat_id),
    }
    entries = pl.concat(
        read_frame(connection, query.where(listed.c.level == level))
        for level, query in by_level.items()
    )
    return entries.sort("load_id", "owner_id").unique(
        ["level", "owner_id"], keep="first", maintain_order=True
    )


def write_entries(
    connection: Connection, origin: str, old: pl.DataFrame, new: pl.DataFrame
) -> None:
    """Put the `new` entries on a source's list, each in the place of its owner's `old` one."""
    new = new.select(ENTRY).join(old, on=ENTRY, how="anti", nulls_equal=True)
    for (level,), rows in new.join(old, on=["level", "owner_id"], how="semi").group_by("level"):
        statement = delete(listed).where(_open_in([origin])).filter_by(level=level)
        for part in in_parts(rows["owner_id"]):
            connection.execute(statement.where(listed.c.owner_id.in_(part)))
    insert_rows(connection, listed, new.sort("load_id", "level", "owner_id"))


def listed_by(connection: Connection, origins: Collection[str]) -> pl.DataFrame:
    """What these sources hold, as far as the store knows: `origin`, `level` and `owner_id`."""
    query = _OPEN.add_columns(listed.c.level, listed.c.owner_id).where(load.c.origin.in_(origins))
    return pl.concat(
        read_frame(
            connection,
            query.join(owners, owners.c.id == listed.c.owner_id).where(listed.c.level == level),
        )
        for level, owners in OWNERS.items()
    )


def origins_listing(connection: Connection, samples: pl.Series) -> set[str]:
    query = _OPEN.where(listed.c.level == "sample").distinct()
    return set(read_among(connection, query, listed.c.owner_id, samples)["origin"])


def heats_of_files(connection: Connection) -> pl.DataFrame:
    """For each flat file's `origin`, its `heat_id`s, and whether its samples there are `keyed`."""
    query = (
        _OPEN.add_columns(sample.c.heat_id, func.count(sample.c.name).label("keyed"))
        .join(sample, (sample.c.id == listed.c.owner_id) & (listed.c.level == "sample"))
        .where(load.c.digest.is_not(None), sample.c.heat_id.is_not(None))
        .group_by(load.c.origin, sample.c.heat_id)
    )
    return read_frame(connection, query).cast({"keyed": pl.Boolean})


def add_to_list(connection: Connection, level: str, ids: pl.Series, load_id: int) -> None:
    rows = ids.sort().to_frame("owner_id")
    insert_rows(connection, listed, rows, load_id=load_id, level=level)


def strike_from_list(
    connection: Connection, origins: Collection[str], level: str, ids: pl.Series, load_id: int
) -> None:
    statement = update(listed).where(_open_in(origins)).filter_by(level=level)
    for part in in_parts(ids):
        connection.execute(statement.where(listed.c.owner_id.in_(part)).values(closed_by=load_id))


def undo_lists(connection: Connection, undone: int, origin: str | None) -> None:
    """An entry of the undone load stays where later loads of its source gave the owner values."""
    of_origin = select(load.c.id).filter_by(origin=origin)
    has_values = (
        exists().where(
            listed.c.level == shelf.level,
            shelf.columns["owner_id"] == listed.c.owner_id,
            shelf.table.c.load_id.in_(of_origin),
            *shelf.scope,
        )
        for shelf in SHELVES
    )
    connection.execute(delete(listed).filter_by(load_id=undone).where(~or_(*has_values)))
    reopened = dict.fromkeys(("closed_by", "fate", "judged_by"))
    connection.execute(update(listed).filter_by(closed_by=undone).values(reopened))


def lost_rows(connection: Connection, load_id: int) -> pl.DataFrame:
    """The rows that a load found missing at its source, each with its `fate`."""
    names = [column(name, Text) for name in ("heat", "billet", "sample", "fate", "stored")]
    query = select(*names).select_from(table("lost_rows"))
    rows = read_frame(connection, query.where(column("load_id", Integer) == load_id))
    return rows.sort("stored", "fate", "heat", "billet", "sample", descending=[True, *[False] * 4])


def _open_in(origins: Collection[str]) -> ColumnElement[bool]:
    of_origins = listed.c.load_id.in_(select(load.c.id).where(load.c.origin.in_(origins)))
    return of_origins & listed.c.closed_by.is_(None)
