"""`platctl predict`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from platctl.errors import UsageError
from platctl_cli import model_views, output, reading
from platctl_cli.options import DimensionOption, FormatOption, ModelOption, assignments, store_of
from platctl_cli.output import Format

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
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="What if an input were so? Repeatable."),
    ] = None,
    level: Annotated[
        float, typer.Option(help="The share of results that an interval holds.")
    ] = 0.9,
    wanted: ModelOption = None,
    dimension: DimensionOption = None,
    form: FormatOption = Format.TABLE,
    unit: reading.UnitOption = None,
    missing: reading.MissingOption = None,
    decimal: reading.DecimalOption = None,
    date_order: reading.DateOrderOption = None,
    encoding: reading.EncodingOption = None,
    sheet: reading.SheetOption = None,
    no_header: reading.NoHeaderOption = False,
) -> None:
    """Predict each property, with an interval, for a file's rows or a stored heat's billets."""
    from platctl.api.models import open_model
    from platctl.api.predicting import predict_file, predict_heat

    settings = assignments(changes, "--set")
    if path is not None and heat is None:
        store = store_of(context)
        options = reading.read_options(
            unit, missing, decimal, date_order, encoding, sheet, no_header
        )
        model = open_model(store, wanted, dimension)
        found = predict_file(store, model, path, changes=settings, level=level, reading=options)
    elif heat is not None and path is None:
        found = predict_heat(
            store_of(context),
            heat,
            model=wanted,
            dimension=dimension,
            changes=settings,
            level=level,
        )
    else:
        raise UsageError("Give either a FILE or --heat.")
    for record in found.models:
        output.note(f"Using model {record}.")
    for note in found.notes:
        output.note(note)
    if form == Format.TABLE:
        _print_compactly(found, level)
    else:
        output.table(found.rows, form)


def _print_compactly(found: "Predictions", level: float) -> None:
    """Each property and its interval in one column, and no column that is blank throughout."""
    rows = found.rows.drop("model_id")
    columns = {column.name: column.to_list() for column in rows if column.is_not_null().any()}
    for name in list(columns):
        if name in columns and f"{name}_low" in columns:
            parts = zip(
                columns[name], columns.pop(f"{name}_low"), columns.pop(f"{name}_high"), strict=True
            )
            columns[name] = [output.interval(*part) for part in parts]
    simulated = any(record.simulated for record in found.models)
    title = model_views.heading(f"Predictions, with {100 * level:g}% intervals", simulated)
    output.rows(list(columns), zip(*columns.values(), strict=True), title=title)
