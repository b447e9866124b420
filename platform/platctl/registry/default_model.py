"""The choice of the default model for a dimension, a test condition and a grade.

A named model comes first, then the one in production, then the newest committee that knows as much
as any earlier model. Where that leaves a choice, the user is asked.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Annotated

from platctl.arguments import AS_IT_IS, Id, Text, give
from platctl.datasets.request import NO_CONDITION
from platctl.errors import Code, PlatctlError, UsageError, listing
from platctl.mentions import call
from platctl.plant.spelling import spelled
from platctl.registry.records import ModelRecord, model_records
from platctl.registry.stored_model import StoredModel
from platctl.store.connection import Connection
from platctl.store.memory import Memory
from platctl.store.models.datasets import newest_sample
from platctl.store.plant.lookups import grades_and_conditions, may_have_dimension

# What `model` is in every function: an opened model, a listed one, an ID or a name.
NamedModel = Annotated[
    Annotated[StoredModel, AS_IT_IS] | Annotated[ModelRecord, AS_IT_IS] | Id | Text,
    give("a model's ID or name, or an opened model"),
]
ModelChoice = NamedModel | None  # None is the default model
_NEWEST_SAMPLES = Memory[tuple[datetime | None, int]](4096)


class NoModelError(PlatctlError):
    """No model is for such steel."""

    code = Code.NO_MODEL


@dataclass(frozen=True)
class Scope:
    """The steel that a question is about. None leaves a choice open."""

    dimension: float | None = None
    condition: str | None = None  # as `condition=` takes it
    grade: str | None = None

    def __str__(self) -> str:
        parts = (
            self.dimension is not None and f"{self.dimension:g} mm",
            self.condition and f"condition {self.condition}",
            self.grade and f"grade {self.grade}",
        )
        return ", ".join(part for part in parts if part)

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
    """The models that `model=`, `dimension=` and `condition=` leave to choose from."""

    def __init__(
        self,
        connection: Connection,
        wanted: ModelChoice,
        given: Scope,
        stored: Sequence[ModelRecord] = (),
    ) -> None:
        """`stored` are all the store's models, where the caller has them already."""
        self._connection, self.named = connection, wanted is not None
        self.stored = self.records = list(stored or model_records(connection))
        if not self.stored:
            raise PlatctlError(
                "The store holds no model yet.",
                "Make one with `platctl.train()`.",
                code=Code.NO_MODEL,
            )
        if wanted is not None:
            self.records = [_named(self.stored, wanted)]
        self.given = given
        self.records = self._fitting(given)

    def choose(self, scope: Scope) -> ModelRecord:
        """The model for some heats or rows. One of a single grade needs that grade to be stated,
        unless there is no other."""
        fitting = self._fitting(scope)
        for argument in ("dimension", "condition"):
            if len({getattr(record, argument) for record in fitting}) > 1:
                raise _several(fitting, argument)
        general = [record for record in fitting if record.grade is None]
        special = [record for record in fitting if record.grade is not None]
        if general and not (scope.grade and any(record.production for record in special)):
            return self._default(general)
        if len({record.grade for record in special}) > 1:
            raise _several(special)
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
        raise self.lack(scope)

    def lack(self, scope: Scope) -> NoModelError:
        """Why no model here is for such steel, and the remedy."""
        newest = self.stored[::-1]
        cause = f"Model {self.records[0]} is not for {scope}."
        remedy = "Choose another `model=`."
        if not self.named:
            cause = f"There is no model for {scope}."
            train = call("train", dimension=scope.dimension, condition=scope.condition)
            first = f"Make one with {train}"
            if untested := self._untested(scope):
                cause += f" No lab sample has that {untested}."
                is_given = getattr(self.given, untested) is not None
                first = f"Leave out `{untested}=`" if is_given else "Load such results and train"
            remedy = f"{first}, or choose from {listing(newest)}."
        return NoModelError(cause, remedy, argument="model", candidates=choices_of(newest))

    def _untested(self, scope: Scope) -> str | None:
        """The argument that training would refuse as well."""
        if scope.dimension is not None and not may_have_dimension(
            self._connection, scope.dimension
        ):
            return "dimension"
        tested = {stated or NO_CONDITION for _, stated in grades_and_conditions(self._connection)}
        return None if spelled(scope.condition, tested) in {None, *tested} else "condition"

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
            raise _several(standing)
        return standing[0]

    def _falls_short(self, record: ModelRecord, other: ModelRecord) -> bool:
        if len(record.request.properties) < len(other.request.properties):
            return True
        may_be_behind = record.is_back_test or record.parent_id is not None
        return may_be_behind and self._last_heat(record) < self._last_heat(other)

    def _last_heat(self, record: ModelRecord) -> datetime:
        """The time of the newest heat that a model could learn from. An undated one may be new."""
        splits = ["training"] if record.lacks_newest_heats else ["training", "verification"]
        read = partial(newest_sample, self._connection, record.dataset_id, splits)
        newest, undated = _NEWEST_SAMPLES.get(self._connection, record.identity, read)
        return datetime.max if newest is None or (undated and not record.is_back_test) else newest


def choose_model(connection: Connection, wanted: ModelChoice) -> ModelRecord:
    """The named model, else the production model, else the default one."""
    return Chooser(connection, wanted, Scope()).in_use()


def opened(
    connection: Connection,
    wanted: ModelChoice = None,
    dimension: float | None = None,
    condition: str | None = None,
    grade: str | None = None,
) -> StoredModel:
    chooser = Chooser(connection, wanted, Scope(dimension, condition))
    record = chooser.choose(replace(chooser.given, grade=grade)) if grade else chooser.in_use()
    if isinstance(wanted, StoredModel):
        return replace(wanted, record=record)
    return StoredModel.load(connection, record)


def default_for_same_steel(connection: Connection, record: ModelRecord) -> ModelRecord | None:
    """The default model for the steel that this one is for. None where the user would be asked."""
    scope = Scope(record.dimension, record.tested_in, record.grade)
    with suppress(UsageError):
        return Chooser(connection, None, scope).choose(scope)
    return None


def choices_of(records: list[ModelRecord], argument: str = "model") -> list[str | float]:
    """The values of `model=`, `dimension=` or `condition=` that pick from these models."""
    field = {"model": "id", "condition": "tested_in"}.get(argument, argument)
    values = dict.fromkeys(getattr(record, field) for record in records)
    return [value for value in values if value is not None]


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
    raise PlatctlError(
        f"There is no model {wanted}.",
        f"Choose from {listing(records[::-1])}.",
        code=Code.UNKNOWN_NAME,
        argument="model",
        candidates=choices_of(records[::-1]),
    )


def _several(records: list[ModelRecord], argument: str = "model") -> UsageError:
    return UsageError(
        f"Several models fit: {listing(records[::-1])}.",
        f"Choose with `{argument}=`{' or `model=`' * (argument != 'model')}.",
        code=Code.AMBIGUOUS,
        argument=argument,
        candidates=choices_of(records[::-1], argument),
    )
