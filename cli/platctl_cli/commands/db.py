"""`platctl db`: back up and upgrade."""

from pathlib import Path
from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import argument

app = typer.Typer()


@app.callback(no_args_is_help=True)
def db() -> None:
    """Back up the store, or upgrade it for this version of platctl.

    platctl db backup monday.db
    """


@app.command()
def backup(context: typer.Context, file: Annotated[Path, argument("FILE", "A new file.")]) -> None:
    """Copy a SQLite store, even one in use. For PostgreSQL, use pg_dump.

    platctl db backup tuesday.db
    """
    platctl.back_up_store(context.obj, file)
    output.say(f"Wrote {file}. It is a whole store: `platctl --db {file} status` reads it.")


@app.command()
def upgrade(context: typer.Context) -> None:
    """Bring the store's tables up to this version of platctl.

    A SQLite file is backed up first. Back up a PostgreSQL store yourself, with pg_dump.

    platctl db upgrade
    """
    done = platctl.upgrade_store(context.obj)
    if done.before == done.after:
        output.say(f"{done.store.label} already has the newest schema, {done.after}.")
    elif done.before is None:
        output.say(f"Made an empty store at {done.store.label}.")
    else:
        output.say(f"Upgraded {done.store.label} from schema {done.before} to {done.after}.")
        output.say(f"Backup: {done.backup or 'none was taken; PostgreSQL needs pg_dump'}.")
