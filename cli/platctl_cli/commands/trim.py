"""`platctl trim`"""

from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import (
    ConditionOption,
    DimensionOption,
    FormatOption,
    ModelOption,
    RequireOption,
    assignments,
    given,
    option,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import decision_views, model_views

app = typer.Typer()


@app.command()
def trim(
    context: typer.Context,
    tonnes: Annotated[float, option("--tonnes WEIGHT", "The weight of the melt.")],
    heat: Annotated[str | None, option("--heat HEAT", "The heat in the ladle.")] = None,
    changes: Annotated[
        list[str] | None,
        option(
            "--set NAME=VALUE",
            "An element's analysis in mass %, or a later step's value that is already decided.",
            default="the heat's stored analysis",
        ),
    ] = None,
    grade: Annotated[
        str | None, option("--grade GRADE", "The grade to make.", default="the heat's own")
    ] = None,
    require: RequireOption = None,
    confidence: Annotated[
        float | None,
        option(
            "--confidence CHANCE",
            "The least chance that a lab test of the trimmed heat meets every limit.",
            default="0.9",
        ),
    ] = None,
    model: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Find the cheapest ladle additions, in kg, that bring a heat within its limits.

    platctl trim --heat H100740 --set C=0.45 --tonnes 50
    """
    with output.progress() as progress:
        found = platctl.trim(
            store_of(context),
            tonnes=tonnes,
            heat=heat,
            changes=assignments(context, "changes", "C=0.45"),
            grade=grade,
            require=require or (),
            model=model,
            dimension=dimension,
            condition=condition,
            progress=progress,
            **given(confidence=confidence),
        )
    if found.model:
        output.note(f"Using model {found.model}.")
    output.answer(found.rows, form, "Additions")
    output.beside("Analysis", found.analysis)
    output.beside("Properties", found.properties)
    steel = [found.heat and f"heat {found.heat}", f"{found.tonnes:g} t", found.grade]
    title = f"Trim for {', '.join(filter(None, steel))}"
    output.say(model_views.heading(title, found.simulated), "bold", form=form)
    output.say(found.headline, form=form)
    if form == Format.TABLE:
        _print_tables(found)
    for note in found.notes:
        output.note(note)
    decision_views.print_receipt(found.receipt)


def _print_tables(found: "platctl.Trim") -> None:
    # Weights are shown in full, since the limits hold for exactly these.
    if added := [row for row in found.rows.rows() if row[1]]:
        places = max(2, *(len(f"{kg:f}".rstrip("0").partition(".")[2]) for _, kg, *_ in added))
        cells = [(name, f"{kg:9.{places}f}", f"{cost:9.2f}") for name, kg, cost, _ in added]
        output.say()
        output.rows(("addition", f"{'kg':>9}", f"{'cost':>9}"), cells)
    if len(found.analysis):
        output.say()
        output.rows(
            ("analysis", "unit", "before", "after", "minimum", "maximum"),
            found.analysis.drop("typed").rows(),
        )
    rows = [
        (
            *(row[name] for name in ("property", "unit", "present")),
            output.interval(row["predicted"], row["low"], row["high"]),
            *(row[name] for name in ("minimum", "maximum")),
            *(platctl.percent(row[name]) for name in ("present_chance", "chance")),
        )
        for row in found.properties.to_dicts()
    ]
    if rows:
        output.say()
        figures = "before", "after (90% interval)", "minimum", "maximum"
        output.rows(("property", "unit", *figures, "chance before", "chance after"), rows)
