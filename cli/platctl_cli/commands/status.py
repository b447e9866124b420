"""`platctl status`."""

from typing import Annotated

import typer

import platctl
from platctl import listing
from platctl_cli import output
from platctl_cli.options import FormatOption, store_of
from platctl_cli.output import Format

app = typer.Typer()


@app.command()
def status(
    context: typer.Context,
    quick: Annotated[
        bool,
        typer.Option(
            "--quick", help="In a large store, count the values of the newest heats alone."
        ),
    ] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show what is stored for each process step, and what is missing.

    platctl status
    """
    store = store_of(context)
    with output.progress() as progress:
        progress("Counting" + " every value (--quick counts the newest)" * (not quick), 0, None)
        found = platctl.store_status(store, quick)
    output.say(
        f"{store.label}{' (simulated data)' * found.simulated}: {found.heats:,} heats,"
        f" {found.billets:,} billets, {found.samples:,} samples",
        "bold",
        form=form,
    )
    if found.counted:
        heats, samples = found.counted
        output.say(
            f"The counts below are of the newest {heats:,} heats and {samples:,} samples.",
            form=form,
        )
    output.say(form=form)
    output.answer(found.coverage, form)
    output.beside("Sources", found.sources)
    if form == Format.TABLE:
        output.table(found.coverage, title="Heats and samples that have values, by step")
    if form == Format.TABLE and found.sources.height:
        output.say()
        sources = output.without_blank_columns(found.sources)
        output.table(sources, title="Newest load of each source (times in UTC)")
        output.legend(*sources.columns)
    output.say(form=form)
    for problem, title in (
        ("sample without process data", "Samples with no process data"),
        ("heat without chemistry", "Heats with no chemistry"),
    ):
        rows = found.orphans.filter(problem=problem)["heat", "sample"].rows()
        names = [name for row in rows if (name := "/".join(filter(None, row)))]
        examples = f" ({listing(names, 5)})" if names else ""
        output.say(f"{title}: {len(rows):,}{examples}", form=form)
    if found.orphans.height:
        output.say("`platctl sql orphans` lists them all.", form=form)
