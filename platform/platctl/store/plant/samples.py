"""Heats, billets, samples and lab results, as a dataset is assembled from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, func, select

from platctl.store.frames import read_frame
from platctl.store.tables.plant import billet, heat, lab_result, sample


@dataclass(frozen=True)
class Records:
    """The store's heats, billets and samples, without their values."""

    heats: pl.DataFrame
    billets: pl.DataFrame
    samples: pl.DataFrame


def read_records(connection: Connection, heat_ids: Sequence[int] | None = None) -> Records:
    """All records, or those of some heats."""
    about_sample = ("id", "heat_id", "billet_id", "name", "retest", "grade", "dimension")
    queries = (
        (select(*heat.c["id", "name", "grade", "cast_at"]), heat.c.id),
        (select(*billet.c["id", "heat_id", "name", "dimension"]), billet.c.heat_id),
        (select(*sample.c[(*about_sample, "condition", "void", "tested_at")]), sample.c.heat_id),
    )
    return Records(
        *(
            read_frame(connection, query if heat_ids is None else query.where(key.in_(heat_ids)))
            for query, key in queries
        )
    )


def tested_samples(connection: Connection) -> pl.DataFrame:
    """sample_id, and the source_row of its first result"""
    query = select(lab_result.c.sample_id, func.min(lab_result.c.source_row).label("source_row"))
    return read_frame(connection, query.group_by(lab_result.c.sample_id))


def lab_results(connection: Connection) -> pl.DataFrame:
    """id (of the property), sample_id, value, load_id, and the qualifier of a bound."""
    of = lab_result.c
    query = select(of.property_id.label("id"), *of["sample_id", "value", "load_id", "qualifier"])
    return read_frame(connection, query)
