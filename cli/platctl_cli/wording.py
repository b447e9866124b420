"""The library's messages in the command line's words: its flags and its commands."""

import re

from platctl.mentions import Argument, reworded

# Any other argument's flag is its own name.
_FLAGS = {
    "author": "--by",
    "categories": "--category",
    "changes": "--set",
    "costs": "--cost",
    "location": "--db",
    "properties": "--property",
    "remove_heats": "--remove-heat",
    "sources": "--source",
    "stored_units": "--stored-unit",
    "target": "--output",
    "units": "--unit",
}
_COMMANDS = {
    "back_up_store": "db backup",
    "draft_mapping": "init",
    "ingest_file": "ingest",
    "ingest_mapping": "ingest",
    "list_datasets": "datasets",
    "list_loads": "loads",
    "list_models": "models",
    "list_specs": "specs",
    "load_specs": "specs load",
    "named_queries": "sql",
    "predict_file": "predict FILE",
    "promote": "models promote",
    "run_query": "sql",
    "suspects": "datasets suspects",
    "undo_load": "loads undo",
    "upgrade_store": "db upgrade",
}


def in_own_words(text: str) -> str:
    return reworded(text, _flag, lambda name: f"`platctl {_COMMANDS.get(name, name)}`")


def _flag(argument: Argument) -> str:
    flag = _FLAGS.get(argument.name, f"--{argument.name.replace('_', '-')}")
    match argument.value:
        case None | True:
            return flag
        case False:
            return flag.replace("--", "--no-")
        case float(number):
            return f"{flag} {number:g}"
        case value:
            return (
                f"{flag} {value}"
                if re.fullmatch(r"[\w.,:=%/+-]+", str(value))
                else f'{flag} "{value}"'
            )
