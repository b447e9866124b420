"""How a message mentions an argument or a function, so that each front end can word its own.

The library speaks Python, in backticks: `dimension=` is an argument, `replace=True` one with its
value, and `platctl.train()` or `platctl.train(dimension=180.0)` a function. Notes that are stored
keep this form, and are reworded when they are shown.
"""

import ast
import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass

Value = str | float | bool | list[str] | None

_MENTION = re.compile(
    r"`(?:platctl\.(?P<function>\w+)\((?P<given>[^`]*)\)|(?P<name>[a-z_]+)=(?P<value>[^`]*))`"
)
# Double quotes also serve on Windows, but within them a POSIX shell still acts on these.
_PLAIN, _ACTIVE = re.compile(r"(?!=)[\w.,:=%/+-]+"), re.compile(r'[$`"\\!]')
# Windows' command prompt knows no single quotes, and a backslash there is part of a path.
_ACTIVE_ON_WINDOWS = re.compile(r'[$`"]|\\$')


@dataclass(frozen=True)
class Argument:
    """An argument that a message mentions, with its value if the message gives one."""

    name: str
    value: Value = None

    def __str__(self) -> str:
        shown = "" if self.value is None else repr(self.value).replace("`", r"\x60")
        return f"`{self.name}={shown}`"

    def as_typed(self, flag: str | None) -> str:
        """The value as a shell hands it on unchanged, after its flag if it has one.

        Without one it may begin with "-- ", and must then end the command.
        """
        text = f"{self.value:.12g}" if isinstance(self.value, float) else str(self.value)
        active = _ACTIVE_ON_WINDOWS if sys.platform == "win32" else _ACTIVE
        word = shlex.quote(text) if active.search(text) else f'"{text}"'
        word = text if _PLAIN.fullmatch(text) else word
        return f"{flag} {word}" if flag else "-- " * text.startswith("-") + word


def call(function: str, **arguments: Value) -> str:
    """The mention of a function, with those of these arguments that have a value."""
    given = (Argument(name, value) for name, value in arguments.items() if value is not None)
    return f"`platctl.{function}({', '.join(str(each).strip('`') for each in given)})`"


def reworded(
    text: str,
    argument: Callable[[Argument], str | None],
    function: Callable[[str, list[Argument]], str | None],
) -> str:
    """The text in a front end's words. A mention for which that has none stays as it is."""

    def own_words(found: re.Match[str]) -> str:
        try:
            given = _arguments(found["given"] or "")
            value = ast.literal_eval(found["value"] or "None")
        except (ValueError, TypeError, SyntaxError):  # a user's text, which only looks like one
            return found[0]
        if found["function"]:
            return function(found["function"], given) or found[0]
        return argument(Argument(found["name"], value)) or found[0]

    return _MENTION.sub(own_words, text)


def _arguments(text: str) -> list[Argument]:
    parsed = ast.parse(f"f({text})", mode="eval").body
    if not isinstance(parsed, ast.Call) or parsed.args:
        raise ValueError(text)
    return [Argument(str(each.arg), ast.literal_eval(each.value)) for each in parsed.keywords]
