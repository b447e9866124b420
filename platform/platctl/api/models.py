"""Finding a stored model, and what is known about it."""

from contextlib import suppress
from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, select

from platctl.analysis.evaluation.skill import deciding_metrics, skilled_properties
from platctl.analysis.forecast.constant_inputs import Constants, constants_of
from platctl.datasets.freezing.frozen_dataset import thaw, thaw_screened, thaw_tables
from platctl.datasets.matrix import Matrix
from platctl.datasets.request import resolve_name
from platctl.datasets.table import Table
from platctl.errors import PlatctlError, UsageError
from platctl.registry.default_model import Chooser, Scope, choose_model
from platctl.registry.intervals import heats_needed
from platctl.registry.predictor import Predictor
from platctl.registry.records import ModelRecord, load_model, model_records
from platctl.store.connection import Store
from platctl.store.frames import read_frame
from platctl.store.plant.current_values import read_parameters
from platctl.store.tables.datasets import dataset_parameter
from platctl.store.tables.models import model_metric

__all__ = [
    "ModelRecord",
    "StoredModel",
    "TrainingData",
    "deciding_metrics",
    "default_beside",
    "heats_needed",
    "list_models",
    "model_accuracy",
    "open_model",
    "skilled_properties",
]


@dataclass(frozen=True)
class TrainingData:
    """The frozen samples that a model learned from and was verified on."""

    samples: pl.DataFrame  # keys, grade and time, indexed by the tables' `rows`
    training: Table
    verification: Table | None


@dataclass(frozen=True)
class StoredModel:
    record: ModelRecord
    predictor: Predictor

    @staticmethod
    def load(connection: Connection, record: ModelRecord) -> "StoredModel":
        return StoredModel(record, Predictor(load_model(connection, record)))

    def training_data(self, connection: Connection) -> TrainingData:
        key, model = self.record.dataset_id, self.predictor.model
        matrix = thaw(connection, key).matrix
        tables = thaw_tables(connection, key, matrix, model.inputs, model.properties)
        return TrainingData(matrix.samples, *tables)

    def screened(self, connection: Connection) -> Matrix:
        """Every parameter of the model's dataset, with its blanks."""
        key = self.record.dataset_id
        return thaw_screened(connection, key, thaw(connection, key).matrix)

    def constants(self, connection: Connection, screened: Matrix) -> Constants:
        query = select(*dataset_parameter.c["parameter", "reason"])
        fates = connection.execute(query.filter_by(dataset_id=self.record.dataset_id))
        reasons = {row.parameter: row.reason for row in fates}
        return constants_of(screened.inputs[screened.rows("training")], reasons)

    def metrics(self, connection: Connection) -> pl.DataFrame:
        metrics = read_frame(connection, select(model_metric).filter_by(model_id=self.record.id))
        order = pl.Enum([variable.name for variable in self.predictor.model.properties])
        return metrics.sort("split", pl.col("property").cast(order))

    def input_position(self, connection: Connection, typed: str) -> int:
        """Which input a user means. For a parameter outside the model, an error says why it is."""
        known = [quantity.name for quantity in read_parameters(connection).values()]
        name = resolve_name(typed, known, "parameter")
        inputs = [variable.name for variable in self.predictor.model.inputs]
        if name in inputs:
            return inputs.index(name)
        query = select(*dataset_parameter.c["reason", "detail"]).filter_by(
            dataset_id=self.record.dataset_id, parameter=name
        )
        reason, detail = connection.execute(query).first() or ("new", "loaded after the training")
        raise PlatctlError(
            f"{name} is no input of model {self.record.id} ({reason}: {detail})."
            " Choose an input, or train with --parameters naming it."
        )

    def property_position(self, typed: str) -> int:
        names = [variable.name for variable in self.predictor.model.properties]
        return names.index(resolve_name(typed, names, "predicted property"))


def open_model(
    store: Store,
    model: int | str | None = None,
    dimension: float | None = None,
    condition: str | None = None,
) -> StoredModel:
    """The model with this id or name, else the default one for the dimension and condition."""
    with store.reading() as connection:
        return StoredModel.load(connection, choose_model(connection, model, dimension, condition))


def default_beside(store: Store, record: ModelRecord) -> ModelRecord | None:
    """The model that commands use for the steel that this one is for. None where they would ask."""
    scope = Scope(record.dimension, record.tested_in, record.grade)
    with store.reading() as connection, suppress(UsageError):
        return Chooser(connection, None, scope).choose(scope)
    return None


def list_models(store: Store) -> list[ModelRecord]:
    with store.reading() as connection:
        return model_records(connection)


def model_accuracy(store: Store, model: StoredModel) -> pl.DataFrame:
    """A row for each property and split, beside the baselines."""
    with store.reading() as connection:
        return model.metrics(connection)
