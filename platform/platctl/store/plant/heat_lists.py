"""All heats at once: their results, and the loads that brought them."""

from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection, and_, func, select

from platctl.store.frames import read_frame
from platctl.store.tables.loads import listed
from platctl.store.tables.plant import billet, heat, lab_result, load, measurement, sample

_RESULTS = """SELECT sample_id, property_id, value,
    CASE qualifier WHEN '<' THEN 1 WHEN '>' THEN 2 ELSE 0 END FROM lab_result"""
_RESULT = [("sample_id", "i8"), ("id", "i8"), ("value", "f8"), ("qualifier", "i8")]


def all_heats(connection: Connection) -> pl.DataFrame:
    return read_frame(connection, select(*heat.c["id", "name", "grade", "cast_at"]))


def all_samples(connection: Connection) -> pl.DataFrame:
    about = "id", "heat_id", "grade", "condition", "void", "tested_at"
    return read_frame(connection, select(*sample.c[about]))


def all_results(connection: Connection) -> pl.DataFrame:
    """sample_id, id (of the property), value, qualifier. Rows go straight from the driver into an
    array, which is several times as fast."""
    with connection.exec_driver_sql(_RESULTS) as answer:
        cursor: Any = answer.cursor
        found = np.fromiter(cursor, dtype=_RESULT)
    frame = pl.DataFrame({name: found[name].copy() for name, _ in _RESULT})
    return frame.with_columns(pl.Series("qualifier", [None, "<", ">"]).gather(frame["qualifier"]))


def lone_sample_names(connection: Connection) -> pl.DataFrame:
    """sample_id, sample and source_row, of the samples that have no heat."""
    of_result = select(func.min(lab_result.c.source_row)).filter_by(sample_id=sample.c.id)
    of_input = select(func.min(measurement.c.source_row)).filter_by(
        level="sample", owner_id=sample.c.id
    )
    row = func.coalesce(of_result.scalar_subquery(), of_input.scalar_subquery())
    named = sample.c.id.label("sample_id"), sample.c.name.label("sample"), row.label("source_row")
    return read_frame(connection, select(*named).where(sample.c.heat_id.is_(None)))


def heats_of_sources(connection: Connection) -> pl.DataFrame:
    """Each `origin` of loads, with each `heat_id` of which it has held anything."""
    parts = []
    for owners, key in ((heat, heat.c.id), (billet, billet.c.heat_id), (sample, sample.c.heat_id)):
        own = and_(listed.c.level == owners.name, listed.c.owner_id == owners.c.id)
        query = select(listed.c.load_id, key.label("heat_id")).join_from(listed, owners, own)
        parts.append(read_frame(connection, query.where(key.is_not(None)).distinct()))
    origins = read_frame(connection, select(load.c.id.label("load_id"), load.c.origin))
    return pl.concat(parts).join(origins, "load_id").select("origin", "heat_id").unique()


def heats_of_dimension(connection: Connection, dimension: float) -> pl.Series:
    """Those with a billet or a sample of it."""
    parts = (
        read_frame(connection, select(table.c.heat_id).filter_by(dimension=dimension).distinct())
        for table in (billet, sample)
    )
    return pl.concat(parts)["heat_id"]
