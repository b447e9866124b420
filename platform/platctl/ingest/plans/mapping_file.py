"""The mapping file: its keys, and the checks that need no source."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from platctl.errors import Code, PlatctlError, suggestion
from platctl.plant.quantities import Step

_UNKNOWN = "unknown_key"
Reduction = Literal["first", "last", "mean", "min", "max", "sum"]


def _as_texts(given: object) -> object:
    """One entry stands for a list of one, and numbers and booleans for their text."""
    entries = given if isinstance(given, list) else [given]
    return [
        str(int(entry) if entry == int(entry) else entry)
        if isinstance(entry, int | float) and abs(entry) < 1e300
        else entry
        for entry in entries
    ]


Texts = Annotated[list[str], BeforeValidator(_as_texts)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise PydanticCustomError(_UNKNOWN, "unknown key", {"key": key, "known": known})
        return given


class Column(_Table):
    column: str
    unit: str | None = None
    missing: Texts = []
    blank: float | None = None
    reduce: Reduction | None = None
    at_least: int | None = Field(None, ge=1)
    text: bool = False
    step: Step | None = None
    low: float | None = None
    high: float | None = None


class Detail(_Table):
    column: str | None = None
    value: str | float | None = None
    unit: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.column is None) == (self.value is None):
            raise ValueError("give either column or value")
        return self


class Where(_Table):
    among: Texts | None = Field(None, alias="in")
    excluding: Texts = Field([], alias="not")
    min: float | None = None
    max: float | None = None


def _short_for(key: str, number_key: str | None = None) -> BeforeValidator:
    def lengthen(given: object) -> object:
        is_number = number_key and isinstance(given, int | float)
        return given if isinstance(given, dict) else {number_key if is_number else key: given}

    return BeforeValidator(lengthen)


Columns = dict[str, Annotated[Column, _short_for("column")]]
OptionalDetail = Annotated[Detail | None, _short_for("column", "value")]


class Source(_Table):
    name: str = Field(min_length=1)
    url: str | None = None
    table: str | None = None
    query: str | None = None
    path: str | None = None
    sheet: str | None = None
    header: bool = True
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    step: Step = Step.OTHER
    heat: Texts = []
    billet: Texts = []
    sample: Texts = []
    grade: OptionalDetail = None
    dimension: OptionalDetail = None
    condition: OptionalDetail = None
    void: str | None = None
    time: str | None = None
    tag: str | None = None
    value: str | None = None
    cursor: str | None = None
    overlap: float | None = Field(None, ge=0, le=1e15)
    where: dict[str, Annotated[Where, _short_for("in")]] = {}
    missing: Texts = []
    blank: float | None = None
    reduce: Reduction | None = None
    at_least: int = Field(1, ge=1)
    parameters: Columns = {}
    properties: Columns = {}

    @property
    def level(self) -> str:
        if self.sample or self.properties:
            return "sample"
        return "billet" if self.billet else "heat"

    def reduction(self, column: Column) -> str | None:
        return column.reduce or self.reduce

    @model_validator(mode="after")
    def _check(self) -> Self:
        columns = [*self.parameters.values(), *self.properties.values()]
        rules = {self.reduction(column) for column in columns}
        keyed = self.heat or self.sample
        details = self.grade, self.dimension, self.condition, self.void, self.time
        for broken, message in (
            (bool(self.url) == bool(self.path), "give either url or path"),
            (self.url and bool(self.table) == bool(self.query), "give either table or query"),
            (self.path and (self.table or self.query), "table and query need a url, not a path"),
            (self.path and self.cursor, "files are compared in full, so drop cursor"),
            (self.cursor and not keyed, "cursor needs a heat or sample key"),
            (self.billet and not self.heat, "a billet belongs to a heat, so give heat too"),
            (not keyed and not self.properties, "give heat, the column with the heat number"),
            (not keyed and (self.tag or any(rules)), "tag and reduce need a heat or sample key"),
            (bool(self.tag) != bool(self.value), "give both tag and value, or neither"),
            (self.level == "heat" and self.dimension, "dimension needs a billet or a sample"),
            (
                self.level != "sample" and (self.condition or self.void),
                "condition and void need a sample key or properties",
            ),
            (
                self.url and not self.time and rules & {"first", "last"},
                "a database's rows have no order, so first and last need time",
            ),
            (
                any(self.reduction(c) not in (None, "first", "last") for c in columns if c.text),
                "a text parameter can be reduced by first or last only",
            ),
            (any(c.text for c in self.properties.values()), "a property cannot be text"),
            (self.parameters.keys() & self.properties, "a name is both parameter and property"),
            (
                not (columns or any(details)),
                "it maps nothing, so add [source.parameters] or [source.properties]",
            ),
        ):
            if broken:
                raise ValueError(message)
        return self


class Mapping(_Table):
    simulated: bool = False
    source: list[Source] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [source.name for source in self.source]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two sources are called {name}, so rename one")
        return self


def read_mapping(path: Path) -> Mapping:
    if not path.is_file():
        raise PlatctlError(
            f"There is no mapping {path}.",
            "Draft one with `platctl.draft_mapping()`, or give one flat table to"
            " `platctl.ingest_file()`.",
            code=Code.UNREADABLE_FILE,
            argument="path",
        )
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Mapping.model_validate(written)
    except UnicodeError:
        raise invalid_mapping(f"{path} is not UTF-8.", "Save it in that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        remedy = "Mend that line; write a Windows path in 'single quotes'."
        raise invalid_mapping(f"{path}: {error}.", remedy) from None
    except ValidationError as error:
        # Pydantic's own text would show the input, and with it any password.
        raise _first_fault(path, error, written) from None


def invalid_mapping(cause: str, remedy: str, **fields: Any) -> PlatctlError:
    return PlatctlError(cause, remedy, code=Code.INVALID_MAPPING, **fields)


def _first_fault(path: Path, error: ValidationError, written: dict[str, Any]) -> PlatctlError:
    first, name = error.errors()[0], None
    keys, context = list(first["loc"]), first.get("ctx", {})
    if len(keys) > 1 and keys[0] == "source" and isinstance(keys[1], int):
        source = written["source"][keys[1]]
        name = str((source.get("name") if isinstance(source, dict) else None) or keys[1] + 1)
        keys = keys[2:]
    key = ".".join(map(str, keys))
    place = ", ".join(filter(None, [name and f"source {name}", key]))
    cause, remedy, choices = first["msg"].removeprefix("Value error, "), "Mend the mapping.", []
    if first["type"] == _UNKNOWN:
        choices = context["known"]
        cause, remedy = f"unknown key {context['key']}", suggestion(context["key"], choices)
    elif first["type"] in ("enum", "literal_error"):
        choices, typed = context["expected"].split("'")[1::2], str(first["input"])
        cause, remedy = f"{typed} is not allowed", suggestion(typed, choices)
    elif first["type"] == "missing":
        cause, remedy = "this key is missing", "Add it."
    cause = ": ".join(filter(None, [str(path), place, f"{cause}."]))
    return invalid_mapping(cause, remedy, candidates=choices, source=name, key=key)
