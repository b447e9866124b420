"""A stored model, opened: its record, its predictor, and the data that it learned from."""

import json
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from platctl.datasets.freezing.frozen_dataset import thaw, thaw_screened, thaw_tables
from platctl.datasets.matrix import Matrix
from platctl.datasets.table import Table
from platctl.errors import Code, PlatctlError
from platctl.plant.spelling import resolve_name
from platctl.registry.model import Model
from platctl.registry.predictor import Predictor
from platctl.registry.records import ModelRecord
from platctl.store.connection import Connection
from platctl.store.digests import digest_of
from platctl.store.models.datasets import ParameterFate, parameter_fates
from platctl.store.models.trained import model_content, read_metrics
from platctl.store.plant.current_values import read_parameters


@dataclass(frozen=True)
class TrainingData:
    """The frozen samples that a model learned from and was verified on."""

    samples: pl.DataFrame  # keys, grade and time, indexed by the tables' `rows`
    training: Table
    verification: Table | None


@dataclass(frozen=True)
class StoredModel:
    """An opened model. `record` says what it is for, and `predictor` runs it."""

    record: ModelRecord
    predictor: Predictor

    @staticmethod
    def load(connection: Connection, record: ModelRecord) -> "StoredModel":
        predictor = _predictor(record.digest, *model_content(connection, record.id))
        if predictor is None:
            raise PlatctlError(
                f"Model {record.id} no longer matches its digest: the store was edited or damaged.",
                "Restore a backup, or train a new model.",
                code=Code.DAMAGED_RECORD,
            )
        return StoredModel(record, predictor)

    def training_data(self, connection: Connection) -> TrainingData:
        key, model = self.record.dataset_id, self.predictor.model
        matrix = thaw(connection, key).matrix
        tables = thaw_tables(connection, key, matrix, model.inputs, model.properties)
        return TrainingData(matrix.samples, *tables)

    def screened(self, connection: Connection) -> Matrix:
        """Every parameter of the model's dataset, with its blanks."""
        key = self.record.dataset_id
        return thaw_screened(connection, key, thaw(connection, key).matrix)

    def fates(self, connection: Connection) -> dict[str, ParameterFate]:
        return parameter_fates(connection, self.record.dataset_id)

    def reasons(self, connection: Connection) -> dict[str, str]:
        return {name: fate.reason for name, fate in self.fates(connection).items()}

    def metrics(self, connection: Connection) -> pl.DataFrame:
        order = pl.Enum([variable.name for variable in self.predictor.model.properties])
        metrics = read_metrics(connection, self.record.id)
        return metrics.sort("split", pl.col("property").cast(order))

    def input_position(self, connection: Connection, typed: str) -> int:
        """Which input a user means. For a parameter outside the model, an error says why it is."""
        known = [quantity.name for quantity in read_parameters(connection).values()]
        name = resolve_name(typed, known, "parameter")
        inputs = [variable.name for variable in self.predictor.model.inputs]
        if name in inputs:
            return inputs.index(name)
        fate = self.fates(connection).get(name)
        why = f"{fate.reason}: {fate.detail}" if fate else "new: loaded after the training"
        raise PlatctlError(
            f"{name} is no input of model {self.record.id} ({why}).",
            "Choose an input, or train with `parameters=` naming it.",
            code=Code.NOT_AN_INPUT,
            candidates=inputs,
        )

    def property_position(self, typed: str) -> int:
        names = [variable.name for variable in self.predictor.model.properties]
        return names.index(resolve_name(typed, names, "predicted property"))


@lru_cache(maxsize=8)
def _predictor(digest: str, description: str, graph: bytes) -> Predictor | None:
    """The content is part of the key, so that a model damaged since it was opened is noticed."""
    described = json.loads(description)
    if digest_of(graph, described) != digest:
        return None
    return Predictor(Model.from_description(described, graph))
