"""The options that say how to read a file, for every command that takes one."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from platctl import ReadOptions


def _option(name: str, metavar: str | None, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Reading a file")


UnitOption = Annotated[
    list[str] | None,
    _option("--unit", "COL=UNIT", "A column's unit, such as ppm, °F, ksi or h:mm. Repeatable."),
]
MissingOption = Annotated[
    list[str] | None,
    _option("--missing", "[COL=]TEXT", "A marker for no value, such as -999. Repeatable."),
]
DecimalOption = Annotated[
    str | None, _option("--decimal", ".|,", "The decimal mark, where the file leaves it open.")
]
DateOrderOption = Annotated[
    str | None, _option("--date-order", "dmy|mdy|ymd", "How to read a date such as 03/05/19.")
]
EncodingOption = Annotated[
    str | None, _option("--encoding", "NAME", "The encoding, such as cp1252. Default: detected.")
]
SheetOption = Annotated[str | None, _option("--sheet", "NAME", "The sheet of a workbook.")]
NoHeaderOption = Annotated[
    bool, _option("--no-header", None, "The file has no header. Its columns are 1, 2 and so on.")
]


def read_options(
    unit: list[str] | None,
    missing: list[str] | None,
    decimal: str | None,
    date_order: str | None,
    encoding: str | None,
    sheet: str | None,
    no_header: bool,
) -> "ReadOptions":
    from platctl import ReadOptions

    order = date_order.lower() if date_order else None
    return ReadOptions(
        tuple(unit or ()), tuple(missing or ()), decimal, order, encoding, sheet, not no_header
    )
