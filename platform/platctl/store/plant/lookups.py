"""Finding heats and samples: by name, by the row of a file, or by what they lack."""

import polars as pl
from sqlalchemy import and_, bindparam, func, select, true, union

from platctl.store.bulk import in_parts
from platctl.store.connection import Connection
from platctl.store.frames import read_frame
from platctl.store.plant.exclusions import excluded_results
from platctl.store.tables.loads import load_file
from platctl.store.tables.plant import (
    billet,
    heat,
    lab_property,
    lab_result,
    load,
    measurement,
    sample,
)

_SAMPLES = select(
    sample.c.id.label("sample_id"), *sample.c["heat_id", "void"], heat.c.name.label("heat")
).join_from(sample, heat, isouter=True)
_SAMPLED = select(heat.c.id).where(
    heat.c.name.in_(bindparam("names", expanding=True)),
    select(sample.c.id).where(sample.c.heat_id == heat.c.id).exists(),
)


def heat_id(connection: Connection, name: str) -> int | None:
    key: int | None = connection.scalar(select(heat.c.id).filter_by(name=name))
    return key


def sampled_heat_ids(connection: Connection, names: pl.Series) -> list[int]:
    """Of those heats that have a sample."""
    parts = [names.to_list()] if len(names) == 1 else in_parts(names)
    found = (connection.scalars(_SAMPLED, {"names": part}).all() for part in parts)
    return sorted(key for keys in found for key in keys)


def newest_heats(connection: Connection) -> list[str]:
    return list(connection.scalars(select(heat.c.name).order_by(heat.c.id.desc()).limit(3)))


def newest_samples(connection: Connection) -> list[str]:
    """Three names at most, and none where no sample has one."""
    query = select(sample.c.name).where(sample.c.name.is_not(None), ~sample.c.void)
    return list(dict.fromkeys(connection.scalars(query.order_by(sample.c.id.desc()).limit(3))))


def samples_named(connection: Connection, name: str) -> pl.DataFrame:
    """sample_id, heat_id, void, heat"""
    return read_frame(connection, _SAMPLES.where(sample.c.name == name).order_by(sample.c.id))


def sample_with_id(connection: Connection, sample_id: int) -> pl.DataFrame:
    """sample_id, heat_id, void, heat, source_row"""
    of_result = select(func.min(lab_result.c.source_row)).filter_by(sample_id=sample_id)
    of_input = select(func.min(measurement.c.source_row)).filter_by(
        level="sample", owner_id=sample_id
    )
    row = func.coalesce(of_result.scalar_subquery(), of_input.scalar_subquery())
    query = _SAMPLES.add_columns(row.label("source_row")).where(sample.c.id == sample_id)
    return read_frame(connection, query)


def samples_in_row(connection: Connection, row: int) -> pl.DataFrame:
    """The samples that have a value from this row: sample_id, heat_id, void, heat, load, file."""
    values = union(
        select(*lab_result.c["sample_id", "load_id", "source_file"]).filter_by(source_row=row),
        select(*measurement.c["owner_id", "load_id", "source_file"]).filter_by(
            level="sample", source_row=row
        ),
    ).subquery()
    own_file = and_(load_file.c.load_id == load.c.id, load_file.c.number == values.c.source_file)
    query = (
        _SAMPLES.add_columns(
            load.c.id.label("load"), func.coalesce(load_file.c.path, load.c.source).label("file")
        )
        .join(values, values.c.sample_id == sample.c.id)
        .join(load, load.c.id == values.c.load_id)
        .outerjoin(load_file, own_file)
    )
    return read_frame(connection, query.order_by(load.c.id, sample.c.id))


def sample_with_source(connection: Connection, sample_id: int) -> pl.DataFrame:
    """sample_id, heat_id, void, heat, sample, and the row and file of its first stored value."""
    values = union(
        select(*lab_result.c["load_id", "source_file", "source_row"]).filter_by(
            sample_id=sample_id
        ),
        select(*measurement.c["load_id", "source_file", "source_row"]).filter_by(
            level="sample", owner_id=sample_id
        ),
    ).subquery()
    own_file = and_(load_file.c.load_id == load.c.id, load_file.c.number == values.c.source_file)
    file = func.coalesce(load_file.c.path, load.c.source).label("file")
    query = (
        _SAMPLES.add_columns(sample.c.name.label("sample"), values.c.source_row.label("row"), file)
        .outerjoin(values, true())
        .outerjoin(load, load.c.id == values.c.load_id)
        .outerjoin(load_file, own_file)
        .where(sample.c.id == sample_id)
    )
    return read_frame(connection, query.order_by(load.c.id, values.c.source_row).limit(1))


def untested_heats(connection: Connection) -> list[int]:
    """Those with no valid lab result."""
    tested = select(sample.c.heat_id).join(lab_result, lab_result.c.sample_id == sample.c.id)
    return list(connection.scalars(select(heat.c.id).except_(tested.where(~sample.c.void))))


def untested_lone_samples(connection: Connection) -> pl.DataFrame:
    """The valid samples that have neither a heat nor a lab result: sample_id, source_row."""
    own = and_(measurement.c.level == "sample", measurement.c.owner_id == sample.c.id)
    row = select(func.min(measurement.c.source_row)).where(own).scalar_subquery()
    tested = select(lab_result).where(lab_result.c.sample_id == sample.c.id).exists()
    query = select(sample.c.id.label("sample_id"), row.label("source_row"))
    return read_frame(connection, query.where(sample.c.heat_id.is_(None), ~sample.c.void, ~tested))


def has_conditions(connection: Connection) -> bool:
    query = select(sample.c.id).where(sample.c.condition.is_not(None)).limit(1)
    return connection.scalar(query) is not None


def may_have_dimension(connection: Connection, dimension: float) -> bool:
    """Whether any lab sample states this dimension, or is of a heat with such a billet."""
    heats = select(billet.c.heat_id).where(billet.c.dimension == dimension)
    fitting = (sample.c.dimension == dimension) | sample.c.heat_id.in_(heats)
    return connection.scalar(select(sample.c.id).where(fitting).limit(1)) is not None


def valid_results(connection: Connection, samples: list[int] | None = None) -> pl.DataFrame:
    """sample_id, property, measured. No result is void, excluded, or a bound such as `>1200`."""
    results = valid_results_and_bounds(connection, samples)
    return results.filter(pl.col("qualifier").is_null()).select(
        "sample_id", "property", measured="value"
    )


def valid_results_and_bounds(
    connection: Connection, samples: list[int] | None = None
) -> pl.DataFrame:
    """sample_id, property, value, and the qualifier of a bound"""
    query = (
        select(sample.c.id.label("sample_id"), lab_property.c.name.label("property"))
        .add_columns(*lab_result.c["value", "qualifier"])
        .join_from(sample, lab_result, lab_result.c.sample_id == sample.c.id)
        .join(lab_property, lab_property.c.id == lab_result.c.property_id)
        .where(~sample.c.void)
        .order_by(lab_property.c.id)
    )
    if samples is not None:
        query = query.where(sample.c.id.in_(samples))
    results = read_frame(connection, query)
    excluded = excluded_results(connection)
    return results.join(excluded, ["sample_id", "property"], "anti", maintain_order="left")


def stored_grades(connection: Connection) -> list[str]:
    grades = connection.scalars(union(select(heat.c.grade), select(sample.c.grade)))
    return sorted(filter(None, grades))


def grades_and_conditions(connection: Connection) -> list[tuple[str | None, str | None]]:
    """Each grade with each condition that its samples were tested in."""
    query = select(func.coalesce(sample.c.grade, heat.c.grade), sample.c.condition).distinct()
    rows = connection.execute(query.join_from(sample, heat, isouter=True))
    return [(grade, condition) for grade, condition in rows]
