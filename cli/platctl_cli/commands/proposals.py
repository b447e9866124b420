"""`platctl proposals`: list, show, adopt, check and end."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import AuthorOption, FormatOption, argument, day_option, option, store_of
from platctl_cli.output import Format
from platctl_cli.views import decision_views, proposal_views

app = typer.Typer()

RunArgument = Annotated[int, argument("RUN", "The number under which `optimize` stored it.")]
RankOption = Annotated[int, option("--rank N", "Which of that search's proposals.")]
AdoptedRank = Annotated[
    int | None,
    option("--rank N", "Which of that search's proposals.", default="the one adopted last"),
]
TonnageOption = Annotated[
    float | None, option("--tonnage --tonnes TONNES", "How much of this steel is made in a year.")
]
ReasonOption = Annotated[str | None, option("--reason TEXT", "Why, for the record.")]


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    searches: Annotated[int, option("--searches N", "List so many of the newest searches.")] = 20,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the stored proposals; sign, adopt and check one.

    platctl proposals
    """
    if context.invoked_subcommand:
        return
    store = store_of(context)
    rows = platctl.list_proposals(store, searches)
    output.answer(rows, form)
    if form == Format.TABLE:
        proposal_views.print_list(rows, platctl.holds_simulated_data(store))


@app.command()
def show(
    context: typer.Context,
    run_id: RunArgument,
    path: Annotated[
        Path | None, option("-o --output FILE.html", "Also write it as one page to print.")
    ] = None,
    rank: RankOption = 1,
    tonnage: TonnageOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Set out one proposal for those who must sign it.

    It gives the change, the saving, the risk now and after, the evidence, what is not known, and
    the trial to run first.

    platctl proposals show 5 --tonnage 20000 -o proposal.html
    """
    with output.progress() as progress:
        sheet = platctl.show_proposal(
            store_of(context), run_id, path, rank=rank, tonnage=tonnage, progress=progress
        )
    output.answer(sheet.rows, form, "Change")
    output.beside("Results", sheet.results)
    output.beside("Nearest heats", sheet.nearest)
    proposal_views.print_sheet(sheet, form)
    if path:
        output.say(f"Wrote the page to {path}. Open it in a browser, and print it.", form=form)
    decision_views.print_receipt(sheet.receipt)


@app.command()
def adopt(
    context: typer.Context,
    run_id: RunArgument,
    rank: Annotated[
        int | None, option("--rank N", "Which of that search's proposals.", default="1")
    ] = None,
    since: Annotated[
        datetime | None,
        day_option("--since", "The first day of casting to the new aims. By default it is today."),
    ] = None,
    tonnage: TonnageOption = None,
    reason: ReasonOption = None,
    author: AuthorOption = None,
) -> None:
    """Record who made a proposal the practice, and from when.

    To correct the rank, the day or the tonnage, adopt it again with that alone.

    platctl proposals adopt 5 --rank 1 --since 2026-02-01
    """
    with output.progress() as progress:
        adopted = platctl.adopt_proposal(
            store_of(context),
            run_id,
            rank=rank,
            since=since,
            tonnage=tonnage,
            author=author,
            reason=reason,
            progress=progress,
        )
    _print_record(adopted, context)
    output.say(f"`platctl proposals check {run_id}` and the weekly review tell what comes of it.")


@app.command()
def check(
    context: typer.Context,
    run_id: RunArgument,
    rank: AdoptedRank = None,
    until: Annotated[
        datetime | None, day_option("--until", "The last day of casting that counts.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Say whether the plant followed an adopted proposal, and what it saved.

    The saving and the pass rate that came stand with 90% intervals beside those promised.

    platctl proposals check 5
    """
    with output.progress() as progress:
        found = platctl.check_proposal(
            store_of(context), run_id, rank=rank, until=until, progress=progress
        )
    output.answer(found.rows, form, "Check")
    proposal_views.print_check(found, form)
    decision_views.print_receipt(found.receipt)


@app.command()
def end(
    context: typer.Context,
    run_id: RunArgument,
    rank: AdoptedRank = None,
    until: Annotated[
        datetime | None,
        day_option("--until", "The last day of casting to its aims. By default it is today."),
    ] = None,
    reason: ReasonOption = None,
    author: AuthorOption = None,
) -> None:
    """Record that an adopted proposal is no longer the practice.

    A day before its first withdraws the adoption.

    platctl proposals end 5 --until 2026-06-30 --reason "vanadium is cheap again"
    """
    with output.progress() as progress:
        ended = platctl.end_proposal(
            store_of(context),
            run_id,
            rank=rank,
            until=until,
            author=author,
            reason=reason,
            progress=progress,
        )
    _print_record(ended, context)


def _print_record(adopted: "platctl.Adopted", context: typer.Context) -> None:
    is_simulated = platctl.holds_simulated_data(store_of(context))
    output.say(adopted.text + " The data are simulated." * is_simulated)
    for warning in adopted.warnings:
        output.warn(warning)
    for note in adopted.notes:
        output.note(note)
