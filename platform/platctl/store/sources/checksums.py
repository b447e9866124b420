"""A checksum of each row of a source, made inside its database where that can be done."""

import marshal
from collections.abc import Sequence
from typing import Any
from zlib import crc32

import polars as pl
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import BIT

# Few enough that a heat's sum stays a 64-bit integer, and enough that no change goes unseen.
_BITS = 40
# A CRC is linear, so that two changes in one sum might cancel. Its square is not.
_PRIME = (1 << _BITS) - 87
_MOST_SQLITE_ARGUMENTS = 127


def in_database(
    connection: sa.Connection, columns: Sequence[sa.ColumnElement[Any]]
) -> sa.ColumnElement[int] | None:
    """The checksum of these columns as SQL. None where the rows must be fetched for it."""
    dialect, digits = connection.dialect.name, sa.literal_column(str(_BITS // 4), sa.Integer)
    if dialect == "sqlite":
        driver: Any = connection.connection.driver_connection
        driver.create_function("checksum", -1, _of_sqlite_cells, deterministic=True)
        most = _MOST_SQLITE_ARGUMENTS
        while len(columns) > most:
            columns = [*columns[most:], sa.func.checksum(*columns[:most])]
        return sa.func.checksum(*columns)
    if dialect == "postgresql":
        text = sa.func.md5(sa.cast(sa.func.row(*columns), sa.Text))
        hexadecimal = sa.literal_column("'x'").op("||")(sa.func.left(text, digits))
        return sa.cast(sa.cast(hexadecimal, BIT(_BITS)), sa.BigInteger)
    if dialect in ("mysql", "mariadb"):
        # As bytes, since columns of different collations cannot be joined as text.
        cells = (sa.func.quote(sa.cast(column, sa.BINARY)) for column in columns)
        text = sa.func.md5(sa.func.concat_ws(sa.literal_column("','"), *cells))
        decimal = sa.func.conv(sa.func.left(text, digits), *map(sa.literal_column, ("16", "10")))
        return sa.cast(decimal, sa.BigInteger)
    return None


def of_rows(rows: Sequence[Sequence[Any]]) -> pl.Series:
    sums = [crc32(repr(tuple(row)).encode(errors="replace")) ** 2 % _PRIME for row in rows]
    return pl.Series("checksum", sums, pl.Int64)


def _of_sqlite_cells(*cells: Any) -> int:
    # It is far quicker than repr, and version 2 writes equal cells alike.
    return pow(crc32(marshal.dumps(cells, 2)), 2, _PRIME)
