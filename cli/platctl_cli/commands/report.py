"""`platctl report`"""

from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import (
    ConditionOption,
    DimensionOption,
    ModelOption,
    given,
    model_of,
    option,
    store_of,
)
from platctl_cli.views import model_views

app = typer.Typer()


@app.command()
def report(
    context: typer.Context,
    path: Annotated[
        Path | None, option("-o --output FILE.html", "Where to write it.", default="report.html")
    ] = None,
    model: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
) -> None:
    """Write a model's accuracy, influences and what-if curves as one offline page.

    platctl report -o springs.html
    """
    store = store_of(context)
    opened = model_of(store, model, dimension, condition)
    with output.progress() as progress:
        path = platctl.write_report(store, opened, progress=progress, **given(path=path))
    written = model_views.heading(f"Wrote the report to {path}", opened.record.simulated)
    output.say(f"{written}. Open it in a browser.")
