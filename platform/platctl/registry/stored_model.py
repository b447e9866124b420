"""A stored model, opened: its record, its predictor, and the data that it learned from."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
import polars as pl

from platctl.datasets.dataset import split_tables
from platctl.datasets.freezing.frozen_dataset import thaw_screened
from platctl.datasets.freezing.newer_results import NewerResults
from platctl.datasets.matrix import Matrix
from platctl.datasets.table import Table, stacked, subset
from platctl.errors import Code, PlatctlError, listing
from platctl.notebook import as_html
from platctl.plant.spelling import resolve_name
from platctl.plant.text import counted
from platctl.registry.model import Model
from platctl.registry.predictor import Predictor
from platctl.registry.records import ModelRecord, model_records
from platctl.store.connection import Connection
from platctl.store.digests import damaged, digest_of
from platctl.store.models.datasets import ParameterFate, parameter_fates, undone_loads_behind
from platctl.store.models.trained import (
    model_content,
    read_metrics,
    refresh_results,
    verification_content,
)
from platctl.store.plant.current_values import read_parameters

_INPUTS = pl.Schema(
    {"input": str, "step": str, "unit": str, "lowest": float, "highest": float, "fill": float}
    | {"fill_text": str, "levels": pl.List(pl.String)}
)
_GRADES = pl.Schema({"grade": str, "property": str, "unit": str, "offset": float, "scatter": float})
_LEVEL = pl.Schema(
    {"property": str, "unit": str, "lowest": float, "highest": float, "newest": float}
    | {"undated": float, "time": datetime}
)
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class TrainingData:
    """The frozen samples that a model learned from, and those of its dataset that it never saw."""

    samples: pl.DataFrame  # keys, grade and time, indexed by the tables' `rows`
    training: Table
    verification: Table | None


@dataclass(frozen=True)
class StoredModel:
    """An opened model. `record` says what it is for, and `predictor` runs it."""

    record: ModelRecord
    predictor: Predictor

    @staticmethod
    def load(connection: Connection, record: ModelRecord, cached: bool = True) -> "StoredModel":
        """A cached predictor is shared with whoever else has opened the model."""
        build = _predictor if cached else _predictor.__wrapped__
        content = model_content(connection, record.id)
        return StoredModel(record, build(record.id, record.digest, *content))

    def training_data(self, connection: Connection) -> TrainingData:
        screened, model = self.screened(connection), self.predictor.model
        training, verification = split_tables(screened, model.inputs, model.properties)
        if "verification" in model.learned_splits:
            both = stacked(training, verification)
            training, verification = subset(both, np.argsort(both.rows)), None
        return TrainingData(screened.samples, training, verification)

    def verified(self, connection: Connection, cached: bool = True) -> "StoredModel":
        """The fit that never saw the verification heats. It is this one, unless that learned from
        them afterwards."""
        if not (digest := self.predictor.model.verification_digest):
            return self
        build = _predictor if cached else _predictor.__wrapped__
        content = verification_content(connection, self.record.trained_id)
        return StoredModel(self.record, build(self.record.id, digest, *content))

    def as_trained(self, connection: Connection, cached: bool = True) -> "StoredModel":
        """The model before any refresh."""
        if self.record.parent_id is None:
            return self
        (record,) = (
            each for each in model_records(connection) if each.id == self.record.trained_id
        )
        return StoredModel.load(connection, record, cached)

    def newer_results(self, connection: Connection) -> NewerResults | None:
        """Those that a refreshed model has learned beside its dataset."""
        if not (refresh := self.predictor.model.refresh):
            return None
        frozen = refresh_results(connection, self.record.id)
        if digest_of(frozen) != refresh.digest:
            raise damaged(f"Model {self.record.id}")
        return NewerResults.thawed(frozen)

    def screened(self, connection: Connection) -> Matrix:
        """Every parameter of the model's dataset, with its blanks."""
        return thaw_screened(connection, self.record.dataset_id)

    def fates(self, connection: Connection) -> dict[str, ParameterFate]:
        return parameter_fates(connection, self.record.dataset_id)

    def reasons(self, connection: Connection) -> dict[str, str]:
        return {name: fate.reason for name, fate in self.fates(connection).items()}

    def metrics(self, connection: Connection) -> pl.DataFrame:
        order = pl.Enum([variable.name for variable in self.predictor.model.properties])
        metrics = read_metrics(connection, self.record.id)
        return metrics.sort("split", pl.col("property").cast(order))

    def input_position(
        self, connection: Connection, typed: str, argument: str | None = None
    ) -> int:
        """Which input a user means. For a parameter outside the model, an error says why it is."""
        known = [quantity.name for quantity in read_parameters(connection).values()]
        name = resolve_name(typed, known, "parameter", argument)
        inputs = [variable.name for variable in self.predictor.model.inputs]
        if name in inputs:
            return inputs.index(name)
        fate = self.fates(connection).get(name)
        why = f"{fate.reason}: {fate.detail}" if fate else "new: loaded after the training"
        raise PlatctlError(
            f"{name} is no input of model {self.record.id} ({why}).",
            f"Choose from {listing(inputs)}."
            if fate and fate.reason in ("unrecorded", "constant")
            else "Choose an input, or name it with `parameters=` in `platctl.train()`.",
            code=Code.NOT_AN_INPUT,
            argument=argument,
            candidates=inputs,
        )

    def property_position(self, typed: str, argument: str | None = None) -> int:
        names = [variable.name for variable in self.predictor.model.properties]
        return names.index(resolve_name(typed, names, "predicted property", argument))

    def inputs(self) -> pl.DataFrame:
        """Each input's training range, and the value that fills a blank. A text has `levels`."""
        rows = [
            (v.name, v.step, v.unit, None, None, None, v.levels[int(v.fill)], v.levels)
            if v.levels
            else (v.name, v.step, v.unit, v.low, v.high, v.fill, None, None)
            for v in self.predictor.model.inputs
        ]
        return pl.DataFrame(rows, schema=_INPUTS, orient="row")

    def grades(self) -> pl.DataFrame:
        """For each grade and property: the `offset` that the grade adds to what its inputs give,
        and its `scatter` as a multiple of the usual. Empty unless the model knows several."""
        model, rows = self.predictor.model, []
        if (known := model.grades) and len(known.names) > 1:
            rows = [
                (name or None, v.name, v.unit, known.offsets[row, at], known.scatter[row, at])
                for row, name in enumerate(known.names)
                for at, v in enumerate(model.properties)
            ]
        return pl.DataFrame(rows, schema=_GRADES, orient="row")

    def level(self) -> pl.DataFrame:
        """For each property, what the plant's level has added: its `lowest` and `highest`, and its
        `newest` at the `time` of the newest result. `undated` is added to a row without a time.
        Empty if the model has no level."""
        model, rows = self.predictor.model, []
        if level := model.level:
            past, time = level.path[level.times <= level.newest], _EPOCH + timedelta(level.newest)
            ends = past.min(axis=0), past.max(axis=0), *level.at(np.r_[level.newest, np.nan])[0]
            figures = zip(model.properties, np.transpose(ends).tolist(), strict=True)
            rows = [(v.name, v.unit, *row, time) for v, row in figures]
        frame = pl.DataFrame(rows, schema=_LEVEL, orient="row")
        return frame.with_columns(pl.col("time").dt.round("1s"))

    def withdrawals(self, connection: Connection) -> list[str]:
        """A warning, if a load that it learned from has been undone."""
        undone = ", ".join(map(str, undone_loads_behind(connection, self.record.dataset_id)))
        return [
            f"The model learned from data that were withdrawn: load {undone} has since been undone."
            " Train a new model."
        ] * bool(undone)

    @property
    def notes(self) -> list[str]:
        """What sets this model apart from a freshly trained committee."""
        record, refresh = self.record, self.predictor.model.refresh
        if refresh:
            return [
                f"Its level and intervals have learned from {counted(refresh.heats, 'newer heat')},"
                f" up to {self.level()['time'][0]:%Y-%m-%d}. Its inputs' effects, its grade offsets"
                f" and its accuracy figures are those of model {record.trained_id}."
            ]
        if record.recipe == "paper":
            return ["The paper's recipe knows no grades or times, so it has no offsets or level."]
        if record.is_of_older_method:
            return [
                "An older method trained this model. It knows no grades or times, so it may credit"
                " their effects to an input, and be too sure of coming heats. Retrain it with"
                " `platctl.train()`."
            ]
        return []

    def _repr_html_(self) -> str:
        predicted = listing((v.name for v in self.predictor.model.properties), 99)
        return as_html(self.inputs(), [f"Model {self.record} predicts {predicted} from:"])


@lru_cache(maxsize=8)
def _predictor(model_id: int, digest: str, description: str, graph: bytes) -> Predictor:
    """The content is part of the key, so that a model damaged since it was opened is noticed."""
    described = json.loads(description)
    # A description that was stored in the digest's own form need not be written out again.
    if all(digest_of(graph, form) != digest for form in (description.encode(), described)):
        raise damaged(f"Model {model_id}")
    return Predictor(Model.from_description(described, graph))
