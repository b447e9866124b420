"""`platctl models`"""

from pathlib import Path
from typing import Annotated

import typer

from platctl.errors import listing
from platctl_cli import output
from platctl_cli.options import (
    AuthorOption,
    ConditionOption,
    DimensionOption,
    FormatOption,
    model_of,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import model_views

app = typer.Typer()
models = typer.Typer()
app.add_typer(models, name="models", rich_help_panel="Models")

ModelArgument = Annotated[str, typer.Argument(metavar="ID_OR_NAME")]
Reason = Annotated[str | None, typer.Option(help="Why, for the history.")]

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
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show a model's accuracy, its inputs, and all that is needed to repeat it."""
    from platctl.api.models import model_accuracy

    store = store_of(context)
    model = model_of(store, wanted, dimension, condition)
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


@models.command()
def promote(
    context: typer.Context,
    wanted: ModelArgument,
    reason: Reason = None,
    author: AuthorOption = None,
) -> None:
    """Make a model the one that commands use for its dimension, condition and grade."""
    from platctl.api.production import promote

    record = promote(store_of(context), wanted, reason=reason, author=author)
    output.say(f"Now in use: model {record}.")
    if record.grade:
        output.note(f"It is used for the heats of grade {record.grade} alone.")


@models.command()
def rollback(
    context: typer.Context,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    grade: Annotated[str | None, typer.Option(help="Take back the model of this grade.")] = None,
    reason: Reason = None,
    author: AuthorOption = None,
) -> None:
    """Put the previous production model back in use."""
    from platctl.api.production import rollback

    record = rollback(
        store_of(context), dimension, condition, grade=grade, reason=reason, author=author
    )
    output.say(f"Back in use: model {record}.")


@models.command()
def history(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """List every registration, promotion and rollback."""
    from platctl.api.production import model_history

    output.table(model_history(store_of(context)), form)


@models.command()
def compare(
    context: typer.Context,
    first: ModelArgument,
    second: ModelArgument,
    form: FormatOption = Format.TABLE,
) -> None:
    """Compare two models' errors on the heats that neither trained on."""
    from platctl.api.monitoring import compare

    store = store_of(context)
    model, other = model_of(store, first), model_of(store, second)
    with output.progress() as progress:
        compared = compare(store, model, other, progress)
    if form != Format.TABLE:
        output.table(compared, form)
        return
    names = [f"model {each.record.id}" for each in (model, other)]
    title = "Mean absolute error on heats that neither trained on"
    output.rows(
        ["property", "unit", "heats", *names, "difference (95%)", "better"],
        [
            (
                *(row[key] for key in ("property", "unit", "heats", "mae", "other_mae")),
                output.interval(row["difference"], row["low"], row["high"]),
                f"model {better}" if (better := row["better_model_id"]) else "cannot tell",
            )
            for row in compared.iter_rows(named=True)
        ],
        title=model_views.heading(title, model.record.simulated),
    )


@models.command()
def export(
    context: typer.Context,
    wanted: Annotated[str | None, typer.Argument(metavar="[ID_OR_NAME]")] = None,
    path: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: model-ID.onnx.")
    ] = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
) -> None:
    """Write an ONNX file that takes and gives physical units, with a JSON description."""
    from platctl.api.production import export_model

    model = model_of(store_of(context), wanted, dimension, condition)
    path = path or Path(f"model-{model.record.id}.onnx")
    output.say(f"Wrote {path} and {export_model(model, path)}.")
    if model.predictor.model.embeds_training_rows:
        output.warn(
            f"{path} embeds training rows: the plant's compositions and settings can be read from"
            " it. Share it as you would share the data."
        )
