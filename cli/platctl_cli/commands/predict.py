"""`platctl predict`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from platctl.errors import UsageError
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

if TYPE_CHECKING:
    from platctl.api.predicting import Predictions

app = typer.Typer()


@app.command()
def predict(
    context: typer.Context,
    path: Annotated[Path | None, argument("FILE", "A table with the model's inputs.")] = None,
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
    if (path is not None) + (heat is not None) + pending != 1:
        raise UsageError("Give one of FILE, --heat and --pending.")
    if pending and changes:
        raise UsageError("--set asks about one heat or a file. Give --heat in place of --pending.")
    from platctl.api.models import open_model
    from platctl.api.predicting import predict_file, predict_heat, predict_pending

    store, settings = store_of(context), assignments(changes, "--set")
    asked = given(require=require, level=level)
    asked |= {"dimension": dimension, "condition": condition}
    if heat is not None:
        found = predict_heat(store, heat, model=model, changes=settings, **asked)
    else:
        with output.progress() as asked["progress"]:
            if path is None:
                found = predict_pending(store, model=model, **asked)
            else:
                options = reading.read_options(
                    units, missing, decimal, date_order, encoding, sheet, no_header
                )
                opened = None if model is None else open_model(store, model)
                found = predict_file(
                    store, opened, path, changes=settings, reading=options, **asked
                )
    for note in [*(f"Using model {record}." for record in found.models), *found.notes]:
        output.note(note)
    if found.rows.is_empty():
        output.note("No heat awaits the lab.")
    elif path is None and found.models and not found.limits:
        output.note("For a chance of passing, give --require or run `platctl specs load FILE`.")
    if form != Format.TABLE:
        output.table(found.rows, form)
    elif len(found.rows):
        _print_compactly(found, level or 0.9)
    for line in found.limits:
        output.say(line, form=form)
    if form == Format.TABLE and found.similar is not None and len(found.similar):
        similar = found.similar.pivot("property", values="measured").drop("rank", "sample_id")
        output.say()
        output.table(
            similar.select(column for column in similar if column.is_not_null().any()),
            title="The most similar past heats, as measured",
        )
    decision_views.print_receipt(found.receipt)


def _print_compactly(found: "Predictions", level: float) -> None:
    title = f"Predictions, with {100 * level:g}% intervals"
    if found.limits:
        title += " and the chance that a test meets each limit, and all of them"
    simulated = any(record.simulated for record in found.models)
    rows = found.rows.drop("model_id", strict=False)
    decision_views.print_forecasts(rows, model_views.heading(title, simulated))
