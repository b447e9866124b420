"""`platctl window`"""

from pathlib import Path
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
from platctl_cli.views import decision_views, window_views

app = typer.Typer()

_SHARES = ("chance", "mean_chance", "lands_inside", "lands_in_window", "aim_chance")


@app.command()
def window(
    context: typer.Context,
    grade: Annotated[
        str | None,
        option(
            "--grade GRADE",
            "The grade, whose other inputs scatter as usual.",
            default="the only grade, or the commonest steel where there are no grades",
        ),
    ] = None,
    vary: Annotated[
        list[str] | None,
        option("--vary NAME[=LOW:HIGH]", "A parameter to give a range, and where that may lie."),
    ] = None,
    confidence: Annotated[
        float | None,
        option(
            "--confidence CHANCE",
            "The least chance, anywhere in the window, that a lab test meets every limit.",
            default="0.9",
        ),
    ] = None,
    require: RequireOption = None,
    constraints: ConstraintOption = None,
    scatter: ScatterOption = None,
    as_given: Annotated[
        bool, option("--as-given", "Judge the ranges of --vary as they are, and search for none.")
    ] = False,
    path: Annotated[
        Path | None, option("-o --output FILE.html", "Also write a one-page card to print.")
    ] = None,
    heat: Annotated[
        str | None, option("--heat HEAT", "In place of a grade: the heats made like this one.")
    ] = None,
    sample: Annotated[str | None, option("--sample NAME", "The same, for a stored sample.")] = None,
    row: RowOption = None,
    file: FileOption = None,
    model: ModelOption = None,
    dimension: DimensionOption = None,
    condition: ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Find the widest ranges in which every heat is likely to pass.

    platctl window --grade 51CrV4 --vary V --vary Cr -o card.html
    platctl window --grade 51CrV4 --vary V=0.15:0.22 --as-given
    """
    steel = given(grade=grade, heat=heat, sample=sample, row=row, file=file)
    with output.progress() as progress:
        found = platctl.window(
            store_of(context),
            path,
            vary=vary or (),
            require=require or (),
            constraints=constraints or (),
            scatter=assignments(context, "scatter", "V=0.005"),
            as_given=as_given,
            progress=progress,
            **steel,
            **given(confidence=confidence, model=model, dimension=dimension, condition=condition),
        )
    output.note(f"Using model {found.model}.")
    output.fact("Window for", found.steel)
    output.answer(found.rows, form, "Window", shares=_SHARES)
    output.beside("Past heats", found.record, shares=("share", "passed", "low", "high"))
    if form == Format.TABLE:
        window_views.print_window(found)
    for line in (*found.summary, f"Limits: {found.limits}."):
        output.say(line, form=form)
    if found.shortfalls:
        output.warn(f"This window is not fit for use. {' '.join(found.shortfalls)}")
    for warning in found.warnings:
        output.warn(warning)
    for note in found.notes:
        output.note(note)
    if path:
        output.say(f"Wrote the card to {path}. Open it in a browser to print it.", form=form)
    decision_views.print_receipt(found.receipt)
