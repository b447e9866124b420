"""The rows of a frozen dataset."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl
from sqlalchemy import Connection, func, insert, select

from platctl.plant.quantities import Step
from platctl.store.bulk import write_many
from platctl.store.frames import add_row, read_frame
from platctl.store.loads.history import loads_overview
from platctl.store.tables.datasets import (
    dataset,
    dataset_bound,
    dataset_edge,
    dataset_load,
    dataset_parameter,
    dataset_sample,
    screened_value,
)
from platctl.store.tables.plant import load


@dataclass(frozen=True)
class ParameterFate:
    """Why a parameter became an input, or did not."""

    reason: str
    detail: str
    partners: list[str]


def add_dataset(
    connection: Connection,
    facts: Mapping[str, Any],
    *,
    samples: pl.DataFrame,
    blanked: pl.DataFrame,
    loads: pl.DataFrame,
    parameters: Sequence[dict[str, Any]],
    bounds: pl.DataFrame,
    edges: pl.DataFrame,
) -> int:
    """A dataset is simulated if any of its loads is."""
    simulated = set(connection.scalars(select(load.c.id).where(load.c.simulated)))
    row = {**facts, "simulated": not simulated.isdisjoint(loads["load_id"])}
    key = add_row(connection, dataset, **row)
    for table, rows in (
        (dataset_sample, samples),
        (screened_value, blanked),
        (dataset_load, loads),
        (dataset_bound, bounds),
        (dataset_edge, edges.with_row_index("position")),
    ):
        write_many(connection, table, rows, dataset_id=key)
    connection.execute(insert(dataset_parameter).values(dataset_id=key), parameters)
    return key


def dataset_ids(connection: Connection) -> list[int]:
    return list(connection.scalars(select(dataset.c.id).order_by(dataset.c.id)))


def datasets_overview(connection: Connection) -> pl.DataFrame:
    samples, parameters = dataset_sample.c, dataset_parameter.c
    counts = {
        "training": (samples, samples.split == "training"),
        "verification": (samples, samples.split == "verification"),
        "excluded": (samples, samples.split.is_(None)),
        "inputs": (parameters, parameters.kept),
    }
    query = select(
        *dataset.c["id", "created_at", "dimension", "grade", "condition", "grouping"],
        *(
            select(func.count()).where(of.dataset_id == dataset.c.id, met).label(name)
            for name, (of, met) in counts.items()
        ),
        dataset.c.simulated,
    )
    return read_frame(connection, query.order_by(dataset.c.id))


def dataset_facts(connection: Connection, dataset_id: int, *names: str) -> dict[str, Any]:
    """Some columns of a dataset's own row."""
    query = select(*dataset.c[names]).where(dataset.c.id == dataset_id)
    return dict(connection.execute(query).mappings().one())


def sample_fates(connection: Connection, dataset_id: int) -> pl.DataFrame:
    return read_frame(connection, select(dataset_sample).filter_by(dataset_id=dataset_id))


def left_out_samples(connection: Connection, dataset_id: int) -> pl.DataFrame:
    query = select(*dataset_sample.c["sample_id", "rule"])
    return read_frame(connection, query.filter_by(dataset_id=dataset_id, split=None))


def names_heats(connection: Connection, dataset_id: int) -> bool:
    of = dataset_sample.c
    named = select(of.heat).where(of.dataset_id == dataset_id, of.heat.is_not(None))
    return connection.scalar(named.limit(1)) is not None


def newest_sample(
    connection: Connection, dataset_id: int, splits: Collection[str]
) -> tuple[datetime | None, int]:
    """The newest time in these splits, and how many of their samples have none."""
    of = dataset_sample.c
    query = select(func.max(of.time), func.count() - func.count(of.time))
    query = query.where(of.dataset_id == dataset_id, of.split.in_(splits))
    newest, undated = connection.execute(query).one()
    return newest, undated


def blanked_values(connection: Connection, dataset_id: int) -> pl.DataFrame:
    query = select(*screened_value.c["sample_id", "step", "parameter", "value", "rule"])
    return read_frame(connection, query.filter_by(dataset_id=dataset_id))


def bounded_results(connection: Connection, dataset_id: int) -> pl.DataFrame:
    query = select(*dataset_bound.c["sample_id", "property", "qualifier", "value"])
    return read_frame(connection, query.filter_by(dataset_id=dataset_id))


def sound_bounds(connection: Connection, dataset_id: int) -> pl.DataFrame:
    """The `bounded_results` that screening kept."""
    query = select(screened_value.c.sample_id, screened_value.c.parameter.label("property"))
    lost = read_frame(connection, query.filter_by(dataset_id=dataset_id, step=Step.LAB.value))
    return bounded_results(connection, dataset_id).join(lost, lost.columns, "anti")


def result_edges(connection: Connection, dataset_id: int) -> pl.DataFrame:
    query = select(dataset_edge).filter_by(dataset_id=dataset_id).order_by("position")
    return read_frame(connection, query).drop("dataset_id", "position")


def parameter_table(connection: Connection, dataset_id: int) -> pl.DataFrame:
    of = dataset_parameter.c
    query = select(*of["parameter", "step", "unit", "coverage", "kept", "reason", "detail"])
    return read_frame(connection, query.filter_by(dataset_id=dataset_id).order_by(of.position))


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


def undone_loads_behind(connection: Connection, dataset_id: int) -> list[int]:
    """Those of its loads that have been undone."""
    of = dataset_load.c
    query = select(of.load_id).where(
        of.dataset_id == dataset_id, of.load_id.in_(select(load.c.undoes))
    )
    return sorted(set(connection.scalars(query)))


def recorded_parameters(connection: Connection, dataset_id: int) -> set[str]:
    """Those of which the dataset holds any value."""
    of = dataset_load.c
    query = select(of.parameter).where(of.dataset_id == dataset_id, of.step != Step.LAB.value)
    return set(connection.scalars(query))


def load_ids_of(connection: Connection, dataset_ids: set[int]) -> set[int]:
    """The loads that gave any of these datasets a value."""
    query = select(dataset_load.c.load_id).where(dataset_load.c.dataset_id.in_(dataset_ids))
    return set(connection.scalars(query.distinct()))
