"""`platctl drift`"""

from typing import TYPE_CHECKING

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import (
    FOUND_SOMETHING,
    ConditionOption,
    DimensionOption,
    FormatOption,
    ModelOption,
    model_of,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import model_views

if TYPE_CHECKING:
    import polars as pl


app = typer.Typer()


@app.command()
def drift(
    context: typer.Context,
    model: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Check a model against the lab results that came after its training.

    Drift is a model's errors growing or leaning to one side. A dead sensor is one that has turned
    blank or stuck. With either, the exit status is 3.

    platctl drift
    """
    store = store_of(context)
    opened = model_of(store, model, dimension, condition)
    with output.progress() as progress:
        found = platctl.drift(store, opened, progress)
    output.answer(found.results, form)
    output.beside("Inputs", found.inputs)
    if form == Format.TABLE and found.inputs.width:
        _print_drift(found, opened.record.simulated)
    alarm = found.verdict == "alarm"
    for finding in found.findings:
        output.relay(finding, "red" if alarm else "", form=form)
    for note in found.notes:
        output.relay(note, form=form)
    if alarm:
        raise typer.Exit(FOUND_SOMETHING)


def _print_drift(found: "platctl.Drift", simulated: bool) -> None:
    errors = found.results.drop_nulls("property")
    for (name, unit), part in errors.partition_by("property", "unit", as_dict=True).items():
        title = model_views.heading(f"{name} ({unit})" if unit else name, simulated)
        columns = "part", "heats", "bias", "mae", "expected_mae"
        output.rows(
            ["", "heats", "measured − predicted", "error", "expected", "in 90% interval", "drift"],
            zip(*part[columns], _percent(part["coverage"]), part["drift"], strict=True),
            title=title,
        )
        output.say()
    output.legend(("error", "mae"), ("expected", "expected_mae"), ("in 90% interval", "coverage"))
    moved = found.inputs.filter("moved")
    if moved.is_empty():
        output.say("No input has moved.")
        return
    output.rows(
        [
            "input",
            "unit",
            "training mean",
            "later mean",
            "shift in standard deviations",
            "out of range",
        ],
        zip(*moved.drop("out_of_range", "moved"), _percent(moved["out_of_range"]), strict=True),
        title="Inputs that moved",
    )
    output.say()


def _percent(shares: "pl.Series") -> list[str | None]:
    return [None if share is None else f"{share:.0%}" for share in shares]
