"""`platctl sweep`"""

from typing import Annotated

import typer

import platctl
from platctl_cli import output, requests
from platctl_cli.options import (
    ConditionOption,
    DimensionOption,
    FigureOption,
    FormatOption,
    ModelOption,
    RequireOption,
    argument,
    conflict,
    given,
    model_of,
    option,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import influence_views, sweep_views

app = typer.Typer()


@app.command()
def sweep(
    context: typer.Context,
    names: Annotated[
        list[str],
        argument(
            "[PARAMETER] PROPERTY",
            "The parameter or formula to move, and the property to predict. PARAMETER=LOW:HIGH"
            " sets the range.",
        ),
    ],
    grade: Annotated[
        str | None, option("--grade GRADE", "Start from this grade's typical heat.")
    ] = None,
    heat: Annotated[
        str | None, option("--heat HEAT", "Start from this heat, sample or 'row N'.")
    ] = None,
    require: RequireOption = None,
    second: Annotated[
        str | None, option("--and PARAMETER", "Move this one too, for a contour map.")
    ] = None,
    start: Annotated[
        str | None, option("--from HEAT", "Move all parameters, from this heat, sample or 'row N'.")
    ] = None,
    end: Annotated[
        str | None, option("--to HEAT", "The heat, sample or row where --from ends.")
    ] = None,
    points: Annotated[
        int | None,
        option(
            "--points N",
            "How many curves, each around another past heat.",
            default="5, or the chosen grade or heat alone",
        ),
    ] = None,
    seed: requests.Seed = None,
    path: FigureOption = None,
    model: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show how a property moves with one parameter, with two, or from heat to heat.

    platctl sweep C HB -o carbon.png
    platctl sweep V=0.1:0.2 Rm --grade 51CrV4
    platctl sweep V Rm --and Cr --heat H100002
    platctl sweep Rm --from H100002 --to H100003
    """
    is_line = start is not None or end is not None
    steel = given(grade=grade, heat=heat)
    well_formed = None not in (start, end) and second is None and not steel if is_line else True
    if not well_formed or len(names) != 2 - is_line:
        raise conflict(
            "Those names and options make no sweep.",
            "Give `sweep PARAMETER PROPERTY`, `sweep PARAMETER PROPERTY --and PARAMETER`"
            " or `sweep PROPERTY --from HEAT --to HEAT`.",
        )
    if points is not None and (is_line or second is not None):
        raise conflict("--points is for the curves of one parameter.", "Leave it out.")

    store = store_of(context)
    if path:
        path = platctl.figure_path(store, path)
    opened, asked = model_of(store, model, dimension, condition, grade), given(require=require)
    with output.progress() as progress:
        if start is not None and end is not None:
            found = platctl.sweep_line(store, opened, start, end, names[0], **asked)
        elif second is not None:
            asked |= steel | {"progress": progress}
            found = platctl.sweep_map(store, opened, names[0], second, names[1], **asked)
        else:
            asked |= steel | given(points=points, seed=seed)
            found = platctl.sweep(store, opened, names[0], names[1], progress=progress, **asked)
        run_id = platctl.save_sweep(store, opened, found, progress)
    for note in found.notes:
        output.warn(note)
    if path:
        influence_views.note_figure(path, platctl.draw_sweep(store, opened, found, path))
    units = dict.fromkeys(("predicted", "low", "high", "minimum", "maximum"), found.output.unit)
    units |= dict(zip(("value", "second_value"), (each.unit for each in found.moved), strict=False))
    output.fact("Stored as run", run_id)
    output.answer(found.curves, form, units=units)
    if form != Format.TABLE:
        return
    sweep_views.print_sweep(found, opened.record.simulated)
    output.say(f"Stored as run {run_id}. --format csv gives every point, with its 90% interval.")
