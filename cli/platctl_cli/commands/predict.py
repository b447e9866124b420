"""`platctl predict`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from platctl.errors import UsageError
from platctl_cli import output, reading
from platctl_cli.options import (
    ConditionOption,
    DimensionOption,
    FormatOption,
    ModelOption,
    assignments,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import decision_views, model_views

if TYPE_CHECKING:
    from platctl.api.predicting import Predictions

app = typer.Typer()


@app.command(rich_help_panel="Answers")
def predict(
    context: typer.Context,
    path: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A table with the model's inputs.")
    ] = None,
    heat: Annotated[str | None, typer.Option(help="A stored heat, in place of a file.")] = None,
    pending: Annotated[
        bool, typer.Option("--pending", help="Every heat that awaits the lab, riskiest first.")
    ] = False,
    require: decision_views.RequireOption = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="What if an input were so? Repeatable."),
    ] = None,
    level: Annotated[
        float, typer.Option(help="The share of results that an interval holds.")
    ] = 0.9,
    wanted: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
    unit: reading.UnitOption = None,
    missing: reading.MissingOption = None,
    decimal: reading.DecimalOption = None,
    date_order: reading.DateOrderOption = None,
    encoding: reading.EncodingOption = None,
    sheet: reading.SheetOption = None,
    no_header: reading.NoHeaderOption = False,
) -> None:
    """Predict each property and the chance of passing, for a file's rows or for stored heats."""
    if (path is not None) + (heat is not None) + pending != 1:
        raise UsageError("Give one of FILE, --heat and --pending.")
    if pending and changes:
        raise UsageError("--set asks about one heat or a file. Give --heat in place of --pending.")
    from platctl.api.models import open_model
    from platctl.api.predicting import predict_file, predict_heat, predict_pending

    store, settings = store_of(context), assignments(changes, "--set")
    asked: dict[str, Any] = {"require": require or (), "level": level}
    asked |= {"dimension": dimension, "condition": condition}
    if heat is not None:
        found = predict_heat(store, heat, model=wanted, changes=settings, **asked)
    else:
        with output.progress() as asked["progress"]:
            if path is None:
                found = predict_pending(store, model=wanted, **asked)
            else:
                options = reading.read_options(
                    unit, missing, decimal, date_order, encoding, sheet, no_header
                )
                model = None if wanted is None else open_model(store, wanted)
                found = predict_file(store, model, path, changes=settings, reading=options, **asked)
    for note in [*(f"Using model {record}." for record in found.models), *found.notes]:
        output.note(note)
    if found.rows.is_empty():
        output.note("No heat awaits the lab.")
    elif path is None and found.models and not found.limits:
        output.note("For a chance of passing, give --require or run `platctl specs load FILE`.")
    if form != Format.TABLE:
        output.table(found.rows, form)
    elif len(found.rows):
        _print_compactly(found, level)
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
