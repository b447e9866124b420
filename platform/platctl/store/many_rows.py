"""A query's rows as a frame, where they may be a million."""

from io import BytesIO
from typing import Any

import polars as pl
from sqlalchemy import Connection, Select, false

from platctl.store.frames import read_frame

_ROWS_AT_A_TIME = 50_000


def read_many(connection: Connection, query: Select[*tuple[Any, ...]]) -> pl.DataFrame:
    """As `read_frame`, for numbers and texts alone. It never holds a Python object of each cell."""
    empty = read_frame(connection, query.where(false()))
    if connection.dialect.name == "sqlite":
        parts = connection.execute(query).partitions(_ROWS_AT_A_TIME)
        frames = (pl.DataFrame([*map(tuple, rows)], empty.schema, orient="row") for rows in parts)
        return pl.concat([empty, *frames], rechunk=True)
    compiled = query.compile(connection, compile_kwargs={"render_postcompile": True})
    statement = f"COPY ({compiled}) TO STDOUT (FORMAT csv, HEADER, ENCODING 'UTF8')"
    driver: Any = connection.connection.driver_connection
    text = BytesIO()
    with driver.cursor() as cursor, cursor.copy(statement, compiled.params) as copy:
        text.writelines(copy)
    return pl.read_csv(text.getvalue(), schema=empty.schema)
