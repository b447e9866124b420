"""Lab results that someone has decided to leave out of training."""

import polars as pl
from sqlalchemy import Connection, Integer, Text, column, select, table

from platctl.store.frames import read_frame

_VIEW = table("excluded_results", column("sample_id", Integer), column("property", Text))


def excluded_results(connection: Connection) -> pl.DataFrame:
    """sample_id, property"""
    return read_frame(connection, select(*_VIEW.c).order_by(*_VIEW.c))
