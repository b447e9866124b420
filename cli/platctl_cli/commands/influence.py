"""`platctl influence` and `platctl sweep`"""

from typing import Annotated

import typer

from platctl_cli import influence_views, model_views, output, requests
from platctl_cli.options import DimensionOption, FormatOption, ModelOption, model_of, store_of
from platctl_cli.output import Format

app = typer.Typer()


@app.command(rich_help_panel="Answers")
def influence(
    context: typer.Context,
    wanted: ModelOption = None,
    dimension: DimensionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Rank the parameters by how far each moves each property, and store the ranking."""
    from platctl.api.influence import influence

    store = store_of(context)
    model = model_of(store, wanted, dimension)
    with output.progress() as progress:
        ranking = influence(store, model, progress=progress)
    if form != Format.TABLE:
        output.table(ranking, form)
        return
    output.table(ranking["property", "rank", "parameter", "step", "value", "unit"])
    influence_views.print_top_three(ranking, model.record.simulated)


@app.command(rich_help_panel="Answers")
def sweep(
    context: typer.Context,
    parameter: str,
    result: Annotated[str, typer.Argument(metavar="PROPERTY")],
    points: Annotated[int, typer.Option(min=1, max=50, help="How many training points.")] = 5,
    seed: requests.Seed = 0,
    wanted: ModelOption = None,
    dimension: DimensionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Move one parameter over its range around random training points, as in Figure 5."""
    from platctl.api.influence import sweep

    store = store_of(context)
    model = model_of(store, wanted, dimension)
    with output.progress() as progress:
        found = sweep(store, model, parameter, result, points=points, seed=seed, progress=progress)
    if form != Format.TABLE:
        output.table(found.curves, form)
        return
    curves = found.curves.partition_by("point")
    values = curves[0]["value" if curves[0]["text_value"][0] is None else "text_value"]
    every = 10 if len(values) > 50 else 1
    names = [
        f"heat {c['heat'][0]}" if c["heat"][0] else f"sample {c['sample_id'][0]}" for c in curves
    ]
    table = list(zip(values, *(curve["predicted"] for curve in curves), strict=True))[::every]
    title = model_views.heading(
        f"{found.property} against {found.parameter}", model.record.simulated
    )
    output.rows([found.parameter, *names], table, title=title)
    output.say(f"Stored as run {found.run_id}. --format csv gives every point, with its 90% band.")
