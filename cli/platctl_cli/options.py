"""Options that several commands share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

import platctl
from platctl import UsageError
from platctl_cli import output
from platctl_cli.output import Format


def option(spelling: str, text: str, panel: str | None = None, default: str | None = None) -> Any:
    """Spelled as in the help: "--grade GRADE". `default` tells what the library does without it."""
    flags = [word for word in spelling.split() if word.startswith("-")]
    return typer.Option(
        *flags,
        metavar=" ".join(spelling.split()[len(flags) :]) or None,
        help=text,
        rich_help_panel=panel,
        show_default=default or True,
        case_sensitive=False,
    )


def day_option(flag: str, text: str, panel: str | None = None) -> Any:
    return typer.Option(
        flag, metavar="YYYY-MM-DD", formats=["%Y-%m-%d"], help=text, rich_help_panel=panel
    )


def argument(metavar: str, text: str, default: str | None = None) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=default or True)


def given(**options: object) -> dict[str, Any]:
    """Those that were typed. The library has the defaults of the others."""
    return {name: value for name, value in options.items() if value is not None}


WHICH_MODEL, WHICH_STEEL = "Which model", "Which steel"
DEFAULT_MODEL = "the one promoted to production, else the newest fully trained one for all grades"
FOUND_SOMETHING = 3

FormatOption = Annotated[
    Format, option("--format", "With csv or json, the output is one table, at full precision.")
]
ModelOption = Annotated[
    str | None,
    option("--model ID_OR_NAME", "As `platctl models` lists it.", WHICH_MODEL, DEFAULT_MODEL),
]
DimensionOption = Annotated[
    float | None,
    option("--dimension MM", "The billet dimension, where models are for several.", WHICH_MODEL),
]
ConditionOption = Annotated[
    str | None,
    option(
        "--condition CONDITION",
        "The test condition, such as QT, where models are for several. `none` is for samples that"
        " state none.",
        WHICH_MODEL,
    ),
]
GradeFilter = Annotated[str | None, option("--grade GRADE", "Only this grade.", WHICH_STEEL, "all")]
DimensionFilter = Annotated[
    float | None, option("--dimension MM", "Only this billet dimension.", WHICH_STEEL, "all")
]
ConditionFilter = Annotated[
    str | None,
    option(
        "--condition CONDITION",
        "Only this test condition, such as QT. `none` is for samples that state none.",
        WHICH_STEEL,
    ),
]
SinceFilter = Annotated[
    datetime | None, day_option("--since", "The first day of casting.", WHICH_STEEL)
]
UntilFilter = Annotated[
    datetime | None, day_option("--until", "The last day of casting.", WHICH_STEEL)
]
AuthorOption = Annotated[str | None, option("--by NAME", "Who decided.", default="your login name")]
RowOption = Annotated[
    int | None, option("--row N", "The stored sample that came from this row of a loaded file.")
]
FileOption = Annotated[
    str | None, option("--file NAME", "The file of that row, where several files have it.")
]
RequireOption = Annotated[
    list[str] | None,
    option("--require LIMIT", 'A limit on a property, like "Rm>=1100".', default="the grade's"),
]
ConstraintOption = Annotated[
    list[str] | None,
    option("--constraint RULE", 'A rule to keep, like "Mn >= 2.5*C" or "CEV <= 0.43".'),
]
ScatterOption = Annotated[
    list[str] | None,
    option(
        "--scatter NAME=SD",
        "The standard deviation with which a varied parameter lands around its aim.",
        default="the plant's own",
    ),
]
FigureOption = Annotated[
    Path | None, option("-o --output FILE", "Also draw it, in a .png, .svg or .pdf file.")
]


def conflict(cause: str, remedy: str) -> UsageError:
    """For options that each lead to another function of the API, which so cannot check them."""
    return UsageError(cause, remedy, code=platctl.Code.CONFLICTING_ARGUMENTS)


def assignments(context: typer.Context, name: str, example: str) -> dict[str, str]:
    """The pairs that a repeatable option, such as --set NAME=VALUE, was given."""
    declared = next(each for each in context.command.params if each.name == name)
    flag, pairs = declared.opts[0], dict[str, str]()
    for text in context.params[name] or ():
        key, _, value = (part.strip() for part in text.rpartition("="))
        if not key or not value:
            cause = f"{flag} takes {declared.metavar}, and was given {text}."
            remedy = f"Write it like {flag} {example}."
            raise UsageError(cause, remedy, code=platctl.Code.INVALID_ARGUMENT, argument=name)
        if pairs.setdefault(key, value) != value:
            raise conflict(f"{flag} gives {key} two values.", "Give one.")
    return pairs


def store_of(context: typer.Context) -> "platctl.Store":
    """The existing store that --db, PLATCTL_DB or the default names."""
    return platctl.open_store(context.obj)


def store_made_if_missing(context: typer.Context) -> "platctl.Store":
    try:
        return store_of(context)
    except platctl.PlatctlError as error:
        if error.code != platctl.Code.NO_STORE:
            raise
    store = platctl.open_store(context.obj, create=True)
    output.note(f"There was no store at {store.label}, so an empty one was made.")
    return store


def model_of(
    store: "platctl.Store",
    model: str | None,
    dimension: float | None = None,
    condition: str | None = None,
    grade: str | None = None,
) -> "platctl.StoredModel":
    """The model that --model, --dimension and --condition pick, named on standard error."""
    opened = platctl.open_model(store, model, dimension, condition, grade)
    output.fact("Model", str(opened.record))
    output.note(f"Using model {opened.record}.")
    return opened
