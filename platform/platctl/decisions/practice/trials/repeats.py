"""Old results that come again under the name of a trial's heat."""

from collections.abc import Collection

import numpy as np
import polars as pl

from platctl.datasets.freezing.frozen_dataset import thaw_screened
from platctl.registry.records import ModelRecord
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.models.datasets import parameter_fates
from platctl.store.plant.current_values import read_parameters
from platctl.store.plant.earlier_tests import repeated_tests, tested_identifiers

_BY_CHANCE = 0.01  # the most earlier samples that a new test may be expected to equal


def old_names(connection: Connection, model: ModelRecord, names: Collection[str]) -> dict[str, str]:
    """Those that identify tested steel already, in lower case, each with what it is a value of."""
    reasons = {n: f.reason for n, f in parameter_fates(connection, model.dataset_id).items()}
    identifiers = [
        each.name
        for each in read_parameters(connection).values()
        for reason in [reasons.get(each.name, "unrecorded")]
        if reason == "identifier" or (each.is_text and reason == "unrecorded")
    ]
    return tested_identifiers(connection, names, identifiers)


def repeating_heats(
    connection: Connection, model: ModelRecord, last_loads: dict[str, int], judged: Collection[str]
) -> set[str]:
    """Those with a test that equals an earlier one in its results and the model's inputs. Where
    these are a few coarse figures, a new test may well do so, and then it counts."""
    inputs = [each.name for each in StoredModel.load(connection, model).predictor.model.inputs]
    repeated = repeated_tests(connection, last_loads, judged, inputs)
    if repeated.is_empty():
        return set()
    dataset = thaw_screened(connection, model.dataset_id)
    columns = dataset.inputs.to_dict() | dataset.results.to_dict()
    odds = {name: _odds_of_a_tie(columns[name]) for name in repeated["name"].unique()}
    by_chance = len(dataset.samples) * pl.col("name").replace_strict(odds).product()
    tests = repeated.group_by("heat", "sample_id").agg(by_chance=by_chance)
    return set(tests.filter(pl.col("by_chance") <= _BY_CHANCE)["heat"])


def _odds_of_a_tie(column: pl.Series) -> float:
    counts = column.drop_nulls().unique_counts().to_numpy()
    return float(np.square(counts / max(counts.sum(), 1)).sum())
