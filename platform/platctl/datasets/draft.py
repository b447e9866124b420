"""The steps from the store to a dataset, in order: assemble, screen, split and select."""

from dataclasses import dataclass, field

import polars as pl

from platctl.datasets.assembly.joins import lab_samples, sample_matrix
from platctl.datasets.dataset import Dataset, Tables, split_matrix, tables, with_edges
from platctl.datasets.matrix import Matrix
from platctl.datasets.request import Request, choose_samples
from platctl.plant.specs import Specs
from platctl.progress import Progress, silent
from platctl.store.connection import Store
from platctl.store.plant.current_values import last_load_id
from platctl.store.plant.samples import read_records
from platctl.store.plant.specs import read_specs


@dataclass(frozen=True)
class Draft:
    """A dataset that is not stored yet. It is frozen together with its first model."""

    dataset: Dataset
    tables: Tables
    loads: pl.DataFrame = field(default_factory=pl.DataFrame)
    last_load_id: int = 0
    scarce_properties: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Samples:
    """All that a draft takes from the store, from one snapshot."""

    matrix: Matrix
    request: Request
    passed_over: dict[str, int]
    loads: pl.DataFrame
    last_load_id: int
    specs: Specs


def draft_dataset(store: Store, request: Request, progress: Progress = silent) -> Draft:
    return drafted(read_samples(store, request, progress), progress)


def read_samples(store: Store, request: Request, progress: Progress = silent) -> Samples:
    progress("Reading the samples", 0, None)
    with store.reading() as connection:
        records = read_records(connection)
        samples, request, passed_over = choose_samples(lab_samples(connection, records), request)
        matrix, loads = sample_matrix(connection, records, samples, progress)
        last, specs = last_load_id(connection), read_specs(connection)
    return Samples(matrix, request, passed_over, loads, last, specs)


def drafted(samples: Samples, progress: Progress = silent) -> Draft:
    """Screen, split and select."""
    matrix, request = samples.matrix, samples.request
    found = split_matrix(matrix, request, samples.passed_over, progress)
    learned = matrix.results.columns if request.properties else found.request.properties
    scarce = [name for name in matrix.results.columns if name not in learned]
    found, first = with_edges(found, tables(found, progress), samples.specs)
    return Draft(found, first, samples.loads, samples.last_load_id, scarce)
