"""Checking what a caller passes, with pydantic. A wrong type or value is a UsageError."""

import os
import reprlib
from collections.abc import Iterable, Iterator, Set
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    Strict,
    ValidationError,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticCustomError, core_schema

from platctl.errors import Code, UsageError, suggestion
from platctl.mentions import Argument

STRICTNESS = ConfigDict(
    arbitrary_types_allowed=True, allow_inf_nan=False, extra="forbid", defer_build=True
)
# For a result that comes back as an argument: its class is checked, and not its content.
AS_IT_IS = GetPydanticSchema(lambda kind, _: core_schema.is_instance_schema(kind))


def give(what: str) -> WrapValidator:
    """Ends an annotation with its remedy. It also refuses True, which would pass for 1."""

    def check(value: object, validate: Any) -> Any:
        try:
            if not isinstance(value, bool):
                return validate(value)
        except ValidationError:
            pass
        raise PydanticCustomError("give", "Give {what}.", {"what": what})

    return WrapValidator(check)


def _one_or_several(given: object) -> object:
    """A text is one name, and not its letters. A set is sorted, so that every run is alike."""
    if given is None or isinstance(given, str | Path):
        given = [given] if given else []
    if isinstance(given, Set):
        given = sorted(given, key=str)
    if isinstance(given, list | tuple | Iterator):
        return [str(name) if isinstance(name, Path) else name for name in given]
    return given


def _without_null(text: str | Path) -> str | Path:
    """No database or file system takes that character."""
    if "\0" in os.fspath(text):
        raise ValueError
    return text


def _day_of(given: object) -> object:
    moment = datetime.fromisoformat(given.strip()) if isinstance(given, str) else given
    return moment.date() if isinstance(moment, datetime) else moment


def _storable(text: str) -> str:
    """Half a character cannot be encoded, which raises a ValueError."""
    return text.encode().decode()


Text = Annotated[str, AfterValidator(_without_null), AfterValidator(_storable), give("a text")]
Names = Annotated[
    Iterable[str],
    GetPydanticSchema(lambda _, schema: schema(tuple[Text, ...])),
    BeforeValidator(_one_or_several),
    give("a text, or a list of texts"),
]
FilePath = Annotated[
    str | Path,
    GetPydanticSchema(lambda _, schema: schema(Path)),
    AfterValidator(_without_null),
    give("the path of a file"),
]
Location = (
    Annotated[
        str | Path, AfterValidator(_without_null), give("a file's path or a postgresql:// URL")
    ]
    | None
)
Id = Annotated[int, Field(ge=0, lt=2**31), give("the whole number that it is listed under")]
Count = Annotated[int, Field(ge=1, lt=2**31), give("a whole number from 1")]
Seed = Annotated[int, Field(ge=0, lt=2**32), give(f"a whole number from 0 to {2**32 - 1}")]
Dimension = Annotated[float, Field(gt=0), give("a size in mm, such as 140")]
Tonnage = Annotated[float, Field(gt=0, le=1e9), give("the tonnes of a year, such as 20000")]
Day = Annotated[date, Strict(), BeforeValidator(_day_of), give("a day, such as 2024-03-01")]
Level = Annotated[float, Field(gt=0, lt=1), give("a share between 0 and 1, such as 0.9")]


class Checked:
    """The base of a request: `@pydantic.dataclasses.dataclass(frozen=True, config=STRICTNESS)`.

    It raises the same errors whether a program makes it, or pydantic does from a JSON body.
    """

    @model_validator(mode="wrap")
    @classmethod
    def _as_usage_error(cls, given: Any, validate: Any) -> Any:
        try:
            return validate(given)
        except ValidationError as error:
            if not error.errors()[0]["loc"]:
                raise  # it is no request at all, and the caller knows where it stood
            names, place = (
                list(getattr(cls, "__dataclass_fields__", ())),
                error.errors()[0]["loc"][0],
            )
            name = dict(enumerate(names)).get(place, "request") if isinstance(place, int) else place
            raise usage_error(error, name, names) from None


def usage_error(error: ValidationError, name: str, known: Iterable[str] = ()) -> UsageError:
    """The first of pydantic's complaints about this argument."""
    fault, choices = error.errors()[0], list[str]()
    if fault["type"] == "unexpected_keyword_argument":
        choices = list(known)
        cause, remedy = f"There is no argument {name}.", suggestion(name, choices)
    elif fault["type"] == "missing":
        cause, remedy = f"{Argument(name)} is missing.", "Give it."
    else:
        cause = f"{Argument(name)} is {_shown(fault['input'])}."
        remedy = fault["msg"].replace("Input should be", "Give", 1).rstrip(".") + "."
    return UsageError(cause, remedy, code=Code.INVALID_ARGUMENT, argument=name, candidates=choices)


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, str):
        return repr(value)  # whole, or a password in it could not be told and hidden
    if value is None or isinstance(value, int):
        return reprlib.repr(value)
    if isinstance(value, list | tuple | dict) and len(value) < 10 and len(repr(value)) < 80:
        return repr(value)
    return f"of the type {type(value).__name__}"
