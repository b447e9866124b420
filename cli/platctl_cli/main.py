"""The `platctl` program: its commands, and how it ends."""

import gc
import io
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from platctl.errors import PlatctlError
from platctl.passwords import masked
from platctl_cli import commands, output

_PANELS = ("Start here", "Data", "Models", "Answers", "Checks")


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        panels = {name: getattr(c, "rich_help_panel", None) for name, c in self.commands.items()}
        return sorted(panels, key=lambda name: _PANELS.index(panels[name]))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _without_passwords():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _without_passwords():
            return super().invoke(ctx)


@contextmanager
def _without_passwords() -> Iterator[None]:
    """Typer's complaints repeat the argument."""
    try:
        yield
    except typer.TyperException as error:
        error.message = masked(error.message)
        raise


app = typer.Typer(
    name="platctl",
    cls=_Commands,
    help="Find which process parameters decide a steel's mechanical properties.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"platctl {version('platctl')}")
        raise typer.Exit


@app.callback()
def choose_store(
    context: typer.Context,
    db: Annotated[
        str | None,
        typer.Option(
            metavar="PATH_OR_URL",
            help="The store: a SQLite file or a postgresql:// URL. Default: PLATCTL_DB, else"
            " ./plant.db.",
        ),
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    context.obj = db


def run(arguments: list[str] | None = None) -> None:
    # Most of a quick command is imports, whose objects the collector would scan again and again.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows would take a code page that lacks most users' headers.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        # On Windows, Typer would expand globs and ${PASSWORD}, which a draft must keep as typed.
        app(arguments, prog_name="platctl", windows_expand_args=False)
    except PlatctlError as error:
        output.error(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        place = f"{masked(str(error.filename))}: " if error.filename else ""
        output.error(f"{place}{error.strerror or error}. Check the path, its rights and the disk.")
        sys.exit(1)
