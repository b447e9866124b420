"""A checksum of each row of a source, made by its server where that can be done."""

import marshal
from collections.abc import Callable, Sequence
from typing import Any
from zlib import crc32

import numpy as np
import polars as pl
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import BIT

from platctl.ingest.database import Batch, SourceTable
from platctl.ingest.fingerprints import mix

# Few enough that a heat's sum stays a 64-bit integer, and enough that no change goes unseen.
_BITS = 40


def on_server(
    table: SourceTable, columns: Sequence[sa.ColumnElement[Any]]
) -> sa.ColumnElement[int] | None:
    """The checksum of these columns as SQL. None where the rows must be fetched for it."""
    dialect, digits = table.connection.dialect.name, sa.literal_column(str(_BITS // 4), sa.Integer)
    if table.as_written:
        return None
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


def of_rows(table: SourceTable, batch: Batch) -> pl.Series:
    encode: Callable[[tuple[Any, ...], int], bytes] = _as_text
    if table.connection.dialect.name == "sqlite":
        # It is far quicker, and version 2 writes equal rows alike. It knows SQLite's types only.
        encode = marshal.dumps
    sums = np.array([crc32(encode(tuple(row), 2)) for row in batch], np.uint64)
    return pl.Series("checksum", mix(sums) >> np.uint64(64 - _BITS), pl.Int64)


def _as_text(row: tuple[Any, ...], _version: int) -> bytes:
    return repr(row).encode(errors="replace")
