"""`platctl optimize`"""

from typing import Annotated

import typer

from platctl_cli import output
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

app = typer.Typer()

Goals = Annotated[
    list[str] | None,
    typer.Option(metavar="PROPERTY", help="A goal. Two goals give their Pareto front."),
]


@app.command(rich_help_panel="Answers")
def optimize(
    context: typer.Context,
    heat: Annotated[str | None, typer.Option(help="Start from this stored heat.")] = None,
    grade: Annotated[str | None, typer.Option(help="Start from this grade's usual heats.")] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=LOW:HIGH]", help="A parameter to choose. Repeatable."),
    ] = None,
    require: decision_views.RequireOption = None,
    cost: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=COST", help="Per unit of the parameter. Default: the stored price."
        ),
    ] = None,
    maximize: Goals = None,
    minimize: Goals = None,
    confidence: Annotated[
        float, typer.Option(help="The least chance that a lab test meets every requirement.")
    ] = 0.9,
    wanted: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Find the cheapest, or best, settings that meet every requirement together."""
    from platctl.api.optimizing import optimize

    with output.progress() as progress:
        found = optimize(
            store_of(context),
            heat=heat,
            grade=grade,
            vary=vary or (),
            require=require or (),
            costs=assignments(cost, "--cost"),
            maximize=maximize or (),
            minimize=minimize or (),
            confidence=confidence,
            model=wanted,
            dimension=dimension,
            condition=condition,
            progress=progress,
        )
    for note in [f"Using model {found.model}.", *found.notes]:
        output.note(note)
    if form == Format.TABLE:
        start = f"heat {found.rows['heat'][0]}" if heat else f"grade {found.rows['grade'][0]}"
        title = f"Proposals for {start}, best first, with 90% intervals and chances"
        rows = found.rows.drop("heat", "billet", "grade", "model_id")
        # Settings are shown in full, since the chance is for exactly these; money comes next.
        first = rows.columns[: 1 + len(found.varied)]
        rows = rows.with_columns(rows[name].cast(str) for name in first[1:])
        order = dict.fromkeys([*first, "cost", "saving", *rows.columns])
        decision_views.print_forecasts(
            rows[list(order)], model_views.heading(title, found.model.simulated)
        )
        output.say()
        output.table(found.varied.rename({"start_value": "start"}))
    else:
        output.table(found.rows, form)
    if found.limits:
        output.say(f"Limits: {found.limits}.", form=form)
    decision_views.print_receipt(found.receipt)
