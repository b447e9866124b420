"""How a proposal, and what came of it, read in the terminal."""

from typing import TYPE_CHECKING

import platctl
from platctl_cli import output
from platctl_cli.output import Format
from platctl_cli.views import model_views

if TYPE_CHECKING:
    import polars as pl


def print_list(rows: "pl.DataFrame", simulated: bool) -> None:
    if rows.is_empty():
        output.say("There are no proposals yet. `platctl optimize` searches for some.")
        return
    shown = output.without_blank_columns(rows.drop("created_at", "adoption_id"))
    columns = shown.rename({"run_id": "run", "model_id": "model"}).to_dict(as_series=False)
    for name in columns.keys() & {"chance", "present_chance"}:
        columns[name] = [f"{platctl.percent(each):>{len(name)}}" for each in columns[name]]
    title = model_views.heading("Proposals, the newest search first", simulated)
    output.rows(list(columns), zip(*columns.values(), strict=True), title=title, together=2)


def print_sheet(sheet: "platctl.ProposalSheet", form: Format) -> None:
    output.say(model_views.heading(sheet.title, sheet.simulated), "bold", form=form)
    output.say(sheet.change, form=form)
    for text in sheet.objections:
        output.relay(text, "bold red", form=form)
    for title, lines in (
        ("The saving", sheet.money),
        ("The risk", sheet.risk),
        ("The evidence", sheet.evidence),
        ("What is not known", sheet.unknowns),
        ("The trial to run first", sheet.trial),
    ):
        if lines:
            output.say(f"\n{title}", "bold", form=form)
        for text in lines:
            output.relay(f"  {text}", form=form)
        if form == Format.TABLE and lines is sheet.risk:
            _print_results(sheet.results)
        if form == Format.TABLE and lines is sheet.evidence and len(sheet.nearest):
            output.say()
            nearest = output.without_blank_columns(sheet.nearest)
            output.table(nearest, title="The nearest real heats, as measured")
    output.say(form=form)


def _print_results(results: "pl.DataFrame") -> None:
    cells = (
        (
            *(row["property"], row["unit"], platctl.limit_range(row["minimum"], row["maximum"])),
            *(row["now"], output.interval(row["predicted"], row["low"], row["high"])),
            platctl.percent(row["chance"]),
        )
        for row in results.to_dicts()
    )
    output.say()
    output.rows(["property", "unit", "limit", "now", "after (90% interval)", "chance"], cells)


def print_check(found: "platctl.ProposalCheck", form: Format) -> None:
    output.say(model_views.heading(found.title, found.simulated), "bold", form=form)
    for text in found.findings:
        output.say(text, form=form)
    if form == Format.TABLE and len(table := found.table):
        output.say()
        output.table(table)
        output.say()
    for note in found.notes:
        output.relay(note, form=form)
