"""The library's messages on paper, where a step reads best as a command."""

from markupsafe import Markup

from platctl.mentions import Argument, reworded
from platctl.report.labels import printable

# What the terminal calls those functions whose command has another name.
_COMMANDS = {
    "adopt_proposal": "proposals adopt",
    "check_proposal": "proposals check",
    "end_proposal": "proposals end",
    "exclude": "datasets exclude",
    "ingest_file": "ingest",
    "load_specs": "specs load",
    "plan_trial": "trials plan",
}
_POSITIONAL = "name", "property", "run_id", "sample_id"
_FLAGS = {"properties": "property"}


def as_commands(message: str) -> Markup:
    def flag(argument: Argument, function: str = "") -> str:
        own, value = f"--{_FLAGS.get(argument.name, argument.name)}", argument.value
        if value is None or value is True:
            return own
        is_bare = argument.name in _POSITIONAL and function != "plan_trial"
        each = (Argument(argument.name, v) for v in (value if isinstance(value, list) else [value]))
        return " ".join(one.as_typed(None if is_bare else own) for one in each)

    def command(function: str, arguments: list[Argument]) -> str:
        flags = [flag(each, function) for each in arguments]
        flags.sort(key=lambda each: each.startswith("-- "))
        return f"\0{' '.join(['platctl', _COMMANDS.get(function, function), *flags])}\0"

    text = reworded(message.replace("\0", ""), lambda each: f"\0{flag(each)}\0", command)
    parts = enumerate(map(printable, text.split("\0")))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in parts)
