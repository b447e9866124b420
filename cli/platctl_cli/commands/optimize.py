"""`platctl optimize`"""

from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import (
    ConditionOption,
    ConstraintOption,
    DimensionOption,
    FileOption,
    FormatOption,
    ModelOption,
    RequireOption,
    RowOption,
    ScatterOption,
    assignments,
    given,
    option,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import decision_views, model_views

app = typer.Typer()

_GOALS = "What is best"


@app.command()
def optimize(
    context: typer.Context,
    heat: Annotated[str | None, option("--heat HEAT", "Start from this stored heat.")] = None,
    grade: Annotated[
        str | None,
        option(
            "--grade GRADE",
            "Start from this grade's usual heats.",
            default="the only grade, or the typical sample where there are no grades",
        ),
    ] = None,
    sample: Annotated[str | None, option("--sample NAME", "Start from this stored sample.")] = None,
    row: RowOption = None,
    file: FileOption = None,
    vary: Annotated[
        list[str] | None,
        option(
            "--vary NAME[=LOW:HIGH]",
            "A parameter to choose, and the range of its aim. A comma leaves a gap, as in"
            " T=700:760,800:860.",
        ),
    ] = None,
    require: RequireOption = None,
    constraints: ConstraintOption = None,
    scatter: ScatterOption = None,
    costs: Annotated[
        list[str] | None,
        option(
            "--cost NAME=COST", "The cost of one unit of a parameter.", _GOALS, "its stored price"
        ),
    ] = None,
    maximize: Annotated[
        list[str] | None,
        option(
            "--maximize PROPERTY",
            "A property to raise. With two goals, you get the best compromises between them.",
            _GOALS,
        ),
    ] = None,
    minimize: Annotated[
        list[str] | None, option("--minimize PROPERTY", "A property to lower.", _GOALS)
    ] = None,
    confidence: Annotated[
        float | None,
        option(
            "--confidence CHANCE",
            "The least chance that a lab test meets every limit.",
            default="0.9",
        ),
    ] = None,
    model: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Find the cheapest, or best, settings that meet every limit together.

    platctl optimize --grade 51CrV4 --vary V --vary Cr
    platctl optimize --heat H100002 --vary V --maximize Rm
    """
    with output.progress() as progress:
        found = platctl.optimize(
            store_of(context),
            heat=heat,
            grade=grade,
            sample=sample,
            row=row,
            file=file,
            vary=vary or (),
            require=require or (),
            constraints=constraints or (),
            scatter=assignments(context, "scatter", "V=0.005"),
            costs=assignments(context, "costs", "V=300"),
            maximize=maximize or (),
            minimize=minimize or (),
            model=model,
            dimension=dimension,
            condition=condition,
            progress=progress,
            **given(confidence=confidence),
        )
    output.note(f"Using model {found.model}.")
    output.fact("Starting from", found.start)
    output.answer(found.rows, form, "Proposals")
    output.beside("Varied", found.varied)
    output.beside("Nearest heats", found.nearest)
    if form == Format.TABLE:
        _print_tables(found)
    if found.limits:
        output.say(f"Limits: {found.limits}.", form=form)
    for note in found.notes:
        output.note(note)
    decision_views.print_receipt(found.receipt)
    for run in found.receipt.run_ids:
        output.note(f"`platctl proposals show {run} -o FILE.html` writes a page to sign.", "dim")


def _print_tables(found: "platctl.Proposals") -> None:
    title = f"Proposals for {found.start}, best first, with 90% intervals and chances"
    rows = found.rows.drop("heat", "billet", "sample", "grade", "model_id", strict=False)
    # Settings are shown in full, since the chance is for exactly these; money comes next.
    first = rows.columns[: 1 + len(found.varied)]
    rows = rows.with_columns(rows[name].cast(str) for name in first[1:])
    order = dict.fromkeys([*first, "cost", "saving", "trial_first", *rows.columns])
    decision_views.print_forecasts(
        rows[list(order)], model_views.heading(title, found.model.simulated)
    )
    output.say()
    output.table(found.varied.rename({"start_value": "start"}))
    output.legend("scatter")
    if len(nearest := found.nearest.drop("rank")):
        steel = "heats" if nearest["heat"].count() else "samples"
        named = nearest["heat"].count() or nearest["sample"].count()
        output.say()
        output.table(
            nearest.drop("sample_id") if named else nearest,
            title=f"The past {steel} nearest to the best proposal, as measured",
        )
        output.legend("distance")
