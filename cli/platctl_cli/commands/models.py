"""`platctl models`"""

from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl import listing
from platctl_cli import output
from platctl_cli.options import (
    DEFAULT_MODEL,
    WHICH_MODEL,
    AuthorOption,
    ConditionOption,
    DimensionOption,
    FormatOption,
    argument,
    model_of,
    option,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import model_views, offset_views

app = typer.Typer()

_WHICH = "A model, as `platctl models` lists it."
ModelArgument = Annotated[str, argument("ID_OR_NAME", _WHICH)]
AnyModel = Annotated[str | None, argument("ID_OR_NAME", _WHICH, DEFAULT_MODEL)]
Reason = Annotated[str | None, option("--reason TEXT", "Why, for the history.")]


@app.callback(invoke_without_command=True)
def list_all(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """List, show, compare or refresh the models, and choose which is in use.

    platctl models
    """
    if context.invoked_subcommand:
        return
    listed = platctl.list_models(store_of(context)).frame()
    output.answer(listed, form)
    if form == Format.TABLE and len(listed):
        listed = listed.rename({"parent_id": "refreshed from"})
        output.table(output.without_unset_flags(listed, "simulated"))
        output.legend(*listed["recipe"], "production")
    elif form == Format.TABLE:
        output.table(listed)


@app.command()
def show(
    context: typer.Context,
    model: AnyModel = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show a model's accuracy, inputs, grade offsets and level, and how to repeat it.

    platctl models show 1
    """
    store = store_of(context)
    opened = model_of(store, model, dimension, condition)
    record, metrics = opened.record, platctl.model_accuracy(store, opened)
    for note in opened.notes:
        output.relay(note, "yellow" if record.is_of_older_method else "", form=form)
    output.answer(metrics, form, "Accuracy")
    output.beside("Inputs", opened.inputs())
    output.beside("Grades", opened.grades(), meanings={"scatter": platctl.TERMS["grade_scatter"]})
    output.beside("Level", opened.level())
    if form != Format.TABLE:
        return
    made = "Refreshed" if record.parent_id else "Trained"
    output.say(f"{made} {record.created_at:%Y-%m-%d %H:%M} UTC on dataset {record.dataset_id}.")
    output.say(f"Seed: {record.seed}. Digest: {record.digest}")
    for title, facts in (("Settings", record.settings), ("Versions", record.versions)):
        output.say(f"{title}: {listing((f'{key} {value}' for key, value in facts.items()), 99)}")
    kinds = [name.partition("_")[0] for name in record.settings]
    output.legend(record.recipe, "digest", *kinds)
    model_views.print_accuracy(metrics, platctl.accuracy_verdicts(store, opened), record.simulated)
    output.say()
    output.rows(
        ["input", "step", "unit", "lowest", "highest", "fill", "levels"],
        [
            (*cells, text or fill, levels and ", ".join(levels))
            for *cells, fill, text, levels in opened.inputs().iter_rows()
        ],
        title="Inputs, with their training ranges",
    )
    output.legend("fill")
    offset_views.print_grades(opened.grades(), record.simulated)
    offset_views.print_level(opened.level(), record.simulated)


@app.command()
def refresh(
    context: typer.Context,
    model: AnyModel = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    name: Annotated[str | None, option("--name NAME", "A name for the new model.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Update a model's level and intervals from newer results, as a new model.

    It takes seconds, since the effects of inputs and grades stay as they were trained.

    platctl models refresh
    """
    store = store_of(context)
    parent = model_of(store, model, dimension, condition)
    with output.progress() as progress:
        found = platctl.refresh(store, parent, name=name, progress=progress)
    record = found.model.record
    for note in found.notes:
        output.warn(note)
    for line in (f"Stored model {record}.", *found.model.notes):
        output.say(line, form=form)
    output.fact("Model", str(record))
    output.answer(found.changes, form)
    if form == Format.TABLE:
        offset_views.print_changes(found.changes, record.simulated)
    model_views.print_default(record, found.stays_default)


@app.command()
def promote(
    context: typer.Context,
    model: ModelArgument,
    reason: Reason = None,
    author: AuthorOption = None,
) -> None:
    """Put a model in production: commands then use it for its dimension, condition and grade.

    platctl models promote 1 --reason "Checked by the lab"
    """
    record = platctl.promote(store_of(context), model, reason=reason, author=author)
    output.say(f"Now in use: model {record}.")
    if record.grade:
        output.note(f"It is used for the heats of grade {record.grade} alone.")


@app.command()
def rollback(
    context: typer.Context,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    grade: Annotated[
        str | None, option("--grade GRADE", "For this grade's own model.", WHICH_MODEL)
    ] = None,
    reason: Reason = None,
    author: AuthorOption = None,
) -> None:
    """Put the previous production model back in use.

    platctl models rollback --dimension 140
    """
    record = platctl.rollback(
        store_of(context), dimension, condition, grade=grade, reason=reason, author=author
    )
    output.say(f"Back in use: model {record}.")


@app.command()
def history(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """List when each model was stored, promoted or rolled back.

    platctl models history
    """
    output.answer(events := platctl.model_history(store_of(context)), form)
    if form == Format.TABLE:
        output.table(events)


@app.command()
def compare(
    context: typer.Context,
    first: Annotated[str, argument("MODEL", "The ID or name of one model.")],
    second: Annotated[str, argument("OTHER", "That of the other.")],
    form: FormatOption = Format.TABLE,
) -> None:
    """Compare two models' errors on heats that they had not learned from.

    platctl models compare 1 2
    """
    store = store_of(context)
    model, other = model_of(store, first), model_of(store, second)
    with output.progress() as progress:
        compared = platctl.compare(store, model, other, progress)
    if any(compared["stand_in_heats"]):
        output.note(
            f"On {compared['stand_in_heats'].max()!s} of the {compared['heats'].max()!s} heats, a"
            " model that had learned from them is represented by its verification fit, which had"
            " not. It gets no credit there for having learned the newest heats; only later results"
            " can show that."
        )
    output.fact("Model", f"{model.record}; {other.record}")
    output.answer(compared, form)
    if form != Format.TABLE:
        return
    names = [f"model {each.record.id}" for each in (model, other)]
    title = "Mean absolute error of predictions made without the heat"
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


@app.command()
def export(
    context: typer.Context,
    model: AnyModel = None,
    path: Annotated[
        Path | None, option("-o --output FILE", "Where to write it.", default="model-ID.onnx")
    ] = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
) -> None:
    """Write a model as an ONNX file for other programs, with a description in JSON.

    It takes and gives values in the plant's units.

    platctl models export 1 -o springs.onnx
    """
    opened = model_of(store_of(context), model, dimension, condition)
    path = path or Path(f"model-{opened.record.id}.onnx")
    output.say(f"Wrote {path} and {platctl.export_model(opened, path)}.")
    if opened.predictor.model.embeds_training_rows:
        output.warn(
            f"{path} embeds training rows: the plant's compositions and settings, and perhaps its"
            " results, can be read from it. Share it as you would share the data."
        )
