"""The options that say what to train on, and how."""

from datetime import date, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from platctl.api.training import Request


class Recipe(StrEnum):
    COMMITTEE = "committee"
    PAPER = "paper"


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
Keep = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="A parameter to take though it looks like a test result; repeatable."
    ),
]
Verification = Annotated[
    float,
    typer.Option(
        help="The share of heats held out. With 0, the figures come from within the training heats."
    ),
]
SplitOption = Annotated[
    Split, typer.Option(case_sensitive=False, help="Hold out random heats, or the newest.")
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Name = Annotated[str | None, typer.Option(help="A name to use with --model.")]
RecipeOption = Annotated[
    Recipe,
    typer.Option(
        case_sensitive=False,
        help="The committee is the more accurate. `paper` is the paper's one sigmoid network.",
    ),
]


def _setting(text: str) -> object:
    return typer.Option(help=text, rich_help_panel="The recipe's settings")


Steps = Annotated[
    int | None, _setting("Committee: its training steps. Fewer give a quick, rough model.")
]
Epochs = Annotated[
    int | None,
    _setting("Paper: passes over the samples. Default: 100,000, and 10,000 in a search."),
]
Hidden = Annotated[int | None, _setting("Paper: units in the hidden layer. Default: 25.")]
LearningRate = Annotated[
    float | None, _setting("Either recipe's learning rate. The paper's is 0.4.")
]
Momentum = Annotated[float | None, _setting("Paper: the momentum, below 1. Default: 0.6.")]
Alpha = Annotated[float | None, _setting("Paper: the sigmoid's steepness. Default: 1.")]

_SETTINGS = ("steps", "epochs", "hidden", "learning_rate", "momentum", "alpha")


def settings_of(context: typer.Context) -> dict[str, Any]:
    """The recipe's settings that the command was given."""
    return {name: value for name in _SETTINGS if (value := context.params[name]) is not None}


def request_of(context: typer.Context) -> "Request":
    """The request that the command's dataset options make."""
    from platctl.api.training import Request

    given = context.params
    return Request(
        **{
            name: given[name]
            for name in ("dimension", "grade", "condition", "verification", "seed")
        },
        properties=tuple(given["properties"] or ()),
        since=_day(given["since"]),
        until=_day(given["until"]),
        parameters=parameters_of(given["parameters"]),
        exclude=tuple(given["exclude"] or ()),
        keep=tuple(given["keep"] or ()),
        split=Split(given["split"]).value,
    )


def _day(moment: datetime | None) -> date | None:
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
