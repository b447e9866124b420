"""Every command's help reads well, fits the terminal, and has examples that the command takes."""

import inspect
import pkgutil
import re
import shlex
from dataclasses import fields

import pytest
import typer

import platctl as api
from fixtures.systems import not_on_windows
from platctl.training.settings import PaperSettings
from platctl_cli import commands, main
from platctl_cli.wording import commands_under

COMMANDS = dict(commands_under(typer.main.get_command(main.app)))
PAGES = {page.words: page for page in main.pages()}


def test_each_command_has_a_file_of_its_name():
    files = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    assert files == {words.split()[1] for words in COMMANDS if " " in words}


@pytest.mark.parametrize("words", COMMANDS)
def test_every_value_has_a_name_and_a_sentence(words):
    assert PAGES[words].text.endswith(".")
    for parameter in COMMANDS[words].params:
        assert parameter.help.endswith((".", "?")), parameter.name
        is_flag = getattr(parameter, "is_flag", False)
        assert is_flag or parameter.metavar or parameter.type_descriptor.choices, parameter.name
    options = [entries for title, entries in PAGES[words].panels.items() if title != "Arguments"]
    assert max(map(len, options), default=0) <= 14


@pytest.mark.parametrize("columns", [60, 80, 120])
@not_on_windows("an example stays one line there, which the terminal wraps")
def test_help_fits_the_terminal_and_shows_every_option_whole(platctl, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    for words, command in COMMANDS.items():
        printed = platctl(*words.split()[1:], "--help").out
        assert max(map(len, printed.splitlines())) <= columns, words
        assert not re.search(r"<[^\s>]+>|…|\b(str|int|float|bool)\b", printed), words
        flags = {flag for p in command.params for flag in p.opts if flag.startswith("-")}
        assert flags <= set(re.split(r"[\s,]+", printed))
        copied = re.split(r"\nExamples?\n", printed)[1].replace("\\\n", "").splitlines()
        assert [shlex.split(line) for line in copied if line] == [
            shlex.split(example) for example in PAGES[words].examples
        ]


def parsed(line):
    """The command that takes this line. Nothing is run."""
    context, (name, *rest) = None, shlex.split(line)
    command = COMMANDS[name]
    while True:
        context = command.make_context(name, rest, parent=context)
        if not context._protected_args:
            return context.command_path
        name, command, rest = command.resolve_command(
            context, context._protected_args + context.args
        )


@pytest.mark.parametrize("words", COMMANDS)
def test_each_command_takes_its_examples(words):
    assert PAGES[words].examples
    for example in PAGES[words].examples:
        assert parsed(example).startswith(words)


@pytest.mark.parametrize(
    ("words", "owners"),
    [
        ("train", [api.train, api.Request, PaperSettings]),
        ("tune", [api.tune, api.Request, PaperSettings]),
        ("influence", [api.influence]),
        ("sweep", [api.sweep]),
        ("predict", [api.predict_heat]),
        ("optimize", [api.optimize]),
        ("datasets suspects", [api.suspects]),
        ("sql", [api.run_query]),
        ("report", [api.write_report]),
    ],
)
def test_the_defaults_that_help_states_are_the_librarys(words, owners):
    defaults = {}
    for owner in owners:
        is_class = isinstance(owner, type)
        arguments = fields(owner) if is_class else inspect.signature(owner).parameters.values()
        defaults |= {each.name: each.default for each in arguments}
    stated = {
        p.name: p.show_default
        for p in COMMANDS[f"platctl {words}"].params
        if re.fullmatch(r"[\d.]+|swing|random|committee|report.html", str(p.show_default))
    }
    assert stated
    for name, text in stated.items():
        assert defaults[name] == (text if text[0].isalpha() else float(text)), name


def test_a_mistyped_command_or_option_gets_the_nearest_one(platctl):
    assert "Did you mean train?" in platctl("trian", status=2).err
    complaint = platctl("train", "--sede", 1, status=2).err
    assert "--seed" in complaint
    assert "`platctl train --help`" in complaint


def test_a_group_without_a_command_shows_its_help(platctl):
    assert "Start here" in platctl(status=2).out
    assert "backup" in platctl("db", status=2).out
