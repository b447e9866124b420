"""What the requests to predict, to explain and to optimise have in common."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any, Self

from pydantic import Field
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Checked, Dimension, Names, Text, give
from platctl.errors import Code, UsageError
from platctl.plant.specs import parse_requirements
from platctl.registry.default_model import Chooser, ModelChoice, Scope
from platctl.store.connection import Connection

Row = Annotated[int, Field(ge=1, lt=2**31), give("the number of a row in a loaded file")]


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class Question(Checked):
    heat: Text | None = None
    require: Names = ()
    model: ModelChoice = None
    dimension: Dimension | None = None
    condition: Text | None = None

    def __post_init__(self) -> None:
        parse_requirements(self.require)

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """The request that a function's arguments of the same names make."""
        return cls(**{f.name: arguments[f.name] for f in fields(cls) if f.name in arguments})

    def chooser(self, connection: Connection) -> Chooser:
        return Chooser(connection, self.model, Scope(self.dimension, self.condition))


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class SampleQuestion(Question):
    sample: Text | None = None
    row: Row | None = None
    file: Text | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sample is not None and self.row is not None:
            raise conflict("`sample=` and `row=` each name a sample.", "Give one.", "row")
        if self.file is not None and self.row is None:
            raise conflict("`file=` tells which file a row is of.", "Add `row=`.", "row")

    @property
    def names_a_sample(self) -> bool:
        return self.sample is not None or self.row is not None


def conflict(cause: str, remedy: str, argument: str) -> UsageError:
    return UsageError(cause, remedy, code=Code.CONFLICTING_ARGUMENTS, argument=argument)
