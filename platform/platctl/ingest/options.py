"""What a user can say about a load: how to read a table, what its columns are, how to store it."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import field
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Checked, Names, Text, give
from platctl.errors import Code, UsageError, listing
from platctl.mentions import Argument
from platctl.plant.quantities import Step

_Word = Annotated[Text, StringConstraints(min_length=1)]
StoredUnits = Annotated[Mapping[_Word, _Word], give("units by name, such as {'Speed': 'm/s'}")]
SizeOrColumn = Annotated[
    str | Annotated[int | float, Field(gt=0, le=5000)], give("a size in mm, or a column")
]


def _with_columns(units: tuple[str, ...]) -> tuple[str, ...]:
    for unit in units:
        if not all(unit.rpartition("=")):
            raise UsageError(
                f"{Argument('units', unit)} is not COLUMN=UNIT.",
                "Write it as in `units='N=ppm'`.",
                code=Code.INVALID_ARGUMENT,
                argument="units",
            )
    return units


def _process_step(typed: str) -> Step:
    with suppress(ValueError):
        if (step := Step(typed)) != Step.LAB:
            return step
    known = [str(step) for step in Step if step != Step.LAB]
    raise UsageError(
        f"There is no process step {typed}.",
        f"Choose from {listing(known)}.",
        code=Code.UNKNOWN_NAME,
        argument="steps",
        candidates=known,
    )


Steps = Annotated[
    Mapping[_Word, Annotated[str, AfterValidator(_process_step)]],
    give("steps by column, such as {'FRT': 'rolling_mill'}"),
]


@dataclass(frozen=True, config=STRICTNESS)
class ReadOptions(Checked):
    """How to read a table, where the table itself leaves that open.

    `units` are written COLUMN=UNIT, and `missing` markers TEXT or COLUMN=TEXT. `sheet` chooses
    among a workbook's sheets. Without a `header`, the columns are called 1, 2 and so on.
    """

    units: Annotated[Names, AfterValidator(_with_columns)] = ()
    missing: Names = ()
    decimal: Annotated[str, Field(pattern=r"^[.,]$"), give("a point or a comma")] | None = None
    date_order: Annotated[str, Field(pattern="^(dmy|mdy|ymd)$"), give("dmy, mdy or ymd")] | None = (
        None
    )
    encoding: Text | None = None
    sheet: Text | None = None
    header: bool = True


@dataclass(frozen=True, config=STRICTNESS)
class Roles(Checked):
    """A flat table's columns. Several `heat` columns make one key; a `dimension` is a column or
    a size in mm for all rows; properties, composition, parameters and categories are
    [NAME=]COLUMN; `steps` are by column, where `*` stands for any text."""

    heat: Text | Names | None = None
    billet: Text | None = None
    sample: Text | None = None
    grade: Text | None = None
    time: Text | None = None
    dimension: SizeOrColumn | None = None
    condition: Text | None = None
    void: Text | None = None
    properties: Names = ()
    composition: Names = ()
    parameters: Names = ()
    ignore: Names = ()
    categories: Names = ()
    steps: Steps | None = None


@dataclass(frozen=True, config=STRICTNESS)
class Mode(Checked):
    """`stored_units` give the unit of values that were stored without one. `suspects` are heats
    whose numbers an earlier source of this run has shown to be reused."""

    replace: bool = False
    append: bool = False
    dry_run: bool = False
    stored_units: StoredUnits = field(default_factory=dict)
    full: bool = False
    accept: bool = False
    remove_doubtful: bool = False
    remove_heats: Names = ()
    suspects: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.replace and self.append:
            raise UsageError(
                "`replace=True` and `append=True` exclude each other.",
                "Give one.",
                code=Code.CONFLICTING_ARGUMENTS,
                argument="append",
            )

    @property
    def reads_all(self) -> bool:
        told = self.replace, self.append, self.remove_doubtful, self.remove_heats, self.stored_units
        return self.full or any(told)


def name_and_column(text: str, headers: Collection[str]) -> tuple[str | None, str]:
    """Split [NAME=]COLUMN. A header may itself hold an equals sign."""
    name, sign, column = text.partition("=")
    if text.strip() in headers or not sign:
        return None, text
    return name.strip() or None, column
