"""--save, which every command that prints a table gets without declaring it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import typer

import platctl
from platctl_cli import output
from platctl_cli.kept import KEPT, Kept
from platctl_cli.options import FOUND_SOMETHING, conflict, option
from platctl_cli.wording import joined

TYPED = "typed"  # in a context's `meta`: the program's arguments
_NAME = "workbook"


def offer(command: Any) -> None:
    """Give --save to the command, and to those below it, that have --format."""
    names = [parameter.name for parameter in command.params]
    if "form" in names:
        command.params.insert(names.index("form") + 1, _option())
    for each in getattr(command, "commands", {}).values():
        offer(each)


@cache
def _option() -> Any:
    text = "Also save the table as an Excel workbook, at full precision."

    def declared(workbook: Annotated[Path | None, option("--save FILE.xlsx", text)] = None) -> None:
        pass

    holder = typer.Typer(add_completion=False, rich_markup_mode=None)
    holder.command()(declared)
    return typer.main.get_command(holder).params[0]


@contextmanager
def if_asked(context: Any) -> Iterator[None]:
    """Around a command's work. The path is checked before it, and the workbook written after."""
    if (typed := context.params.pop(_NAME, None)) is None:
        yield
        return
    if below := getattr(context, "_protected_args", None):
        raise conflict(f"--save stands before {below[0]}.", "Put it at the end.")
    inputs = [
        str(context.params[each.name])
        for each in context.command.params
        if each.param_type_name == "argument" and each.metavar == "FILE"
    ]
    path, kept = platctl.workbook_path(context.obj, typed, inputs), Kept()
    token, found = KEPT.set(kept), None
    try:
        yield
    except typer.Exit as ending:
        if ending.exit_code != FOUND_SOMETHING:
            raise
        found = ending
    finally:
        KEPT.reset(token)
    _save(context, kept, path)
    if found:
        raise found


def _save(context: Any, kept: Kept, path: Path) -> None:
    if kept.answer is None:
        raise conflict(f"There is no table to save in {path}.", "Leave out --save.")
    title = context.command_path.partition(" ")[2].capitalize()
    sheets = [replace(kept.answer, name=kept.answer.name or title), *kept.beside]
    store = None
    with suppress(platctl.PlatctlError):  # a dry run needs none
        store = platctl.open_store(context.obj)
    command = joined(["platctl", *map(platctl.masked, context.meta[TYPED])])
    with output.progress() as progress:
        platctl.save_workbook(
            [*sheets],
            path,
            store,
            facts={"Command": command} | kept.facts,
            notes=kept.notes,
            progress=progress,
        )
    output.note(f"Saved the workbook {path}.")
