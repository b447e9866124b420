"""DuckDB, in memory, over frames."""

from functools import cache
from typing import TYPE_CHECKING

import polars as pl

from platctl import bundled

if TYPE_CHECKING:
    import duckdb


# Rows. An engine keeps much of a query's memory until it is closed, but takes a while to open.
_MOST_FOR_SHARED = 50_000


def run_query(name: str, **frames: pl.DataFrame) -> pl.DataFrame:
    """Run sql/datasets/NAME.sql, in which each frame is a table."""
    is_large = max(map(len, frames.values())) > _MOST_FOR_SHARED
    with _connected() if is_large else _engine().cursor() as cursor:
        for table, frame in frames.items():
            cursor.register(table, frame.to_arrow())
        return pl.DataFrame(cursor.sql(_queries()[name]).pl())


@cache
def _queries() -> dict[str, str]:
    return bundled.sql_texts("datasets")


@cache
def _engine() -> "duckdb.DuckDBPyConnection":
    return _connected()


def _connected() -> "duckdb.DuckDBPyConnection":
    import duckdb  # most commands import this module and run no query

    # Plants are often offline. On one thread, a sum's last digit is the same in every run.
    offline = {"autoinstall_known_extensions": False, "threads": 1}
    # It would keep what a query has freed, which the matrix is about to need.
    return duckdb.connect(config={**offline, "allocator_bulk_deallocation_flush_threshold": "1MB"})
