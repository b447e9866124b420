"""Many rows at once, by each database's fastest road, inside the caller's transaction."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from sqlalchemy import ColumnElement, Connection, Select, Table, and_, bindparam, delete

from platctl.store.frames import read_frame, storable
from platctl.store.sqlite_inserts import insert_as_grid, insert_listed

_KEYS_PER_QUERY, _ROWS_AT_ONCE = 10_000, 50_000
_AS_STORED = "%Y-%m-%d %H:%M:%S%.6f"  # by SQLAlchemy in SQLite, which compares times as texts


def insert_rows(
    connection: Connection,
    table: Table,
    frame: pl.DataFrame,
    grid: tuple[str, str] | None = None,
    /,
    **shared: int | str,
) -> None:
    """Insert a frame of numbers and texts, each row with the `shared` values.

    `grid` may name the two ids by which the rows are sorted, such as a billet's and a parameter's.
    """
    if frame.is_empty():
        return
    frame = pl.DataFrame([column for column in frame if column.null_count() < frame.height])
    quote = connection.dialect.identifier_preparer.quote

    def target(columns: list[str]) -> str:
        return f"{quote(table.name)} ({', '.join(map(quote, [*shared, *columns]))})"

    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "sqlite":
        job = driver, target, frame, list(shared.values())
        if not (grid and insert_as_grid(*job, *grid)):
            insert_listed(*job)
        return
    statement = f"COPY {target(frame.columns)} FROM STDIN (FORMAT csv)"
    frame = frame.select(*(pl.lit(value).alias(name) for name, value in shared.items()), pl.all())
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        for part in frame.iter_slices(_ROWS_AT_ONCE):
            copy.write(part.write_csv(include_header=False))


def write_many(connection: Connection, table: Table, frame: pl.DataFrame, **shared: int) -> None:
    """`write_frame` for a table that has no defaults, and may get a million rows at once."""
    for part in storable(table, frame).iter_slices(_ROWS_AT_ONCE):
        times = [c.dt.to_string(_AS_STORED) for c in part if c.dtype == pl.Datetime]
        insert_rows(connection, table, part.with_columns(times) if times else part, None, **shared)


def delete_rows(
    connection: Connection, table: Table, keys: pl.DataFrame, *conditions: ColumnElement[bool]
) -> None:
    """Delete the rows that match a row of `keys` in all its columns."""
    matches = and_(*(table.c[name] == bindparam(name) for name in keys.columns))
    for part in keys.iter_slices(20_000):
        connection.execute(delete(table).where(matches, *conditions), part.to_dicts())


def read_among(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    column: ColumnElement[Any],
    keys: pl.Series,
) -> pl.DataFrame:
    """The query's rows whose `column` holds one of the keys."""
    parts = [read_frame(connection, query.where(column.in_(part))) for part in in_parts(keys)]
    return pl.concat(parts) if parts else read_frame(connection, query.limit(0))


def update_statistics(connection: Connection) -> None:
    """Without them PostgreSQL would scan all values to find those of a few heats."""
    if connection.dialect.name == "postgresql":
        tables = "measurement, lab_result, detail, listed, heat, billet, sample"
        connection.exec_driver_sql(f"ANALYZE (SKIP_LOCKED) {tables}")


def in_parts(keys: pl.Series) -> Iterator[list[Any]]:
    """The distinct keys, in lists short enough for one statement."""
    keys = keys.drop_nulls().unique().sort()
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        yield keys.slice(start, _KEYS_PER_QUERY).to_list()
