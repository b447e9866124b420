"""`platctl tokens`: list, add and revoke."""

from enum import StrEnum
from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import FormatOption, argument, option, store_made_if_missing, store_of
from platctl_cli.output import Format

app = typer.Typer()


class Role(StrEnum):
    PREDICT = "predict"
    READ = "read"
    WRITE = "write"


@app.callback(invoke_without_command=True)
def overview(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """List who may use the server, add a token, or revoke one.

    platctl tokens
    """
    if context.invoked_subcommand:
        return

    frame = platctl.list_tokens(store_of(context))
    output.answer(frame, form)
    if form != Format.TABLE:
        return
    if frame.is_empty():
        output.say("There are no tokens. Make one with `platctl tokens add NAME --role read`.")
    else:
        frame = frame.rename({"created_at": "made (UTC)", "revoked_at": "revoked (UTC)"})
        output.table(output.without_blank_columns(frame))


@app.command()
def add(
    context: typer.Context,
    name: Annotated[str, argument("NAME", "Whose it is. It signs what its holder does.")],
    role: Annotated[
        Role,
        option(
            "--role",
            "With predict, it only asks for predictions. With read, it also sees every page. With"
            " write, it also loads, trains and decides.",
        ),
    ],
) -> None:
    """Make a token for a colleague or a program, and print it this once.

    platctl tokens add anna --role write
    platctl tokens add mill-computer --role predict
    """
    store = store_made_if_missing(context)
    with output.progress() as progress:
        token = platctl.add_token(store, name, role.value, progress=progress)
    output.write(token)
    output.note("Hand it over now. The store keeps only its hash, so it cannot be shown again.")


@app.command()
def revoke(
    context: typer.Context, name: Annotated[str, argument("NAME", "As `platctl tokens` lists it.")]
) -> None:
    """End a token at once, also in running servers and open browsers.

    platctl tokens revoke anna
    """
    with output.progress() as progress:
        platctl.revoke_token(store_of(context), name, progress=progress)
    output.say(f"Revoked the token of {name}.")
