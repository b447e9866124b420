"""Reading the plant's current values in bulk."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sqlalchemy import Connection, Table, func, or_, select

from platctl.plant.quantities import Quantity, Step
from platctl.store.frames import read_frame
from platctl.store.tables.plant import lab_property, load, measurement, parameter

_NO_TEXT = pl.lit(None, pl.String)


def read_parameters(connection: Connection) -> dict[int, Quantity]:
    return _read_quantities(connection, parameter)


def read_properties(connection: Connection) -> dict[int, Quantity]:
    return _read_quantities(connection, lab_property)


def last_load_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(load.c.id))) or 0


def read_measurements(connection: Connection, level: str, owners: Sequence[int]) -> pl.DataFrame:
    """Values of these heats, billets or samples.

    Columns: owner_id, parameter_id, value, text_value, qualifier, load_id. A driver's time goes
    into making a Python object of each cell, so a plain number's three ids travel as one integer.
    """
    loads = last_load_id(connection) + 1
    parameters = (connection.scalar(select(func.max(parameter.c.id))) or 0) + 1
    key = f"""CASE WHEN text_value IS NULL AND qualifier IS NULL
        THEN (CAST(owner_id AS BIGINT) * {parameters} + parameter_id) * {loads} + load_id
        ELSE -owner_id END"""
    pairs = _read_pairs(connection, f"{key} AS key, coalesce(value, 0) AS value", level, owners)
    keys = pairs["key"].astype(np.int64)
    plain = keys > 0
    cells, load_ids = np.divmod(keys[plain], loads)
    owner_ids, parameter_ids = np.divmod(cells, parameters)
    numbers = pl.DataFrame(
        {
            "owner_id": owner_ids,
            "parameter_id": parameter_ids,
            "value": pairs["value"][plain].astype(np.float64),
            "load_id": load_ids,
        }
    )
    if plain.all():
        return numbers.with_columns(text_value=_NO_TEXT, qualifier=_NO_TEXT)
    others = select(*measurement.c[(*numbers.columns, "text_value", "qualifier")]).where(
        measurement.c.level == level,
        measurement.c.owner_id.in_(np.unique(-keys[~plain]).tolist()),
        or_(measurement.c.text_value.is_not(None), measurement.c.qualifier.is_not(None)),
    )
    return pl.concat([numbers, read_frame(connection, others)], how="diagonal")


def _read_pairs(
    connection: Connection, pair: str, level: str, owners: Sequence[int]
) -> NDArray[np.void]:
    driver: Any = connection.connection.driver_connection
    rows, ids = (
        f"SELECT {pair} FROM measurement WHERE level = '{level}'",
        ",".join(map(str, owners)),
    )
    if connection.dialect.name == "sqlite":
        cursor = driver.execute(f"{rows} AND owner_id IN ({ids})")
        return np.fromiter(cursor, dtype=[("key", "i8"), ("value", "f8")])
    # One look-up for each owner, which OFFSET 0 keeps so: until a new load is analysed, the
    # planner would answer IN by reading the whole level for every chunk.
    query = f"""SELECT string_agg(int8send(key) || float8send(value), '')
        FROM unnest(ARRAY[{ids}]) AS wanted,
        LATERAL ({rows} AND owner_id = wanted OFFSET 0) AS pairs"""
    # Its cost is then overrated too, and compiling it would take longer than running it.
    driver.execute("SET LOCAL jit = off")
    (packed,) = driver.execute(query, binary=True).fetchone()
    return np.frombuffer(packed or b"", dtype=[("key", ">i8"), ("value", ">f8")])


def _read_quantities(connection: Connection, table: Table) -> dict[int, Quantity]:
    names = [field.name for field in fields(Quantity) if field.name in table.c]
    found = {}
    for row in connection.execute(select(table).order_by(table.c.id)).mappings():
        record = {name: row[name] for name in names}
        record["step"] = Step(record.get("step", Step.LAB))
        found[row["id"]] = Quantity(**record)
    return found
