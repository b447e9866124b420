"""What one row of a source put into the store."""

from typing import Any

import polars as pl
from sqlalchemy import Connection, and_, case, cast, func, literal, null, select, union_all

from platctl.store.frames import read_frame
from platctl.store.plant.values import CONTENT, DETAILS, FIELDS, SHELVES
from platctl.store.tables.loads import history, load_file, retired
from platctl.store.tables.plant import billet, heat, lab_property, parameter, sample

_NEW = [f"new_{name}" for name in CONTENT]


def row_values(connection: Connection, load_id: int, row: int, file: str | None) -> pl.DataFrame:
    """Each value once: as it stands, or as it stood until the load `replaced_by` came."""
    found = union_all(*_parts(load_id, row)).subquery()
    x, gone, gone_heat = found.c, retired.alias(), retired.alias()

    def of(level: str, table: Any) -> Any:
        return and_(x.level == level, table.c.id == x.owner_id)

    def name_at(level: str, table: Any) -> Any:
        return func.coalesce(table.c.name, case((x.level == level, gone.c.name)))

    heat_id = case(
        (x.level == "heat", x.owner_id),
        else_=func.coalesce(billet.c.heat_id, sample.c.heat_id, gone.c.heat_id),
    )
    detail = case({number: name for name, number in DETAILS.items()}, value=x.quantity_id)
    query = (
        select(
            load_file.c.path.label("file"),
            func.coalesce(heat.c.name, gone_heat.c.name).label("heat"),
            name_at("billet", billet).label("billet"),
            name_at("sample", sample).label("sample"),
            sample.c.id.label("sample_id"),
            x.kind,
            case((x.kind == "property", "lab"), else_=parameter.c.step).label("step"),
            func.coalesce(parameter.c.name, lab_property.c.name, detail).label("name"),
            *x[*CONTENT],
            func.coalesce(parameter.c.unit, lab_property.c.unit).label("unit"),
            *x["replaced_by", *_NEW, "level", "owner_id"],
        )
        .select_from(found)
        .outerjoin(billet, of("billet", billet))
        .outerjoin(sample, of("sample", sample))
        .outerjoin(gone, and_(gone.c.level == x.level, gone.c.owner_id == x.owner_id))
        .outerjoin(heat, heat.c.id == heat_id)
        .outerjoin(gone_heat, and_(gone_heat.c.level == "heat", gone_heat.c.owner_id == heat_id))
        .outerjoin(parameter, and_(x.kind == "parameter", parameter.c.id == x.quantity_id))
        .outerjoin(lab_property, and_(x.kind == "property", lab_property.c.id == x.quantity_id))
        .outerjoin(
            load_file, (load_file.c.load_id == load_id) & (load_file.c.number == x.source_file)
        )
        .order_by(
            x.source_file, x.owner_id, case({"detail": 0, "property": 1}, value=x.kind, else_=2)
        )
        .order_by(x.quantity_id, x.replaced_by.desc().nulls_first())
    )
    if file is not None:
        query = query.where(func.coalesce(load_file.c.path, file) == file)
    # A value that an undo brought back is in the history too.
    key = ["level", "owner_id", "kind", "name"]
    values = read_frame(connection, query).unique(key, keep="first", maintain_order=True)
    is_size = (pl.col("kind") == "detail") & (pl.col("name") == "dimension")
    unit = pl.when(is_size).then(pl.lit("mm")).otherwise("unit")
    return values.with_columns(unit=unit).drop("level", "owner_id")


def _parts(load_id: int, row: int) -> list[Any]:
    names = ["kind", "level", *FIELDS, "replaced_by", *_NEW]
    parts = [select(*history.c[*names]).filter_by(load_id=load_id, source_row=row)]
    for shelf in SHELVES:
        own = {"kind": literal(shelf.kind), "level": literal(shelf.level), **shelf.columns}
        columns = (own.get(name, cast(null(), history.c[name].type)) for name in names)
        from_row = shelf.table.c.load_id == load_id, shelf.table.c.source_row == row
        parts.append(select(*columns).where(*from_row, *shelf.scope))
    return parts
