"""What a user says about a table, column by column, and the options of a load that say the same."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Checked, Names, Text, give
from platctl.errors import Code, UsageError
from platctl.ingest.options import ReadOptions

LABELS = ("heat", "billet", "sample", "grade", "time", "dimension", "condition", "void")
# By role, the argument of a load that names such columns.
NAMING = {
    "property": "properties",
    "composition": "composition",
    "parameter": "parameters",
    "category": "categories",
}
Role = Annotated[
    str,
    Field(pattern=f"^({'|'.join([*LABELS, *NAMING, 'ignored'])})$"),
    give(f"one of {', '.join([*LABELS, *NAMING])} and ignored"),
]
# An option joins these to their column with that sign.
_Plain = Annotated[Text, Field(pattern="^[^=]+$"), give("a text without =")]
_Size = Annotated[float, Field(gt=0, le=5000), give("a size in mm, from 1 to 5000")]


@dataclass(frozen=True, config=STRICTNESS)
class ColumnChoice(Checked):
    """Whatever is None is left to the loader. A `name` needs a `role`.

    `unit` is that of the column's cells, and `stored_unit` that of values which the store has
    under its name without one. `missing` are its markers for "not measured". `also` are further
    roles of a key, such as a day that is part of the heat's number and gives the time.
    """

    role: Role | None = None
    name: _Plain | None = None
    unit: _Plain | None = None
    step: Text | None = None
    missing: tuple[_Plain, ...] = ()
    stored_unit: _Plain | None = None
    also: Names = ()


@dataclass(frozen=True, config=STRICTNESS)
class TableChoices(Checked):
    """`columns` are by header, and several of the role heat make one key in this order.

    `dimension` is one size for all rows. With `recall`, what was said about the last table like
    this one counts wherever nothing is said here.
    """

    columns: Mapping[Text, ColumnChoice] = field(default_factory=dict)
    dimension: _Size | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    mode: Literal["replace", "append"] | None = None
    recall: bool = True

    def of(self, header: str) -> ColumnChoice:
        return self.columns.get(header, ColumnChoice())


def role_options(choices: TableChoices, headers: Sequence[str]) -> dict[str, Any]:
    """The fields of `Roles`. Only what was chosen is named, as on the command line."""
    chosen = {header: each for header, each in choices.columns.items() if header in headers}
    options: dict[str, Any] = {"dimension": choices.dimension}
    for label in LABELS:
        columns = [header for header, each in chosen.items() if label in (each.role, *each.also)]
        if len(columns) > 1 and label != "heat":
            cause = f"Columns {columns[0]} and {columns[1]} cannot both be the {label}."
            raise _clash(cause, "Give one of them another role.", label, columns[1])
        if columns and options.get(label):
            cause = f"Column {columns[0]} gives the dimension, and so does one size for all rows."
            raise _clash(cause, "Clear that size, or ignore the column.", label, columns[0])
        if columns:
            options[label] = columns if label == "heat" else columns[0]
    for role, argument in NAMING.items():
        named = ((header, each.name) for header, each in chosen.items() if each.role == role)
        options[argument] = [_option(header, name, headers) for header, name in named]
    options["ignore"] = [header for header, each in chosen.items() if each.role == "ignored"]
    options["steps"] = {header: each.step for header, each in chosen.items() if each.step}
    return options


def reading_of(choices: TableChoices, headers: Sequence[str]) -> ReadOptions:
    reading = choices.reading
    units = [f"{header}={unit}" for header in headers if (unit := choices.of(header).unit)]
    missing = [f"{header}={marker}" for header in headers for marker in choices.of(header).missing]
    return replace(reading, units=[*reading.units, *units], missing=[*reading.missing, *missing])


def _option(header: str, name: str | None, headers: Sequence[str]) -> str:
    if not name:
        return header
    # NAME=COLUMN may happen to be another column's header, but no header has two spaces.
    return f"{name}  ={header}" if f"{name}={header}" in headers else f"{name}={header}"


def _clash(cause: str, remedy: str, argument: str, column: str) -> UsageError:
    return UsageError(
        cause, remedy, code=Code.CONFLICTING_ARGUMENTS, argument=argument, column=column
    )
