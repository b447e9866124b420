"""`platctl datasets`"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from platctl.errors import listing
from platctl_cli import output
from platctl_cli.options import (
    AuthorOption,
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
    from platctl.api.datasets import Summary

app = typer.Typer()
datasets = typer.Typer()
app.add_typer(datasets, name="datasets", rich_help_panel="Models")

_MOST_BLANKED = 20


class Part(StrEnum):
    FUNNEL = "funnel"
    BLANKED = "blanked"
    PARAMETERS = "parameters"


@datasets.callback(invoke_without_command=True)
def list_all(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """List the frozen datasets that models were trained on."""
    if context.invoked_subcommand is None:
        from platctl.api.datasets import list_datasets

        output.table(list_datasets(store_of(context)), form)


@datasets.command()
def show(
    context: typer.Context,
    dataset_id: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="Default: the newest.")
    ] = None,
    part: Annotated[
        Part | None,
        typer.Option(help="Print this table alone, in full. For csv and json: parameters."),
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show the funnel from lab samples to training rows, and why each parameter stayed or went."""
    from platctl.api.datasets import show_dataset

    dataset = show_dataset(store_of(context), dataset_id)
    if part or form != Format.TABLE:
        output.note(model_views.heading(f"Dataset {dataset.id}", dataset.simulated))
        output.table(getattr(dataset, part or Part.PARAMETERS), form)
    else:
        _print_summary(dataset)


@datasets.command()
def export(
    context: typer.Context,
    dataset_id: Annotated[int, typer.Argument(metavar="ID")],
    path: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv or .parquet file. Default: standard output."),
    ] = None,
    form: FormatOption = Format.CSV,
) -> None:
    """Write a dataset's matrix: as recorded, before screening, with each sample's split."""
    from platctl.api.datasets import export_dataset, show_dataset

    store = store_of(context)
    matrix = export_dataset(store, dataset_id, path)
    if path is None:
        output.table(matrix, form)
    about = model_views.heading(f"dataset {dataset_id}", show_dataset(store, dataset_id).simulated)
    output.note(f"Wrote {len(matrix):,} samples of {about}{f' to {path}' if path else ''}.")


@datasets.command()
def suspects(
    context: typer.Context,
    count: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
    wanted: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Rank the lab results that a model's held-out predictions find least plausible."""
    from platctl.api.suspects import suspects

    store = store_of(context)
    ranked = suspects(store, model_of(store, wanted, dimension, condition), count)
    if form == Format.TABLE:
        ranked = ranked[[c.name for c in ranked.drop("model_id") if c.is_not_null().any()]]
    output.table(ranked, form)
    output.note(
        "`surprise` is in standard errors; by chance alone about one result in 400 exceeds 3."
        " Check the lab's record before you exclude one."
    )


@datasets.command()
def exclude(
    context: typer.Context,
    reason: Annotated[str, typer.Option(help="Why; it is kept with your name.")],
    sample_id: Annotated[
        int | None, typer.Argument(metavar="[SAMPLE_ID]", help="As `suspects` lists it.")
    ] = None,
    heat: Annotated[str | None, typer.Option(help="The sample's heat, in place of the id.")] = None,
    sample: Annotated[
        str | None, typer.Option(help="The sample's name, in place of the id.")
    ] = None,
    properties: Annotated[
        list[str] | None,
        typer.Option("--property", help="Only this result; repeatable. Default: all of them."),
    ] = None,
    author: AuthorOption = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the results back in.")] = False,
) -> None:
    """Leave a lab result out of datasets from now on, and record who did so and why."""
    from platctl.api.suspects import exclude

    results = exclude(
        store_of(context),
        sample_id,
        reason=reason,
        heat=heat,
        sample=sample,
        properties=properties or (),
        author=author,
        undo=undo,
    )
    output.table(results)
    output.say("The next `platctl train` follows this. Stored models stay as they are.")


def _print_summary(dataset: "Summary") -> None:
    title = model_views.heading(f"Dataset {dataset.id}", dataset.simulated)
    output.table(dataset.funnel, title=f"{title}, grouped by {dataset.grouping}")
    if dataset.billet_means:
        output.say(
            f"{dataset.billet_means:,} usable samples are known only by their heat, and take the"
            " mean of its billets."
        )
    if count := len(dataset.blanked):
        output.say()
        named = ["source_row"] if dataset.blanked["sample"].is_not_null().all() else []
        shown = dataset.blanked.drop("step", "sample_id", *named)
        columns = [column.name for column in shown if column.is_not_null().any()]
        output.table(dataset.blanked[columns].head(_MOST_BLANKED), title="Blanked values")
        if count > _MOST_BLANKED:
            output.say(f"and {count - _MOST_BLANKED:,} more; --part blanked lists them all.")
    parameters = dataset.parameters
    recorded = parameters["coverage"] > 0
    output.say()
    output.rows(
        ["parameter", "step", "recorded", "fate", "why"],
        [
            (row["parameter"], row["step"], f"{row['coverage']:.0%}", row["reason"], row["detail"])
            for row in parameters.filter(recorded).iter_rows(named=True)
        ],
        title=f"Parameters: {parameters['kept'].sum()} of {len(parameters)} stay",
    )
    for (step,), part in parameters.filter(~recorded).partition_by("step", as_dict=True).items():
        output.say(f"Unrecorded, {step} ({len(part)}): {listing(part['parameter'], 6)}", "dim")
