"""`platctl variance`"""

from enum import StrEnum
from typing import Annotated, Any

import typer

import platctl
from platctl_cli import options, output
from platctl_cli.options import argument, given, option, store_of
from platctl_cli.output import Format
from platctl_cli.views import decision_views, influence_views, variance_views


class By(StrEnum):
    SOURCE = "source"
    STEP = "step"
    PARAMETER = "parameter"


app = typer.Typer()


@app.command()
def variance(
    context: typer.Context,
    property: Annotated[str, argument("PROPERTY", "A property that the lab measures.")],
    by: Annotated[
        By | None,
        option("--by", "Only this table. Steps and parameters need a model.", default="source"),
    ] = None,
    require: options.RequireOption = None,
    path: options.FigureOption = None,
    grade: options.GradeFilter = None,
    dimension: options.DimensionFilter = None,
    condition: options.ConditionFilter = None,
    since: options.SinceFilter = None,
    until: options.UntilFilter = None,
    model: options.ModelOption = None,
    form: options.FormatOption = Format.TABLE,
) -> None:
    """Show where a property's scatter comes from: grades, periods, heats or the test.

    That needs no model. With one, it also shows how much each process step explains, and what
    halving an input's scatter would do to the failures.

    platctl variance Rm
    platctl variance A --grade 51CrV4 --by parameter -o scatter.png
    """
    store = store_of(context)
    if path:
        path = platctl.figure_path(store, path)
    asked = given(grade=grade, dimension=dimension, condition=condition, require=require)
    asked |= given(since=since and since.date(), until=until and until.date(), model=model)
    with output.progress() as progress:
        found = platctl.variance(store, property, progress=progress, **asked)
    tables = {By.SOURCE: found.rows, By.STEP: found.steps, By.PARAMETER: found.parameters}
    units = dict.fromkeys(("sd", "sd_low", "sd_high", "halved_sd"), found.unit)
    labels: dict[str, Any] = {"units": units}
    labels["meanings"] = {"scatter": "the parameter's own standard deviation"}
    output.fact("Model", platctl.listing(found.model_ids))
    for name, table in tables.items():
        if name == (by or By.SOURCE):
            output.answer(table, form, f"By {name}", **labels)
        else:
            output.beside(f"By {name}", table, **labels)
    variance_views.print_variance(found, [by] if by else list(By), form)
    if path:
        influence_views.note_figure(path, platctl.draw_variance(store, found, path))
    decision_views.print_receipt(found.receipt)
