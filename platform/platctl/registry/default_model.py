"""Choosing the model for a dimension, a test condition and a grade, or asking the user to."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated

from sqlalchemy import Connection, func, select

from platctl.arguments import AS_IT_IS, Id, Text, give
from platctl.errors import Code, PlatctlError, UsageError, listing
from platctl.plant.spelling import spelled
from platctl.registry.records import ModelRecord, model_records
from platctl.registry.stored_model import StoredModel
from platctl.store.tables.datasets import dataset_sample

# What `model` is in every function: an opened model, a listed one, an ID or a name.
NamedModel = Annotated[
    Annotated[StoredModel, AS_IT_IS] | Annotated[ModelRecord, AS_IT_IS] | Id | Text,
    give("a model's ID or name, or an opened model"),
]
ModelChoice = NamedModel | None  # None is the default model


class NoModelError(PlatctlError):
    """No model is for such steel."""


@dataclass(frozen=True)
class Scope:
    """The steel that a question is about. None leaves a choice open."""

    dimension: float | None = None
    condition: str | None = None  # as --condition takes it
    grade: str | None = None

    def __str__(self) -> str:
        parts = (
            self.dimension is not None and f"{self.dimension:g} mm",
            self.condition and f"condition {self.condition}",
            self.grade and f"grade {self.grade}",
        )
        return ", ".join(part for part in parts if part)

    def training_command(self) -> str:
        size = f" --dimension {self.dimension:g}" if self.dimension is not None else ""
        return f"platctl train{size}" + (
            f' --condition "{self.condition}"' if self.condition else ""
        )

    def among(self, records: list[ModelRecord]) -> list[ModelRecord]:
        """The models that are for such steel. A model of all grades is for each."""
        condition = spelled(self.condition, (record.tested_in for record in records))
        grade = spelled(self.grade, (record.grade for record in records))
        return [
            record
            for record in records
            if self.dimension in (None, record.dimension)
            and condition in (None, record.tested_in)
            and (grade is None or record.grade in (None, grade))
        ]


class Chooser:
    """The models that --model, --dimension and --condition leave to choose from."""

    def __init__(self, connection: Connection, wanted: ModelChoice, given: Scope) -> None:
        self._connection, self.named = connection, wanted is not None
        self.stored = self.records = model_records(connection)
        if not self.stored:
            raise PlatctlError("The store holds no model yet. Make one with `platctl train`.")
        if wanted is not None:
            self.records = [_named(self.stored, wanted)]
        self.given, self.records = given, self._fitting(given)

    def choose(self, scope: Scope) -> ModelRecord:
        """The model for some heats or rows. One of a single grade needs that grade to be stated,
        unless there is no other."""
        fitting = self._fitting(scope)
        if len({record.dimension for record in fitting}) > 1:
            raise _several(fitting, "--dimension or --model")
        if len({record.condition for record in fitting}) > 1:
            raise _several(fitting, "--condition or --model")
        general = [record for record in fitting if record.grade is None]
        special = [record for record in fitting if record.grade is not None]
        if general and not (scope.grade and any(record.production for record in special)):
            return self._default(general)
        if len({record.grade for record in special}) > 1:
            raise _several(special, "--model")
        return self._default(special)

    def in_use(self) -> ModelRecord:
        """The model for a question about no heat in particular."""
        grades = {record.grade for record in self.records if record.production}
        return self.choose(replace(self.given, grade=grades.pop() if len(grades) == 1 else None))

    def _fitting(self, scope: Scope) -> list[ModelRecord]:
        if self.named:
            (record,) = self.records
            scope = replace(scope, grade=None, dimension=record.dimension and scope.dimension)
        if fitting := scope.among(self.records):
            return fitting
        raise NoModelError(self.lack(scope))

    def lack(self, scope: Scope) -> str:
        """Why no model here is for such steel, and the remedy."""
        if self.named:
            return f"Model {self.records[0]} is not for {scope}. Choose another --model."
        return (
            f"There is no model for {scope}. Make one with `{scope.training_command()}`, or choose"
            f" from {listing(self.stored[::-1])}."
        )

    def _default(self, records: list[ModelRecord]) -> ModelRecord:
        """Among models for the same steel, oldest first."""
        standing: list[ModelRecord] = []
        for record in records:
            if record.production:
                return record
            if not any(self._falls_short(record, other) for other in standing):
                standing.append(record)
        if committees := [record for record in standing if record.recipe == "committee"]:
            return committees[-1]
        if len(standing) > 1:
            raise _several(standing, "--model")
        return standing[0]

    def _falls_short(self, record: ModelRecord, other: ModelRecord) -> bool:
        if len(record.request.properties) < len(other.request.properties):
            return True
        return record.is_back_test and self._last_heat(record) < self._last_heat(other)

    def _last_heat(self, record: ModelRecord) -> datetime:
        """The time of the newest heat that a model could learn from. An undated one may be new."""
        of = dataset_sample.c
        splits = ["training"] if record.request.split == "time" else ["training", "verification"]
        query = select(func.max(of.time), func.count() - func.count(of.time))
        query = query.where(of.dataset_id == record.dataset_id, of.split.in_(splits))
        newest, undated = self._connection.execute(query).one()
        return datetime.max if newest is None or (undated and not record.is_back_test) else newest


def choose_model(
    connection: Connection,
    wanted: ModelChoice = None,
    dimension: float | None = None,
    condition: str | None = None,
) -> ModelRecord:
    """The named model, else the production model, else the default one."""
    return Chooser(connection, wanted, Scope(dimension, condition)).in_use()


def opened(
    connection: Connection,
    wanted: ModelChoice = None,
    dimension: float | None = None,
    condition: str | None = None,
) -> StoredModel:
    record = choose_model(connection, wanted, dimension, condition)
    if isinstance(wanted, StoredModel):
        return replace(wanted, record=record)
    return StoredModel.load(connection, record)


def _named(records: list[ModelRecord], wanted: NamedModel) -> ModelRecord:
    if isinstance(wanted, StoredModel | ModelRecord):
        given = wanted.record if isinstance(wanted, StoredModel) else wanted
        for record in records:
            if (record.id, record.digest) == (given.id, given.digest):
                return record
        raise PlatctlError(
            f"Model {given} is of another store.",
            "Open the model from the store that you ask.",
            code=Code.NO_MODEL,
            argument="model",
        )
    wanted = str(wanted)
    for record in records:
        if wanted in (str(record.id), record.name):
            return record
    raise PlatctlError(f"There is no model {wanted}. Choose from {listing(records[::-1])}.")


def _several(records: list[ModelRecord], options: str) -> UsageError:
    return UsageError(f"Several models fit: {listing(records[::-1])}. Choose with {options}.")
