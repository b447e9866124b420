"""Reading the plant's current values in bulk."""

from collections.abc import Sequence
from dataclasses import fields

import polars as pl
from sqlalchemy import Connection, Table, func, select

from platctl.plant.quantities import Quantity, Step
from platctl.store.plant.measurement_reader import MeasurementReader
from platctl.store.tables.plant import lab_property, load, parameter

_NUMBERS = "owner_id", "parameter_id", "value", "load_id"


def read_parameters(connection: Connection) -> dict[int, Quantity]:
    return _read_quantities(connection, parameter)


def read_properties(connection: Connection) -> dict[int, Quantity]:
    return _read_quantities(connection, lab_property)


def last_load_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(load.c.id))) or 0


def read_measurements(connection: Connection, level: str, owners: Sequence[int]) -> pl.DataFrame:
    """Values of these heats, billets or samples.

    Columns: owner_id, parameter_id, value, load_id, text_value, qualifier.
    """
    found = MeasurementReader(connection).read(level, owners)
    numbers = pl.DataFrame(
        {name: pl.Series(getattr(found, name), nan_to_null=True) for name in _NUMBERS}
    )
    return numbers.with_columns(
        words.clear(len(numbers)).scatter(found.words["position"], words)
        for words in found.words.drop("position")
    )


def _read_quantities(connection: Connection, table: Table) -> dict[int, Quantity]:
    names = [field.name for field in fields(Quantity) if field.name in table.c]
    found = {}
    for row in connection.execute(select(table).order_by(table.c.id)).mappings():
        record = {name: row[name] for name in names}
        record["step"] = Step(record.get("step", Step.LAB))
        found[row["id"]] = Quantity(**record)
    return found
