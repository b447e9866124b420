"""`platctl db`: back up and upgrade."""

from pathlib import Path
from typing import Annotated

import typer

from platctl_cli import output

app = typer.Typer()
db = typer.Typer(help="Back up the store, or upgrade its schema.", no_args_is_help=True)
app.add_typer(db, name="db", rich_help_panel="Data")


@db.command()
def backup(
    context: typer.Context, file: Annotated[Path, typer.Argument(help="A new file.")]
) -> None:
    """Copy a SQLite store, even one in use. For PostgreSQL, use pg_dump."""
    from platctl.api.stores import back_up_store

    back_up_store(context.obj, file)
    output.say(f"Wrote {file}. It is a whole store: `platctl --db {file} status` reads it.")


@db.command()
def upgrade(context: typer.Context) -> None:
    """Migrate the store to this version's schema. A SQLite file is backed up first; back up a
    PostgreSQL store yourself, with pg_dump."""
    from platctl.api.stores import upgrade_store

    done = upgrade_store(context.obj)
    if done.before == done.after:
        output.say(f"{done.store.label} already has the newest schema, {done.after}.")
    elif done.before is None:
        output.say(f"Made an empty store at {done.store.label}.")
    else:
        output.say(f"Upgraded {done.store.label} from schema {done.before} to {done.after}.")
        output.say(f"Backup: {done.backup or 'none was taken; PostgreSQL needs pg_dump'}.")
