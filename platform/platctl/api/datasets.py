"""Looking into the frozen datasets that models were trained on."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from platctl.api.use_case import use_case
from platctl.arguments import FilePath, Id
from platctl.datasets.freezing.export import flat_table, write_table
from platctl.datasets.freezing.frozen_dataset import existing_dataset
from platctl.datasets.freezing.summary import Summary, summarise
from platctl.store.connection import Store
from platctl.store.models.datasets import datasets_overview


@use_case
def list_datasets(store: Store) -> pl.DataFrame:
    """A row for each dataset: its steel, and how many samples and inputs it has."""
    with store.reading() as connection:
        return datasets_overview(connection)


@use_case
def show_dataset(store: Store, dataset_id: Id | None = None) -> Summary:
    """The funnel, the blanked values and each parameter's fate. By default, of the newest."""
    with store.reading() as connection:
        return summarise(connection, existing_dataset(connection, dataset_id))


@use_case
def export_dataset(store: Store, dataset_id: Id, path: FilePath | None = None) -> pl.DataFrame:
    """The frozen matrix with each sample's split, as recorded: before screening, blanks unfilled.

    With a `path` that ends in .csv or .parquet, it is written there too.
    """
    with store.reading() as connection:
        table = flat_table(connection, existing_dataset(connection, dataset_id))
    if path is not None:
        write_table(table, Path(path))
    return table
