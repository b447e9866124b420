"""The parameters and properties that a store knows."""

from collections.abc import Collection, Mapping
from dataclasses import asdict

from sqlalchemy import ColumnElement, Connection, Table, func, insert, select, update

from platctl.plant.quantities import Quantity, Step
from platctl.store.tables.plant import (
    billet,
    heat,
    lab_property,
    lab_result,
    measurement,
    parameter,
    sample,
)

_OWNERS_ASKED = 500


def stored_quantities(connection: Connection | None) -> dict[tuple[str, str], Quantity]:
    """By kind, `parameter` or `property`, and name. A store yet to be made has none."""
    if connection is None:
        return {}
    found = {}
    for table in (parameter, lab_property):
        for row in connection.execute(select(table)).mappings():
            fields = {name: value for name, value in row.items() if name not in ("id", "step")}
            step = Step(row.get("step", Step.LAB))
            found[table.name, row["name"]] = Quantity(step=step, **fields)
    return found


def define(connection: Connection, quantity: Quantity) -> None:
    """Add a quantity, or change the one of its name."""
    table = _table(quantity)
    fields = {name: value for name, value in asdict(quantity).items() if name in table.c}
    if not connection.execute(update(table).filter_by(name=quantity.name).values(fields)).rowcount:
        connection.execute(insert(table).values(fields))


def set_steps(connection: Connection, steps: Mapping[str, Step]) -> dict[str, Step]:
    """Returns the former step of each parameter whose step this changes."""
    stored = dict(connection.execute(select(parameter.c.name, parameter.c.step)).all())
    former = {name: Step(stored[name]) for name, step in steps.items() if stored[name] != step}
    for name in former:
        connection.execute(update(parameter).filter_by(name=name).values(step=str(steps[name])))
    return former


def quantity_ids(connection: Connection) -> dict[tuple[str, str], int]:
    return {
        (table.name, name): number
        for table in (parameter, lab_property)
        for name, number in connection.execute(select(table.c.name, table.c.id))
    }


def has_values(connection: Connection, quantity: Quantity, beyond: Collection[int] = ()) -> bool:
    """Whether the store holds a value of the quantity from any load but those `beyond`."""
    values, of_quantity = _values_of(quantity)
    query = select(values.c.load_id).where(of_quantity, values.c.load_id.not_in(beyond))
    return connection.execute(query.limit(1)).first() is not None


def recorded_ids(connection: Connection) -> set[int]:
    """Of the parameters that have a value. Some steel of every age shows nearly all of them, so
    that all values are searched only for the others."""
    ids, found = select(measurement.c.parameter_id).distinct(), set[int]()
    for owners in heat, billet, sample:
        newest = connection.scalar(select(func.max(owners.c.id))) or 0
        some = measurement.c.owner_id.in_(range(newest, 0, -(newest // _OWNERS_ASKED + 1)))
        found.update(connection.scalars(ids.filter_by(level=owners.name).where(some)))
    if others := set(connection.scalars(select(parameter.c.id))) - found:
        found.update(connection.scalars(ids.where(measurement.c.parameter_id.in_(others))))
    return found


def count_values(connection: Connection, quantity: Quantity) -> int:
    values, of_quantity = _values_of(quantity)
    query = select(func.count()).select_from(values).where(of_quantity)
    return connection.execute(query).scalar_one()


def _values_of(quantity: Quantity) -> tuple[Table, ColumnElement[bool]]:
    table = _table(quantity)
    values = lab_result if table is lab_property else measurement
    number = select(table.c.id).filter_by(name=quantity.name).scalar_subquery()
    return values, values.c[f"{table.name}_id"] == number


def _table(quantity: Quantity) -> Table:
    return lab_property if quantity.step == Step.LAB else parameter
