"""The options that say what to train on, and how."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal

import typer

import platctl
from platctl_cli.options import day_option, given, option


class Recipe(StrEnum):
    COMMITTEE = "committee"
    PAPER = "paper"


class Split(StrEnum):
    AUTO = "auto"
    RANDOM = "random"
    TIME = "time"


_SAMPLES, _INPUTS = "Which samples", "Which parameters"
_CHECK, _RECIPE = "Checking the model", "How it learns"

Dimension = Annotated[
    float | None,
    option("--dimension MM", "The billet dimension, where there are several.", _SAMPLES),
]
Grade = Annotated[str | None, option("--grade GRADE", "This grade alone.", _SAMPLES, "all")]
Condition = Annotated[
    str | None,
    option(
        "--condition CONDITION",
        "The test condition, where there are several. `none` is for samples that state none.",
        _SAMPLES,
    ),
]
Properties = Annotated[
    list[str] | None, option("--property NAME", "A property to predict.", _SAMPLES, "all")
]


Since = Annotated[
    datetime | None, day_option("--since", "The first day of casting to use.", _SAMPLES)
]
Until = Annotated[
    datetime | None, day_option("--until", "The last day of casting to use.", _SAMPLES)
]
Parameters = Annotated[
    str | None,
    option(
        "--parameters N|all|NAME,NAME",
        "The model's inputs: at most the N most informative parameters, all usable ones, or those"
        " named. `auto` takes 34, and more where they predict held-out heats better.",
        _INPUTS,
        "auto",
    ),
]
Exclude = Annotated[
    list[str] | None, option("--exclude NAME", "A parameter to leave out.", _INPUTS)
]
Keep = Annotated[
    list[str] | None,
    option("--keep NAME", "A parameter to take, even if it looks like a test result.", _INPUTS),
]
Verification = Annotated[
    float | None,
    option(
        "--verification SHARE",
        "The share of heats to test on, by a fit that has not seen them. With 0, the"
        " accuracy is estimated within the training heats.",
        _CHECK,
        "0.15",
    ),
]
SplitOption = Annotated[
    Split | None,
    option(
        "--split",
        "Test on random heats, or on the newest. `auto` takes the newest if the heats have times.",
        _CHECK,
        "auto",
    ),
]
Seed = Annotated[
    int | None, option("--seed N", "The same seed gives the same result.", default="0")
]
Name = Annotated[str | None, option("--name NAME", "A name for the model, to use with --model.")]
RecipeOption = Annotated[
    Recipe | None,
    option(
        "--recipe",
        "A committee averages many small models, and is the more accurate. `paper` is the one"
        " neural network of the paper that platctl follows.",
        _RECIPE,
        "committee",
    ),
]
Steps = Annotated[
    int | None,
    option("--steps N", "Committee: training steps. Fewer give a quick, rough model.", _RECIPE),
]
Epochs = Annotated[
    int | None,
    option(
        "--epochs N", "Paper: passes over the samples.", _RECIPE, "100,000, and 10,000 in a search"
    ),
]
Hidden = Annotated[
    int | None, option("--hidden N", "Paper: units in the network's hidden layer.", _RECIPE, "25")
]
LearningRate = Annotated[
    float | None,
    option("--learning-rate RATE", "The size of each training step. The paper's is 0.4.", _RECIPE),
]
Momentum = Annotated[
    float | None,
    option("--momentum SHARE", "Paper: how much of a step carries into the next.", _RECIPE, "0.6"),
]
Alpha = Annotated[
    float | None, option("--alpha SLOPE", "Paper: the steepness of a unit's S-curve.", _RECIPE, "1")
]

_SETTINGS = ("steps", "epochs", "hidden", "learning_rate", "momentum", "alpha")


def settings_of(context: typer.Context) -> dict[str, Any]:
    """The recipe's settings that the command was given."""
    return given(**{name: context.params[name] for name in _SETTINGS})


def request_of(context: typer.Context) -> "platctl.Request":
    """The request that the command's dataset options make."""
    typed = context.params
    plain = "dimension", "grade", "condition", "verification", "seed"
    return platctl.Request(
        **given(
            **{name: typed[name] for name in plain},
            **{name: tuple(typed[name] or ()) for name in ("properties", "exclude", "keep")},
            since=typed["since"] and typed["since"].date(),
            until=typed["until"] and typed["until"].date(),
            parameters=None if typed["parameters"] is None else parameters_of(typed["parameters"]),
            split=typed["split"] and str(typed["split"]),
        )
    )


def parameters_of(text: str) -> int | Literal["auto", "all"] | tuple[str, ...]:
    """A name that holds a comma is written in double quotes, as in a CSV line."""
    import csv

    if text.strip().lower() == "all":
        return "all"
    if text.strip().lower() == "auto":
        return "auto"
    if text.strip().lstrip("-").isdecimal():
        return int(text)
    names = next(csv.reader([text], skipinitialspace=True), [])
    return tuple(name.strip() for name in names if name.strip())
