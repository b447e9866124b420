"""`platctl models`"""

from typing import Annotated

import typer

from platctl.errors import listing
from platctl_cli import model_views, output
from platctl_cli.options import DimensionOption, FormatOption, model_of, store_of
from platctl_cli.output import Format

app = typer.Typer()
models = typer.Typer()
app.add_typer(models, name="models", rich_help_panel="Models")

_LISTED = (
    *("id", "name", "recipe", "dimension", "grade", "condition", "dataset_id", "seed"),
    *("created_at", "production", "simulated"),
)


@models.callback(invoke_without_command=True)
def list_all(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """List the stored models."""
    if context.invoked_subcommand is None:
        from platctl.api.models import list_models

        records = list_models(store_of(context))
        output.rows(_LISTED, [[getattr(r, name) for name in _LISTED] for r in records], form)


@models.command()
def show(
    context: typer.Context,
    wanted: Annotated[str | None, typer.Argument(metavar="[ID_OR_NAME]")] = None,
    dimension: DimensionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show a model's accuracy, its inputs, and all that is needed to repeat it."""
    from platctl.api.models import model_accuracy

    store = store_of(context)
    model = model_of(store, wanted, dimension)
    record, metrics = model.record, model_accuracy(store, model)
    if form != Format.TABLE:
        output.table(metrics, form)
        return
    output.say(f"Trained {record.created_at:%Y-%m-%d %H:%M} UTC on dataset {record.dataset_id}.")
    output.say(f"Seed: {record.seed}. Digest: {record.digest}")
    for title, facts in (("Settings", record.settings), ("Versions", record.versions)):
        output.say(f"{title}: {listing((f'{key} {value}' for key, value in facts.items()), 99)}")
    model_views.print_accuracy(metrics, record.simulated)
    output.say()
    output.rows(
        ["input", "step", "unit", "lowest", "highest", "fill", "levels"],
        [
            (v.name, v.step, v.unit, None, None, v.levels[int(v.fill)], ", ".join(v.levels))
            if v.levels
            else (v.name, v.step, v.unit, v.low, v.high, v.fill, None)
            for v in model.predictor.model.inputs
        ],
        title="Inputs, with their training ranges",
    )
