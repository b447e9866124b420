"""Measurements, lab results and details in one shape, so that one comparison serves all three."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Select,
    Table,
    Text,
    bindparam,
    cast,
    delete,
    insert,
    literal,
    null,
    select,
    update,
)

from platctl.store.bulk import delete_rows, insert_rows, read_among
from platctl.store.frames import read_frame
from platctl.store.tables.loads import detail, history
from platctl.store.tables.plant import billet, heat, lab_result, measurement, sample

OWNERS = {"heat": heat, "billet": billet, "sample": sample}
# The view value_history knows these numbers too.
DETAILS = {"grade": 1, "dimension": 2, "condition": 3, "void": 4, "time": 5, "billet": 6}
KEY = ["owner_id", "quantity_id"]
CONTENT = ["value", "text_value", "qualifier"]
FIELDS = [*KEY, *CONTENT, "load_id", "source_row", "source_file"]

_TABLES = {
    "parameter": (measurement, {"quantity_id": "parameter_id"}),
    "property": (lab_result, {"owner_id": "sample_id", "quantity_id": "property_id"}),
    "detail": (detail, {"quantity_id": "detail_id"}),
}


@dataclass(frozen=True)
class Shelf:
    """The current values of one kind at one level, as frames with the columns FIELDS."""

    kind: str
    level: str

    @property
    def table(self) -> Table:
        return _TABLES[self.kind][0]

    @property
    def columns(self) -> dict[str, Column[Any]]:
        table, renamed = _TABLES[self.kind]
        names = {field: renamed.get(field, field) for field in FIELDS}
        return {field: table.c[name] for field, name in names.items() if name in table.c}

    @property
    def scope(self) -> list[ColumnElement[bool]]:
        return [self.table.c.level == self.level] if "level" in self.table.c else []

    def read(
        self, connection: Connection, owners: pl.Series, quantities: Sequence[int] | None = None
    ) -> pl.DataFrame:
        query = self._query()
        if quantities is not None:
            query = query.where(self.columns["quantity_id"].in_(quantities))
        return read_among(connection, query, self.columns["owner_id"], owners)

    def number(self, quantity: int) -> ColumnElement[Any]:
        """The value of this quantity, as a column of a query on the owners."""
        columns = self.columns
        own = columns["owner_id"] == OWNERS[self.level].c.id, columns["quantity_id"] == quantity
        return select(columns["value"]).where(*own, *self.scope).scalar_subquery()

    def add(self, connection: Connection, values: pl.DataFrame, load_id: int | None) -> None:
        """Insert values under `load_id`, or with None, each under the load that it names.

        That is quickest with the values in the order of KEY.
        """
        shared: dict[str, int | str] = {"level": self.level} if self.scope else {}
        if load_id is not None:
            shared["load_id"] = load_id
        columns = {f: column.name for f, column in self.columns.items() if f not in shared}
        rows = values.select(list(columns)).rename(columns)
        insert_rows(
            connection, self.table, rows, (columns["owner_id"], columns["quantity_id"]), **shared
        )
        self._copy_details(connection, values)

    def take_back(self, connection: Connection, values: pl.DataFrame, load_id: int) -> None:
        """Move values to the history. The frame may say what succeeds them, as `new_value`."""
        successors = [f"new_{name}" for name in CONTENT if f"new_{name}" in values.columns]
        rows = values.select(*FIELDS, *successors)
        insert_rows(
            connection, history, rows, replaced_by=load_id, kind=self.kind, level=self.level
        )
        keys = values.select(pl.col(field).alias(self.columns[field].name) for field in KEY)
        delete_rows(connection, self.table, keys, *self.scope)
        self._copy_details(connection, values.select(*KEY, value=None, text_value=None))

    def take_back_load(self, connection: Connection, undone: int, load_id: int) -> int:
        """Move all of a load's values to the history, and count them."""
        of_load = self.table.c.load_id == undone
        if self.kind == "detail":
            values = read_frame(connection, self._query().where(of_load))
            self.take_back(connection, values, load_id)
            return values.height
        shared = literal(load_id), literal(self.kind), literal(self.level)
        rows = self._query().add_columns(*shared).where(of_load)
        names = [*FIELDS, "replaced_by", "kind", "level"]
        connection.execute(insert(history).from_select(names, rows))
        return connection.execute(delete(self.table).where(of_load, *self.scope)).rowcount

    def replaced_by(self, connection: Connection, load_id: int) -> pl.DataFrame:
        query = select(*(history.c[field] for field in FIELDS))
        return read_frame(
            connection, query.filter_by(replaced_by=load_id, kind=self.kind, level=self.level)
        )

    def _query(self) -> Select[*tuple[Any, ...]]:
        columns = self.columns
        fields = (columns.get(field, cast(null(), Text)).label(field) for field in FIELDS)
        return select(*fields).where(*self.scope)

    def _copy_details(self, connection: Connection, values: pl.DataFrame) -> None:
        if self.kind != "detail":
            return
        table = OWNERS[self.level]
        for name, number in DETAILS.items():
            stated = values.filter(quantity_id=number).select("owner_id", "value", "text_value")
            if rows := [{"owner": o, "new": _typed(name, v, t)} for o, v, t in stated.rows()]:
                statement = update(table).where(table.c.id == bindparam("owner"))
                connection.execute(statement.values(_assignment(name, self.level)), rows)


SHELVES = [
    Shelf("property", "sample"),
    *(Shelf(kind, level) for kind in ("parameter", "detail") for level in OWNERS),
]


def numbers_of(
    connection: Connection, samples: pl.Series, quantities: Sequence[tuple[str, int]]
) -> pl.DataFrame:
    """A row for each sample: its `id`, then its number for each kind and id of a quantity."""
    columns = (Shelf(kind, "sample").number(n).label(f"{kind}_{n}") for kind, n in quantities)
    return read_among(connection, select(sample.c.id, *columns), sample.c.id, samples).sort("id")


def _typed(name: str, value: float | None, text: str | None) -> object:
    if name == "void":
        return text is not None
    if name == "time" and text:
        return datetime.fromisoformat(text)
    return value if name == "dimension" else text


def _assignment(name: str, level: str) -> dict[str, Any]:
    if name == "billet":
        named = select(billet.c.id).where(
            billet.c.heat_id == sample.c.heat_id, billet.c.name == bindparam("new")
        )
        return {"billet_id": named.scalar_subquery()}
    if name == "time":
        name = "cast_at" if level == "heat" else "tested_at"
    return {name: bindparam("new")}
