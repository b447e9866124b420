"""`platctl influence`"""

from enum import StrEnum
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
    given,
    model_of,
    option,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import influence_views

app = typer.Typer()


class Method(StrEnum):
    SWING = "swing"
    SOBOL = "sobol"
    OBSERVED = "observed"
    FAILURES = "failures"


@app.command()
def influence(
    context: typer.Context,
    method: Annotated[
        Method | None,
        option(
            "--method",
            "What is measured. swing: how far the property moves as a parameter goes over its"
            " range. sobol: the parameter's share of the property's variance. observed: how much"
            " worse the predictions get when its values are shuffled among heats. failures: how far"
            " it moves the chance of missing a limit.",
            default="swing",
        ),
    ] = None,
    require: RequireOption = None,
    seed: requests.Seed = None,
    path: FigureOption = None,
    model: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Rank the parameters by their influence on each property.

    platctl influence
    platctl influence --method observed -o influence.png
    platctl influence --method failures --require "A>=12"
    """
    store = store_of(context)
    if path:
        path = platctl.figure_path(store, path)
    opened = model_of(store, model, dimension, condition)
    with output.progress() as progress:
        ranking = platctl.influence(
            store,
            opened,
            progress=progress,
            **given(method=method and method.value, require=require, seed=seed),
        )
    if path:
        influence_views.note_figure(path, platctl.draw_influence(store, opened, ranking, path))
    shares = ("value", "low", "high") if method in (Method.SOBOL, Method.FAILURES) else ()
    output.answer(output.with_messages(ranking, "note"), form, shares=shares)
    if form != Format.TABLE:
        influence_views.print_notes(ranking, form)
    else:
        influence_views.print_ranking(ranking, opened.record.simulated)
    for finding in platctl.trial_verdicts(store, opened)["finding"]:
        output.say(finding, "yellow", form=form)
