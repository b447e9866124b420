"""`platctl influence` and `platctl sweep`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from platctl.errors import UsageError
from platctl_cli import output, requests
from platctl_cli.options import (
    ConditionOption,
    DimensionOption,
    FormatOption,
    ModelOption,
    model_of,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import influence_views, sweep_views

app = typer.Typer()

FigureOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Also draw it: a .png, .svg or .pdf file."),
]


class Method(StrEnum):
    SWING = "swing"
    SOBOL = "sobol"
    OBSERVED = "observed"


@app.command(rich_help_panel="Answers")
def influence(
    context: typer.Context,
    method: Annotated[
        Method,
        typer.Option(
            case_sensitive=False,
            help="swing: the change over a parameter's range. sobol: its share of the variance."
            " observed: the accuracy lost on unseen heats when it is shuffled.",
        ),
    ] = Method.SWING,
    seed: requests.Seed = 0,
    figure: FigureOption = None,
    wanted: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Rank the parameters by their influence on each property, with verdicts, and store it."""
    from platctl.api.influence import influence

    store = store_of(context)
    if figure:
        from platctl.api import reporting  # matplotlib takes a second to import

        figure = reporting.figure_path(store, figure)
    model = model_of(store, wanted, dimension, condition)
    with output.progress() as progress:
        ranking = influence(store, model, method.value, seed=seed, progress=progress)
    if figure:
        _note_figure(figure, reporting.draw_influence(store, model, ranking, figure))
    if form != Format.TABLE:
        output.table(ranking, form)
        influence_views.print_notes(ranking, form)
        return
    influence_views.print_ranking(ranking, model.record.simulated)
    influence_views.print_top_three(ranking, model.record.simulated)


@app.command(rich_help_panel="Answers")
def sweep(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="[PARAMETER] PROPERTY")],
    second: Annotated[
        str | None,
        typer.Option("--and", metavar="PARAMETER", help="Move this one too, for a contour map."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="HEAT", help="Move all inputs, from this heat's values."),
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", metavar="HEAT", help="The heat where --from ends.")
    ] = None,
    points: Annotated[
        int | None,
        typer.Option(min=1, max=50, show_default="5", help="How many training points."),
    ] = None,
    seed: requests.Seed = 0,
    figure: FigureOption = None,
    wanted: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """What-if curves: over one parameter's range as in Figure 5, over two, or between two heats."""
    is_line = start is not None or end is not None
    well_formed = None not in (start, end) and second is None if is_line else True
    if not well_formed or len(names) != 2 - is_line:
        raise UsageError(
            "Give `sweep PARAMETER PROPERTY`, `sweep PARAMETER PROPERTY --and PARAMETER`"
            " or `sweep PROPERTY --from HEAT --to HEAT`."
        )
    if points and (is_line or second is not None):
        raise UsageError("--points is for the curves of one parameter. Leave it out.")
    from platctl.api import sweeps

    store = store_of(context)
    if figure:
        from platctl.api import reporting  # matplotlib takes a second to import

        figure = reporting.figure_path(store, figure)
    model = model_of(store, wanted, dimension, condition)
    if start is not None and end is not None:
        found = sweeps.sweep_line(store, model, start, end, names[0])
    elif second is not None:
        found = sweeps.sweep_map(store, model, names[0], second, names[1])
    else:
        found = sweeps.sweep(store, model, names[0], names[1], points=points or 5, seed=seed)
    with output.progress() as progress:
        run_id = sweeps.save_sweep(store, model, found, progress)
    for note in found.notes:
        output.warn(note)
    if figure:
        _note_figure(figure, reporting.draw_sweep(store, model, found, figure))
    if form != Format.TABLE:
        output.table(found.curves, form)
        return
    sweep_views.print_sweep(found, model.record.simulated)
    output.say(f"Stored as run {run_id}. --format csv gives every point, with its 90% band.")


def _note_figure(path: Path, warnings: list[str]) -> None:
    output.note(f"Wrote the figure to {path}.")
    for warning in warnings:
        output.warn(warning)
