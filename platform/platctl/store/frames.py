"""Between the store's rows and polars frames."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection, Select, Table, insert

_ROWS_AT_A_TIME = 2000  # as Python's objects, they take ten times the memory of a frame
_TYPES: dict[type, pl.DataType] = {
    bool: pl.Boolean(),
    int: pl.Int64(),
    float: pl.Float64(),
    str: pl.String(),
    date: pl.Date(),
    datetime: pl.Datetime("us"),
}


def read_frame(connection: Connection, query: Select[*tuple[Any, ...]]) -> pl.DataFrame:
    """A query's rows, typed by its columns and not by the values that happen to come."""
    schema = {name: _TYPES[c.type.python_type] for name, c in query.selected_columns.items()}
    parts = [pl.DataFrame(rows, schema=schema, orient="row") for rows in _rows(connection, query)]
    return pl.concat(parts, rechunk=True) if parts else pl.DataFrame(schema=schema)


def _rows(connection: Connection, query: Select[*tuple[Any, ...]]) -> Iterator[list[Any]]:
    """The driver's own tuples, in parts. Making SQLAlchemy's rows takes as long as reading them."""
    dialect = connection.dialect
    with connection.execute(query) as result:
        converters = [
            column.type.dialect_impl(dialect).result_processor(dialect, described[1])
            for column, described in zip(
                query.selected_columns, result.cursor.description, strict=True
            )
        ]
        while rows := result.cursor.fetchmany(_ROWS_AT_A_TIME):
            if any(converters):
                columns = zip(converters, zip(*rows, strict=True), strict=True)
                converted = (
                    map(convert, cells) if convert else cells for convert, cells in columns
                )
                rows = list(zip(*converted, strict=True))
            yield rows


def storable(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    """The frame's columns that the table has, with NULL for NaN and infinity."""
    kept = pl.DataFrame([column for column in frame if column.name in table.c])
    return kept if all(map(_is_finite, kept)) else finite(kept)


def _is_finite(column: pl.Series) -> bool:
    """For a few rows, looking takes far less time than `finite`."""
    if not isinstance(column.dtype, pl.Float64):
        return True
    return bool(np.isfinite(column.to_numpy()).sum() == len(column) - column.null_count())


def finite(frame: pl.DataFrame) -> pl.DataFrame:
    numbers = pl.col(pl.Float64)
    return frame.with_columns(pl.when(numbers.is_finite()).then(numbers).name.keep())


def write_frame(connection: Connection, table: Table, frame: pl.DataFrame, **shared: int) -> None:
    """Insert what is storable of the frame, each row with the `shared` values."""
    for part in storable(table, frame).iter_slices(20_000):
        connection.execute(insert(table), [row | shared for row in part.iter_rows(named=True)])


def add_row(connection: Connection, table: Table, /, **values: object) -> int:
    """Returns the new row's id."""
    return int(connection.execute(insert(table).values(values).returning(table.c.id)).scalar_one())
