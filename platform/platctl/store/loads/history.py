"""The record of each load."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from sqlalchemy import (
    Connection,
    Text,
    case,
    cast,
    column,
    delete,
    func,
    insert,
    select,
    table,
    update,
)

from platctl.errors import Code, PlatctlError
from platctl.store.bulk import insert_rows
from platctl.store.frames import read_frame
from platctl.store.tables.loads import history, load_file, rejection
from platctl.store.tables.plant import COUNTS, load


@dataclass(frozen=True)
class PastLoad:
    id: int
    source: str
    origin: str | None
    digest: str | None
    options: dict[str, Any]
    cursor: str | None
    simulated: bool
    undoes: int | None
    rows_vanished: int


def past_loads(connection: Connection) -> list[PastLoad]:
    """Night after night has the same options, which its loads share. So nobody may change them."""
    named = load.c[*(name for name in PastLoad.__annotations__ if name != "options")]
    text = cast(load.c.options, Text)
    is_new = text.is_distinct_from(
        func.lag(text).over(partition_by=load.c.origin, order_by=load.c.id)
    )
    query = select(*named, case((is_new, text)).label("options")).order_by(load.c.id)
    loads, latest = [], dict[str | None, Any]()
    for row in connection.execute(query):
        if row.options is not None:
            latest[row.origin] = json.loads(row.options)
        loads.append(PastLoad(**row._asdict() | {"options": latest[row.origin]}))
    return loads


def numbered(loads: Sequence[PastLoad], load_id: int) -> PastLoad:
    for past in loads:
        if past.id == load_id:
            return past
    raise PlatctlError(
        f"There is no load {load_id}.",
        "`platctl.list_loads()` lists them.",
        code=Code.UNKNOWN_NAME,
        argument="load_id",
        candidates=[past.id for past in loads],
    )


def standing(loads: Sequence[PastLoad]) -> list[PastLoad]:
    """The loads that are neither an undo nor undone."""
    undone = {past.undoes for past in loads}
    return [past for past in loads if past.undoes is None and past.id not in undone]


def open_load(connection: Connection, **fields: object) -> int:
    # A sequence would leave a gap for every dry run, and for every night without news.
    number: int = (connection.scalar(select(func.max(load.c.id))) or 0) + 1
    connection.execute(insert(load).values(id=number, **fields))
    return number


def close_load(connection: Connection, load_id: int, **fields: object) -> None:
    connection.execute(update(load).filter_by(id=load_id).values(fields))


def note_former_names(connection: Connection, load_id: int, names: Mapping[int, str]) -> None:
    """Keep the names that a load took from heats, for its undo."""
    options = connection.execute(select(load.c.options).filter_by(id=load_id)).scalar_one()
    close_load(connection, load_id, options=options | {"former_names": list(names.items())})


def rename_origin(connection: Connection, former: str, origin: str) -> None:
    connection.execute(update(load).filter_by(origin=former).values(origin=origin))


def forget_load(connection: Connection, load_id: int) -> None:
    """Drop the record of an open load that has changed nothing."""
    connection.execute(delete(load_file).filter_by(load_id=load_id))
    connection.execute(delete(load).filter_by(id=load_id))


def add_files(connection: Connection, load_id: int, paths: Sequence[str]) -> None:
    rows = pl.DataFrame({"path": paths}).with_row_index("number", 1)
    insert_rows(connection, load_file, rows, load_id=load_id)


def add_rejections(connection: Connection, load_id: int, rejections: pl.DataFrame) -> None:
    insert_rows(connection, rejection, rejections.with_row_index("number", 1), load_id=load_id)


def loads_overview(connection: Connection) -> pl.DataFrame:
    firsts = select(load.c.undoes, func.min(load.c.id).label("undone_by"))
    undos = firsts.group_by(load.c.undoes).subquery()
    query = select(
        *load.c["id", "created_at", "source", "simulated", *COUNTS, "cursor", "undoes"],
        undos.c.undone_by,
        load.c.author,
    ).outerjoin_from(load, undos, undos.c.undoes == load.c.id)
    return read_frame(connection, query.order_by(load.c.id))


def notes_of(connection: Connection, load_id: int) -> list[str]:
    return list(connection.scalar(select(load.c.notes).filter_by(id=load_id)) or [])


def rejections_of(connection: Connection, load_id: int) -> pl.DataFrame:
    query = select(*rejection.c["place", "source_row", "source_column", "cell", "reason"])
    return read_frame(connection, query.filter_by(load_id=load_id).order_by(rejection.c.number))


def corrections_of(connection: Connection, load_id: int, most: int | None) -> pl.DataFrame:
    """The values that a load corrected or removed, beside what took their place."""
    names = [column(name, load.c.source.type) for name in ("heat", "billet", "sample", "parameter")]
    contents = [
        column(prefix + name, history.c[name].type)
        for prefix in ("", "new_")
        for name in ("qualifier", "value", "text_value")
    ]
    query = (
        select(*names, *contents, column("load_id", load.c.id.type))
        .select_from(table("value_history"))
        .where(column("replaced_by") == load_id)
    )
    return read_frame(connection, query.limit(most))


def loads_that_replaced(connection: Connection, load_id: int) -> set[int]:
    query = select(history.c.replaced_by).where(
        history.c.replaced_by > load_id, history.c.load_id == load_id
    )
    return set(connection.scalars(query.distinct()))


def replaced_any(connection: Connection, load_id: int, quantities: Sequence[str]) -> bool:
    """Whether a load corrected or removed a value of one of these quantities."""
    view = table("value_history", column("replaced_by"), column("parameter"))
    query = select(view).filter_by(replaced_by=load_id).where(view.c.parameter.in_(quantities))
    return connection.execute(query.limit(1)).first() is not None
