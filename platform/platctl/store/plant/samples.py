"""Heats, billets, samples and lab results, as a dataset is assembled from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl
from sqlalchemy import Connection, Select, func, select

from platctl.store.bulk import read_among
from platctl.store.frames import read_frame
from platctl.store.tables.plant import billet, heat, lab_result, sample

_FEW_SAMPLES = 2000  # the results of more are read together with all the others
_SAMPLES = select(
    *sample.c["id", "heat_id", "billet_id", "name", "retest", "grade", "dimension"],
    *sample.c["condition", "void", "tested_at"],
)


@dataclass(frozen=True)
class Records:
    """The store's heats, billets and samples, without their values."""

    heats: pl.DataFrame
    billets: pl.DataFrame
    samples: pl.DataFrame


def read_records(connection: Connection, heat_ids: Sequence[int] | None = None) -> Records:
    """All records, or those of some heats."""
    queries = (
        (select(*heat.c["id", "name", "grade", "cast_at"]), heat.c.id),
        (select(*billet.c["id", "heat_id", "name", "dimension"]), billet.c.heat_id),
        (_SAMPLES, sample.c.heat_id),
    )
    return Records(
        *(
            read_frame(connection, query if heat_ids is None else query.where(key.in_(heat_ids)))
            for query, key in queries
        )
    )


def lone_records(connection: Connection, sample_ids: pl.Series) -> Records:
    """Of samples that have no heat."""
    samples = read_among(connection, _SAMPLES, sample.c.id, sample_ids)
    return replace(read_records(connection, []), samples=samples)


def tested_samples(connection: Connection, sample_ids: pl.Series) -> pl.DataFrame:
    """sample_id, and the source_row of its first result, for at least these samples."""
    query = select(lab_result.c.sample_id, func.min(lab_result.c.source_row).label("source_row"))
    return _read_results(connection, query.group_by(lab_result.c.sample_id), sample_ids)


def lab_results(connection: Connection, sample_ids: pl.Series) -> pl.DataFrame:
    """id (of the property), sample_id, value, load_id, and the qualifier of a bound, for at least
    these samples."""
    of = lab_result.c
    query = select(of.property_id.label("id"), *of["sample_id", "value", "load_id", "qualifier"])
    return _read_results(connection, query, sample_ids)


def _read_results(
    connection: Connection, query: Select[*tuple[Any, ...]], sample_ids: pl.Series
) -> pl.DataFrame:
    if len(sample_ids) > _FEW_SAMPLES:
        return read_frame(connection, query)
    return read_among(connection, query, lab_result.c.sample_id, sample_ids)
