"""Building a dataset, and looking into a frozen one."""

from pathlib import Path

import polars as pl
from sqlalchemy import Connection, func, select

from platctl.datasets.freezing.export import write_matrix
from platctl.datasets.freezing.frozen_dataset import thaw
from platctl.datasets.freezing.summary import Summary, summarise
from platctl.datasets.request import Request
from platctl.errors import PlatctlError
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.tables.datasets import dataset, dataset_parameter, dataset_sample

__all__ = [
    "Request",
    "Summary",
    "export_dataset",
    "list_datasets",
    "show_dataset",
]


def list_datasets(store: Store) -> pl.DataFrame:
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
    with store.reading() as connection:
        return read_frame(connection, query.order_by(dataset.c.id))


def show_dataset(store: Store, dataset_id: int | None = None) -> Summary:
    """The funnel, the blanked values and each parameter's fate. By default, of the newest."""
    with store.reading() as connection:
        return summarise(connection, _existing(connection, dataset_id))


def export_dataset(store: Store, dataset_id: int, path: str | Path | None = None) -> pl.DataFrame:
    """The frozen matrix with each sample's split, as recorded: before screening, blanks unfilled.

    With a `path` that ends in .csv or .parquet, it is written there too.
    """
    with store.reading() as connection:
        matrix = thaw(connection, _existing(connection, dataset_id)).matrix
        query = select(*dataset_sample.c["sample_id", "split", "rule"])
        fates = read_frame(connection, query.where(dataset_sample.c.dataset_id == dataset_id))
    return write_matrix(matrix, fates, Path(path) if path else None)


def _existing(connection: Connection, wanted: int | None) -> int:
    ids: list[int] = list(connection.scalars(select(dataset.c.id).order_by(dataset.c.id)))
    if not ids:
        raise PlatctlError("The store holds no dataset yet. `platctl train` makes one.")
    if wanted is not None and wanted not in ids:
        raise PlatctlError(f"There is no dataset {wanted}. `platctl datasets` lists them.")
    return wanted or ids[-1]
