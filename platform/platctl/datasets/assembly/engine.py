"""DuckDB, in memory, over frames."""

from functools import cache
from typing import TYPE_CHECKING

import polars as pl

from platctl import bundled

if TYPE_CHECKING:
    import duckdb


def run_query(name: str, **frames: pl.DataFrame) -> pl.DataFrame:
    """Run sql/datasets/NAME.sql, in which each frame is a table."""
    with _engine().cursor() as cursor:
        for table, frame in frames.items():
            cursor.register(table, frame.to_arrow())
        return pl.DataFrame(cursor.sql(_queries()[name]).pl())


@cache
def _queries() -> dict[str, str]:
    return bundled.sql_texts("datasets")


@cache
def _engine() -> "duckdb.DuckDBPyConnection":
    import duckdb  # most commands import this module and run no query

    # Plants are often offline. On one thread, a sum's last digit is the same in every run.
    return duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
