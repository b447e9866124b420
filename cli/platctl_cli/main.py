"""The `platctl` program: its commands, and how it starts and ends."""

import atexit
import gc
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import platctl
from platctl_cli import help, output, saving, wording

# Each has a file of its name in commands/, which is imported only when it is needed.
PANELS = {
    "Start here": ("demo", "serve", "ingest"),
    "Data": ("init", "status", "loads", "specs", "db", "tokens"),
    "Models": ("train", "tune", "models", "datasets"),
    "Answers": ("influence", "sweep", "predict", "explain", "optimize", "report", "sql"),
    "Quality": ("review", "capability", "chart", "variance"),
    "Plant practice": ("proposals", "trials", "window", "trim"),
    "Checks": ("drift", "audit"),
}
_PANEL_OF = {name: panel for panel, names in PANELS.items() for name in names}
_OBJECTS_OF_A_START, _OBJECTS_BETWEEN_COLLECTIONS = 600_000, 100_000


class _Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        help.show(help.page_of(self, ctx.command_path))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        wording.speak_for(ctx)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with saving.if_asked(ctx):
            return super().invoke(ctx)


class _Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        help.show(help.page_of(self, ctx.command_path))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        wording.speak_for(ctx)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with saving.if_asked(ctx):
            return super().invoke(ctx)


class _Program(_Group):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(_PANEL_OF)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return _command(cmd_name) if cmd_name in _PANEL_OF else None

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in _PANEL_OF and (nearest := get_close_matches(args[0], _PANEL_OF, n=1)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {nearest[0]}?")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta[saving.TYPED] = list(args)
        with _as_usage_error():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _as_usage_error():
            return super().invoke(ctx)


@cache
def _command(name: str) -> Any:
    declared = import_module(f"platctl_cli.commands.{name}").app
    for each in declared.registered_commands:
        each.cls = _Command
    holder = typer.Typer(rich_markup_mode=None)
    holder.add_typer(declared, name=name, cls=_Group)
    group: Any = typer.main.get_group(holder).commands[name]
    command = group if declared.registered_callback else group.commands[name]
    command.rich_help_panel = _PANEL_OF[name]
    saving.offer(command)
    return command


@contextmanager
def _as_usage_error() -> Iterator[None]:
    """Typer's complaints are wrapped like ours, and a password that they repeat is hidden."""
    try:
        yield
    except typer.TyperException as error:
        if not (
            cause := error.format_message()
        ):  # a group without a command, whose help has been shown
            raise typer.Exit(2) from None
        context, code = getattr(error, "ctx", None), platctl.Code.INVALID_ARGUMENT
        remedy = f"See `{context.command_path if context else 'platctl'} --help`."
        cause += "" if cause.endswith((".", "?")) else "."
        raise platctl.UsageError(cause, remedy, code=code) from None


app = typer.Typer(
    name="platctl",
    cls=_Program,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        output.say(f"platctl {version('platctl')}")
        raise typer.Exit


@app.callback()
def choose_store(
    context: typer.Context,
    location: Annotated[
        str | None,
        typer.Option(
            "--db",
            metavar="PATH_OR_URL",
            help="The store of all data and models: a SQLite file or a postgresql:// URL.",
            show_default="PLATCTL_DB, else ./plant.db",
        ),
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find which process parameters decide a steel's mechanical properties.

    With -h or --help, each command shows its options and examples. Most of those run as they are
    in the folder that `platctl demo` writes.

    platctl demo
    platctl --db plant.db status
    """
    context.obj = location


def pages() -> Iterator[help.Page]:
    """The help of the program, and of every command."""
    for words, command in wording.commands_under(typer.main.get_command(app)):
        yield help.page_of(command, words)


@contextmanager
def _without_library_noise() -> Iterator[None]:
    """What torch, Optuna or matplotlib log and warn of is not for a metallurgist."""
    with warnings.catch_warnings():
        if not sys.warnoptions:
            warnings.simplefilter("ignore")
        logging.disable()
        try:
            yield
        finally:
            logging.disable(logging.NOTSET)


@cache
def _start_quickly() -> None:
    """Most of a quick command is imports, whose objects the collector would scan again and again,
    and several times more when Python ends. So its first turn comes after them."""
    gc.set_threshold(_OBJECTS_OF_A_START)
    gc.callbacks.append(lambda *_: gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS))
    atexit.register(gc.freeze)
    # Else pydantic searches every installed package for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")


def run(arguments: list[str] | None = None) -> None:
    _start_quickly()
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows would take a code page that lacks most users' headers.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        with _without_library_noise():
            # On Windows, Typer would expand globs and ${PASSWORD}, which a draft keeps as typed.
            app(arguments, prog_name="platctl", windows_expand_args=False)
    except platctl.PlatctlError as error:
        output.error(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        place = f"{platctl.masked(str(error.filename))}: " if error.filename else ""
        output.error(f"{place}{error.strerror or error}. Check the path, its rights and the disk.")
        sys.exit(1)
