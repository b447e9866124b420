"""`platctl predict`"""

from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl_cli import output, reading
from platctl_cli.options import (
    ConditionOption,
    DimensionOption,
    FormatOption,
    ModelOption,
    RequireOption,
    argument,
    assignments,
    given,
    option,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import decision_views, model_views

app = typer.Typer()


@app.command()
def predict(
    context: typer.Context,
    frame: Annotated[Path | None, argument("FILE", "A table with the model's inputs.")] = None,
    heat: Annotated[str | None, option("--heat HEAT", "A stored heat, in place of a file.")] = None,
    pending: Annotated[
        bool, option("--pending", "Every heat that awaits the lab, riskiest first.")
    ] = False,
    require: RequireOption = None,
    changes: Annotated[
        list[str] | None,
        option("--set NAME=VALUE", "What if a parameter had this value?"),
    ] = None,
    level: Annotated[
        float | None,
        option(
            "--level SHARE", "The share of lab results that an interval should hold.", default="0.9"
        ),
    ] = None,
    model: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
    units: reading.Units = None,
    missing: reading.Missing = None,
    decimal: reading.Decimal = None,
    date_order: reading.DateOrder = None,
    encoding: reading.Encoding = None,
    sheet: reading.Sheet = None,
    no_header: reading.NoHeader = False,
) -> None:
    """Predict each property and the chance of passing, for heats or a file's rows.

    platctl predict --pending
    platctl predict --heat H100002 --set V=0.12
    platctl predict samples.csv --require "Rm>=1100"
    """
    with output.progress() as progress:
        found = platctl.predict(
            store_of(context),
            frame,
            model,
            heat=heat,
            pending=pending,
            dimension=dimension,
            condition=condition,
            changes=assignments(context, "changes", "C=0.52"),
            reading=reading.options_of(context),
            progress=progress,
            **given(require=require, level=level),
        )
    for note in [*(f"Using model {record}." for record in found.models), *found.notes]:
        output.note(note)
    output.fact("Intervals", f"Each should hold {100 * found.level:g}% of lab results.")
    output.answer(found.rows, form, "Predictions")
    output.beside("Similar heats", found.similar)
    if form == Format.TABLE and len(found.rows):
        _print_compactly(found)
    for line in found.limits:
        output.say(line, form=form)
    if form == Format.TABLE and found.similar is not None and len(found.similar):
        similar = found.similar.pivot("property", values="measured").drop("rank", "sample_id")
        output.say()
        steel = "heats" if similar["heat"].count() else "samples"
        output.table(similar, title=f"The most similar past {steel}, as measured")
        output.legend("distance")
    decision_views.print_receipt(found.receipt)


def _print_compactly(found: "platctl.Predictions") -> None:
    title = f"Predictions, with {100 * found.level:g}% intervals"
    if found.limits:
        title += " and the chance that a test meets each limit, and all of them"
    simulated = any(record.simulated for record in found.models)
    rows = found.rows.drop("model_id", "sample_id", strict=False)
    decision_views.print_forecasts(rows, model_views.heading(title, simulated))
