"""`platctl specs`: list and load."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import platctl
from platctl import listing
from platctl_cli import output
from platctl_cli.options import FormatOption, argument, option, store_of
from platctl_cli.output import Format
from platctl_cli.views import model_views

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()
_OF_AN_ELEMENT = "element", "content", "recovery"


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[
        int | None, option("--version N", "An earlier version.", default="the one in force")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the grades' limits, the prices, formulas and additions, or load new ones.

    platctl specs
    """
    if context.invoked_subcommand:
        return

    entries = platctl.list_specs(store_of(context), version)
    output.answer(entries, form)
    if form != Format.TABLE:
        return
    if entries.is_empty():
        output.say("No limits or prices are in force. Load some with `platctl specs load FILE`.")
    else:
        number, time, source = entries.row(0)[:3]
        title = f"Version {number}, loaded {time:%Y-%m-%d %H:%M} UTC from {source}"
        title += f" by {author}" if (author := entries["author"][0]) else ""
        is_addition = entries["kind"] == "addition"
        shown = entries.filter(~is_addition)[:, 3:].drop("author", *_OF_AN_ELEMENT)
        if shown["band"].count():
            shown = output.without_blank_columns(
                shown.select(*shown.columns[:5], "band", *shown.columns[5:-1])
            )
        else:
            shown = shown.drop("band")
        if len(shown):
            output.rows(shown.columns, _in_full(shown), title=title)
        else:
            output.say(title)
        if is_addition.any():
            additions = _in_full(entries.filter(is_addition)["name", "price", *_OF_AN_ELEMENT])
            columns = "addition", "price a kg", "element", "mass %", "recovery"
            output.rows(columns, additions, title="Ladle additions")


def _in_full(entries: "pl.DataFrame") -> list[list[object]]:
    """A limit of 1062.5 must not read as 1062."""
    return [
        [f"{value:.12g}" if isinstance(value, float) else value for value in row]
        for row in entries.iter_rows()
    ]


@app.command()
def load(
    context: typer.Context,
    path: Annotated[Path, argument("FILE", "A TOML file like the demo's specs.toml.")],
    condition: Annotated[
        str | None,
        option(
            "--condition CONDITION",
            "The file's limits on properties are for this test condition alone.",
        ),
    ] = None,
) -> None:
    """Load limits, prices, formulas and additions as a new version. What the file omits stays.

    platctl specs load specs.toml
    """
    with output.progress() as progress:
        loaded = platctl.load_specs(store_of(context), path, progress, condition=condition)
    for note in loaded.notes:
        output.warn(note)
    changes = {
        "new limits for": loaded.changed_grades,
        "new prices for": loaded.changed_prices,
        "changed formulas:": loaded.changed_formulas,
        "changed additions:": loaded.changed_additions,
    }
    if not any(changes.values()):
        output.say(model_views.heading(f"{path} changes no limit or price", loaded.simulated))
        return
    output.say(model_views.heading(f"Specifications, version {loaded.version}", loaded.simulated))
    for what, names in changes.items():
        if names:
            output.say(f"  {what} {listing(names)}")
