"""`platctl loads`: list, show and undo."""

from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import FormatOption, argument, store_of
from platctl_cli.output import Format
from platctl_cli.views import load_views

app = typer.Typer()

LoadId = Annotated[int, argument("ID", "A load, as `platctl loads` lists it.")]
_BRIEF = ["read", "new", "corrected", "unchanged", "rejected", "skipped", "removed"]


@app.callback(invoke_without_command=True)
def overview(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """List what each ingest loaded, show one load, or undo one.

    platctl loads
    """
    if context.invoked_subcommand:
        return

    frame = platctl.list_loads(store_of(context))
    output.answer(frame, form)
    if form != Format.TABLE:
        return
    frame = frame.rename({"created_at": "time (UTC)"} | {f"values_{n}": n for n in _BRIEF})
    marks = [name for name in ("simulated", "undone_by", "author") if frame[name].max()]
    output.table(frame.select("id", "time (UTC)", "source", *_BRIEF, *marks))
    if len(frame):
        output.legend("rejected", "skipped")


@app.command()
def show(context: typer.Context, load_id: LoadId, form: FormatOption = Format.TABLE) -> None:
    """Show a load's counts, the values that it replaced, lost rows, and every rejected cell.

    platctl loads show 9
    """
    report = platctl.show_load(store_of(context), load_id)
    load_views.summary(report, form)
    output.answer(rejected := output.with_messages(report.rejections, "reason"), form, "Rejected")
    output.beside("Replaced", report.corrections)
    output.beside("Lost", report.lost)
    if form == Format.TABLE:
        load_views.corrections(report.corrections)
        load_views.lost_rows(report.lost)
        if len(rejected):
            output.table(rejected, title="Rejected")


@app.command()
def undo(context: typer.Context, load_id: LoadId) -> None:
    """Reverse a load. Its values go to the history, and those that it replaced come back.

    platctl loads undo 9
    """
    report = platctl.undo_load(store_of(context), load_id)
    output.say(f"Load {report.id}, {report.source}{' (simulated)' * report.simulated}", "bold")
    for note in report.notes:
        output.relay(f"  {note}")
