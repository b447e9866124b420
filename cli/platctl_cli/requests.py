"""The options that say what to train on."""

from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Literal

import typer


class Split(StrEnum):
    RANDOM = "random"
    TIME = "time"


Grade = Annotated[str | None, typer.Option(help="Train on this grade alone.")]
Condition = Annotated[
    str | None,
    typer.Option(help="The test condition, where there are several; `none` for samples without."),
]
Properties = Annotated[
    list[str] | None,
    typer.Option("--property", help="A property to predict; repeatable. Default: all."),
]
Since = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The first day of casting to use.")
]
Until = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The last day of casting to use.")
]
Parameters = Annotated[
    str,
    typer.Option(
        metavar="N|all|NAME,NAME",
        help="At most N inputs, all that pass the other checks, or exactly the named ones.",
    ),
]
Exclude = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A parameter to leave out; repeatable.")
]
Verification = Annotated[
    float,
    typer.Option(
        help="The share of heats held out. 0 trains on all, and reports cross-validated figures."
    ),
]
SplitOption = Annotated[
    Split, typer.Option(case_sensitive=False, help="Hold out random heats, or the newest.")
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Name = Annotated[str | None, typer.Option(help="A name to use with --model.")]
Steps = Annotated[
    int | None,
    typer.Option(min=10, help="The committee's training steps. Fewer give a quick, rough model."),
]


def day(moment: datetime | None) -> date | None:
    return moment.date() if moment else None


def parameters_of(text: str) -> int | Literal["all"] | tuple[str, ...]:
    """A name that holds a comma is written in double quotes, as in a CSV line."""
    import csv

    if text.strip().lower() == "all":
        return "all"
    if text.strip().lstrip("-").isdecimal():
        return int(text)
    names = next(csv.reader([text], skipinitialspace=True), [])
    return tuple(name.strip() for name in names if name.strip())
