"""`platctl chart`"""

from datetime import datetime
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
    ModelOption,
    SinceFilter,
    UntilFilter,
    argument,
    day_option,
    given,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import decision_views, influence_views

app = typer.Typer()
_REFERENCE = "Where the limits come from"
_MOST_ROWS = 12


@app.command()
def chart(
    context: typer.Context,
    name: Annotated[str, argument("NAME", 'A property, a parameter, or a formula like "Mn / S".')],
    grade: GradeFilter = None,
    dimension: DimensionFilter = None,
    condition: ConditionFilter = None,
    since: SinceFilter = None,
    until: UntilFilter = None,
    reference_since: Annotated[
        datetime | None,
        day_option("--reference-since", "The first day of those heats.", _REFERENCE),
    ] = None,
    reference_until: Annotated[
        datetime | None, day_option("--reference-until", "Their last day.", _REFERENCE)
    ] = None,
    model: ModelOption = None,
    path: FigureOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Draw control charts by heat, and find the date of a step.

    The limits come from the heats before --since, else from the earlier half. It needs no model.
    With one, it says whether the inputs changed or something unrecorded. With csv or json, there
    is a row for each heat.

    platctl chart Rm -o Rm.png
    platctl chart CEV --grade 51CrV4
    """
    store = store_of(context)
    if path:
        path = platctl.figure_path(store, path)
    steel = given(grade=grade, dimension=dimension, condition=condition, since=since, until=until)
    asked = given(reference_since=reference_since, reference_until=reference_until, model=model)
    with output.progress() as progress:
        found = platctl.chart(store, name, **steel, **asked, progress=progress)
    for at, finding in enumerate(found.findings):
        first = "Simulated data. " * (found.simulated and not at)
        output.relay(first + finding, "" if at else "bold", form=form)
    output.answer(found.rows, form, units=found.units)
    output.beside("Steps", found.steps, units=found.units)
    output.beside("Limits", found.limits, units=found.units)
    output.fact("Model", "; ".join(map(str, found.models)))
    if form == Format.TABLE:
        _print_limits(found)
        _print_signals(found)
        output.say()
    for note in found.notes:
        output.relay(note, form=form)
    if path:
        influence_views.note_figure(path, platctl.draw_chart(store, found, path))
    decision_views.print_receipt(found.receipt)


def _print_limits(found: "platctl.ControlChart") -> None:
    limits = found.limits.head(_MOST_ROWS)
    figures = (map(found.figure, limits[name]) for name in ("centre", "low", "high"))
    output.say()
    output.rows(
        ["grade", "dimension", "heats", "centre", "low", "high", "signals"],
        zip(*limits["grade", "dimension", "heats"], *figures, limits["signals"], strict=True),
        title=f"Control limits of {found.label}{_some(len(found.limits), 'the first')}",
    )


def _print_signals(found: "platctl.ControlChart") -> None:
    if not len(signals := found.signals):
        return
    output.say()
    output.rows(
        ["heat", "day", "grade", "value", "limits", "model's error", "outside", "put down to"],
        (
            (
                row["heat"],
                row["time"] and row["time"].date(),
                row["grade"],
                (row["bound"] or "") + found.figure(row["value"]),
                " to ".join(filter(None, map(found.figure, (row["low"], row["high"])))),
                found.figure(row["error"], "+"),
                row["outside"] if found.models else None,
                row["why"],
            )
            for row in signals.head(_MOST_ROWS).to_dicts()
        ),
        title=f"Heats that signal{_some(len(signals), 'the newest')}",
    )


def _some(count: int, which: str) -> str:
    return f": {which} {_MOST_ROWS} of {count:,}" * (count > _MOST_ROWS)
