"""The requests to predict, to explain and to optimise, each of which checks itself."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any, Self

import polars as pl
from pydantic import BeforeValidator, Field, StrictBool
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Checked, Day, Dimension, Id, Level, Names, Text, give
from platctl.errors import conflict, invalid
from platctl.ingest.options import ReadOptions
from platctl.ingest.readers.given_table import GivenTable, given_table
from platctl.mentions import Argument
from platctl.plant.specs import finite_number, parse_requirements
from platctl.registry.default_model import Chooser, ModelChoice, Scope
from platctl.store.connection import Connection

_MOST_VARIED = 12

Row = Annotated[int, Field(ge=1, lt=2**31), give("the number of a row in a loaded file")]
Setting = StrictBool | int | float | Text
Changes = Annotated[Mapping[Text, Setting], give('each input\'s value, like {"C": 0.52}')]
Costs = Annotated[Mapping[Text, float | Text], give('each parameter\'s price, like {"V": 30}')]
Scatters = Annotated[
    Mapping[Text, float | Text], give('each parameter\'s standard deviation, like {"V": 0.005}')
]
Rows = Annotated[
    list[dict[str, Any]],
    Field(min_length=1),
    give('a list of one row or more, each like {"C": 0.52, "Mn": null}'),
]
Confidence = Annotated[float, Field(ge=0.5, lt=1), give("0.5 or more and under 1, like 0.9")]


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


def _true_as_text(row: dict[str, Any]) -> dict[str, Any]:
    """Among numbers, polars would make it 1."""
    return {
        name: str(cell).lower() if isinstance(cell, bool) else cell for name, cell in row.items()
    }


def _as_table(given: Any) -> Any:
    """A text is never taken for a path: a request from elsewhere must not open files here."""
    if isinstance(given, list) and all(isinstance(row, dict) for row in given):
        try:
            given = pl.DataFrame(
                [*map(_true_as_text, given)], infer_schema_length=None, strict=False
            )
        except (pl.exceptions.PolarsError, TypeError, OverflowError) as error:
            raise ValueError from error
    if hasattr(given, "collect_schema") or hasattr(given, "columns"):
        return given_table(given)
    if not isinstance(given, GivenTable | None):
        raise ValueError
    return given


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class PredictRequest(Question):
    """The arguments of `predict`, checked. Ask with `predict(store, **vars(request))`.

    `frame` is a frame, or a list of rows that each map columns to values. It is never a path.
    """

    frame: Annotated[Any, BeforeValidator(_as_table), give("a frame, or a list of rows")] = None
    rows: Rows | None = None
    own_units: bool = False
    pending: bool = False
    changes: Changes | None = None
    level: Level = 0.9
    reading: ReadOptions | None = None
    save: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rows is not None and (self.frame, self.heat, self.pending) != (None, None, False):
            raise conflict("It is not clear what to predict.", "Give the rows alone.", "rows")
        if self.own_units and self.rows is None:
            raise conflict("Units are named, but no rows.", "Leave the units out.", "own_units")
        subjects = self.frame, self.rows, self.heat
        if sum(subject is not None for subject in subjects) + self.pending != 1:
            remedy = "Give one of `frame=`, `heat=` and `pending=True`."
            raise conflict("It is not clear what to predict.", remedy, "frame")
        if self.pending and self.changes:
            remedy = "Give `heat=` in place of `pending=True`."
            raise conflict("`changes=` asks about one heat or a table.", remedy, "changes")


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class ExplainRequest(SampleQuestion):
    """The arguments of `explain`, checked. Ask with `explain(store, **vars(request))`."""

    billet: Text | None = None
    properties: Names = ()
    sample_id: Id | None = None
    since: Day | None = None
    until: Day | None = None
    grade: Text | None = None
    save: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.since is None and (self.until or self.grade):
            given = "`until=`" if self.until else "`grade=`"
            raise conflict(f"{given} is for explaining a period.", "Add `since=`.", "since")
        if self.since and (self.names_a_sample or self.heat or self.billet or self.sample_id):
            remedy = "Give `since=`, or name a heat or a sample, but not both."
            raise conflict("It is not clear what to explain.", remedy, "since")
        if self.since and self.require:
            raise conflict("A period's shift needs no limits.", "Leave out `require=`.", "require")
        if self.sample_id is not None and (self.names_a_sample or self.heat is not None):
            raise conflict("`sample_id=` names a sample by itself.", "Give it alone.", "sample_id")
        if self.billet is not None and self.row is not None:
            raise conflict("A row has its own billet.", "Leave out `billet=`.", "billet")
        if self.billet is not None and self.heat is None:
            raise conflict("A billet is named within its heat.", "Add `heat=`.", "heat")


@dataclass(frozen=True, kw_only=True, config=STRICTNESS)
class OptimizeRequest(SampleQuestion):
    """The arguments of `optimize`, checked. Ask with `optimize(store, **vars(request))`."""

    vary: Names
    grade: Text | None = None
    costs: Costs | None = None
    scatter: Scatters | None = None
    constraints: Names = ()
    maximize: Names = ()
    minimize: Names = ()
    confidence: Confidence = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        self.prices()
        self.scatters()
        if self.grade is not None and (self.heat is not None or self.names_a_sample):
            raise conflict("A heat or a sample has its own grade.", "Leave out `grade=`.", "grade")
        if len([*self.maximize, *self.minimize]) > 2:
            remedy = "Keep two, and turn the others into limits with `require=`."
            raise conflict(
                "`maximize=` and `minimize=` take at most two goals.", remedy, "maximize"
            )
        if not 0 < (count := len([*self.vary])) <= _MOST_VARIED:
            raise invalid(
                f"`vary=` names {count or 'no'} parameters.",
                f"Give 1 to {_MOST_VARIED}, like V or Cr=0.9:1.2.",
                "vary",
            )

    def scatters(self) -> dict[str, float]:
        given = (self.scatter or {}).items()
        found = {n: finite_number(v, Argument("scatter", f"{n}={v}")) for n, v in given}
        if negative := [name for name, value in found.items() if value < 0]:
            cause = f"`scatter=` is below zero for {negative[0]}."
            raise invalid(cause, "Give a standard deviation, like 0.005.", "scatter")
        return found

    def prices(self) -> dict[str, float]:
        costs = (self.costs or {}).items()
        return {name: finite_number(cost, Argument("costs", name)) for name, cost in costs}
