"""The library's messages in the command line's words: its flags and its commands.

A command's parameter has the name of the API's argument, and so gives that argument its flag.
"""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from itertools import chain
from typing import Any

import platctl

# Any other function's command has the function's own name.
_COMMANDS = {
    "add_token": "tokens add",
    "adopt_proposal": "proposals adopt",
    "analyse_trial": "trials analyse",
    "assign_trial": "trials assign",
    "back_up_store": "db backup",
    "check_proposal": "proposals check",
    "draft_mapping": "init",
    "end_proposal": "proposals end",
    "exclude": "datasets exclude",
    "ingest_file": "ingest",
    "ingest_mapping": "ingest",
    "list_datasets": "datasets",
    "list_loads": "loads",
    "list_models": "models",
    "list_proposals": "proposals",
    "list_specs": "specs",
    "list_trials": "trials",
    "load_specs": "specs load",
    "model_history": "models history",
    "named_queries": "sql",
    "open_model": "models",
    "plan_trial": "trials plan",
    "predict_file": "predict FILE",
    "promote": "models promote",
    "refresh": "models refresh",
    "revoke_token": "tokens revoke",
    "run_query": "sql",
    "show_trial": "trials show",
    "store_status": "status",
    "suspects": "datasets suspects",
    "undo_load": "loads undo",
    "upgrade_store": "db upgrade",
    "write_demo_plant": "demo",
    "withdraw_trial_heat": "trials withdraw",
}
# The API's arguments that the command line takes under another name.
_PARAMETERS = {"frame": "path", "header": "no_header", "path": "frame", "store": "location"}
# These commands show what another one noted.
_NOTED_BY = {"loads": "ingest", "datasets": "train", "models": "train"}
_SENTENCE_END = re.compile(r"(?<=[.?] )(?=(?:[^`]*`[^`]*`)*[^`]*$)")

_running: ContextVar[Any] = ContextVar("running")


def speak_for(context: Any) -> None:
    _running.set(context)


def commands_under(command: Any, words: str = "platctl") -> Iterator[tuple[str, Any]]:
    yield words, command
    for name in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from commands_under(command.get_command(None, name), f"{words} {name}")


def in_own_words(message: str) -> str:
    """For the library's messages and notes, and never for users' data."""
    return "".join(map(_sentence, _SENTENCE_END.split(message))) if "`" in message else message


def _sentence(text: str) -> str:
    named = [command for name in re.findall(r"`platctl\.(\w+)\(", text) if (command := _of(name))]

    def flag(argument: "platctl.Argument") -> str | None:
        for command in _at_hand(named):
            if own := _flag_of(command, argument):
                return own
        for words, command in commands_under(_running.get().find_root().command):
            if borrowed := _flag_of(command, argument):
                return f"{borrowed} (of `{words}`)"
        return None

    return platctl.reworded(text, flag, _command_line)


def joined(words: Iterable[str]) -> str:
    """A command as this system's shell takes it. Windows' prompt would pass single quotes on."""
    if sys.platform != "win32":
        return shlex.join(words)
    is_plain = re.compile(r"[\w.:/\\+-]+").fullmatch
    return " ".join(w if is_plain(w) else '"' + w.replace('"', '""') + '"' for w in words)


def _command_line(function: str, arguments: "list[platctl.Argument]") -> str | None:
    if not (command := _of(function)):
        return None
    flags = [_flag_of(command, argument) for argument in arguments]
    flags.sort(key=lambda flag: flag.startswith("-- "))
    return f"`{' '.join(['platctl', _words(function), *flags])}`" if all(flags) else None


def _flag_of(command: Any, argument: "platctl.Argument") -> str:
    names = argument.name, _PARAMETERS.get(argument.name)
    return next((_spelled(p, argument.value) for p in command.params if p.name in names), "")


def _words(function: str) -> str:
    return _COMMANDS.get(function, function)


def _of(function: str) -> Any:
    """The command that calls this function of the API, if one does."""
    command = _running.get().find_root().command
    for word in filter(str.islower, _words(function).split()):
        if command is not None and not word.startswith("-"):
            command = command.get_command(None, word)
    return command


def _at_hand(named: list[Any]) -> Iterator[Any]:
    """The commands whose flags need no word on where they belong, the likeliest first."""
    context = _running.get()
    root = context.find_root()
    yield from chain(named, (context.command, root.command))
    if author := _NOTED_BY.get(root.invoked_subcommand):
        yield root.command.get_command(None, author)


def _spelled(parameter: Any, value: Any) -> str:
    is_option = parameter.param_type_name == "option"
    flag = max(parameter.opts, key=len) if is_option else parameter.metavar.rstrip(".")
    if value is None or isinstance(value, bool):
        return str(flag)
    values = value if isinstance(value, list | tuple) else [value]
    given = (platctl.Argument(parameter.name, each) for each in values)
    return " ".join(each.as_typed(flag if is_option else None) for each in given)
