"""`platctl datasets`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl import listing
from platctl_cli import output
from platctl_cli.options import (
    AuthorOption,
    ConditionOption,
    DimensionOption,
    FormatOption,
    ModelOption,
    argument,
    given,
    model_of,
    option,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import model_views

app = typer.Typer()

_MOST_BLANKED = 20
_MEANINGS = {"coverage": "the share of the samples that have a value"}
_WHICH = "A dataset, as `platctl datasets` lists it."


class Part(StrEnum):
    FUNNEL = "funnel"
    BLANKED = "blanked"
    PARAMETERS = "parameters"


@app.callback(invoke_without_command=True)
def list_all(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """List the datasets: the samples that each model was trained on.

    platctl datasets
    """
    if context.invoked_subcommand:
        return
    listed = platctl.list_datasets(store_of(context))
    output.answer(listed, form)
    if form == Format.TABLE:
        output.table(output.without_unset_flags(listed, "simulated"))
        output.legend("verification")


@app.command()
def show(
    context: typer.Context,
    dataset_id: Annotated[int | None, argument("ID", _WHICH, "the newest")] = None,
    part: Annotated[
        Part | None,
        option(
            "--part",
            "One table alone, in full: the count of samples at each stage, the values blanked as"
            " faulty, or the parameters. For csv and json, the default is parameters.",
        ),
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show which samples and parameters went into a dataset, and why others did not.

    platctl datasets show
    platctl datasets show 1 --part blanked
    """
    dataset = platctl.show_dataset(store_of(context), dataset_id)
    chosen = part or Part.PARAMETERS
    frame = output.with_messages(getattr(dataset, chosen), "detail")
    if form != Format.TABLE or part not in (None, Part.FUNNEL):
        output.note(model_views.heading(f"Dataset {dataset.id}", dataset.simulated))
    output.fact("Dataset", dataset.id)
    output.answer(frame, form, chosen.capitalize(), meanings=_MEANINGS)
    if part is None:
        output.beside("Funnel", dataset.funnel)
        output.beside("Blanked", dataset.blanked)
    if form != Format.TABLE:
        return
    if part is None:
        _print_summary(dataset)
    elif part == Part.FUNNEL:
        _print_funnel(dataset)
    else:
        output.table(frame)


@app.command()
def export(
    context: typer.Context,
    dataset_id: Annotated[int, argument("ID", _WHICH)],
    path: Annotated[
        Path | None,
        option("-o --output FILE", "A .csv or .parquet file.", default="standard output"),
    ] = None,
    form: FormatOption = Format.CSV,
) -> None:
    """Write a dataset as one table, with a row for each sample.

    The values are as recorded, faulty ones too. The column `split` tells what each sample was used
    for.

    platctl datasets export 1 -o samples.csv
    """
    store = store_of(context)
    matrix = platctl.export_dataset(store, dataset_id, path)
    output.answer(matrix, Format.TABLE if path else form, f"Dataset {dataset_id}")
    if path is None and form == Format.TABLE:
        output.rows(matrix.columns, matrix.iter_rows(), whole=True)
    about = model_views.heading(
        f"dataset {dataset_id}", platctl.show_dataset(store, dataset_id).simulated
    )
    output.note(f"Wrote {len(matrix):,} samples of {about}{f' to {path}' if path else ''}.")


@app.command()
def suspects(
    context: typer.Context,
    count: Annotated[int | None, option("--count N", "How many to list.", default="20")] = None,
    model: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the lab results that lie furthest from what a model expects.

    platctl datasets suspects --count 5
    """
    store = store_of(context)
    ranked = platctl.suspects(
        store, model_of(store, model, dimension, condition), **given(count=count)
    )
    output.answer(ranked, form, "Suspects")
    if form == Format.TABLE:
        model_views.print_suspects(ranked)
    output.note(platctl.SURPRISE_NOTE)


@app.command()
def exclude(
    context: typer.Context,
    reason: Annotated[str, option("--reason TEXT", "Why. It is kept with your name.")],
    sample_id: Annotated[
        int | None, argument("SAMPLE_ID", "As `platctl datasets suspects` lists it.")
    ] = None,
    heat: Annotated[
        str | None, option("--heat HEAT", "The sample's heat, in place of the ID.")
    ] = None,
    sample: Annotated[
        str | None, option("--sample NAME", "The sample's name, in place of the ID.")
    ] = None,
    row: Annotated[
        int | None, option("--row N", "The sample's row in the loaded file, in place of the ID.")
    ] = None,
    file: Annotated[
        str | None, option("--file FILE", "That file, where several have such a row.")
    ] = None,
    properties: Annotated[
        list[str] | None, option("--property NAME", "Only this result.", default="all of them")
    ] = None,
    author: AuthorOption = None,
    undo: Annotated[bool, option("--undo", "Take the results back in.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Leave a lab result out of later datasets, and record who did so and why.

    platctl datasets exclude 2265 --reason "Broke in the grip"
    """
    results = platctl.exclude(
        store_of(context),
        sample_id,
        reason=reason,
        heat=heat,
        sample=sample,
        row=row,
        file=file,
        properties=properties or (),
        author=author,
        undo=undo,
    )
    output.answer(results, form, "Results")
    if form == Format.TABLE:
        output.table(results)
    output.say("The next `platctl train` follows this. Stored models stay as they are.", form=form)


def _print_funnel(dataset: "platctl.Summary") -> None:
    title, funnel = model_views.heading(f"Dataset {dataset.id}", dataset.simulated), dataset.funnel
    if dataset.grouping != "heat":
        meanings = funnel["meaning"].str.replace("whole heats", "whole groups")
        funnel = funnel.with_columns(meanings).rename({"heats": "groups"})
    output.table(funnel, title=f"{title}, grouped by {dataset.grouping}")


def _print_summary(dataset: "platctl.Summary") -> None:
    _print_funnel(dataset)
    if dataset.billet_means:
        output.say(
            f"{dataset.billet_means:,} usable samples are known only by their heat, and take the"
            " mean of its billets."
        )
    if count := len(dataset.blanked):
        output.say()
        named = ["source_row"] if dataset.blanked["sample"].is_not_null().all() else []
        shown = dataset.blanked.drop("step", "sample_id", *named).head(_MOST_BLANKED)
        title = f"Blanked values: {platctl.TERMS['blanked']}"
        output.table(shown.drop("meaning"), title=title)
        if count > _MOST_BLANKED:
            output.say(f"and {count - _MOST_BLANKED:,} more; --part blanked lists them all.")
        for rule, meaning in dict(dataset.blanked["rule", "meaning"].rows()).items():
            output.say(f"  {rule}: {meaning}.", "dim")
    parameters = output.with_messages(dataset.parameters, "detail")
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
    ranked = parameters["detail"].str.ends_with("by information").any()
    output.legend(*parameters.filter(recorded)["reason"], *["information"] * ranked)
    for (step,), part in parameters.filter(~recorded).partition_by("step", as_dict=True).items():
        output.say(f"Unrecorded, {step} ({len(part)}): {listing(part['parameter'], 6)}", "dim")
