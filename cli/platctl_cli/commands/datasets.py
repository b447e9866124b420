"""`platctl datasets`"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from platctl.errors import listing
from platctl_cli import model_views, output
from platctl_cli.options import FormatOption, store_of
from platctl_cli.output import Format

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
