"""The rows of a frozen dataset."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, select

from platctl.plant.quantities import Step
from platctl.store.frames import read_frame
from platctl.store.loads.history import loads_overview
from platctl.store.tables.datasets import dataset, dataset_load, dataset_parameter
from platctl.store.tables.plant import load


@dataclass(frozen=True)
class ParameterFate:
    """Why a parameter became an input, or did not."""

    reason: str
    detail: str
    partners: list[str]


def parameter_fates(connection: Connection, dataset_id: int) -> dict[str, ParameterFate]:
    query = select(*dataset_parameter.c["parameter", "reason", "detail", "partners"])
    rows = connection.execute(query.filter_by(dataset_id=dataset_id).order_by("position"))
    return {name: ParameterFate(*fate) for name, *fate in rows}


def loads_behind(connection: Connection, dataset_id: int) -> tuple[pl.DataFrame, int]:
    """The loads that gave the dataset its values, and how many came after it."""
    query = (
        select(*load.c["id", "digest", "cursor"], dataset_load.c.value_count.label("used"))
        .join_from(load, dataset_load)
        .where(dataset_load.c.dataset_id == dataset_id)
    )
    used = read_frame(connection, query).group_by("id", "digest", "cursor").sum()
    overview = loads_overview(connection)["id", "created_at", "source", "simulated", "undone_by"]
    last = connection.scalar(select(dataset.c.last_load_id).filter_by(id=dataset_id))
    return overview.join(used, "id").sort("id"), len(overview.filter(pl.col("id") > last))


def recorded_parameters(connection: Connection, dataset_id: int) -> set[str]:
    """Those of which the dataset holds any value."""
    of = dataset_load.c
    query = select(of.parameter).where(of.dataset_id == dataset_id, of.step != Step.LAB.value)
    return set(connection.scalars(query))
