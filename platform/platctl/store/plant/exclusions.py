"""Lab results that someone has decided to leave out of training."""

from collections.abc import Mapping

import polars as pl
from sqlalchemy import Connection, Integer, Text, column, insert, select, table

from platctl.store.frames import read_frame
from platctl.store.tables.reviews import exclusion

_VIEW = table("excluded_results", column("sample_id", Integer), column("property", Text))


def excluded_results(connection: Connection) -> pl.DataFrame:
    """sample_id, property"""
    return read_frame(connection, select(*_VIEW.c).order_by(*_VIEW.c))


def pass_on(connection: Connection, successors: Mapping[int, int]) -> None:
    """Give samples that have moved to another heat the decisions that were made about them."""
    if not successors:
        return
    query = select(*(field for field in exclusion.c if field.name != "id")).order_by(exclusion.c.id)
    for row in connection.execute(query).mappings().all():
        if successor := successors.get(row["sample_id"]):
            connection.execute(insert(exclusion).values({**row, "sample_id": successor}))
