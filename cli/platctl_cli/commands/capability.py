"""`platctl capability`"""

from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import (
    ConditionFilter,
    DimensionFilter,
    FigureOption,
    FormatOption,
    GradeFilter,
    RequireOption,
    SinceFilter,
    UntilFilter,
    given,
    option,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import capability_views, decision_views, influence_views

app = typer.Typer()


@app.command()
def capability(
    context: typer.Context,
    properties: Annotated[
        list[str] | None,
        option(
            "--property NAME",
            "Only this property, element or formula.",
            default="all properties, and the limited elements",
        ),
    ] = None,
    require: RequireOption = None,
    grade: GradeFilter = None,
    dimension: DimensionFilter = None,
    condition: ConditionFilter = None,
    since: SinceFilter = None,
    until: UntilFilter = None,
    path: FigureOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show how far each grade keeps from its limits, worst first.

    Each row has Ppk with its 90% interval, Cpk, the failures seen and expected, and the
    characteristic value. It needs no model. The figure has the histograms of the six worst rows.

    platctl capability
    platctl capability --grade 51CrV4 --property Rm --require "Rm>=1100" -o Rm.png
    """
    store = store_of(context)
    if path:
        path = platctl.figure_path(store, path)
    steel = given(grade=grade, dimension=dimension, condition=condition, since=since, until=until)
    asked = given(properties=properties, require=require)
    with output.progress() as progress:
        found = platctl.capability(store, **asked, **steel, progress=progress)
    output.say("Simulated data. " * found.simulated + found.summary, "bold", form=form)
    output.fact("Scope", found.scope)
    output.answer(found.rows, form)
    if form == Format.TABLE:
        capability_views.print_capability(found)
    for note in found.notes:
        output.relay(note, form=form)
    if path:
        influence_views.note_figure(path, platctl.draw_capability(store, found, path))
    decision_views.print_receipt(found.receipt)
