"""The library speaks Python, and the command line says the same in flags and commands."""

import ast
import logging
import re
import warnings
from pathlib import Path

import pytest
import typer

import platctl as api
from fixtures.flat_plant import flat_plant
from platctl_cli import main, wording

ROOT = Path(__file__).parents[2]
LIBRARY = sorted((ROOT / "platform").rglob("*.py"))
PROGRAM = typer.main.get_command(main.app)
COMMANDS = dict(wording.commands_under(PROGRAM))
FLAGS = {flag for c in COMMANDS.values() for p in c.params for flag in p.opts if flag[0] == "-"}


def worded(message, command):
    root = PROGRAM.make_context("platctl", [command])
    root.invoked_subcommand = command
    wording.speak_for(typer.Context(COMMANDS[f"platctl {command}"], parent=root))
    return wording.in_own_words(message)


@pytest.mark.parametrize(
    ("command", "message", "expected"),
    [
        ("ingest", "Use `parameters=`.", "Use --parameter."),
        ("train", "Use `parameters=`.", "Use --parameters."),
        ("loads", "Named by `parameters=`.", "Named by --parameter."),
        ("datasets", "Named by `parameters=`.", "Named by --parameters."),
        ("train", "`platctl.ingest_file()` has `parameters=`", "`platctl ingest` has --parameter"),
        ("report", "`path=` is a folder.", "--output is a folder."),
        ("predict", "`path=` is a folder.", "FILE is a folder."),
        ("ingest", "Give `path=` or `sources=`.", "Give FILE or --source."),
        ("train", "Load it with `time=`.", "Load it with --time (of `platctl ingest`)."),
        (
            "sweep",
            "Run `platctl.train(dimension=180.0, condition='as rolled')`.",
            'Run `platctl train --dimension 180 --condition "as rolled"`.',
        ),
        ("status", "A column `platctl.train(x y)` stays.", "A column `platctl.train(x y)` stays."),
        ("init", "Give `sources=`.", "Give URL_OR_FILE."),
        ("status", "Check `location=`.", "Check --db."),
        ("ingest", "Try `header=False`, `replace=True`.", "Try --no-header, --replace."),
        ("ingest", "Try `units='Ladle T=°F'`.", 'Try --unit "Ladle T=°F".'),
        (
            "review",
            r"""See `platctl.chart(name='-dT', grade='A$1 \x60id\x60 2"')`.""",
            """See `platctl chart --grade 'A$1 `id` 2"' -- -dT`.""",
        ),
        ("optimize", "Try `vary=['V', 'Cr']`.", "Try --vary V --vary Cr."),
        ("sweep", "Try `dimension=140.0`.", "Try --dimension 140."),
        ("status", "A column `tapped=3` stays.", "A column `tapped=3` stays."),
    ],
)
def test_a_mention_is_worded_for_the_command_that_it_belongs_to(command, message, expected):
    assert worded(message, command) == expected


def mentions(path):
    """Those in a file's messages. Docstrings are for Python's users alone."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node not in docstrings:
                yield from re.findall(r"`platctl\.\w+\(\)`", node.value)
                yield from (f"`{name}=`" for name in re.findall(r"`([a-z_]+)=", node.value))
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Argument":
            names = [part for part in node.args[:1] if isinstance(part, ast.Constant)]
            yield from (f"`{name.value}=`" for name in names)


def test_every_mention_in_the_library_has_its_flag_or_command():
    found = {mention: path.name for path in LIBRARY for mention in mentions(path)}
    assert {"`dimension=`", "`platctl.train()`"} <= found.keys()
    values = {p.metavar.rstrip(".") for c in COMMANDS.values() for p in c.params if p.metavar}
    unknown = {}
    for mention, file in found.items():
        words = worded(mention, "status").partition(" (of ")[0].strip("`").split()
        command = " ".join(word for word in words if word.islower() and word not in FLAGS)
        if command not in COMMANDS and " ".join(words) not in FLAGS | values:
            unknown[mention] = file
    assert unknown == {}
    assert [m for m in found if m.endswith("()`") and m[9:-3] not in api.__all__] == []


def test_the_library_holds_no_flag_and_no_command():
    names = "|".join(words.split()[1] for words in COMMANDS if " " in words)
    typed = re.compile(rf"(?<![\w-])--[a-z]{{2,}}[a-z-]*|\bplatctl (?:{names})\b")
    files = [*LIBRARY, *(ROOT / "platform").rglob("*.html"), *(ROOT / "sql").rglob("*.sql")]
    found = {path.name: typed.findall(path.read_text("utf-8")) for path in files}
    assert {name: flags for name, flags in found.items() if flags} == {}


def test_users_data_is_never_reworded(platctl):
    name = "`replace=True`"
    flat_plant().rename({"speed": name}).write_csv("tests.csv")
    assert name in platctl("ingest", "tests.csv").out
    assert platctl("sql", f"SELECT '{name}' AS \"{name}\"").out.count(name) == 2


def test_what_libraries_warn_of_and_log_is_not_shown(platctl, monkeypatch, recwarn, caplog):
    def noisy():
        warnings.warn("deprecated", stacklevel=1)
        logging.getLogger("optuna").error("a trial failed")
        return {}

    monkeypatch.setattr(api, "named_queries", noisy)
    assert platctl("sql").err == ""
    assert not recwarn
    assert not caplog.records


@pytest.mark.parametrize(
    ("command", "terms"),
    [
        ("influence", ["swing", "supported"]),
        ("models show", ["committee", "sparse", "ridge", "coverage"]),
        ("datasets show", ["blanked", "redundant"]),
        ("datasets suspects", ["surprise"]),
        ("sql accuracy", ["mae", "verification"]),
    ],
)
def test_our_own_words_are_explained_once_and_never_in_csv(small_plant, platctl, command, terms):
    shown = platctl(*command.split())
    table = platctl(*command.split(), "--format=csv").out
    for term in terms:
        assert (shown.out + shown.err).count(api.TERMS[term]) == 1, term
        assert api.TERMS[term] not in table
