"""Lab results that someone has decided to leave out of training."""

from collections.abc import Mapping, Sequence

import polars as pl
from sqlalchemy import Connection, DateTime, Double, Integer, Text, column, insert, select, table

from platctl.store.frames import read_frame, write_frame
from platctl.store.tables.plant import heat, lab_property, lab_result, sample
from platctl.store.tables.reviews import exclusion

_VIEW = table(
    "excluded_results",
    column("sample_id", Integer),
    *(column(name, Text) for name in ("heat", "sample", "property", "qualifier")),
    column("value", Double),
    *(column(name, Text) for name in ("author", "reason")),
    column("excluded_at", DateTime),
)


def excluded_results(connection: Connection) -> pl.DataFrame:
    """sample_id, property"""
    keys = _VIEW.c["sample_id", "property"]
    return read_frame(connection, select(*keys).order_by(*keys))


def standing_exclusions(connection: Connection, samples: list[int] | None = None) -> pl.DataFrame:
    """The excluded results of all samples or of a few, with who decided and why."""
    of = _VIEW.c
    query = select(*of, lab_property.c.unit, lab_result.c.source_row).where(
        lab_property.c.name == of.property,
        lab_result.c.property_id == lab_property.c.id,
        lab_result.c.sample_id == of.sample_id,
    )
    if samples is not None:
        query = query.where(of.sample_id.in_(samples))
    return read_frame(connection, query.order_by(of.excluded_at.desc(), of.sample_id, of.property))


def results_of(
    connection: Connection,
    sample_ids: Sequence[int] | None,
    heat_name: str | None,
    sample_name: str | None,
) -> pl.DataFrame:
    """The lab results of the samples that meet all that is given."""
    query = select(
        lab_result.c.sample_id,
        heat.c.name.label("heat"),
        sample.c.name.label("sample"),
        lab_result.c.property_id,
        lab_property.c.name.label("property"),
        *lab_result.c["value", "qualifier"],
    ).select_from(
        lab_result.join(lab_property, lab_property.c.id == lab_result.c.property_id)
        .join(sample, sample.c.id == lab_result.c.sample_id)
        .outerjoin(heat)
    )
    if sample_ids is not None:
        query = query.where(sample.c.id.in_(sample_ids))
    names = (heat.c.name, heat_name), (sample.c.name, sample_name)
    query = query.where(*(key == name for key, name in names if name is not None))
    return read_frame(connection, query.order_by(lab_property.c.id))


def add_decisions(connection: Connection, decisions: pl.DataFrame) -> None:
    """sample_id, property_id, excluded, author, reason"""
    write_frame(connection, exclusion, decisions)


def pass_on(connection: Connection, successors: Mapping[int, int]) -> None:
    """Give samples that have moved to another heat the decisions that were made about them."""
    if not successors:
        return
    query = select(*(field for field in exclusion.c if field.name != "id")).order_by(exclusion.c.id)
    for row in connection.execute(query).mappings().all():
        if successor := successors.get(row["sample_id"]):
            connection.execute(insert(exclusion).values({**row, "sample_id": successor}))
