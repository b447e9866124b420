"""What each heat's rows in a source database added up to when they were last loaded.

A tally only spares a reading: a heat without one is read and compared in full.
"""

import polars as pl
from sqlalchemy import Connection, delete, select

from platctl.store.bulk import in_parts, insert_rows
from platctl.store.frames import read_frame
from platctl.store.tables.loads import tally

TALLY = pl.Schema(
    {"family": pl.String, "checksum": pl.Int64, "row_count": pl.Int64, "last_cursor": pl.Float64}
)


def tallies_of(connection: Connection, origin: str) -> pl.DataFrame:
    return read_frame(connection, select(*tally.c[*TALLY.names()]).filter_by(origin=origin))


def store_tallies(
    connection: Connection, origin: str, stored: pl.DataFrame, read: pl.DataFrame
) -> None:
    """Replace some `stored` tallies of a source by those just `read`."""
    stale = stored.join(read, on=read.columns, how="anti", nulls_equal=True)
    for part in in_parts(stale["family"]):
        connection.execute(delete(tally).filter_by(origin=origin).where(tally.c.family.in_(part)))
    fresh = read.join(stored, on=read.columns, how="anti", nulls_equal=True)
    insert_rows(connection, tally, fresh.sort("family"), origin=origin)


def forget_families(connection: Connection, families: pl.Series, but_for: str) -> None:
    """Have every other source read these families again."""
    others = tally.c.origin != but_for
    for part in in_parts(families):
        connection.execute(delete(tally).where(others, tally.c.family.in_(part)))


def forget_all(connection: Connection) -> None:
    connection.execute(delete(tally))
