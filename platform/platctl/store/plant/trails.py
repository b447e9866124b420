"""The values of a few heats, billets and samples, now and earlier, each with its source."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from sqlalchemy import Connection, Select, select

from platctl.plant.quantities import Step
from platctl.store.frames import read_frame
from platctl.store.plant.current_values import read_parameters, read_properties
from platctl.store.plant.samples import Records, read_records
from platctl.store.plant.values import DETAILS, SHELVES
from platctl.store.tables.loads import history, load_file, retired
from platctl.store.tables.plant import load, sample

Owners = Mapping[str, list[int]]  # the ids at each level
_QUANTITIES = pl.Schema(
    {"kind": str, "quantity_id": int, "step": str, "name": str, "unit": str, "description": str}
)


def records_of_sample(connection: Connection, sample_id: int) -> Records:
    """The sample alone, with its heat and all of that heat's billets."""
    names = "id", "heat_id", "billet_id", "name", "retest", "grade", "dimension", "condition"
    query = select(*sample.c[(*names, "void", "tested_at")]).filter_by(id=sample_id)
    own = read_frame(connection, query)
    around = read_records(connection, own["heat_id"].drop_nulls().to_list())
    return Records(around.heats, around.billets, own)


def load_that_removed(connection: Connection, sample_id: int) -> int | None:
    query = select(retired.c.retired_by).filter_by(level="sample", owner_id=sample_id)
    key: int | None = connection.scalar(query)
    return key


def sourced_values(connection: Connection, owners: Owners) -> pl.DataFrame:
    """What the store holds now."""
    parts = [
        shelf.read(connection, pl.Series(owners[shelf.level], dtype=pl.Int64)).with_columns(
            kind=pl.lit(shelf.kind), level=pl.lit(shelf.level)
        )
        for shelf in SHELVES
    ]
    return _named(connection, pl.concat(parts))


def replaced_values(connection: Connection, owners: Owners) -> pl.DataFrame:
    """What a later load corrected or removed. The source is that of the earlier value."""
    # The history's key begins with the load and the kind, so naming them all avoids a scan.
    keyed = history.c.replaced_by.in_(select(load.c.id))
    parts = [
        read_frame(
            connection,
            select(history)
            .filter_by(kind=shelf.kind, level=shelf.level)
            .where(keyed, history.c.owner_id.in_(owners[shelf.level])),
        )
        for shelf in SHELVES
    ]
    return _named(connection, pl.concat(parts))


def _named(connection: Connection, values: pl.DataFrame) -> pl.DataFrame:
    """With each quantity's name and each source's, in the order of the process."""
    known = {"parameter": read_parameters(connection), "property": read_properties(connection)}
    rows: list[tuple[Any, ...]] = [
        ("detail", key, None, name, "mm" if name == "dimension" else None, "")
        for name, key in DETAILS.items()
    ]
    rows += [
        (kind, key, step.value, quantity.name, quantity.unit, quantity.description)
        for step in Step
        for kind, quantities in known.items()
        for key, quantity in quantities.items()
        if quantity.step == step
    ]
    quantities = pl.DataFrame(rows, _QUANTITIES, orient="row").with_row_index("order")
    sources = read_frame(connection, _sources(values["load_id"].unique().to_list()))
    return (
        values.join(quantities, ["kind", "quantity_id"])
        .join(sources["load_id", "source"].unique(), "load_id")
        .join(sources.drop("source"), ["load_id", "source_file"], "left")
        .sort("order", "level", "owner_id")
        .drop("order", "quantity_id", "source_file")
    )


def _sources(load_ids: list[int]) -> Select[*tuple[Any, ...]]:
    files = load_file.c.number.label("source_file"), load_file.c.path.label("file")
    query = select(load.c.id.label("load_id"), load.c.source, *files)
    return query.join_from(load, load_file, isouter=True).where(load.c.id.in_(load_ids))
