"""The options that say how to read a file, for every command that takes one."""

from typing import Annotated

import typer

import platctl
from platctl_cli.options import option

_PANEL = "Reading a file"

Units = Annotated[
    list[str] | None,
    option("--unit COL=UNIT", "A column's unit, such as ppm, °F, ksi or h:mm.", _PANEL),
]
Missing = Annotated[
    list[str] | None, option("--missing [COL=]TEXT", "A marker for no value, such as -999.", _PANEL)
]
Decimal = Annotated[
    str | None, option("--decimal .|,", "The decimal mark, where the file leaves it open.", _PANEL)
]
DateOrder = Annotated[
    str | None, option("--date-order dmy|mdy|ymd", "How to read a date such as 03/05/19.", _PANEL)
]
Encoding = Annotated[
    str | None,
    option("--encoding NAME", "The text's encoding, such as cp1252.", _PANEL, "detected"),
]
Sheet = Annotated[str | None, option("--sheet NAME", "The sheet of a workbook.", _PANEL)]
NoHeader = Annotated[
    bool, option("--no-header", "The file has no header. Its columns are 1, 2 and so on.", _PANEL)
]


def options_of(context: typer.Context) -> "platctl.ReadOptions":
    typed = context.params
    return platctl.ReadOptions(
        **{name: typed[name] for name in ("units", "missing", "decimal", "encoding", "sheet")},
        date_order=typed["date_order"].lower() if typed["date_order"] else None,
        header=not typed["no_header"],
    )
