"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

from platctl.errors import UsageError
from platctl_cli import output
from platctl_cli.output import Format

if TYPE_CHECKING:
    from platctl import Store
    from platctl.api.models import StoredModel

FormatOption = Annotated[
    Format,
    typer.Option(
        "--format",
        case_sensitive=False,
        help="With csv or json, standard output holds one table alone, at full precision.",
    ),
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="ID_OR_NAME",
        help="Default: the production model, else the newest full committee trained on all grades.",
    ),
]
DimensionOption = Annotated[
    float | None, typer.Option("--dimension", metavar="MM", help="The billet dimension.")
]
ConditionOption = Annotated[
    str | None,
    typer.Option(
        "--condition", help="The test condition, where models are for several; `none` for none."
    ),
]
AuthorOption = Annotated[
    str | None, typer.Option("--by", metavar="NAME", help="Who decided. Default: the login name.")
]


def assignments(texts: list[str] | None, option: str) -> dict[str, str]:
    """The NAME=VALUE pairs of a repeatable option."""
    pairs: dict[str, str] = {}
    for text in texts or ():
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not name or not value:
            raise UsageError(f"{option} {text} is not NAME=VALUE, as in {option} C=0.52.")
        if pairs.setdefault(name, value) != value:
            raise UsageError(f"{option} gives {name} two values. Give one.")
    return pairs


def store_of(context: typer.Context) -> "Store":
    """The existing store that --db, PLATCTL_DB or the default names."""
    from platctl.api.stores import open_store

    return open_store(context.obj)


def model_of(
    store: "Store", wanted: str | None, dimension: float | None = None, condition: str | None = None
) -> "StoredModel":
    """The model that --model, --dimension and --condition pick, named on standard error."""
    from platctl.api.models import open_model

    model = open_model(store, wanted, dimension, condition)
    output.note(f"Using model {model.record}.")
    return model
