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
}
_POSITIONAL = "name", "property", "run_id", "sample_id"


def as_commands(message: str) -> Markup:
    def flag(argument: Argument) -> str:
        own = f"--{argument.name}"
        if argument.value is None or argument.value is True:
            return own
        return argument.as_typed(None if argument.name in _POSITIONAL else own)

    def command(function: str, arguments: list[Argument]) -> str:
        flags = sorted(map(flag, arguments), key=lambda each: each.startswith("-- "))
        return f"\0{' '.join(['platctl', _COMMANDS.get(function, function), *flags])}\0"

    text = reworded(message.replace("\0", ""), lambda each: f"\0{flag(each)}\0", command)
    parts = enumerate(map(printable, text.split("\0")))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in parts)
