"""`platctl review`"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import (
    WHICH_STEEL,
    ConditionFilter,
    DimensionFilter,
    FormatOption,
    GradeFilter,
    ModelOption,
    UntilFilter,
    day_option,
    given,
    option,
    store_of,
)
from platctl_cli.output import Format
from platctl_cli.views import decision_views

app = typer.Typer()

_MEANINGS = {
    "stake": "the fraction of the steel that fails, or would fail, because of it; without limits,"
    " a small figure that only ranks it",
    "size": "a level's shift in the unit, or the factor by which a scatter grew",
    "p_value": "the chance that this quantity alone would have shown such a change by itself",
}


@app.command()
def review(
    context: typer.Context,
    path: Annotated[Path, option("-o --output FILE.html", "Where to write it.")] = Path(
        "review.html"
    ),
    since: Annotated[
        datetime | None,
        day_option(
            "--since",
            "The first day of casting. By default the period is the newest week that has results,"
            " made longer until it has those of 20 heats.",
            WHICH_STEEL,
        ),
    ] = None,
    until: UntilFilter = None,
    grade: GradeFilter = None,
    dimension: DimensionFilter = None,
    condition: ConditionFilter = None,
    model: ModelOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Write the weekly quality review as one offline page, and print its findings.

    It screens every grade, property and parameter for changes, failures and weak capability, and
    opens with at most five findings. It needs no model.

    platctl review -o monday.html
    """
    store = store_of(context)
    steel = given(grade=grade, dimension=dimension, condition=condition, since=since, until=until)
    with output.progress() as progress:
        found = platctl.review(store, path, model=model, **steel, progress=progress)
    output.say(found.title + " (simulated data)" * found.simulated, "bold", form=form)
    output.say(found.headline, form=form)
    output.answer(output.with_messages(found.rows, "next_step"), form, meanings=_MEANINGS)
    output.fact("Model", "; ".join(map(str, found.models)))
    output.beside("Heats by grade", found.grades)
    output.beside("Beyond a limit", found.failures)
    output.beside("Capability", found.capability.rows)
    if form == Format.TABLE:
        _print_findings(found)
    for check in found.adopted:
        output.say(f"{check.title}: {check.headline}", form=form)
    for text in (*found.unjudged, *found.notes):
        output.relay(text, form=form)
    output.say(f"Wrote the review to {path}. Open it in a browser.", form=form)
    decision_views.print_receipt(found.receipt)


def _print_findings(found: "platctl.Review") -> None:
    for rank, finding in enumerate(found.findings, 1):
        output.say()
        output.say(f"{rank}. {finding.title}", "bold red" if finding.is_change else "bold")
        output.say(f"  {' '.join(finding.details)}")
        output.relay(f"  Next: {finding.next_step}")
    output.say()
    if found.further:
        output.say(f"The page lists {len(found.further)} more, with less at stake.")
