"""The rows of a file to predict, and the model that is for each."""

from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl
from sqlalchemy import Connection, select

from platctl.decisions.model_for_rows import asked_condition, fit_rows, stated_conditions
from platctl.errors import PlatctlError
from platctl.ingest.options import ReadOptions
from platctl.ingest.parsing.model_inputs import Inputs, loaded_roles, read_inputs
from platctl.plant.quantities import Quantity
from platctl.registry.default_model import Chooser
from platctl.registry.records import ModelRecord
from platctl.store.connection import Store
from platctl.store.plant.current_values import read_parameters
from platctl.store.tables.datasets import dataset_load
from platctl.store.tables.plant import sample


def read(
    store: Store,
    connection: Connection,
    records: list[ModelRecord],
    path: str | Path,
    reading: ReadOptions | None,
    needed: Sequence[Quantity] = (),
    welcome: Collection[str] = (),
) -> Inputs:
    """The file, read as the files behind these models were. It may lack the `welcome` columns."""
    datasets = {record.dataset_id for record in records}
    loads = select(dataset_load.c.load_id).where(dataset_load.c.dataset_id.in_(datasets))
    roles = loaded_roles(store, set(connection.scalars(loads.distinct())))
    known = read_parameters(connection).values()
    optional = {q.name for q in known} - {q.name for q in needed}
    quantities = [*needed, *(q for q in known if q.name in welcome)]
    return read_inputs(path, quantities, reading, roles, optional)


def models_of(
    connection: Connection, chooser: Chooser, keys: pl.DataFrame, path: str | Path
) -> list[tuple[ModelRecord, list[int]]]:
    """Each model with its rows. Every row must have one."""
    if not any(record.dimension for record in chooser.records):
        keys = keys.drop("dimension", strict=False)
    if "condition" in keys.schema and keys["condition"].count() and _has_conditions(connection):
        keys = keys.with_columns(
            stated_conditions(chooser, keys["condition"], asked_condition(chooser))
        )
    else:
        keys = keys.drop("condition", strict=False)
    found = fit_rows(chooser, keys)
    for scope, rows in found.unfitted.items():
        stated = keys.row(rows[0], named=True)
        facts = " and ".join(
            f"the {name} is {value:g} mm" if name == "dimension" else f"the {name} is {value}"
            for name in ("dimension", "condition", "grade")
            if (value := getattr(scope, name) and stated.get(name))
        )
        remedy = str(chooser.lack(scope))
        if scope.among(chooser.stored) and (chooser.named or str(chooser.given)):
            remedy = (
                f"Model {chooser.records[-1]} is not for that. Leave out --model, --dimension and"
                " --condition, and each row takes its own model."
            )
        raise PlatctlError(f"{path} row {stated['row']}: {facts}. {remedy}")
    return found.models


def _has_conditions(connection: Connection) -> bool:
    query = select(sample.c.id).where(sample.c.condition.is_not(None)).limit(1)
    return connection.scalar(query) is not None
